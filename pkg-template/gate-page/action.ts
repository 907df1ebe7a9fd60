// One action of a script: what the gate is asked about it, and how the driver runs it.

import type { Verdict } from "../generated/Verdict.js";
import type { Repetition } from "../perform.js";
import type { TargetDetails } from "../target.js";
import { type Call, invoke, signalOf } from "./call.js";
import { type Approach, type ElementName, isHandle, type Presence } from "./driver.js";
import type { Place } from "./field.js";
import { type GatedTab, RECHECK_MS } from "./tab.js";
import { alongside } from "./waits.js";

export interface Aim extends Pick<TargetDetails, "gesture" | "key"> {
  place: Place;
  /** The position of the argument that has `timeout`, if the driver waits for the element. */
  options?: number;
}

/** Some pages draw a form's button only once its captcha is done. After this long a missing target counts as unknown. */
const MISSING_TARGET_MS = 10_000;
/** The driver spends the end of a timeout itself, so that its error says why the element could not be pressed. */
const DRIVERS_SHARE_MS = 250;
/** Only a wall holds this, so it suits an element that is not there. */
const NOWHERE: TargetDetails = { gesture: "hover" };

export const isPress = ({ gesture }: Aim) => gesture !== "fill" && gesture !== "hover";

export class Action {
  readonly #approach: Approach | undefined;
  /** How much of the timeout went on waiting for the element, if it was not ready at once. */
  #waitedMs: number | undefined;

  constructor(
    readonly call: Call,
    readonly aim: Aim,
    private readonly tab: GatedTab,
  ) {
    const { place, options } = aim;
    const isAwaited = options !== undefined && typeof place === "object" && "owner" in place;
    if (isAwaited && isPress(aim) && !isHandle(place.owner)) this.#approach = tab.driver.approach(call, options, place);
  }

  async check(repetition: Repetition): Promise<Verdict> {
    for (;;) {
      const { heldMs } = this.tab.clock;
      const verdict = await this.#checkPlace(repetition);
      // The page behind a wall may have a captcha of its own.
      const isAnotherPage = verdict.pageChanged && this.tab.clock.heldMs > heldMs;
      if (verdict.decision !== "allow" || !isAnotherPage || !isPress(this.aim)) return verdict;
    }
  }

  run(): Promise<unknown> {
    const { call, tab } = this;
    const { options } = this.aim;
    const waitedMs = this.#waitedMs;
    this.#waitedMs = undefined;
    if (this.#approach) {
      const { timeoutMs } = this.#approach;
      return this.#approach.press(timeoutMs && waitedMs ? Math.max(1, Math.round(timeoutMs - waitedMs)) : undefined);
    }
    if (options === undefined || isPress(this.aim)) return tab.driver.act(call);

    // No form's captcha holds a fill, so the driver waits for its element. A wall that comes meanwhile gets help.
    const attempt = (timeout?: number) =>
      timeout ? tab.driver.repeat(call, options, { timeout }) : tab.driver.act(call);
    const hadNotBegun = (error: Error) => !/resolved to|elementHandle\.type/.test(error.message);
    return alongside(
      (ended) => tab.clock.extend(attempt, (error) => !ended.aborted && hadNotBegun(error)),
      (ended) => tab.watch(ended),
    );
  }

  end(): void {
    this.#approach?.cancel();
  }

  #ask(target: TargetDetails, repetition: Repetition, signal?: AbortSignal): Promise<Verdict> {
    return this.tab.check({ action: "act", target, signal, ...repetition }, signalOf(this.call));
  }

  #checkPlace(repetition: Repetition): Promise<Verdict> {
    const { place, options, ...how } = this.aim;
    if (place === "unknown") return this.#ask(how, repetition);
    if (place === "focus") return this.#ask({ focused: true, ...how }, repetition);
    if (!("owner" in place)) return this.#ask({ element: place, ...how }, repetition);
    const isQueried = place.selector !== undefined && (options === undefined || isHandle(place.owner));
    if (isQueried) return this.#checkQuery(place, how, repetition);
    const target = { element: this.tab.driver.target(place) as TargetDetails["element"], ...how };
    return this.#approach ? this.#reach(this.#approach, target, repetition) : this.#ask(target, repetition);
  }

  /** Checks the page while the element is awaited, and last of all the page that has the element. */
  async #reach(approach: Approach, target: TargetDetails, repetition: Repetition): Promise<Verdict> {
    const { clock } = this.tab;
    const timeoutMs = approach.timeoutMs || Number.POSITIVE_INFINITY;
    let presence: Presence = "missing";
    const ownMs = () => (presence === "unready" ? Math.min(DRIVERS_SHARE_MS, timeoutMs / 2) : 0);
    const leftMs = () => Math.ceil(timeoutMs - (this.#waitedMs ?? 0) - ownMs());
    for (;;) {
      const [since, waitMs] = [clock.now, Math.max(1, leftMs())];
      presence = await approach.advance(Math.min(waitMs, RECHECK_MS), waitMs);
      if (presence !== "ready" || this.#waitedMs !== undefined)
        this.#waitedMs = (this.#waitedMs ?? 0) + clock.now - since;

      // A test's fixture closes the gate when the test times out. What failed is the element, as the driver will say.
      if (this.tab.isOver && presence !== "ready" && leftMs() > 1) continue;

      const { heldMs } = clock;
      const whileMissing = (this.#waitedMs ?? 0) < MISSING_TARGET_MS ? NOWHERE : { gesture: target.gesture };
      const verdict = await this.#ask(presence === "missing" ? whileMissing : target, repetition);
      if (clock.heldMs > heldMs) approach.cancel();
      if (verdict.decision !== "allow" || presence === "ready" || leftMs() <= 1) return verdict;
    }
  }

  /**
   * The driver takes the first match of this selector, and fails at once if there is none. The adapter runs the query
   * only on a page with a captcha, and nobody should be asked for the sake of a call that will fail.
   */
  async #checkQuery({ owner, selector }: ElementName, how: TargetDetails, repetition: Repetition): Promise<Verdict> {
    const missing = new AbortController();
    let isFirst = true;
    async function elementHandles() {
      const mayCancel = isFirst;
      isFirst = false;
      const handle = await invoke(owner, "$", selector).catch(() => undefined);
      if (!handle && mayCancel) missing.abort();
      return handle ? [handle] : [];
    }
    const element = { click: () => {}, elementHandles };
    try {
      return await this.#ask({ element, ...how }, repetition, missing.signal);
    } catch (error) {
      if (error !== missing.signal.reason) throw error;
      return this.#ask(NOWHERE, repetition);
    }
  }
}
