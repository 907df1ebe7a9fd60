// The tabs that a page adapter has met. Each has one set of listeners, however many gates come and go.

import { TabTracker, tabId } from "../common/tabs.js";
import type { LocalPage } from "./public-types.js";
import { TabEvents } from "./tab-events.js";
import { TabReader } from "./tab-reader.js";

const byPage = new WeakMap<object, Tab>();
const byId = new Map<string, Tab>();
const trackers = new WeakMap<object, TabTracker<LocalPage>>();

export class Tab {
  readonly id: string;
  readonly page: LocalPage;
  readonly #events: TabEvents;
  readonly #readers = new Map<string, TabReader>();
  readonly #bringToFront: () => Promise<void>;
  #tracker: TabTracker<LocalPage> | undefined;

  private constructor(page: LocalPage) {
    this.id = tabId(page);
    this.page = page;
    this.#events = new TabEvents(page, () => this.#tracker?.visit(page));
    this.#bringToFront = page.bringToFront?.bind(page);
    this.#events.subscribe(() => this.isClosed && byId.delete(this.id));
  }

  static of(page: LocalPage): Tab {
    const known = byPage.get(page);
    if (known) return known;
    // Puppeteer's pages don't say when their browser goes.
    for (const tab of byId.values()) {
      if (tab.isClosed) byId.delete(tab.id);
    }
    const tab = new Tab(page);
    byPage.set(page, tab);
    byId.set(tab.id, tab);
    return tab;
  }

  /** Undefined once the tab has closed. */
  static withId(id: string): Tab | undefined {
    return byId.get(id);
  }

  get isClosed(): boolean {
    return this.#events.isClosed;
  }

  reader(plan: string): TabReader {
    const reader = this.#readers.get(plan) ?? new TabReader(this.page, this.#events, plan);
    this.#readers.set(plan, reader);
    return reader;
  }

  /** For a person. The agent has not moved to this tab. */
  show(): Promise<void> {
    return this.#bringToFront();
  }

  reportVisitsTo(tracker: TabTracker<LocalPage>): void {
    if (this.#tracker) return;
    this.#tracker = tracker;
    // There is no event for this, and a headless tab always claims to be in front.
    this.page.bringToFront = () => {
      tracker.visit(this.page);
      return this.#bringToFront();
    };
  }
}

type Arriving = LocalPage | null | Promise<LocalPage | null>;

/** The tabs of one context. */
export interface FollowedTabs {
  /** The one that the adapter was made from. */
  first: LocalPage;
  /** The one that the agent is on. */
  current(): LocalPage;
  /** Those that are open, oldest first. */
  list(): LocalPage[];
}

/** `list` is called once for each context. */
export function followTabs(
  first: LocalPage,
  context: object,
  list: (tabs: Record<"existing" | "opened", (page: Arriving) => void>) => void,
): FollowedTabs {
  const known = trackers.get(context);
  const tracker = known ?? new TabTracker();
  function add(page: Arriving, isNew: boolean): void {
    if (page instanceof Promise) {
      // A tab may close before it can be reached.
      page.then((arrived) => add(arrived, isNew)).catch(() => {});
    } else if (page) {
      Tab.of(page).reportVisitsTo(tracker);
      if (isNew) tracker.visit(page);
      else tracker.add(page);
    }
  }
  trackers.set(context, tracker);
  if (!known) list({ existing: (page) => add(page, false), opened: (page) => add(page, true) });
  add(first, false);
  return { first, current: tracker.follow(first), list: () => tracker.list() };
}
