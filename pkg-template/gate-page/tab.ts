// One tab's calls to the gate.

import { CaptchaError } from "../captcha-error.js";
import { sleep } from "../common/abort.js";
import { field } from "../common/values.js";
import type { CheckOptions, Gate } from "../gate.js";
import type { Verdict } from "../generated/Verdict.js";
import { invoke } from "./call.js";
import { HoldClock } from "./hold-clock.js";
import { Navigations } from "./navigations.js";

export type PageGate = Pick<Gate, "check"> & Partial<Pick<Gate, "checkAfter">>;

/** While a script waits, how often to see whether the tab has navigated. */
const TICK_MS = 100;
/** And how often to check the page anyway, since a wall can appear with no navigation. */
const RECHECK_MS = 1000;

export class GatedTab {
  readonly clock = new HoldClock();
  readonly navigations: Navigations;
  /** The count of navigations when the latest finished `checkAfter` began. */
  #checkedAt: number;

  /** `browserClock` runs during the holds of every tab. */
  constructor(
    readonly page: object,
    private readonly gate: PageGate,
    private readonly browserClock: HoldClock,
  ) {
    this.navigations = Navigations.of(page);
    this.#checkedAt = invoke<string>(page, "url") === "about:blank" ? this.navigations.count : -1;
  }

  /** A gate without `checkAfter` knows nothing of targets and tabs either. */
  get takesTargets(): boolean {
    return typeof this.gate.checkAfter === "function";
  }

  get #hasNavigated(): boolean {
    return this.#checkedAt !== this.navigations.count;
  }

  /** Throws unless the action may run. Resolves to whether another document loaded during a hold. */
  check({ action, signal, target }: CheckOptions): Promise<boolean> {
    const options = this.takesTargets ? { action, signal, target, tab: this.page } : { action, signal };
    return this.#ask(() => this.gate.check(options));
  }

  /** Throws if the page is a refusal, or a wall that doesn't clear. Resolves like `check`. */
  async checkAfter(signal?: AbortSignal): Promise<boolean> {
    // An action may close its own tab.
    if (invoke<boolean>(this.page, "isClosed")) return false;
    const { count } = this.navigations;
    const pageChanged = await this.#ask(async () => this.gate.checkAfter?.({ signal, tab: this.page }));
    this.#checkedAt = count;
    return pageChanged;
  }

  /** `checkAfter`, if the tab has navigated since the last one. */
  async checkNewPage(signal?: AbortSignal): Promise<boolean> {
    return this.#hasNavigated && this.checkAfter(signal);
  }

  /** Keeps checking the page until `signal` aborts, so that a wall gets help while the script only waits. */
  async watch(signal: AbortSignal): Promise<void> {
    let lastCheck = performance.now();
    for (;;) {
      await sleep(TICK_MS, signal, { unref: true });
      if (signal.aborted) return;
      if (!this.#hasNavigated && performance.now() - lastCheck < RECHECK_MS) continue;
      await this.checkAfter(signal);
      lastCheck = performance.now();
    }
  }

  async #ask(check: () => Promise<Verdict | undefined>): Promise<boolean> {
    const verdict = await this.browserClock.during(() => this.clock.during(check));
    if (!verdict || verdict.decision === "allow") return field(verdict, "pageChanged") === true;
    // The script has now been told, and may read the page to see why.
    this.#checkedAt = this.navigations.count;
    throw new CaptchaError(verdict);
  }
}
