// Turns the driver's locators and handles into handles, without waiting for an element to appear.

import { sleep, withTimeout } from "../common/abort.js";
import type { Handle } from "./driver.js";
import type { DriverPage } from "./public-types.js";

/** What is used of either driver's locators and handles. */
interface Driven extends Handle {
  asElement?(): unknown;
  /** Playwright's. */
  elementHandles?(): Promise<Handle[]>;
  /** Puppeteer's. */
  waitHandle?(options: { signal: AbortSignal }): Promise<Handle>;
}

const LOCATOR_QUERIES = 3;
const LOCATOR_GRACE_MS = 100;

/** Puppeteer's locators can't be asked without waiting. One gets the time of a few queries, however slow those are. */
async function outwait(page: DriverPage, signal: AbortSignal): Promise<Handle[]> {
  const top = page.mainFrame() as unknown as { $(selector: string): Promise<Handle | null> };
  for (let count = 0; count < LOCATOR_QUERIES && !signal.aborted; count++) await (await top.$(":root"))?.dispose();
  await sleep(LOCATOR_GRACE_MS, signal);
  return [];
}

async function resolve(page: DriverPage, element: Driven, signal: AbortSignal): Promise<Handle[]> {
  if (element.elementHandles) return element.elementHandles();
  if (element.waitHandle) {
    return Promise.race([element.waitHandle({ signal }).then((handle) => [handle]), outwait(page, signal)]);
  }
  return element.asElement?.() ? [element] : [];
}

/** Gives nothing if the element's frame has not answered within `timeoutMs`. */
export async function handlesOf(page: DriverPage, element: object, timeoutMs: number): Promise<Handle[]> {
  const find = (signal: AbortSignal) => resolve(page, element as Driven, signal);
  return (await withTimeout(timeoutMs, new AbortController().signal, find)) ?? [];
}
