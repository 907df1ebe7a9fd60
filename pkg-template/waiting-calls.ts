// Keeps the target and the listener of each waiting call, since the core knows a call only by its number.

import type { Verdict } from "./generated/Verdict.js";
import type { ProbeTarget } from "./target.js";

/** @internal A call's tab and target, in the form that the core and the page adapter read. */
export interface Aim {
  tab?: unknown;
  target?: ProbeTarget;
}

/** @internal Where such a target is depends on the scrolling or the focus, which a person at work changes. */
export const canMove = (target?: ProbeTarget): target is ProbeTarget => Boolean(target?.point || target?.focused);

/** @internal */
export class WaitingCalls {
  readonly #waiting = new Map<number, { target?: ProbeTarget; onHold?: () => void; probes: number }>();
  /** The last call that was told to keep waiting. */
  #interrupted: Aim | undefined;

  /** An adapter knows a target by its identity, so a call that repeats the interrupted one gets the same object. */
  resume(aim: Aim): Aim {
    const before = this.#interrupted;
    if (!before || !canMove(aim.target) || before.tab !== aim.tab) return aim;
    return JSON.stringify(before.target) === JSON.stringify(aim.target) ? before : aim;
  }

  add(call: number, { target }: Aim, onHold?: () => void): void {
    this.#waiting.set(call, { target, onHold, probes: 0 });
  }

  held(call: number): void {
    this.#waiting.get(call)?.onHold?.();
  }

  /** Oldest first. */
  get targets(): ProbeTarget[] {
    return [...this.#waiting.values()].flatMap(({ target }) => target ?? []);
  }

  forProbe(calls: readonly number[]): ProbeTarget[] {
    return calls.map((call) => {
      const waiting = this.#waiting.get(call);
      if (waiting) waiting.probes++;
      return waiting?.target ?? {};
    });
  }

  /** True if the target was probed more than once, so that it may have moved since the first time. */
  end(call: number, aim: Aim, verdict: Verdict | undefined): boolean {
    const hasWaited = aim === this.#interrupted || (this.#waiting.get(call)?.probes ?? 0) > 1;
    this.#waiting.delete(call);
    const isInterrupted = verdict?.reasonCode === "captcha_still_waiting" && canMove(aim.target);
    if (aim.target) this.#interrupted = isInterrupted ? aim : undefined;
    return hasWaited;
  }
}
