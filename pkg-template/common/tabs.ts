// Names a driver's tabs, and hears of new ones.

import { onAbort } from "./abort.js";
import { field } from "./values.js";

const ids = new WeakMap<object, string>();
let prefix: string | undefined;
let count = 0;

/** The id of a Playwright or Puppeteer page. No other page has it, here or in a process that restores a snapshot. */
export function tabId(page: object): string {
  prefix ??= Math.random().toString(36).slice(2, 8);
  const id = ids.get(page) ?? `${prefix}-${++count}`;
  ids.set(page, id);
  return id;
}

/** An emitter of either library. Their typed event maps have no common supertype, and know no vendor's events. */
export interface Emitter {
  on(event: never, listener: never): unknown;
  off(event: never, listener: never): unknown;
}

export function listen<T>(emitter: Emitter, event: string, signal: AbortSignal, listener: (payload: T) => void): void {
  emitter.on(event as never, listener as never);
  onAbort(signal, () => emitter.off(event as never, listener as never));
}

/** In Firefox, Puppeteer announces each frame as a target, and makes a page of it. */
function isFrame(page: unknown): boolean {
  return Boolean(field(field((page as { mainFrame(): unknown }).mainFrame(), "browsingContext"), "parent"));
}

/** Calls `opened` with each tab that a context or a browser opens, until `signal` aborts. */
export function onNewTab<Page>(tabs: Emitter, signal: AbortSignal, opened: (page: Page) => unknown): void {
  // Playwright's event, then Puppeteer's.
  listen(tabs, "page", signal, opened);
  listen(tabs, "targetcreated", signal, (target: { page(): Promise<Page | null> }) => {
    // It rejects when the tab has closed already.
    target
      .page()
      .then((page) => page && !isFrame(page) && !signal.aborted && opened(page))
      .catch(() => {});
  });
}
