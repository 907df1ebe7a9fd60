// Wraps a driver's page, and each object that is reached from it, in a proxy that sends its calls past the gate.

import { CaptchaError } from "../captcha-error.js";
import { onAbort } from "../common/abort.js";
import { aFunction, checkArgument, checkOptions } from "../common/options.js";
import { hasMethod, isRecord } from "../common/values.js";
import { Actions } from "./actions.js";
import { type Call, ignore, invoke } from "./call.js";
import { CallSite } from "./call-site.js";
import type { Driver } from "./driver.js";
import { HoldClock } from "./hold-clock.js";
import { type Kind, kindOf, type Method } from "./methods.js";
import type { GatePageOptions, PageGate } from "./options.js";
import { GatedTab } from "./tab.js";
import { alongside, extendedWait, Waits } from "./waits.js";

/** A gated object has the driver's own under this key. The page adapters read it too. */
const RAW = Symbol.for("captcha-gate.raw");

type AnyFunction = (...args: unknown[]) => unknown;

interface TabCalls {
  actions: Actions;
  waits: Waits;
}

function unwrap<T>(value: T): T {
  return (isRecord(value) && (value as { [RAW]?: T })[RAW]) || value;
}

/** A page may be a proxy for whichever tab is current, as Stagehand's is. Its main frame knows the real one. */
function pageOf(raw: object, kind: Kind, from: object): object {
  if (kind === "page") return invoke(invoke(raw, "mainFrame"), "page");
  return (kind === "frame" || kind === "locator") && hasMethod(raw, "page") ? invoke(raw, "page") : from;
}

/** All that one gate guards. An object keeps its proxy, so that `frame === page.mainFrame()` still holds. */
class GatedObjects {
  readonly #proxies = new WeakMap<object, object>();
  readonly #tabs = new WeakMap<object, TabCalls>();
  /** The tabs that have this gate's listeners. */
  readonly #open = new Set<GatedTab>();
  readonly #callbacks = new WeakMap<object, AnyFunction>();
  /** Stands still during the holds of every tab. */
  readonly clock = new HoldClock();

  constructor(
    private readonly gate: PageGate,
    private readonly driver: Driver,
  ) {
    onAbort(gate.closed, () => {
      for (const tab of this.#open) tab.navigations.stop();
      this.#open.clear();
    });
  }

  /** `page` is the tab that the value came from. */
  wrap(value: unknown, page: object): unknown {
    if (Array.isArray(value)) return kindOf(value[0]) ? value.map((item) => this.wrap(item, page)) : value;
    if (value instanceof Map && kindOf(value.values().next().value)) {
      return new Map(Array.from(value, ([key, item]) => [key, this.wrap(item, page)]));
    }
    const kind = kindOf(value);
    if (!kind) return value;
    const raw = unwrap(value as object);
    const proxy = this.#proxies.get(raw) ?? this.#proxy(raw, kind, page);
    this.#proxies.set(raw, proxy);
    return proxy;
  }

  #proxy(raw: object, kind: Kind, from: object): object {
    const methods = this.driver.methods[kind];
    if (kind === "page") this.#tabOf(pageOf(raw, kind, from));

    const get = (_: object, name: string | symbol) => {
      if (name === RAW) return raw;
      const value = Reflect.get(raw, name);
      const method = typeof name === "string" && Object.hasOwn(methods, name) ? methods[name] : undefined;
      if (name === "constructor" || value instanceof Promise) return value;
      // A driver reads its own private members from an argument. That is why gated objects work as arguments.
      if (typeof name === "symbol" || name === "realm" || (name.startsWith("_") && !method))
        return typeof value === "function" ? value.bind(raw) : value;
      const page = pageOf(raw, kind, from);
      if (typeof value !== "function") return this.wrap(value, page);

      const entry = (...given: unknown[]): unknown => {
        const site = new CallSite(entry);
        const begin = (args: unknown[]) => site.enter(() => value.apply(raw, args));
        const call = {
          raw,
          kind,
          name,
          page,
          site,
          args: given.map(unwrap),
          run: async (args: unknown[]) => await begin(args),
        };
        if (!method) return this.#settle(begin(call.args), call);
        if (method.does === "listen") return this.#settle(begin(this.#withGatedCallbacks(call).args), call);
        return this.#settle(this.#call(call, method), call, method);
      };
      return entry;
    };
    return new Proxy(raw, { get });
  }

