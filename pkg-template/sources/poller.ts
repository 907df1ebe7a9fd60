// Paces a source that has to poll, so that it stays within an account's rate limit.

import { sleep, withChildSignal, withTimeout } from "../common/abort.js";
import { backoffMs } from "../common/backoff.js";
import type { SourceSink } from "../contracts.js";
import { describeFailure, type Failure } from "./responses.js";

/** With no cause to poll, the pause is this many times as long. */
const IDLE_FACTOR = 10;
/** After a quiet spell, this many requests may go out with no pause between them. */
const BURST = 5;
const ANSWER_WITHIN_MS = 10_000;

/** Emits the vendor's news. `busy` asks for the next poll soon. `afterGap` is true if the news may be old. */
export type Poll = (signal: AbortSignal, afterGap: boolean) => Promise<{ busy: boolean }>;

export class Poller {
  readonly #poll: Poll;
  readonly #pollMs: number;
  readonly #sink: SourceSink;
  readonly #stop: AbortSignal;
  #inFlight: Promise<void> | undefined;
  #state: "connecting" | "live" | "deaf" | "ended" = "connecting";
  #busy = false;
  #failures = 0;
  /** No request goes out before this, after a failure. */
  #retryAt = 0;
  /** Each request moves this on by `pollMs`. One may go out while it is less than a burst ahead of the clock. */
  #budgetUsedUntil = 0;
  #endPause: (() => void) | undefined;

  constructor(poll: Poll, pollMs: number, sink: SourceSink, stop: AbortSignal) {
    this.#poll = poll;
    this.#pollMs = pollMs;
    this.#sink = sink;
    this.#stop = stop;
  }

  /** Resolves when the source is stopped, or has ended. */
  async run(): Promise<void> {
    this.#sink.health("connecting");
    void this.refresh();
    while (!this.#isOver()) {
      await (this.#inFlight ?? withChildSignal(this.#stop, (signal) => this.#pollAfterPause(signal)));
    }
  }

  /** Polls now if the budget allows, and resolves once the news is emitted. */
  refresh(): Promise<void> | undefined {
    const now = performance.now();
    if (this.#inFlight || this.#isOver() || now < this.#allowedAt()) return this.#inFlight;
    this.#budgetUsedUntil = Math.max(this.#budgetUsedUntil, now) + this.#pollMs;
    this.#inFlight = this.#request().finally(() => {
      this.#inFlight = undefined;
    });
    this.#endPause?.();
    return this.#inFlight;
  }

  #isOver(): boolean {
    return this.#stop.aborted || this.#state === "ended";
  }

  #allowedAt(): number {
    return Math.max(this.#retryAt, this.#budgetUsedUntil - (BURST - 1) * this.#pollMs);
  }

  /** Resolves early if `refresh` sends a request meanwhile. */
  #pollAfterPause(signal: AbortSignal): Promise<void> {
    const interval = this.#busy ? this.#pollMs : this.#pollMs * IDLE_FACTOR;
    const ms = Math.max(interval, this.#allowedAt() - performance.now() + 1);
    return new Promise((resolve) => {
      this.#endPause = resolve;
      void sleep(ms, signal, { unref: true }).then(() => {
        if (!signal.aborted) void this.refresh();
        resolve();
      });
    });
  }

  async #request(): Promise<void> {
    const afterGap = this.#state !== "live";
    try {
      const answer = await withTimeout(ANSWER_WITHIN_MS, this.#stop, (signal) => this.#poll(signal, afterGap));
      if (!answer) return this.#fail({ detail: `no answer in ${ANSWER_WITHIN_MS} ms` });
      this.#busy = answer.busy;
      this.#failures = 0;
      this.#state = "live";
      if (afterGap) this.#sink.health("live");
    } catch (error) {
      this.#fail(describeFailure(error));
    }
  }

  #fail({ detail, final, retryAfterMs = 0 }: Failure): void {
    if (this.#stop.aborted) return;
    const backoff = backoffMs(this.#failures++, this.#pollMs, this.#pollMs * IDLE_FACTOR);
    this.#retryAt = performance.now() + Math.max(backoff, retryAfterMs);
    this.#state = final ? "ended" : "deaf";
    this.#sink.health(this.#state, detail);
  }
}
