// What the gate needs to learn from a tool that drives the browser from another process.

import type { FoundElement } from "./elements.js";

/** The tool drives a browser that the gate doesn't read. */
export const ELSEWHERE = "elsewhere";

/** With no `tab`, there is none yet, or the tool doesn't say which it is. */
export type Place = { tab?: string } | typeof ELSEWHERE;

/** For one call of the tool. */
export interface Driver {
  /** Where the call will act. */
  placeBefore(): Promise<Place>;
  /** Where it has led. */
  placeAfter(): Promise<Place>;
  /** The element that one of the tool's refs or selectors stands for. */
  element(ref: string): Promise<FoundElement | undefined>;
}

/** The tool has no browser to act on. The message is the cause. */
export class NoBrowser extends Error {}
