// The waiting tabs that share cookies and show the same site's wall. Passing one usually passes all, so one is announced.

import type { Reloads } from "../protocol.js";
import type { DeskHost, Timer } from "./host.js";
import type { Session } from "./session.js";

/** How long the rest wait for a notice of their own, after one has ended. First the person may act on them all. */
const PAUSE_AFTER_END_MS = new Map([
  ["cleared", 30_000],
  ["declined", 10_000],
]);
/** Long enough for the rest to end too, or to reconnect after a restart of the desk. */
const PAUSE_MS = 4000;

export class Group {
  readonly #sessions = new Set<Session>();
  readonly #host: DeskHost;
  #timer: Timer | undefined;

  constructor(host: DeskHost) {
    this.#host = host;
  }

  get size(): number {
    return this.#sessions.size;
  }

  get attended(): boolean {
    return [...this.#sessions].some((session) => session.attended);
  }

  add(session: Session): void {
    this.#sessions.add(session);
    if (!session.attended && !this.attended) this.#announceAfter(PAUSE_MS);
  }

  /** For a session that has ended. */
  remove(session: Session): void {
    this.#sessions.delete(session);
    const { end = "", at } = session.state.ended ?? {};
    if (this.size === 0) this.#timer?.cancel();
    else if (session.attended) this.#announceAfter(PAUSE_AFTER_END_MS.get(end) ?? PAUSE_MS, at);
  }

  async reload(): Promise<Reloads> {
    this.#timer?.cancel();
    const results = await Promise.all([...this.#sessions].map((session) => session.reload()));
    this.#announceAfter(PAUSE_MS);
    const reloaded = results.filter(Boolean).length;
    return { type: "reloads", reloaded, skipped: results.length - reloaded };
  }

  /** Leaves alone a tab that somebody else has been asked about. */
  decline(): void {
    for (const session of this.#sessions) if (!session.attended) session.decline();
  }

  /** No tab may go on waiting with nobody told. */
  #announceAfter(ms: number, from = Date.now()): void {
    this.#timer?.cancel();
    this.#timer = this.#host.at(from + ms, () => {
      const [oldest] = [...this.#sessions].sort((a, b) => a.state.since - b.state.since);
      if (!this.attended) oldest?.announce();
    });
  }
}
