// Turns the driver's locators and handles into handles, without waiting for an element to appear.

import { sleep, withTimeout } from "../common/abort.js";
import type { Box } from "../contracts.js";
import { quietly, unwrap } from "./driver-session.js";
import type { DriverFrame, DriverPage } from "./public-types.js";

/** What is used of either driver's handles, beyond what a user's types must show. */
export interface Handle {
  dispose(): Promise<void>;
  evaluate(script: never, argument?: unknown): Promise<unknown>;
  boundingBox(): Promise<Box | null>;
  /** Playwright's. */
  ownerFrame?(): Promise<DriverFrame | null>;
  /** Puppeteer's. */
  frame?: DriverFrame;
}

/** Both drivers send a function by its source. This one needs no `eval`, which edge runtimes forbid. */
export const functionOf = (source: string) => Object.assign(() => {}, { toString: () => source }) as never;

export const dispose = (handle?: Pick<Handle, "dispose"> | null) =>
  void (handle && quietly(handle, () => handle.dispose()).catch(() => {}));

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

async function resolve(page: DriverPage, element: Driven | string, signal: AbortSignal): Promise<Handle[]> {
  const top = page.mainFrame() as unknown as { $$(selector: string): Promise<Handle[]> };
  if (typeof element === "string") return top.$$(element);
  if (element.elementHandles) return element.elementHandles();
  if (element.waitHandle) {
    return Promise.race([element.waitHandle({ signal }).then((handle) => [handle]), outwait(page, signal)]);
  }
  return element.asElement?.() ? [element] : [];
}

/** The one element that a selector, locator or handle stands for, if its frame answers within `timeoutMs`. */
export async function findHandle(page: DriverPage, given: string | object, timeoutMs: number) {
  const element = unwrap(given) as Driven | string;
  const find = (signal: AbortSignal) => quietly(page, () => resolve(page, element, signal));
  const handles = (await withTimeout(timeoutMs, new AbortController().signal, find)) ?? [];
  const release = () => handles.filter((handle) => handle !== element).forEach(dispose);
  const [handle, another] = handles;
  if (handle && !another) {
    const frame = handle.frame ?? (await quietly(page, async () => handle.ownerFrame?.()).catch(() => null));
    if (frame) return { handle, frame, release };
  }
  release();
  return undefined;
}
