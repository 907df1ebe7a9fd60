// Wraps a driver's page, and each object that is reached from it, in a proxy that sends its calls past the gate.

import { CaptchaError } from "../captcha-error.js";
import { checkArgument } from "../common/options.js";
import { hasMethod, isRecord } from "../common/values.js";
import { Actions } from "./actions.js";
import { type Call, ignore, invoke } from "./call.js";
import type { Driver } from "./drivers.js";
import { HoldClock } from "./hold-clock.js";
import { type Kind, kindOf, type Method } from "./methods.js";
import { GatedTab, type PageGate } from "./tab.js";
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

/** All that one gate guards. An object keeps its proxy, so that `frame === page.mainFrame()` still holds. */
class GatedObjects {
  readonly #proxies = new WeakMap<object, object>();
  readonly #tabs = new WeakMap<object, TabCalls>();
  readonly #callbacks = new WeakMap<object, AnyFunction>();
  readonly #clock = new HoldClock();

  constructor(
    private readonly gate: PageGate,
    private readonly driver: Driver,
  ) {}

  /** `page` is the tab that the value came from. */
  wrap(value: unknown, page: object): unknown {
    if (value instanceof Promise) return value.then((result) => this.wrap(result, page));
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
    let page = from;
    if (kind === "page") page = raw;
    if (kind === "frame") page = invoke<object>(raw, "page");
    const tab = this.#tabOf(page);
    const methods = this.driver.methods[kind];

    const get = (_: object, name: string | symbol) => {
      if (name === RAW) return raw;
      const value = Reflect.get(raw, name);
      if (name === "constructor") return value;
      // A driver reads its own private members from an argument. That is why gated objects work as arguments.
      if (typeof name === "symbol" || name.startsWith("_"))
        return typeof value === "function" ? value.bind(raw) : value;
      if (typeof value !== "function") return value instanceof Promise ? value : this.wrap(value, page);
      const method = Object.hasOwn(methods, name) ? methods[name] : undefined;
      const run = (args: unknown[]) => value.apply(raw, args);
      return (...args: unknown[]) => this.#call({ raw, kind, name, args: args.map(unwrap), run }, method, tab, page);
    };
    return new Proxy(raw, { get });
  }

  #tabOf(page: object): TabCalls {
    const known = this.#tabs.get(page);
    if (known) return known;
    const tab = new GatedTab(page, this.gate, this.#clock);
    const waits = new Waits(tab, this.driver);
    const calls = { waits, actions: new Actions(tab, waits, this.driver) };
    this.#tabs.set(page, calls);
    return calls;
  }

  #call(call: Call, method: Method | undefined, { actions, waits }: TabCalls, page: object): unknown {
    switch (method?.does) {
      case "act":
        return this.wrap(actions.act(call, method), page);
      case "script":
        return this.wrap(actions.script(call, method), page);
      case "navigate":
        return this.wrap(waits.navigate(call), page);
      case "read":
        return this.wrap(waits.read(call), page);
      case "listen":
        return this.wrap(call.run(this.#withGatedCallbacks(call, page).args), page);
      case "wait": {
        const wait = method.until === "event" ? this.#withGatedCallbacks(call, page) : call;
        if (call.kind !== "browser") return this.#quietOnBlock(waits.wait(wait, method), page);
        const result = alongside((ended) => extendedWait(wait, method, this.driver, this.#clock, ended));
        return this.wrap(result, page);
      }
      default:
        return this.wrap(call.run(call.args), page);
    }
  }

  /** A wait is often begun before an action and awaited after it. If both are blocked, only the action's error is caught. */
  #quietOnBlock(waiting: Promise<unknown>, page: object): Promise<unknown> {
    const result: Promise<unknown> = waiting.then(
      (value) => this.wrap(value, page),
      (error) => {
        if (error instanceof CaptchaError) result.catch(ignore);
        throw error;
      },
    );
    return result;
  }

  #withGatedCallbacks(call: Call, page: object): Call {
    const args = call.args.map((arg) => {
      if (typeof arg === "function") return this.#callback(arg as AnyFunction, page);
      if (!isRecord(arg) || typeof arg.predicate !== "function") return arg;
      return { ...arg, predicate: this.#callback(arg.predicate as AnyFunction, page) };
    });
    return { ...call, args };
  }

  /** A callback keeps its wrapper, so that `off` finds what `on` added. */
  #callback(callback: AnyFunction, page: object): AnyFunction {
    const wrapper =
      this.#callbacks.get(callback) ?? ((...args) => callback(...args.map((arg) => this.wrap(arg, page))));
    this.#callbacks.set(callback, wrapper);
    return wrapper;
  }
}

const byDriver = new Map<Driver, WeakMap<object, GatedObjects>>();

export function wrapPage<Page extends object>(page: Page, gate: PageGate, driver: Driver): Page {
  checkArgument(kindOf(page) === "page", "gatePage", "the first argument must be a page");
  checkArgument(hasMethod(gate, "check"), "gatePage", "the second argument must be a gate");
  const byGate = byDriver.get(driver) ?? new WeakMap();
  const objects = byGate.get(gate) ?? new GatedObjects(gate, driver);
  byDriver.set(driver, byGate.set(gate, objects));
  return objects.wrap(page, unwrap(page)) as Page;
}
