// A script's navigations, reads and waits in one tab.

import { CaptchaError } from "../captcha-error.js";
import { sleep, withTimeout } from "../common/abort.js";
import { field, isRecord } from "../common/values.js";
import { type Performed, perform } from "../perform.js";
import { type Call, ignore, isTimeout, optionsOf, signalOf } from "./call.js";
import type { Driver } from "./driver.js";
import type { HoldClock } from "./hold-clock.js";
import type { WaitMethod } from "./methods.js";
import type { GatedTab } from "./tab.js";

type Work<T> = (signal: AbortSignal) => Promise<T>;

/** How long a timeout's error waits for one more look at the page, which may explain it. */
const LAST_LOOK_MS = 250;

/**
 * Gives what `main` gives, unless `helper` fails. Their signal aborts when either ends. A helper that is sending a form
 * again doesn't stop for that, and is waited for.
 */
export async function alongside<T>(main: Work<T>, helper?: Work<unknown>): Promise<T> {
  const ended = new AbortController();
  const result = main(ended.signal);
  const helped = helper?.(ended.signal).catch((error) => {
    if (error !== ended.signal.reason) throw error;
  });
  try {
    return await (helped ? Promise.race([result, helped.then(() => result)]) : result);
  } finally {
    ended.abort();
    await helped;
  }
}

/** What a script gets from an action: the gate's block, or else the driver's own result or error. */
export function resultOf({ stop, result }: Performed<unknown>): unknown {
  if (stop) throw new CaptchaError(stop);
  if (result?.status === "rejected") throw result.reason;
  return result?.value;
}

/** Playwright's assertions give their timeout as a result. This carries one as an error. */
class Unmet extends Error {
  override readonly name = "TimeoutError";

  constructor(readonly result: Record<string, unknown>) {
    super("");
  }

  /** The result, with whatever was added to this message at the end of its call log. */
  get explained(): unknown {
    const { result, message } = this;
    return message ? { ...result, log: [...((result.log as string[]) ?? []), message.trim()] } : result;
  }
}

/** Runs a driver's wait, with a timeout that stands still with `clock`. */
export function extendedWait(call: Call, position: number, driver: Driver, clock: HoldClock, ended: AbortSignal) {
  async function attempt(timeout?: number) {
    const result = await (timeout === undefined ? call.run(call.args) : driver.repeat(call, position, { timeout }));
    if (call.name.startsWith("_expect") && isRecord(result) && result.timedOut) throw new Unmet(result);
    return result;
  }
  return clock.extend(attempt, () => !ended.aborted);
}

export class Waits {
  /** Set from the end of an action until the script's next step, if the gate kept it waiting through a navigation. */
  #missedNavigation: object | undefined;
  #navigationWaits = 0;

  constructor(private readonly tab: GatedTab) {}

  async navigate(call: Call): Promise<unknown> {
    const { tab } = this;
    const signal = signalOf(call);
    this.#missedNavigation = undefined;
    let heldMs = 0;
    const performed = await perform({
      check: (repetition) => tab.check({ action: "navigate", ...repetition }, signal),
      run() {
        tab.uncheck();
        heldMs = tab.clock.heldMs;
        return call.run(call.args);
      },
      after: (repetition) => tab.checkAfter({ waitForPage: false, ...repetition }, signal),
      // Only an address can be gone to again.
      refill: call.name === "goto" ? async () => true : undefined,
    });
    const response = resultOf(performed);
    const isReplaced = performed.after?.pageChanged && tab.clock.heldMs > heldMs;
    return isReplaced && call.name !== "setContent" ? this.#latestResponse(call, response) : response;
  }

  /** With nothing to check, the driver's call begins before this returns, and so keeps its place among the others. */
  async read(call: Call): Promise<unknown> {
    if (this.tab.isUnchecked) await this.tab.look({}, signalOf(call));
    return call.run(call.args);
  }

  /** A function that runs on an element waits for that element, and must not run twice. */
  async readElement(call: Call, options: number): Promise<unknown> {
    if (this.tab.isUnchecked) await this.tab.look({}, signalOf(call));
    return this.wait(call, { does: "wait", until: "event", options });
  }

