// Follows the tabs of a Playwright or Puppeteer browser, for vendors that signal on each page.

import { onAbort } from "../common/abort.js";
import { checkArgument } from "../common/options.js";
import { type Emitter, listen, onNewTab, tabId } from "../common/tabs.js";
import { hasMethod } from "../common/values.js";
import type { SourceSink } from "../contracts.js";

export { type Emitter, listen };

/** A Playwright `BrowserContext` or a Puppeteer `Browser`, for every tab; or a `Page` of either, for that tab. */
export type Tabs = Emitter & ({ pages(): Emitter[] | Promise<Emitter[]> } | { mainFrame(): unknown });

export function checkTabs(caller: string, tabs: unknown): void {
  const isTabs = hasMethod(tabs, "off") && (hasMethod(tabs, "pages") || hasMethod(tabs, "mainFrame"));
  checkArgument(isTabs, caller, "it takes a Playwright BrowserContext, a Puppeteer Browser, or a Page of either");
}

/** Reports the source as ended when its page, context or browser goes. The signal aborts then, or with `stop`. */
function untilClosed(emitter: Emitter, sink: SourceSink, stop: AbortSignal): AbortSignal {
  const gone = new AbortController();
  onAbort(stop, () => gone.abort());
  for (const event of ["close", "disconnected"]) {
    listen(emitter, event, gone.signal, () => {
      sink.health("ended", "the browser or page has closed");
      gone.abort();
    });
  }
  return gone.signal;
}

/** Calls `follow` once for each tab, present or future, with the id that the page adapters give it and a signal that ends with it. */
export async function followTabs(
  tabs: Tabs,
  sink: SourceSink,
  stop: AbortSignal,
  follow: (page: Emitter, tab: string, signal: AbortSignal) => void | Promise<void>,
): Promise<void> {
  const signal = untilClosed(tabs, sink, stop);
  const open = new Map<Emitter, AbortController>();
  const failed = new Set<Emitter>();
  onAbort(signal, () => {
    for (const tab of open.values()) tab.abort();
  });

  function reportHealth() {
    if (signal.aborted) return;
    if (failed.size > 0) sink.health("deaf", "a tab could not be listened to");
    else sink.health("live");
  }

  async function add(page: Emitter) {
    if (signal.aborted || open.has(page)) return;
    const tab = new AbortController();
    open.set(page, tab);
    listen(page, "close", tab.signal, () => {
      open.delete(page);
      tab.abort();
      if (failed.delete(page)) reportHealth();
    });
    try {
      await follow(page, tabId(page), tab.signal);
    } catch {
      if (open.has(page)) failed.add(page);
      reportHealth();
    }
  }

  sink.health("connecting");
  if ("pages" in tabs) onNewTab(tabs, signal, add);
  const present = "pages" in tabs ? tabs.pages() : [tabs];
  await Promise.all((Array.isArray(present) ? present : await present).map(add));
  reportHealth();
}
