// Turns the driver's locators and handles into handles, without waiting for an element to appear.

import { withTimeout } from "../common/abort.js";
import type { Handle } from "./driver.js";

/** What is used of either driver's locators and handles. */
interface Driven extends Handle {
  asElement?(): unknown;
  /** Playwright's. */
  elementHandles?(): Promise<Handle[]>;
  /** Puppeteer's. */
  waitHandle?(options: { signal: AbortSignal }): Promise<Handle>;
}

/** Puppeteer's locators can't be asked without waiting, so they get this long. */
const LOCATOR_TIMEOUT_MS = 250;

async function resolve(element: Driven): Promise<Handle[]> {
  if (element.elementHandles) return element.elementHandles();
  if (element.waitHandle) return [await element.waitHandle({ signal: AbortSignal.timeout(LOCATOR_TIMEOUT_MS) })];
  return element.asElement?.() ? [element] : [];
}

/** Gives nothing if the element's frame has not answered within `timeoutMs`. */
export async function handlesOf(element: object, timeoutMs: number): Promise<Handle[]> {
  const handles = withTimeout(timeoutMs, new AbortController().signal, () => resolve(element as Driven));
  return (await handles) ?? [];
}