  #tabOf(page: object): TabCalls {
    const known = this.#tabs.get(page);
    if (known) return known;
    const tab = new GatedTab(page, this.driver, new HoldClock(this.clock), this.gate);
    for (const other of this.#open) if (invoke<boolean>(other.page, "isClosed")) this.#open.delete(other);
    if (this.gate.closed.aborted) tab.navigations.stop();
    else this.#open.add(tab);
    const waits = new Waits(tab);
    const calls = { waits, actions: new Actions(tab, waits) };
    this.#tabs.set(page, calls);
    return calls;
  }

  #call(call: Call, method: Method): Promise<unknown> {
    const { actions, waits } = this.#tabOf(call.page);
    if (method.does === "act") return actions.act(call, method);
    if (method.does === "script") return actions.script(call, method);
    if (method.does === "navigate") return waits.navigate(call);
    if (method.does !== "wait") return waits.read(call);
    const wait = method.until === "event" ? this.#withGatedCallbacks(call) : call;
    if (call.kind !== "browser") return waits.wait(wait, method);
    return alongside((ended) => extendedWait(wait, method.options, this.driver, this.clock, ended));
  }

  #settle(outcome: unknown, { page, site }: Call, method?: Method): unknown {
    if (!(outcome instanceof Promise)) return this.wrap(outcome, page);
    const result: Promise<unknown> = outcome.then(
      (value) => this.wrap(value, page),
      (error) => {
        site.claim(error);
        // A wait is often begun before an action and awaited after it. If both are blocked, only the action's error is caught.
        if (method?.does === "wait" && error instanceof CaptchaError) result.catch(ignore);
        throw error;
      },
    );
    return result;
  }

  #withGatedCallbacks(call: Call): Call {
    const { page } = call;
    const args = call.args.map((arg) => {
      if (typeof arg === "function") return this.#callback(arg as AnyFunction, page);
      if (!isRecord(arg) || typeof arg.predicate !== "function") return arg;
      return { ...arg, predicate: this.#callback(arg.predicate as AnyFunction, page) };
    });
    return { ...call, args };
  }

  /** A callback keeps its wrapper, so that `off` finds what `on` added. */
  #callback(callback: AnyFunction, page: object): AnyFunction {
    // The `source` of a binding is a plain object with the context, the page and the frame.
    const gated = (arg: unknown): unknown =>
      isRecord(arg) && kindOf(arg.page) === "page" && kindOf(arg.frame) === "frame"
        ? Object.fromEntries(Object.entries(arg).map(([key, part]) => [key, this.wrap(part, arg.page as object)]))
        : this.wrap(arg, page);
    const wrapper = this.#callbacks.get(callback) ?? ((...args) => callback(...args.map(gated)));
    this.#callbacks.set(callback, wrapper);
    return wrapper;
  }
}

const byDriver = new Map<Driver, WeakMap<object, GatedObjects>>();

export function wrapPage<Page extends object>(
  page: Page,
  gate: PageGate,
  options: GatePageOptions,
  driver: Driver,
): Page {
  checkArgument(kindOf(page) === "page", "gatePage", "the first argument must be a page");
  checkArgument(
    hasMethod(gate, "check") && hasMethod(gate, "checkAfter") && gate.closed instanceof AbortSignal,
    "gatePage",
    "the second argument must be a gate from createGate, with check, checkAfter and closed",
  );
  checkOptions("gatePage", options, { onHold: aFunction });
  const byGate = byDriver.get(driver) ?? new WeakMap<object, GatedObjects>();
  const objects = byGate.get(gate) ?? new GatedObjects(gate, driver);
  byDriver.set(driver, byGate.set(gate, objects));
  if (options.onHold) objects.clock.listeners.add(options.onHold);
  return objects.wrap(page, unwrap(page)) as Page;
}
