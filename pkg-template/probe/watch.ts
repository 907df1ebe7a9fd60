// Waits for a page to change. Each frame's probe does the looking, so nothing is sent while nothing happens.

import { onAbort, sleep } from "../common/abort.js";
import type { FrameReader } from "./frames.js";

export class Watcher<Frame extends object> {
  readonly #reader: FrameReader<Frame>;
  readonly #listeners = new Set<() => void>();
  readonly #watched = new Set<Frame>();

  constructor(reader: FrameReader<Frame>) {
    this.#reader = reader;
  }

  /** Resolves when `signal` aborts. All who watch one tab share one waiting call in each frame. */
  watch(changed: () => void, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return Promise.resolve();
    const listener = () => changed();
    this.#listeners.add(listener);
    // The page may have changed since the gate's own reading.
    queueMicrotask(() => this.notify());
    return new Promise((resolve) =>
      onAbort(signal, () => {
        this.#listeners.delete(listener);
        if (this.#listeners.size === 0) this.#stop();
        resolve();
      }),
    );
  }

  /** Tells the listeners, and starts to watch any frame that is new. */
  notify(): void {
    if (this.#listeners.size === 0) return;
    for (const frame of this.#reader.frames()) {
      // A scout speaks up by itself.
      if (!this.#watched.has(frame) && !this.#reader.stateOf(frame).reading?.isScouted) void this.#watchFrame(frame);
    }
    for (const listener of [...this.#listeners]) listener();
  }

  async #watchFrame(frame: Frame): Promise<void> {
    const reader = this.#reader;
    this.#watched.add(frame);
    const { reuseMs, watchBurst, watchIntervalMs } = reader.plan.limits;
    let inARow = 0;
    let known = reader.stateOf(frame).reading?.digest;
    while (this.#listeners.size > 0 && reader.frames().includes(frame)) {
      const askedAt = performance.now();
      // It fails when the document is replaced, which is a change too.
      const digest = await reader.access.call(frame, "untilChanged", known).catch(() => undefined);
      const hasChanged = digest !== known;
      known = digest;
      if (hasChanged) this.notify();
      // The next change of the tab starts the watch again, so a frame that always fails isn't asked in a loop.
      if (digest === undefined && !hasChanged) break;
      // A page that never stops changing is asked less and less often.
      inARow = performance.now() - askedAt > reuseMs ? 0 : inARow + 1;
      if (inARow > watchBurst) await sleep(Math.min(reuseMs, (inARow - watchBurst) * watchIntervalMs));
    }
    this.#watched.delete(frame);
  }

  #stop(): void {
    for (const frame of this.#watched) this.#reader.access.call(frame, "stopWatching").catch(() => {});
  }
}
