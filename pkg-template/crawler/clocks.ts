// Stops Crawlee's clocks while a request waits for the gate.

import { createRequire } from "node:module";
import { hasMethod } from "../common/values.js";
import type { CrawlingContext } from "./types.js";

const TICK_MS = 100;
const RELOCK_MS = 20_000;

/** Gives what `wait` gives. The time that it takes counts against none of the request's limits. */
export type OffTheClock = <T>(context: CrawlingContext, wait: Promise<T>) => Promise<T>;

/** Crawlee's timeouts belong to the CommonJS copy of this package, so an import would extend none of them. */
function loadTimeouts(): { extendTimeout(ms: number): void } {
  const timeouts = createRequire(import.meta.url)("@apify/timeout");
  if (hasMethod(timeouts, "extendTimeout")) return timeouts;
  throw new Error("gateCrawler: Crawlee's @apify/timeout is too old to pause. Run: npm update @apify/timeout");
}

/** A request whose lock runs out is handed out again, and would be handled twice. */
async function relock({ crawler: { requestQueue }, request: { id } }: CrawlingContext): Promise<void> {
  if (id) await requestQueue?.client.prolongRequestLock(id, { lockSecs: requestQueue.requestLockSecs });
}

export function crawlersClocks(): OffTheClock {
  const { extendTimeout } = loadTimeouts();
  return (context, wait) => {
    let last = performance.now();
    // A timer keeps the asynchronous context in which it was set, and that says whose timeouts these are.
    function extend(): void {
      const now = performance.now();
      extendTimeout(now - last);
      last = now;
      // The pool closes a retired browser that has opened no page for a while, whatever is open in it.
      context.browserController.lastPageOpenedAt = Date.now();
    }
    const timers = [setInterval(extend, TICK_MS), setInterval(() => relock(context).catch(() => {}), RELOCK_MS)];
    return wait.finally(() => {
      timers.forEach(clearInterval);
      extend();
    });
  };
}
