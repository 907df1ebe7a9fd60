// What a handler is given, and what it may answer.

import type { Box } from "../contracts.js";
import type { AttemptEnd } from "../generated/AttemptEnd.js";
import type { Detection } from "../generated/Detection.js";
import type { EpisodeEnd } from "../generated/EpisodeEnd.js";
import type { HandledBy } from "../generated/HandledBy.js";
import type { HandlerAction } from "../generated/HandlerAction.js";
import type { Sight } from "../generated/Sight.js";

export type { AttemptEnd, EpisodeEnd, HandledBy, HandlerAction, Sight };

export interface HandlerContext {
  /** Unique across gates and processes, and the same for every handler of one episode. */
  readonly episodeId: string;
  readonly runId: string;
  readonly stepIndex: number;
  readonly stepId?: string;
  /** The page's whole address, which may hold secrets. The page chooses it, so treat it as untrusted text. */
  readonly url?: string;
  /** `url` as it may be passed on: without credentials, query and fragment, and with secrets in its path masked. */
  readonly address?: string;
  /** The id of the captcha's tab, if the page adapter names tabs. */
  readonly tab?: string;
  readonly captcha: Detection;
  /** For a form's captcha, names the action that sends the form. It is the same in each attempt. */
  readonly actionId?: string;
  /** Which attempt at the form this is, from 1. It is 1 for a wall. */
  readonly attempt: number;
  /** The gate's `maxAnswers`. */
  readonly maxAttempts: number;
  /** @internal Somebody worked on this tab's last wall. */
  readonly followsPerson?: boolean;
  /** @internal The probe's plan, as JSON. */
  plan(): string;
  /** @internal Names the button that the held action is about to press. */
  heldButton(): Promise<string | undefined>;
  readonly liveSessionUrl?: string;
  readonly meta?: Readonly<Record<string, unknown>>;
  /** Time to this handler's deadline, when it was called. */
  readonly timeLeftMs: number;
  /** The gate's `timeoutMs`, if it was set and not left at its default. */
  readonly configuredTimeoutMs?: number;
  /** The gate was made from a snapshot, so another process may have worked on this episode. */
  readonly restored?: boolean;
  /**
   * Aborts when this handler's turn or the episode ends, with an `EpisodeEnd` as its reason.
   * It stays live after the handler returns.
   */
  readonly signal: AbortSignal;
  /** A PNG of the viewport, or `undefined` where the page can't give one. */
  screenshot(): Promise<Uint8Array | undefined>;
  /** Also scrolls the captcha into view. Does nothing where the page can't. */
  bringToFront(): Promise<void>;
  /** Scrolls the captcha into view, and says where it is if the page can tell. */
  showCaptcha(): Promise<Box | undefined>;
  /** The driver's page of the captcha's tab, if the page adapter has one. */
  page(): Promise<unknown>;
  /** The person says that they are done. False if the page still shows the captcha, and the wait goes on. */
  done(): Promise<boolean>;
  /** Reads the page afresh. True if it still shows the captcha, and false once this handler's turn has ended. */
  stillShowing(): Promise<boolean>;
  /**
   * What became of this attempt at the form, which is known only after the turn has ended. `undefined` if there is no
   * form, or if the agent went on before anything was known.
   */
  outcome(): Promise<AttemptEnd | undefined>;
  /** The person can't or won't do it. The next handler takes over, or the call is blocked. */
  decline(): void;
  /** For a handler that has returned and then can't go on. It has the effect of a throw. */
  fail(error: unknown): void;
  /**
   * A person is operating the tab. From the first call, the agent's reads of it wait too. Each call leaves at
   * least a minute to the deadline. Returns the time left.
   */
  working(): number;
}

export interface Resolution {
  /** `wait_until_cleared` unless given. */
  action?: HandlerAction;
  /** For the operator. The model never sees it. */
  message?: string;
  handledBy?: HandledBy;
  /** Overrides the gate's option for this wait. */
  timeoutMs?: number;
  /** Overrides the gate's option for this wait. */
  pollMs?: number;
  /**
   * A second opinion on the page, asked at most once per `pollMs` and never twice at a time. The wait then
   * clears only on `gone`, and only if the DOM doesn't contradict it. A throw counts as `unsure`.
   */
  verify?: (signal: AbortSignal) => Promise<Sight>;
}

// biome-ignore lint/suspicious/noConfusingVoidType: a handler that returns nothing is the common case
export type Handler = (context: HandlerContext) => Resolution | void | Promise<Resolution | void>;
