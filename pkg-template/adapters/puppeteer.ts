import type { Gate } from "../gate.js";
import { puppeteer } from "../gate-page/drivers.js";
import { wrapPage } from "../gate-page/index.js";
import { unwrap } from "../probe/driver.js";
import { isPage, localAdapter } from "../probe/local.js";
import type { LivePageAdapter, LocalPage } from "../probe/public-types.js";
import { followTabs } from "../probe/tab.js";

interface Target {
  type(): string;
  page(): Promise<PuppeteerPage | null>;
}

/** The part of Puppeteer's `Page` that the gate uses. */
export interface PuppeteerPage extends LocalPage {
  on(event: never, listener: never): unknown;
  browserContext(): { targets(): Target[]; on(event: "targetcreated", listener: (target: Target) => void): unknown };
}

/**
 * A value for the `page` option. Given a page, it follows the agent to other tabs of that page's context.
 * Given a function, it reads whichever page that returns.
 */
export function puppeteerPage(page: PuppeteerPage | (() => LocalPage | Promise<LocalPage>)): LivePageAdapter {
  if (typeof page === "function") return localAdapter(page);
  if (!isPage(page)) throw new TypeError("puppeteerPage takes a Puppeteer page, or a function that returns one");
  const first = unwrap(page);
  const context = first.browserContext();
  const followed = followTabs(first, context, (tabs) => {
    const tabOf = (target: Target) => (target.type() === "page" ? target.page() : null);
    for (const target of context.targets()) tabs.existing(tabOf(target));
    context.on("targetcreated", (target) => tabs.opened(tabOf(target)));
  });
  return localAdapter(followed);
}

/**
 * The same page, with each action checked by `gate` before and after it runs. That includes its locators, handles,
 * frames, keyboard and mouse, and the pages that are reached from it. A block throws a `CaptchaError`.
 */
export function gatePage<Page extends PuppeteerPage>(page: Page, gate: Pick<Gate, "check">): Page {
  return wrapPage(page, gate, puppeteer);
}
