// Keeps the time that a script is held by a captcha out of the driver's timeouts.

import { isTimeout } from "./call.js";

/** Less is not worth another attempt. */
const SHORTEST_ATTEMPT_MS = 50;

export type HoldListener = (ended: Promise<void>) => unknown;

/** Stands still while at least one call is held. */
export class HoldClock {
  readonly listeners = new Set<HoldListener>();
  #holds = 0;
  #since = 0;
  #totalMs = 0;
  #tellEnded = () => {};

  /** `outer` stands still whenever this one does. */
  constructor(private readonly outer?: HoldClock) {}

  get heldMs(): number {
    return this.#totalMs + (this.#holds > 0 ? performance.now() - this.#since : 0);
  }

  get now(): number {
    return performance.now() - this.heldMs;
  }

  /** Begins a hold, and returns the function that ends it. */
  hold(): () => void {
    const endOuter = this.outer?.hold();
    if (this.#holds++ === 0) this.#stop();
    return () => {
      endOuter?.();
      if (--this.#holds > 0) return;
      this.#totalMs += performance.now() - this.#since;
      this.#tellEnded();
    };
  }

  #stop(): void {
    this.#since = performance.now();
    const ended = new Promise<void>((resolve) => {
      this.#tellEnded = resolve;
    });
    // A listener that throws must not leave the clock standing.
    for (const listener of this.listeners) queueMicrotask(() => listener(ended));
  }

  /**
   * Runs a driver's wait. When it times out, it is run again for as long as it overlapped with holds. The first
   * attempt has the script's own timeout, and its error is the one that is thrown in the end.
   */
  async extend<T>(attempt: (timeout?: number) => Promise<T>, mayRepeat: (error: Error) => boolean): Promise<T> {
    let firstError: unknown;
    let timeout: number | undefined;
    for (;;) {
      const heldBefore = this.heldMs;
      try {
        return await attempt(timeout);
      } catch (error) {
        if (!isTimeout(error)) throw error;
        firstError ??= error;
        if (!mayRepeat(error)) throw firstError;
      }
      const lostMs = Math.round(this.heldMs - heldBefore);
      if (lostMs < SHORTEST_ATTEMPT_MS && this.#holds === 0) throw firstError;
      timeout = Math.max(lostMs, SHORTEST_ATTEMPT_MS);
    }
  }
}
