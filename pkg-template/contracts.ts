// What a user or an adapter implements to plug into a gate.

import type { NeutralEvent } from "./generated/NeutralEvent.js";
import type { ProbeFacts } from "./generated/ProbeFacts.js";
import type { SourceState } from "./generated/SourceState.js";
import type { Point, ProbeTarget } from "./target.js";

/** A host's own account of the page. */
export interface WidgetReport {
  /** The captchas on screen now, by provider. */
  widgets: readonly (string | { provider: string; solved: boolean })[];
  /** Whether a token is filled in, for widgets given as plain strings. */
  tokenPresent?: boolean;
  /** Providers that this probe cannot see. */
  blindTo?: readonly string[];
  url?: string;
  /** Names the tab. A captcha in one tab holds no call in another. */
  tab?: string;
  /** Any text that changes when the tab loads a new document. */
  document?: string;
  /** The tab is closed, or the browser is gone. */
  closed?: boolean;
}

export type PageReport = ProbeFacts | WidgetReport;

/** What the waiting calls need to know. */
export interface ProbeRequest {
  /** The tab to read. Without it, the one that the agent is on. */
  tab?: string;
  targets: readonly ProbeTarget[];
  /** The gate has let no action run since it last probed this tab. */
  quiet?: boolean;
}

export type PageProbe = (signal: AbortSignal) => PageReport | Promise<PageReport>;

/** A rectangle of the viewport, in CSS pixels. */
export interface Box extends Point {
  width: number;
  height: number;
}

export interface ShownCaptcha {
  box?: Box;
}

/** `tab` is always an id that `tabOf` or a report gave. An adapter for one page may ignore it. */
export interface PageAdapter {
  /** Called when a gate takes the adapter. `signal` aborts when the gate closes, or replaces its session. */
  open?(plan: string, signal: AbortSignal): void;
  /** Reads the page, or rejects when it cannot. `plan` is JSON for the bundled probe; others ignore it. */
  probe(signal: AbortSignal, plan: string, request?: ProbeRequest): PageReport | Promise<PageReport>;
  /** Runs while a call is held, until `signal` aborts. `changed` makes the gate probe before its next poll. */
  watch?(changed: () => void, signal: AbortSignal, plan: string, tab?: string): void | Promise<void>;
  /** A PNG of the viewport. */
  screenshot?(signal: AbortSignal, tab?: string): Promise<Uint8Array>;
  bringToFront?(tab?: string): Promise<void>;
  /** The id of the tab that a driver's page, locator or handle belongs to; with no argument, of the agent's tab. */
  tabOf?(owner?: object): string | undefined;
  /** Scrolls the captcha into view. `widget` is its number in the last report; without it, the first that is unsolved. */
  showCaptcha?(plan: string, tab?: string, widget?: number): Promise<ShownCaptcha>;
  /** Puts the focus, or the scrolling under a point, back as it was when `target` was first probed. */
  restoreTarget?(target: ProbeTarget, tab?: string): Promise<void>;
  /** Names the first button among these targets, so that a live view lets a person press no other. */
  buttonAmong?(targets: readonly ProbeTarget[], tab?: string): Promise<string | undefined>;
  /** The driver's own page, for a live view. */
  page?(tab?: string): unknown;
}

export interface SourceSink {
  /**
   * Takes what `gate.ingest` takes; junk is counted. `ageMs` says how long ago an event from a backlog
   * happened, so that its deadline counts from then.
   */
  emit(event: NeutralEvent | unknown, ageMs?: number): void;
  /** While a source is not `live`, the gate reads the page before every action. `detail` is for the operator. */
  health(state: SourceState, detail?: string): void;
}

export interface Source {
  /** Its name in `gate.stats()`. */
  readonly name: string;
  /** How long this vendor's solver may take for a task. The gate's own `taskTimeoutMs`, if set, wins. */
  readonly taskTimeoutMs?: number;
  /**
   * For a source that polls: called when a call arrives or a captcha is seen. Resolve once any news has been
   * emitted; the call waits up to 2 s for that.
   */
  refresh?(): void | Promise<void>;
  /**
   * Called once, inside `createGate`; stop when `signal` aborts. A source is `live` until it says otherwise,
   * and `ended` if this throws or rejects.
   */
  start(sink: SourceSink, signal: AbortSignal): void | Promise<void>;
}
