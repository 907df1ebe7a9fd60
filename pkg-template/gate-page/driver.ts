// Where Playwright and Puppeteer differ.

import { hasMethod } from "../common/values.js";
import type { Call } from "./call.js";
import type { MethodTable } from "./methods.js";

/** An element as a script names it: a locator or a handle, or a selector and what to search in. */
export interface ElementName {
  owner: object;
  selector?: string;
}

export const isHandle = (value: object) => hasMethod(value, "asElement");

/** `unready` is hidden or disabled. `ready` also stands for any fault that is the driver's to report. */
export type Presence = "ready" | "unready" | "missing";

/** A press that waits for its element. It stops short of pressing, so that the gate sees the page that has the element. */
export interface Approach {
  /** The script's timeout for the press; 0 is none. */
  readonly timeoutMs: number;
  /** Resolves when the element is ready, and after `waitMs` at the latest. `leftMs` is what remains of the timeout. */
  advance(waitMs: number, leftMs: number): Promise<Presence>;
  /** With `leftMs`, the press has that long, and its error still names the script's timeout. */
  press(leftMs?: number): Promise<unknown>;
  /** Ends any waiting. It may begin again. */
  cancel(): void;
}

export interface Driver {
  methods: MethodTable;
  /** The locator or handle that a page adapter is given for an element that the driver waits for. */
  target(name: ElementName): object;
  /** For a press whose element the driver waits for. `position` is that of its options. */
  approach(call: Call, position: number, name: ElementName): Approach;
  /** Runs an action as the script called it. */
  act(call: Call): Promise<unknown>;
  /** Runs a call again with other limits, unreported. `position` is that of its options. */
  repeat(call: Call, position: number, limits: { timeout: number; signal?: AbortSignal }): Promise<unknown>;
  /** Handles for the elements that match now. */
  find(name: ElementName): Promise<object[]>;
  frameOf(handle: object): Promise<object>;
  setText(handle: object, text: string, timeout: number): Promise<unknown>;
  setOptions(handle: object, options: unknown, timeout: number): Promise<unknown>;
  setFiles(handle: object, files: unknown, timeout: number): Promise<unknown>;
  /** Waits for the page's present document, as `goto` would with these options. */
  loaded(page: object, options: Record<string, unknown>): Promise<unknown>;
}
