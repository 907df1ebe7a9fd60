// Names a driver's tabs, and keeps track of the one that the agent is on.

const ids = new WeakMap<object, string>();
let prefix: string | undefined;
let count = 0;

/** The id of a Playwright or Puppeteer page. No other page has it, here or in a process that restores a snapshot. */
export function tabId(page: object): string {
  prefix ??= Math.random().toString(36).slice(2, 8);
  const id = ids.get(page) ?? `${prefix}-${++count}`;
  ids.set(page, id);
  return id;
}

interface Page {
  isClosed(): boolean;
}

/** Neither driver says which tab the agent is on, so it is the one that was last visited. */
export class TabTracker<Tab extends Page> {
  #clock = 0;
  readonly #visits = new Map<Tab, number>();

  /** Notes that the tab exists. */
  add(tab: Tab): void {
    for (const other of this.#visits.keys()) {
      if (other.isClosed()) this.#visits.delete(other);
    }
    if (!this.#visits.has(tab)) this.#visits.set(tab, 0);
  }

  /** Notes that the tab opened, loaded a document or was brought to the front. */
  visit(tab: Tab): void {
    this.add(tab);
    this.#visits.set(tab, ++this.#clock);
  }

  /** The open tabs, in the order in which they were added. */
  list(): Tab[] {
    return [...this.#visits.keys()].filter((tab) => !tab.isClosed());
  }

  /** Returns a function for the present tab, which is `first` until another is visited, and again once that closes. */
  follow(first: Tab): () => Tab {
    const since = this.#clock;
    return () => {
      let current = first;
      let latest = since;
      for (const [tab, time] of this.#visits) {
        if (time <= latest || tab.isClosed()) continue;
        current = tab;
        latest = time;
      }
      return current;
    };
  }
}
