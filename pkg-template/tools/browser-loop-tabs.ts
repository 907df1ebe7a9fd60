// Kernel's browser-loop acts on a tab of its own, which a pop-up doesn't change. Its results say which that is.

import { field, textOf } from "../common/values.js";
import { nextAt, type TabAtUrl } from "./reported-tabs.js";

/** `kernelPage` finds a tab by its id, and the drivers' adapters by its address. */
type ListedTab = { targetId: string } & Partial<TabAtUrl>;
export type KernelTab = ListedTab | { opener: true };

/** Its `computer_` tools and `playwright_execute` act on the foreground tab instead. */
const BROWSER_TOOL = /(?:^|[_.:/-])browser(?:_[a-z_]+)?$/;
/** These name a tab to go to or to close. The agent is still on its own tab when they are called. */
const TAB_VERB = /(?:switch|close)_tab$/;
const TARGET_ID = /^(?:[0-9A-F]{10}|[0-9A-F]{32})$/i;
const EXECUTED_ON = /^- Executed on tab_id: ([0-9A-F]{10})$/m;
const AVAILABLE_TAB = /^ {2}• tab_id (?<tab_id>[0-9A-F]{10}): "(?:[^"\\\n]|\\.)*" \((?<url>\S+)\)$/gm;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function namedTab(name: string, input: unknown): string | undefined {
  const [first = input] = listOf(field(input, "actions"));
  const verb = String(field(first, "action") ?? name);
  const id = field(first, "tab_id") ?? field(input, "tab_id");
  return typeof id === "string" && TARGET_ID.test(id) && !TAB_VERB.test(verb) ? id : undefined;
}

export class BrowserLoopTabs {
  #inUse = false;
  #active: string | undefined;
  #listed: ListedTab[] = [];

  tabFor(name: string, input: unknown): KernelTab | undefined {
    if (!BROWSER_TOOL.test(name)) return undefined;
    const targetId = namedTab(name, input) ?? this.#active;
    if (targetId) return this.#listed.find((tab) => tab.targetId === targetId) ?? { targetId };
    // Until it is told to switch, browser-loop stays on the tab that it started with.
    return this.#inUse ? { opener: true } : undefined;
  }

  read(name: string, input: unknown, result: unknown, text: string): void {
    if (!BROWSER_TOOL.test(name)) return;
    const details = field(result, "details");
    if (typeof field(details, "statusText") === "string") this.#inUse = true;
    // Only a navigation's text is read, since another tool's may come from the page.
    if (name.endsWith("browser_navigate") && field(input, "tab_id") === undefined) {
      this.#active = EXECUTED_ON.exec(text)?.[1] ?? this.#active;
      this.#list(Array.from(text.matchAll(AVAILABLE_TAB), ({ groups }) => groups));
    }
    for (const read of listOf(field(details, "readResults"))) {
      const tabs = listOf(field(field(read, "state"), "tabs"));
      this.#list(tabs);
      const active = tabs.find((tab) => field(tab, "active") === true);
      const id = field(active, "tab_id");
      if (typeof id === "string" && TARGET_ID.test(id)) this.#active = id;
    }
  }

  /** browser-loop moves to another tab when its own has closed, and doesn't say which. */
  closed(tab: object | undefined): void {
    if (field(tab, "targetId") === this.#active) this.#active = undefined;
  }

  #list(tabs: unknown[]): void {
    if (tabs.length === 0) return;
    this.#listed = [];
    for (const tab of tabs) {
      const [targetId, url] = [textOf(field(tab, "tab_id")), textOf(field(tab, "url"))];
      if (targetId && url) this.#listed.push({ targetId, ...nextAt(url, this.#listed) });
    }
  }
}
