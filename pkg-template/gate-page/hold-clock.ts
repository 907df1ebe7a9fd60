// Keeps the time that a script spends waiting for the gate out of the driver's timeouts.

import { field } from "../common/values.js";

/** Less is not worth another attempt. */
const SHORTEST_ATTEMPT_MS = 50;

/** Runs while at least one check is waiting. */
export class HoldClock {
  #checks = 0;
  #since = 0;
  #totalMs = 0;

  get #heldMs(): number {
    return this.#totalMs + (this.#checks > 0 ? performance.now() - this.#since : 0);
  }

  async during<T>(check: () => Promise<T>): Promise<T> {
    if (this.#checks++ === 0) this.#since = performance.now();
    try {
      return await check();
    } finally {
      if (--this.#checks === 0) this.#totalMs += performance.now() - this.#since;
    }
  }

  /**
   * Runs a driver's wait. When it times out, it is run again for as long as it overlapped with holds. The first
   * attempt has the script's own timeout, and its error is the one that is thrown in the end.
   */
  async extend<T>(attempt: (timeout?: number) => Promise<T>, signal: AbortSignal): Promise<T> {
    let firstError: unknown;
    let timeout: number | undefined;
    for (;;) {
      const heldBefore = this.#heldMs;
      try {
        return await attempt(timeout);
      } catch (error) {
        if (field(error, "name") !== "TimeoutError") throw error;
        firstError ??= error;
      }
      const lostMs = Math.round(this.#heldMs - heldBefore);
      if (signal.aborted || (lostMs < SHORTEST_ATTEMPT_MS && this.#checks === 0)) throw firstError;
      timeout = Math.max(lostMs, SHORTEST_ATTEMPT_MS);
    }
  }
}
