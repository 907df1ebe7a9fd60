// The tabs that one adapter holds, and which of them the agent is on. No browser says that, so it is the tab in which
// something was last done that a page can't do by itself.

import type { TabEvent } from "./events.js";
import type { Tab } from "./tab.js";

/**
 * `first` is the agent's to begin with. `new` was opened by the agent, and `popup` by a page. A caller has `named` it.
 * `old` is any other, and gets no probe until it is read.
 */
export type Arrival = "first" | "new" | "popup" | "named" | "old";

interface Entry {
  arrival: Arrival;
  visitedAt: number;
  release: AbortController;
}

/** A tab as a tool in another process tells it: the `nth` with this address, or the one that the agent started on. */
export interface Described {
  url?: unknown;
  nth?: number;
  opener?: boolean;
}

export class TabTracker {
  readonly #entries = new Map<Tab, Entry>();
  readonly #described = new WeakMap<Described, Tab>();
  readonly #end = new AbortController();
  #first: Tab | undefined;
  #plan: string | undefined;
  #clock = 0;

  /** Aborts at `end`. */
  get signal(): AbortSignal {
    return this.#end.signal;
  }

  add(tab: Tab, arrival: Arrival): Tab {
    if (this.signal.aborted) return tab;
    if (!this.#entries.has(tab)) {
      // Puppeteer's pages don't say when their browser goes.
      for (const other of this.#entries.keys()) if (other.isClosed()) this.#drop(other);
      const entry = { arrival, visitedAt: 0, release: new AbortController() };
      this.#entries.set(tab, entry);
      tab.hold(entry.release.signal);
      tab.subscribe((event) => this.#hear(tab, entry, event), entry.release.signal);
    }
    const entry = this.#entries.get(tab) as Entry;
    if (entry.arrival === "old" || arrival === "popup") entry.arrival = arrival;
    if (arrival === "first") this.#first ??= tab;
    if (arrival === "first" || arrival === "new") this.visit(tab);
    if (arrival !== "old" && this.#plan) tab.reader(this.#plan);
    return tab;
  }

  /** From now on, the probe is put into the agent's tabs ahead of their pages. */
  probeWith(plan: string): void {
    if (plan === this.#plan) return;
    this.#plan = plan;
    for (const [tab, { arrival }] of this.#entries) if (arrival !== "old" && !tab.isClosed()) tab.reader(plan);
  }

  visit(tab: Tab): void {
    const entry = this.#entries.get(tab);
    if (entry) entry.visitedAt = ++this.#clock;
  }

  /** The open tabs, oldest first. */
  list(): Tab[] {
    return [...this.#entries.keys()].filter((tab) => !tab.isClosed());
  }

  /** The open tab that was last visited. If none was, the newest pop-up, or else the first tab though it has closed. */
  current(): Tab | undefined {
    const open = [...this.#entries].filter(
      ([tab, entry]) => !tab.isClosed() && (entry.visitedAt || entry.arrival === "popup"),
    );
    return open.sort(([, one], [, other]) => one.visitedAt - other.visitedAt).at(-1)?.[0] ?? this.#first;
  }

  /** A description is matched once, so that it still holds after its tab has navigated. */
  describedBy(described: Described): Tab | undefined {
    const atAddress = () => this.list().filter((tab) => tab.link.url() === described.url)[described.nth ?? 0];
    const tab = described.opener ? this.#first : (this.#described.get(described) ?? atAddress());
    if (!tab || tab.isClosed()) return undefined;
    this.#described.set(described, tab);
    return tab;
  }

  end(): void {
    this.#end.abort();
    for (const { release } of this.#entries.values()) release.abort();
  }

  #hear(tab: Tab, entry: Entry, event: TabEvent): void {
    if (event.type === "closed") queueMicrotask(() => this.#drop(tab));
    if (event.type === "fronted" || (event.type === "note" && event.note.type === "input")) this.visit(tab);
    if (event.type !== "navigated" || !event.isTop || event.sameDocument) return;
    // A pop-up may ask for a page before its session can hear why. Such a request names the page that made it.
    const isPagesOwn = entry.arrival === "popup" && (!event.request || event.request.hasReferrer);
    if ((event.reason ?? "browser") === "browser" && !isPagesOwn) this.visit(tab);
  }

  #drop(tab: Tab): void {
    this.#entries.get(tab)?.release.abort();
    this.#entries.delete(tab);
  }
}
