import type { Emitter } from "../common/tabs.js";
import { wrapPage } from "../gate-page/index.js";
import type { GatePageOptions, PageGate } from "../gate-page/options.js";
import { puppeteer } from "../gate-page/puppeteer.js";
import { contextAdapter, functionAdapter, isPage } from "../probe/driver-tabs.js";
import type { LivePageAdapter, LocalPage } from "../probe/public-types.js";

/** The part of Puppeteer's `Page` that the gate uses. */
export interface PuppeteerPage extends LocalPage {
  on(event: never, listener: never): unknown;
  browserContext(): { pages(): Promise<PuppeteerPage[]> } & Emitter;
}

/**
 * A value for the `page` option. Given a page, it follows the agent to other tabs of that page's context.
 * Given a function, it reads whichever page that returns.
 */
export function puppeteerPage(page: PuppeteerPage | (() => LocalPage | Promise<LocalPage>)): LivePageAdapter {
  if (typeof page === "function") return functionAdapter(page);
  if (!isPage(page)) throw new TypeError("puppeteerPage takes a Puppeteer page, or a function that returns one");
  return contextAdapter(page, (first) => first.browserContext());
}

/**
 * The same page, with each action checked by `gate` before and after it runs. That includes its locators, handles,
 * frames, keyboard and mouse, and the pages that are reached from it. A block throws a `CaptchaError`.
 */
export function gatePage<Page extends PuppeteerPage>(page: Page, gate: PageGate, options: GatePageOptions = {}): Page {
  return wrapPage(page, gate, options, puppeteer);
}
