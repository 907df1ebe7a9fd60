// One tab's calls to the gate.

import { CaptchaError } from "../captcha-error.js";
import { onAbort, sleep } from "../common/abort.js";
import type { CheckOptions, WaitOptions } from "../gate.js";
import type { Verdict } from "../generated/Verdict.js";
import { invoke, isTimeout, reword } from "./call.js";
import type { Driver } from "./driver.js";
import type { HoldClock } from "./hold-clock.js";
import { LastSend } from "./last-send.js";
import { Navigations } from "./navigations.js";
import type { PageGate } from "./options.js";

/** While a script waits, how often to see whether the tab has navigated. */
const TICK_MS = 100;
/** And how often to check the page anyway, since a wall can appear with no navigation. */
export const RECHECK_MS = 1000;

export class GatedTab {
  readonly navigations: Navigations;
  readonly lastSend = new LastSend();
  /** The count of navigations when the page was last judged whole. */
  #checkedAt: number;
  /** The last allowed verdict's message, which a script has no other way to hear. */
  #news: { message: string; visit: number } | undefined;

  constructor(
    readonly page: object,
    readonly driver: Driver,
    readonly clock: HoldClock,
    private readonly gate: PageGate,
  ) {
    this.navigations = new Navigations(page);
    this.#checkedAt = invoke<string>(page, "url") === "about:blank" ? this.navigations.count : -1;
  }

  /** A read or a wait needs no check once the tab or the gate has closed. */
  get isOver(): boolean {
    return this.gate.closed.aborted || invoke<boolean>(this.page, "isClosed");
  }

  get isUnchecked(): boolean {
    return this.#checkedAt !== this.navigations.count && !this.isOver;
  }

  /** For a page that is replaced with no navigation. */
  uncheck(): void {
    this.#checkedAt = -1;
  }

  /** `signal` is the script's, and ends only a hold. Otherwise the driver reports the abort in its own way. */
  check(options: CheckOptions, signal?: AbortSignal): Promise<Verdict> {
    return this.#ask((more) => this.gate.check({ ...options, ...more }), signal, options.signal);
  }

  async checkAfter(options: WaitOptions, signal?: AbortSignal): Promise<Verdict | undefined> {
    // An action may close its own tab.
    if (this.isOver) return undefined;
    const { count } = this.navigations;
    const verdict = await this.#ask((more) => this.gate.checkAfter({ ...options, ...more }), signal, options.signal);
    if (verdict.page === "clear" || options.waitForPage !== false) this.#checkedAt = Math.max(this.#checkedAt, count);
    // The action may have begun a navigation, which the count doesn't show until it commits.
    else if (verdict.page === "unknown" && verdict.decision === "allow") this.uncheck();
    return verdict;
  }

  /**
   * Checks the page for a script that only reads or waits. Throws at a refusal, or a wall that doesn't clear.
   * Resolves to whether the page that the script saw has been replaced during a hold.
   */
  async look(options: WaitOptions, signal?: AbortSignal): Promise<boolean> {
    const { heldMs } = this.clock;
    const { canRepeat } = this.lastSend;
    const verdict = await this.checkAfter({ ...options, isPassive: true, canRepeat }, signal);
    if (verdict?.next === "repeat" && (await this.lastSend.repeat())) return true;
    if (verdict && verdict.decision !== "allow" && !this.gate.closed.aborted) throw new CaptchaError(verdict);
    return verdict?.pageChanged === true && this.clock.heldMs > heldMs;
  }

  /** Keeps looking until `signal` aborts, so that a wall gets help while the script only waits. */
  async watch(signal: AbortSignal): Promise<void> {
    let last = { time: performance.now(), count: this.#checkedAt };
    for (;;) {
      await sleep(TICK_MS, signal, { unref: true });
      if (signal.aborted || this.isOver) return;
      const { count } = this.navigations;
      if (count === last.count && performance.now() - last.time < RECHECK_MS) continue;
      await this.look({ signal, waitForPage: false });
      last = { time: performance.now(), count };
    }
  }

  /** Adds the gate's news of this page to a driver's timeout, since that is often why nothing came. */
  explain(error: unknown): void {
    const news = this.#news;
    if (!isTimeout(error) || news?.visit !== this.navigations.visit) return;
    reword(error, `${error.message.trimEnd()}\n\n${news.message}`);
  }

  async #ask(
    call: (options: WaitOptions) => Promise<Verdict>,
    scriptSignal?: AbortSignal,
    ownSignal?: AbortSignal,
  ): Promise<Verdict> {
    const inHold = new AbortController();
    const abort = () => inHold.abort(scriptSignal?.reason);
    let endHold: (() => void) | undefined;
    const onHold = () => {
      endHold ??= this.clock.hold();
      // The gate is at work while it calls this.
      if (scriptSignal) queueMicrotask(() => onAbort(scriptSignal, abort));
    };
    const signal = scriptSignal ? AbortSignal.any([inHold.signal, ownSignal ?? inHold.signal]) : ownSignal;
    try {
      const verdict = await call({ tab: this.page, signal, onHold });
      // The driver has its own error for a closed tab.
      const isTabClosed = verdict.reasonCode === "captcha_tab_closed" || invoke<boolean>(this.page, "isClosed");
      if (isTabClosed && !endHold) return { ...verdict, decision: "allow" };
      this.#remember(verdict);
      return verdict;
    } finally {
      scriptSignal?.removeEventListener("abort", abort);
      endHold?.();
    }
  }

  #remember({ decision, message, next }: Verdict): void {
    if (decision === "allow" && message) this.#news = { message, visit: this.navigations.visit };
    // The script is about to be told, and may then read the page to see why.
    if (decision !== "allow" && !next) this.#checkedAt = this.navigations.count;
  }
}