  /** The driver's wait begins before this returns, so that it misses no event. */
  async wait(call: Call, method: WaitMethod): Promise<unknown> {
    try {
      return await (method.until === "navigation" ? this.#waitForNavigation(call, method) : this.#wait(call, method));
    } catch (error) {
      if (isTimeout(error)) await this.#lastLook();
      this.tab.explain(error);
      if (error instanceof Unmet) return error.explained;
      throw error;
    }
  }

  /**
   * Many scripts call `waitForNavigation` only after their click, and the gate must not use that navigation up.
   * Returns a function to call at the action's end, with the count of navigations that the driver itself has seen.
   */
  beginAction(): (count: number) => void {
    this.#missedNavigation = undefined;
    const isAwaited = this.#navigationWaits > 0;
    return (count) => {
      if (isAwaited || this.#navigationWaits > 0 || count === this.tab.navigations.count) return;
      const missed = {};
      this.#missedNavigation = missed;
      void sleep(1).then(() => {
        if (this.#missedNavigation === missed) this.#missedNavigation = undefined;
      });
    };
  }

  async #wait(call: Call, method: WaitMethod): Promise<unknown> {
    for (;;) {
      const { result, isStale } = await this.#watching((ended) => this.#extended(call, method, ended));
      // If the page is then replaced, the result came from a wall or a refused form.
      if (method.until === "event" || !(isStale || (await this.#isReplaced(call)))) return result;
    }
  }

  async #isReplaced(call: Call): Promise<boolean> {
    return this.tab.isUnchecked && this.tab.look({ waitForPage: !isEarly(call) }, signalOf(call));
  }

  #extended(call: Call, method: WaitMethod, ended: AbortSignal): Promise<unknown> {
    return extendedWait(call, method.options, this.tab.driver, this.tab.clock, ended);
  }

  /** `isStale` says that a form was sent again, and replaced the page that gave the result. */
  async #watching<T>(work: Work<T>): Promise<{ result: T; isStale: boolean }> {
    const { lastSend, navigations } = this.tab;
    async function noted(ended: AbortSignal) {
      return { result: await work(ended), count: navigations.count, repeats: lastSend.repeats };
    }
    const { result, count, repeats } = await alongside(noted, (ended) => this.tab.watch(ended));
    return { result, isStale: repeats !== lastSend.repeats && count !== navigations.count };
  }

  async #lastLook(): Promise<void> {
    const look = (signal: AbortSignal) => this.tab.checkAfter({ signal, isPassive: true, waitForPage: false });
    await withTimeout(LAST_LOOK_MS, new AbortController().signal, look).catch(ignore);
  }

  async #waitForNavigation(call: Call, method: WaitMethod): Promise<unknown> {
    this.#navigationWaits++;
    try {
      const { result, isStale } = await this.#watching((ended) => this.#nextNavigation(call, method, ended));
      return isStale || (await this.#isReplaced(call)) ? await this.#latestResponse(call, result) : result;
    } finally {
      this.#navigationWaits--;
    }
  }

  async #nextNavigation(call: Call, method: WaitMethod, ended: AbortSignal): Promise<unknown> {
    const timed = this.#extended(call, method, ended);
    // A second attempt would miss a navigation that began during the first, so one with no timeout runs beside them.
    const untimed = this.tab.driver.repeat(call, method.options, { timeout: 0, signal: ended });
    const next = Promise.race([timed, untimed.catch(() => timed)]);
    if (this.#missedNavigation && call.kind === "page" && field(call.args[0], "url") === undefined) {
      next.catch(ignore);
      // In `Promise.all([waitForNavigation(), click()])` the click has begun by the next line, and is what is meant.
      await Promise.resolve();
      if (this.#missedNavigation) return this.#latestResponse(call, null);
    }
    return next;
  }

  async #latestResponse(call: Call, response: unknown): Promise<unknown> {
    if (call.kind !== "page") return response;
    await this.tab.driver.loaded(this.tab.page, optionsOf(call, call.args.length - 1));
    return this.tab.navigations.response ?? response;
  }
}

/** These wait for a stage of loading, and the gate must not wait for a later one. */
function isEarly({ name }: Call): boolean {
  return ["waitForNavigation", "waitForURL", "waitForLoadState"].includes(name);
}
