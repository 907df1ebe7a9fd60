import type { Timer } from "../server/host.js";
import type { DeskStorage } from "./platform.js";

interface Due {
  time: number;
  callback(): void;
}

/** Many timers on an object's one alarm, which lets it hibernate while they wait. */
export class Alarm {
  readonly #storage: DeskStorage;
  readonly #timers = new Set<Due>();
  /** The alarm rings no later than this. It may ring with nothing due. */
  #setFor = Infinity;

  constructor(storage: DeskStorage) {
    this.#storage = storage;
  }

  at(time: number, callback: () => void): Timer {
    const due = { time, callback };
    this.#timers.add(due);
    void this.ringBy(time);
    return { cancel: () => this.#timers.delete(due) };
  }

  async ringBy(time: number): Promise<void> {
    if (time >= this.#setFor) return;
    this.#setFor = time;
    // One that was set before the object hibernated may be sooner.
    const stored = (await this.#storage.getAlarm()) ?? Infinity;
    if (this.#setFor < stored) await this.#storage.setAlarm(Math.max(this.#setFor, Date.now() + 1));
  }

  async ring(): Promise<void> {
    this.#setFor = Infinity;
    for (const due of this.#timers) {
      if (due.time <= Date.now() && this.#timers.delete(due)) due.callback();
    }
    await this.ringBy(Math.min(...[...this.#timers].map(({ time }) => time)));
  }
}
