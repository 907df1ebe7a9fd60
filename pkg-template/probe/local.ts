// The page adapter for a browser that Playwright or Puppeteer drives.

import collector from "inline:./collect.ts";
import type { PageAdapter } from "../contracts.js";
import { builtInPlan } from "../generated/builtInPlan.js";
import type { ProbeFacts } from "../generated/ProbeFacts.js";
import readPage, { type DriverPage } from "./driver.js";
import { watchFacts } from "./watch.js";

export interface LocalPage extends DriverPage {
  screenshot(): Promise<Uint8Array>;
  bringToFront(): Promise<void>;
}

export interface LivePageAdapter
  extends Required<Pick<PageAdapter, "probe" | "watch" | "screenshot" | "bringToFront">> {
  /** With no plan, it collects for the built-in rules. */
  probe(signal?: AbortSignal, plan?: string): Promise<ProbeFacts>;
}

export function isPage(value: unknown): boolean {
  return typeof (value as DriverPage | undefined)?.mainFrame === "function";
}

export function localAdapter(current: () => LocalPage | Promise<LocalPage>): LivePageAdapter {
  const probe = async (signal?: AbortSignal, plan = builtInPlan) => {
    signal?.throwIfAborted();
    return readPage(await current(), collector, plan);
  };
  return {
    probe,
    watch: (changed, signal, plan) => watchFacts(() => probe(signal, plan), changed, signal),
    screenshot: async () => (await current()).screenshot(),
    bringToFront: async () => (await current()).bringToFront(),
  };
}
