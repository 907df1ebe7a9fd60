// The messages between an agent, the desk and a person's browser. Each is JSON, except a frame, which is a bare JPEG.
// An empty frame stands for the picture before the last one.
// An agent opens one socket for each handoff, so it has no way to name another agent's tab.

import type { Box } from "../contracts.js";
import type { Input, Place } from "./input.js";

/** The WebSocket subprotocol. A browser offers its secrets as further subprotocols, which keeps them out of URLs. */
export const PROTOCOL = "captcha-gate.1";

/** An agent or a browser sends `HEARTBEAT` this often, and the desk answers with the same. */
export const HEARTBEAT_MS = 5000;
export const HEARTBEAT = '{"type":"heartbeat"}';

/** In the reply of a desk that can't serve, this header says what its operator must mend. */
export const PROBLEM_HEADER = "captcha-gate-problem";

/** On the desk's pages and its refusals of a socket, which tells them from a proxy's or another application's. */
export const DESK_HEADER = "captcha-gate-desk";

/** Why the desk closed a socket. */
export const CLOSE = {
  invalid: 4400,
  /** Another browser has taken over. */
  taken: 4403,
  /** The link or the secret is wrong, or no longer valid. */
  unknown: 4404,
  /** The same browser has opened the link again. */
  replaced: 4409,
  /** Too many messages, or too much left unread. */
  flooded: 4429,
  /** Too many sessions or viewers. */
  full: 4503,
} as const;

/** What a person is shown of a handoff. */
export interface Description {
  site: string;
  page?: string;
  provider?: string;
  run?: string;
}

/**
 * During the person's turn the tab is `open`, `away` on another page of the site, or has `left-site`. The next three
 * say how a turn ended whose form has no outcome yet, and the last two are outcomes that another attempt may follow.
 */
export const STAGES = ["open", "away", "left-site", "cleared", "answered", "unsolved", "refused", "unsent"] as const;

export interface Progress {
  stage: (typeof STAGES)[number];
  attempt: number;
  maxAttempts: number;
  /** How the person's attempt before this one ended. */
  previous?: "refused" | "unsent";
}

export interface Registration extends Description {
  /** The link is derived from it, so a link outlives a restart of the desk, and its holder can't pose as the agent. */
  key: string;
  /** Equal for tabs that share cookies and show the same site's wall. */
  group?: string;
  /** The agent can stream this tab. */
  hasPicture: boolean;
  /** The hosted browser's own live view, for a tab with no picture. */
  vendorUrl?: string;
  progress: Progress;
  waitedMs: number;
  timeLeftMs: number;
  /** Present when the agent has reconnected: what the desk had told it. */
  resumes?: { announced: boolean; owner?: string };
}

/** Where things are in the tab's viewport, in its CSS pixels. */
export interface Layout {
  width: number;
  height: number;
  /** All that the person needs to see of the captcha. */
  captcha?: Box;
  /** Goes up when `captcha` is a new thing to zoom to, and not when the page has only scrolled. */
  captchaSerial: number;
  /** Where a drag is meant for the page. */
  grips: Box[];
  /** What can be operated, if the whole page can't. It only guides the viewer: the agent rules on each touch. */
  reach?: Box[];
  /** Text fields. A phone opens its keyboard only during a tap, so the viewer must know them beforehand. */
  fields: Box[];
}

/** Why a touch or a key did not reach the page. */
export const REFUSALS = ["outside", "secret", "no-field", "enter", "busy"] as const;
export type Refusal = (typeof REFUSALS)[number];

export const MAX_CHOICES = 300;

/** The menu of a `<select>`. */
export interface Choices {
  label: string;
  options: { label: string; disabled: boolean }[];
  selected: number;
}

export interface Dialog {
  text: string;
  /** The page waits for a yes or a no. */
  asks: boolean;
}

/** What the desk passes on from an agent to the viewer that watches. */
export type TabNews =
  | { type: "layout"; layout: Layout }
  | { type: "refused"; why: Refusal }
  | { type: "choices"; choices: Choices }
  | { type: "dialog"; dialog: Dialog }
  /** The agent has had all typing before this place. */
  | { type: "typed"; place: Place }
  | { type: "still-showing" };

export type AgentMessage =
  | { type: "register"; registration: Registration }
  | { type: "time"; timeLeftMs: number }
  | TabNews
  | { type: "progress"; progress: Progress }
  /** The person has gone, so any browser may take over again. */
  | { type: "release" }
  | { type: "reloaded"; reloaded: boolean }
  | { type: "end"; end: string };

export type MessageToAgent =
  | { type: "registered"; url: string; announce: boolean }
  | { type: "taken"; owner: string }
  | { type: "watch"; watching: boolean }
  | { type: "input"; input: Input; place?: Place }
  | { type: "done"; place?: Place }
  | { type: "announce" | "frame-shown" | "decline" | "reload" | "heartbeat" };

export type ViewerMessage =
  | { type: "watch"; watching: boolean }
  | { type: "input"; input: Input; place?: Place }
  | { type: "done"; place?: Place }
  | { type: "take" | "frame-shown" | "decline" | "reload-others" | "decline-others" };

export interface Summary extends Description {
  /** The secret part of the link. */
  token: string;
  status: "waiting" | "taken" | "agent-offline" | "left-site" | "checking" | "ended";
  progress: Progress;
  /** Times by the desk's clock. */
  since: number;
  deadline: number;
  endedAt?: number;
  /** An `EpisodeEnd`, the form's outcome, or `lost` if the agent never came back. */
  end?: string;
  /** Once it has ended: how many tabs of its group still wait. */
  others: number;
}

export type Reloads = { type: "reloads"; reloaded: number; skipped: number };

export interface ViewerState {
  type: "state";
  now: number;
  summary: Summary;
  /** This viewer's browser has taken over. */
  taken: boolean;
  hasPicture: boolean;
  vendorUrl?: string;
}

export type MessageToViewer = ViewerState | TabNews | Reloads | { type: "heartbeat" };

export type ListMessage = { type: "reload-others"; token: string };

export interface Changes {
  changed: Summary[];
  /** Tokens. */
  removed: string[];
}

export type MessageToList =
  ({ type: "list"; now: number; complete: boolean } & Changes) | Reloads | { type: "heartbeat" };
