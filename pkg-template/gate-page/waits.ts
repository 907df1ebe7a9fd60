// A script's navigations and waits in one tab.

import { sleep } from "../common/abort.js";
import { field } from "../common/values.js";
import { type Call, ignore, limitsOf } from "./call.js";
import type { Driver } from "./drivers.js";
import type { HoldClock } from "./hold-clock.js";
import type { WaitMethod } from "./methods.js";
import type { GatedTab } from "./tab.js";

type Work<T> = (signal: AbortSignal) => Promise<T>;

/** Gives what `main` gives, unless one of `helpers` fails first. Their signal aborts in either case. */
export async function alongside<T>(main: Work<T>, ...helpers: Work<unknown>[]): Promise<T> {
  const ended = new AbortController();
  const result = main(ended.signal);
  try {
    return await Promise.race([result, ...helpers.map((helper) => helper(ended.signal).then(() => result))]);
  } finally {
    ended.abort();
  }
}

/** Runs a driver's wait, with a timeout that stands still while `clock` runs. */
export function extendedWait(call: Call, method: WaitMethod, driver: Driver, clock: HoldClock, signal: AbortSignal) {
  const attempt = (timeout?: number) =>
    timeout === undefined ? call.run(call.args) : driver.withTimeout(call, method.options, { timeout });
  return clock.extend(attempt, signal);
}

export class Waits {
  /** Set from the end of an action until the script's next step, if the page navigated during its `checkAfter`. */
  #missedNavigation: object | undefined;
  #navigationWaits = 0;

  constructor(
    private readonly tab: GatedTab,
    private readonly driver: Driver,
  ) {}

  async navigate(call: Call): Promise<unknown> {
    const { signal } = limitsOf(call.args);
    this.beforeAction();
    await this.tab.check({ action: "navigate", signal });
    const response = await call.run(call.args);
    return (await this.tab.checkAfter(signal)) ? this.#responseBehindWall(call, response) : response;
  }

  async read(call: Call): Promise<unknown> {
    await this.tab.checkNewPage(limitsOf(call.args).signal);
    return call.run(call.args);
  }

  /** The driver's wait begins before this returns, so that it misses no event. */
  async wait(call: Call, method: WaitMethod): Promise<unknown> {
    if (method.until === "navigation") return this.#waitForNavigation(call, method);
    for (;;) {
      const result = await this.#watching((ended) => extendedWait(call, method, this.driver, this.tab.clock, ended));
      if (method.until === "event") return result;
      // If the page then changes, the result came from the wall.
      if (!(await this.tab.checkNewPage(limitsOf(call.args).signal))) return result;
    }
  }

  beforeAction(): void {
    this.#missedNavigation = undefined;
  }

  /** Many scripts call `waitForNavigation` only after their click. The check between the two must not lose it. */
  async afterAction(signal?: AbortSignal): Promise<void> {
    const { count } = this.tab.navigations;
    const isAwaited = this.#navigationWaits > 0;
    await this.tab.checkAfter(signal);
    if (isAwaited || count === this.tab.navigations.count) return;
    const missed = {};
    this.#missedNavigation = missed;
    void sleep(1).then(() => {
      if (this.#missedNavigation === missed) this.#missedNavigation = undefined;
    });
  }

  #watching<T>(work: Work<T>): Promise<T> {
    return alongside(work, (ended) => this.tab.watch(ended));
  }

  async #waitForNavigation(call: Call, method: WaitMethod): Promise<unknown> {
    this.#navigationWaits++;
    try {
      const response = await this.#watching((ended) => this.#nextNavigation(call, method, ended));
      const pageChanged = await this.tab.checkNewPage(limitsOf(call.args).signal);
      return pageChanged ? await this.#responseBehindWall(call, response) : response;
    } finally {
      this.#navigationWaits--;
    }
  }

  async #nextNavigation(call: Call, method: WaitMethod, ended: AbortSignal): Promise<unknown> {
    const timed = extendedWait(call, method, this.driver, this.tab.clock, ended);
    // A second attempt would miss a navigation that began during the first, so one with no timeout runs beside them.
    const untimed = this.driver.withTimeout(call, method.options, { timeout: 0, signal: ended });
    const next = Promise.race([timed, untimed]);
    if (this.#missedNavigation && call.kind === "page" && field(call.args[0], "url") === undefined) {
      next.catch(ignore);
      // In `Promise.all([waitForNavigation(), click()])` the click has begun by the next line, and is what is meant.
      await Promise.resolve();
      if (this.#missedNavigation) return this.#responseBehindWall(call, null);
    }
    return next;
  }

  async #responseBehindWall(call: Call, response: unknown): Promise<unknown> {
    if (call.kind !== "page") return response;
    await this.driver.loaded(this.tab.page, call.args.at(-1));
    return this.tab.navigations.response ?? response;
  }
}
