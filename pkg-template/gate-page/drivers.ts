// Where Playwright and Puppeteer differ.

import { field, hasMethod, isRecord } from "../common/values.js";
import { type Call, ignore, invoke, limitsOf } from "./call.js";
import { type MethodTable, PLAYWRIGHT_METHODS, PUPPETEER_METHODS } from "./methods.js";

/** An element as a script names it: a locator or a handle, or a selector and what to search in. */
export interface ElementName {
  owner: object;
  selector?: string;
}

export interface Found {
  element: object;
  /** Frees a handle that was made for the check. */
  release(): void;
}

export interface Driver {
  methods: MethodTable;
  /** The element, or `undefined` if it is not there now. */
  find(name: ElementName): Promise<Found | undefined>;
  /** If the driver would wait for this element before it acts, a function that waits in the same way. */
  waiter(name: ElementName, call: Call): ((timeout?: number) => Promise<Found | undefined>) | undefined;
  /** Repeats a wait with another timeout. `position` is that of its options. */
  withTimeout(call: Call, position: number, limits: { timeout: number; signal?: AbortSignal }): Promise<unknown>;
  /** Waits for the page's present document, as `goto` would with these options. */
  loaded(page: object, options: unknown): Promise<unknown>;
}

const isHandle = (value: object) => hasMethod(value, "asElement");
const borrowed = (element: object): Found => ({ element, release: ignore });

async function query({ owner, selector }: ElementName): Promise<Found | undefined> {
  const handle = await invoke(owner, "$", selector);
  if (!isRecord(handle)) return undefined;
  return { element: handle, release: () => void invoke(handle, "dispose").catch(ignore) };
}

function withOptions({ args, run }: Call, position: number, limits: object): Promise<unknown> {
  const given = args[position];
  const changed = [...args];
  // `waitForEvent` takes a bare predicate in place of its options.
  changed[position] = { ...(typeof given === "function" ? { predicate: given } : (given as object)), ...limits };
  return run(changed);
}

export const playwright: Driver = {
  methods: PLAYWRIGHT_METHODS,

  async find(name) {
    return name.selector === undefined ? borrowed(name.owner) : query(name);
  },

  waiter({ owner, selector }, { name, args }) {
    if (isHandle(owner) || name === "$eval") return undefined;
    // A page's methods take the first match, where a locator insists on one.
    const locator = selector === undefined ? owner : invoke<object>(invoke(owner, "locator", selector), "first");
    return async (timeout) => {
      await invoke(locator, "waitFor", { ...limitsOf(args), ...(timeout && { timeout }), state: "attached" });
      return borrowed(locator);
    };
  },

  withTimeout: withOptions,

  loaded(page, options) {
    const state = field(options, "waitUntil");
    return state === "commit" ? Promise.resolve() : invoke(page, "waitForLoadState", state, limitsOf([options]));
  },
};

const isPuppeteerLocator = (value: object) => hasMethod(value, "waitHandle");
const timed = (locator: object, timeout?: number) =>
  timeout === undefined ? locator : invoke<object>(locator, "setTimeout", timeout);
/** A Puppeteer locator can only be waited for, so "is it there now" is a short wait. */
const GLANCE_MS = 500;

/** The handle is not ours to free: a locator that was made from a handle gives that same one. */
async function handleOf(locator: object, timeout?: number, signal?: AbortSignal): Promise<Found> {
  return borrowed(await invoke<Promise<object>>(timed(locator, timeout), "waitHandle", { signal }));
}

export const puppeteer: Driver = {
  methods: PUPPETEER_METHODS,

  async find(name) {
    if (name.selector !== undefined) return query(name);
    if (isHandle(name.owner)) return borrowed(name.owner);
    return handleOf(name.owner, GLANCE_MS).catch(() => undefined);
  },

  waiter({ owner }, { args }) {
    if (!isPuppeteerLocator(owner)) return undefined;
    const { signal } = limitsOf(args);
    return (timeout) => handleOf(owner, timeout, signal);
  },

  withTimeout(call, position, limits) {
    if (call.kind === "locator") return invoke(timed(call.raw, limits.timeout), call.name, ...call.args);
    return withOptions(call, position, limits);
  },

  loaded(page, options) {
    const parsedIsEnough = field(options, "waitUntil") === "domcontentloaded";
    const condition = parsedIsEnough ? 'document.readyState !== "loading"' : 'document.readyState === "complete"';
    return invoke(page, "waitForFunction", condition, { ...limitsOf([options]), polling: 50 });
  },
};
