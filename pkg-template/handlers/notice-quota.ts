// Keeps a page that hops from wall to wall from flooding a phone that nobody is looking at.

import type { HandlerContext } from "./contract.js";

const MAX_NOTICES = 5;
const WINDOW_MS = 300_000;

type Tab = Pick<HandlerContext, "runId" | "tab">;

const nameOf = ({ runId, tab }: Tab) => `${runId} ${tab}`;

/** Counts the notices of each tab that nobody has acted on. */
export class NoticeQuota {
  /** When each was sent. The tab with the oldest last notice comes first. */
  readonly #sent = new Map<string, number[]>();

  /** Counts a notice and returns 0, or returns how long it must wait. */
  take(tab: Tab): number {
    const now = Date.now();
    const isRecent = (time: number) => now - time < WINDOW_MS;
    for (const [name, times] of this.#sent) {
      if (times.some(isRecent)) break;
      this.#sent.delete(name);
    }
    const times = this.#sent.get(nameOf(tab))?.filter(isRecent) ?? [];
    if (times.length >= MAX_NOTICES) return Math.min(...times) + WINDOW_MS - now;
    this.#sent.delete(nameOf(tab));
    this.#sent.set(nameOf(tab), [...times, now]);
    return 0;
  }

  /** A person has acted on one of the tab's notices, and so wants the next. */
  reset(tab: Tab): void {
    this.#sent.delete(nameOf(tab));
  }
}
