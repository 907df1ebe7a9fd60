// Playwright's and Chrome's tools list their tabs by address, and give no id that another connection knows.
// Each list is matched with the gate's own tabs at once, so that the match still holds after a tab has navigated.

import { type ListedTab, listedTabs } from "../tools/reported-tabs.js";
import type { AttachedBrowser } from "./browser.js";
import { ELSEWHERE, type Place } from "./driver.js";

/** A tab may navigate between the tool's list and the gate's, so a list that doesn't fit is asked for again. */
const ASKS = 2;

const isSite = (url: string) => /^https?:/.test(url);
/** A tool may hide part of an address behind `<redacted>`, and a page may keep changing its query. */
const stemOf = (url: string) => url.replace(/[?#<].*/s, "");

interface Match extends ListedTab {
  tab?: string;
}

export class ListedTabs {
  #matches: Match[] = [];

  /** `isSameBrowser` says that the tool can't be driving another browser than the gate reads. */
  constructor(
    private readonly browser: AttachedBrowser,
    private readonly isSameBrowser: boolean,
  ) {}

  /** The tool's own id of its current tab. */
  get currentId(): number | undefined {
    return this.#match(undefined)?.id;
  }

  /** Takes a tool's output. False if it has no list. */
  read(output: string): boolean {
    const listed = listedTabs(output);
    if (listed.length > 0) this.#matches = listed.map((one) => ({ ...one, tab: this.#tabAt(one, listed) }));
    return listed.length > 0;
  }

  forget(): void {
    this.#matches = [];
  }

  /** The tab with the tool's own `id`, or its current one. `list` has the tool list its tabs. */
  async find(id: unknown, list: () => Promise<string>): Promise<Place> {
    for (let asks = 0; asks < ASKS && !this.browser.has(this.#match(id)?.tab); asks++) {
      if (!this.read(await list())) return {};
      if (!this.#match(id)) break;
    }
    const match = this.#match(id) ?? this.#match(undefined);
    if (!match || match.tab) return { tab: match?.tab };
    if (!this.browser.isOpen || (isSite(match.url) && !this.isSameBrowser)) return ELSEWHERE;
    // Each side has its own name for an error page or an empty one, so the place in the list has to do.
    match.tab = this.browser.tabs.at(this.#matches.indexOf(match) - this.#matches.length)?.id;
    return { tab: match.tab };
  }

  #match(id: unknown): Match | undefined {
    return this.#matches.find((match) => (id === undefined ? match.isCurrent : match.id === id));
  }

  #tabAt(one: ListedTab, listed: ListedTab[]): string | undefined {
    const { tabs } = this.browser;
    const exact = tabs.filter(({ url }) => url === one.url)[one.nth];
    if (exact || !isSite(one.url)) return exact?.id;
    const stem = stemOf(one.url);
    const isNear = ({ url }: { url: string }) => (one.url.includes("<") ? url.startsWith(stem) : stemOf(url) === stem);
    return tabs.filter(isNear)[listed.filter(isNear).indexOf(one)]?.id;
  }
}
