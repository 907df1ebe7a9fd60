// The public shape of a gate.

import type { PageAdapter, PageProbe, PageReport, Source } from "./contracts.js";
import type { Action } from "./generated/Action.js";
import type { CustomRule } from "./generated/CustomRule.js";
import type { NeutralEvent } from "./generated/NeutralEvent.js";
import type { Settings } from "./generated/Settings.js";
import type { Snapshot } from "./generated/Snapshot.js";
import type { Stats } from "./generated/Stats.js";
import type { TraceEvent } from "./generated/TraceEvent.js";
import type { Verdict } from "./generated/Verdict.js";
import type { Handler } from "./handlers/contract.js";
import type { Target } from "./target.js";

/** What belongs to one browser session. `resetSession` returns the parts that changed. */
export interface Session {
  page?: PageAdapter | PageProbe;
  /** Telemetry sources, which the gate starts and stops. */
  sources?: readonly Source[];
  /** For handlers. It reaches neither the model nor the trace. A function is called for each handoff. */
  liveSessionUrl?: string | ((signal: AbortSignal) => string | undefined | Promise<string | undefined>);
}

export interface GateOptions extends Session, Partial<Omit<Settings, "allowedHosts">> {
  /** Handlers run only on these hosts: `example.com`, or `*.example.com` for those under it. */
  allowedHosts?: readonly string[];
  /** Called once per episode. In a list, each takes over when the one before fails or runs out of time. */
  handler?: Handler | readonly (Handler | "abort")[];
  /** Replaces the browser session when a handler asks for `retry_new_session`. */
  resetSession?(signal: AbortSignal): Session | Promise<Session | undefined> | Promise<void> | void;
  onTrace?(event: TraceEvent): unknown;
  /** Names the run in traces and to handlers. Default: a random id. */
  runId?: string;
  /** Passed to handlers as it is. */
  meta?: Readonly<Record<string, unknown>>;
  /** Detection rules to add to the built-in ones. */
  rules?: readonly CustomRule[];
  /** What `gate.snapshot()` returned. */
  restore?: Snapshot;
}

export interface WaitOptions {
  signal?: AbortSignal;
  /** Overrides the gate's option for this call. */
  maxHoldMs?: number;
  /** The driver's page, or the `tab` of a page report. Default: the target's tab, or the one that the agent is on. */
  tab?: string | object;
  /** Called once, when the call begins to wait for a captcha. A page that is only slow doesn't count. */
  onHold?(): void;
  /** With `false`, a page that is loading or blank, and shows no sign of a captcha, is not waited for. */
  waitForPage?: boolean;
  /** @internal The caller can put back what it filled in, and do its last action again. */
  canRepeat?: boolean;
  /** @internal It is doing so, as the last verdict's `next` asked. */
  isRepeat?: boolean;
  /** @internal This `checkAfter` only looks at the page while the agent waits, and follows no action. */
  isPassive?: boolean;
}

export interface CheckOptions extends WaitOptions {
  /** Default `act`. `observe` is a screenshot, a read, a scroll or a wait. */
  action?: Action;
  /** What the action is aimed at. With it, a form's captcha holds only what sends that form. */
  target?: Target;
  /**
   * Who chose the action. Default `script`. A model chose it for the page that it saw, so its action is not run
   * if another document has loaded during the hold.
   */
  caller?: "script" | "model";
}

/** `Disposable`, where the consumer's TypeScript knows of it. */
type Closable = SymbolConstructor extends { readonly dispose: infer Key extends symbol }
  ? { [K in Key]: () => void }
  : Record<never, never>;

export interface Gate extends Closable {
  /** Resolves when the action may or may not run. Rejects only with the signal's reason, or on misuse. */
  check(options?: CheckOptions): Promise<Verdict>;
  /** Runs `action` if it is allowed, and throws a `CaptchaError` if not. */
  run<T>(action: (verdict: Verdict) => T, options?: CheckOptions): Promise<Awaited<T>>;
  /** The verdict on the page that an action led to. It waits for a loading page, and for a wall to clear. */
  checkAfter(options?: WaitOptions): Promise<Verdict>;
  /** Asks the handler for help, also with a captcha that the gate can't see, and waits for it. */
  requestHelp(options?: WaitOptions): Promise<Verdict>;
  /** Takes a Kernel event, bare or in its envelope, or a neutral one. Junk is counted, and never throws. */
  ingest(event: NeutralEvent | unknown): void;
  /** Pushes a page report, for hosts that give no `page` option. */
  observe(report: PageReport): void;
  /** Lets the agent past the present captcha. */
  dismiss(): void;
  /** Names the agent's current step for traces and handlers. With no `index`, the last one goes up by 1. */
  beginStep(step?: { id?: string; index?: number }): void;
  /** A solver or a handler is at work. */
  readonly holding: boolean;
  /** An outcome has not been told yet. */
  readonly pending: boolean;
  /** Aborts when the gate is closed. */
  readonly closed: AbortSignal;
  stats(): Stats;
  /** The state as JSON, for the option `restore`. */
  snapshot(): Snapshot;
  /** Stops the sources, settles waiting calls with `abort`, and frees the gate's memory. */
  close(): void;
}
