// gatePage's knowledge of Puppeteer.

import { withTimeout } from "../common/abort.js";
import { field } from "../common/values.js";
import { type Call, ignore, invoke, isTimeout, reword, signalOf, withOptions } from "./call.js";
import { type Approach, type Driver, isHandle, type Presence } from "./driver.js";
import { PUPPETEER_METHODS } from "./methods.js";

/** A locator can only be waited for, so "is it there now" is a short wait. */
const GLANCE_MS = 3000;

const copying = (locator: object) => invoke<object>(locator, "map", (element: unknown) => element);
const timed = (locator: object, timeout: number) => invoke<object>(locator, "setTimeout", timeout);

/** Runs in the page. Selects a field's text, or sets the value of one that takes no typing, such as a date's. */
function selectOrSet(element: HTMLInputElement, text: string): boolean {
  element.focus();
  if (/^(color|range|date.*|time|month|week)$/.test(element.type)) {
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")?.set?.call(element, text);
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
    return false;
  }
  if (element.isContentEditable) getSelection()?.selectAllChildren(element);
  else element.select();
  return element.matches(":focus") || element.ownerDocument.activeElement === element;
}

/** A locator's action, begun and then stopped at the point where it has found its element. */
class PausedAction {
  /** True once the element is found or the action has failed; false if it timed out. */
  readonly reached: Promise<boolean>;
  readonly #result: Promise<unknown>;
  readonly #stop = new AbortController();
  #resume = ignore;

  constructor(call: Call, timeout: number) {
    const { raw, name, site } = call;
    const resumed = new Promise<void>((resolve) => {
      this.#resume = resolve;
    });
    let reach: (isReached: boolean) => void = ignore;
    this.reached = new Promise((resolve) => {
      reach = resolve;
    });
    const paused = invoke<object>(raw, "mapHandle", async (handle: unknown) => {
      reach(true);
      await resumed;
      return handle;
    });
    const locator = timed(paused, timeout);
    invoke(locator, "on", "action", () => invoke(raw, "emit", "action", undefined));
    const signal = AbortSignal.any([this.#stop.signal, signalOf(call) ?? this.#stop.signal]);
    this.#result = site.enter(() => invoke(locator, name, ...withOptions(call, 0, { signal })));
    this.#result.catch((error) => reach(!isTimeout(error)));
  }

  resume(): Promise<unknown> {
    this.#resume();
    return this.#result;
  }

  cancel(): void {
    this.#stop.abort();
  }
}

class LocatorApproach implements Approach {
  readonly timeoutMs: number;
  #action: PausedAction | undefined;

  constructor(private readonly call: Call) {
    this.timeoutMs = field(call.raw, "timeout") as number;
  }

  async advance(waitMs: number, leftMs: number): Promise<Presence> {
    this.#action ??= new PausedAction(this.call, Number.isFinite(leftMs) ? leftMs : 0);
    const { reached } = this.#action;
    const isReached = await withTimeout(waitMs, new AbortController().signal, () => reached);
    if (isReached === false) this.cancel();
    return isReached ? "ready" : "missing";
  }

  async press(leftMs?: number): Promise<unknown> {
    try {
      const action = this.#action ?? new PausedAction(this.call, leftMs ?? this.timeoutMs);
      this.#action = undefined;
      return await action.resume();
    } catch (error) {
      if (isTimeout(error)) reword(error, error.message.replace(/\d+ms/, `${this.timeoutMs}ms`));
      throw error;
    }
  }

  cancel(): void {
    this.#action?.cancel();
    this.#action = undefined;
  }
}

export const puppeteer: Driver = {
  methods: PUPPETEER_METHODS,

  // The adapter frees what a locator gives, and one that was made from a handle gives the script's own.
  target: ({ owner }) => (isHandle(owner) ? owner : copying(owner)),

  approach: (call) => new LocatorApproach(call),
  act: (call) => call.run(call.args),

  repeat(call, position, limits) {
    if (call.kind !== "locator") return call.run(withOptions(call, position, limits));
    return invoke(timed(call.raw, limits.timeout), call.name, ...call.args);
  },

  async find({ owner, selector }) {
    if (selector !== undefined) return invoke(owner, "$$", selector);
    if (isHandle(owner)) return [owner];
    return invoke<Promise<object>>(timed(copying(owner), GLANCE_MS), "waitHandle").then(
      (handle) => [handle],
      () => [],
    );
  },

  frameOf: async (handle) => field(handle, "frame") as object,

  // A locator's `fill` waits for frames that a tab in the background never draws, and takes round trips for each key.
  async setText(handle, text) {
    const isSelected = await invoke<Promise<boolean>>(handle, "evaluate", selectOrSet, text);
    const keyboard = field(invoke(field(handle, "frame"), "page"), "keyboard");
    if (isSelected) await (text ? invoke(keyboard, "sendCharacter", text) : invoke(keyboard, "press", "Delete"));
  },

  setOptions: (handle, options) => invoke(handle, "select", ...[options].flat()),
  setFiles: (handle, files) => invoke(handle, "uploadFile", ...[files].flat()),

  loaded(page, { waitUntil, timeout, signal }) {
    const parsedIsEnough = waitUntil === "domcontentloaded";
    const condition = parsedIsEnough ? 'document.readyState !== "loading"' : 'document.readyState === "complete"';
    const limits = Object.entries({ timeout, signal }).filter(([, value]) => value !== undefined);
    return invoke(page, "waitForFunction", condition, { ...Object.fromEntries(limits), polling: 50 });
  },
};
