// A browser server in another process stays on its own tab when a pop-up opens. Its results list which that is.

import { field } from "../common/values.js";

/** What `playwrightPage` and `puppeteerPage` take as a call's `tab`: the `nth` oldest of the tabs at `url`. */
export interface TabAtUrl {
  url: string;
  nth: number;
}

const LIST_FORMATS = [
  // @playwright/mcp: - 1: (current) [Title](https://example.com/)
  /^- (?<id>\d+):(?<current> \(current\))? \[.*\]\((?<url>\S+)\)(?: \[.*\])?$/,
  // chrome-devtools-mcp: 1: Title (https://example.com/) [selected]
  /^(?<id>\d+): (?:.* \((?<url>\S+)\)|(?<bareUrl>\S+))(?<current> \[selected\])?(?: \w+=\S+)*$/,
];
const LIST = /^(?:### Open tabs|### Result|## Pages)\n(?:(?:- )?\d+:.*\n?)+/m;
/** @playwright/mcp lists no tabs while there is only one. */
const ONLY_TAB = /^### Page\n- Page URL: (\S+)$/m;
/** Keeps the patterns quick on any text. */
const MAX_LINE_LENGTH = 4_096;
const MAX_TABS = 200;

export interface ListedTab extends TabAtUrl {
  id: number;
  isCurrent: boolean;
}

/** Names the tab that follows `older` in a list. */
export function nextAt(url: string, older: readonly Partial<TabAtUrl>[]): TabAtUrl {
  return { url, nth: older.filter((tab) => tab.url === url).length };
}

export function listedTabs(text: string): ListedTab[] {
  const tabs: ListedTab[] = [];
  for (const line of LIST.exec(text)?.[0].split("\n", MAX_TABS) ?? []) {
    if (line.length > MAX_LINE_LENGTH) continue;
    const found = LIST_FORMATS.map((format) => format.exec(line)?.groups).find(Boolean);
    const url = found?.url ?? found?.bareUrl;
    if (!found || !url) continue;
    tabs.push({ ...nextAt(url, tabs), id: Number(found.id), isCurrent: Boolean(found.current) });
  }
  if (tabs.some(({ isCurrent }) => isCurrent)) return tabs;
  const url = ONLY_TAB.exec(text)?.[1];
  return url ? [{ url, nth: 0, id: 0, isCurrent: true }] : [];
}

export class ReportedTabs {
  #tabs: ListedTab[] = [];

  /** The tab that the server last called its current one. */
  get current(): TabAtUrl | undefined {
    return this.#tabs.find(({ isCurrent }) => isCurrent);
  }

  /** The same object until the next list, since page adapters remember by it which tab they found. */
  tabFor(input: unknown): TabAtUrl | undefined {
    const pageId = field(input, "pageId");
    return pageId === undefined ? this.current : this.#tabs.find(({ id }) => id === pageId);
  }

  read(text: string): void {
    const tabs = listedTabs(text);
    if (tabs.length > 0) this.#tabs = tabs;
  }
}
