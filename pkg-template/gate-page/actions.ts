// A script's actions in one tab: each is checked with its target, run, and checked again.

import { CaptchaError } from "../captcha-error.js";
import { sleep } from "../common/abort.js";
import { field, isRecord } from "../common/values.js";
import type { Point, TargetDetails } from "../target.js";
import { type Call, invoke, limitsOf } from "./call.js";
import type { Driver, ElementName, Found } from "./drivers.js";
import { type ActionMethod, kindOf, type ScriptMethod } from "./methods.js";
import type { GatedTab } from "./tab.js";
import { alongside, type Waits } from "./waits.js";

type Place = ElementName | Point | "focus" | "unknown";
type How = Pick<TargetDetails, "gesture" | "key">;

/** Some pages draw a form's button only once its captcha is done. After this long a missing target counts as unknown. */
const MISSING_TARGET_MS = 10_000;

/** Somebody else has done what the action was for, so the script goes on without it. */
const ALREADY_DONE: (string | undefined)[] = ["captcha_already_answered", "captcha_already_sent"];

const CLICKS = /\.(click|dispatchEvent)\s*\(/;
const SUBMITS = /\.(submit|requestSubmit)\s*\(/;

function pointOf([x, y]: unknown[]): Place {
  const point = isRecord(x) ? x : { x, y };
  return Number.isFinite(point.x) && Number.isFinite(point.y) ? { x: Number(point.x), y: Number(point.y) } : "unknown";
}

/** A selector of the wrong type is the driver's to refuse. */
function selected({ raw, args: [selector] }: Call): Place {
  return typeof selector === "string" ? { owner: raw, selector } : "unknown";
}

export class Actions {
  #mouse: Place = { x: 0, y: 0 };

  constructor(
    private readonly tab: GatedTab,
    private readonly waits: Waits,
    private readonly driver: Driver,
  ) {}

  async act(call: Call, method: ActionMethod): Promise<unknown> {
    const place = this.#placeOf(call, method);
    const position = method.at === "selector" ? 1 : 0;
    const value = call.args[position];
    if (method.takes === "text" && typeof value === "string" && /[\r\n]/.test(value)) {
      return this.#typeLines(call, place, position, value);
    }
    const key = method.takes === "key" && typeof value === "string" ? value : undefined;
    const result = await this.#perform(call, place, { gesture: method.gesture, key });
    if (method.movesMouse) this.#mouse = place;
    return result;
  }

  script(call: Call, { at }: ScriptMethod): Promise<unknown> {
    const source = String(call.args[call.name.endsWith("$eval") ? 1 : 0]);
    if (SUBMITS.test(source)) return this.#perform(call, "unknown", { gesture: "click" });
    if (!CLICKS.test(source)) return this.waits.read(call);
    let place: Place = "unknown";
    if (at === "self") place = { owner: call.raw };
    if (at === "selector") place = selected(call);
    if (at === "argument" && kindOf(call.args[1]) === "handle") place = { owner: call.args[1] as object };
    return this.#perform(call, place, { gesture: "click" });
  }

  #placeOf(call: Call, { at }: ActionMethod): Place {
    if (at === "self") return { owner: call.raw };
    if (at === "selector") return selected(call);
    if (at === "point") return pointOf(call.args);
    return at === "mouse" ? this.#mouse : at;
  }

  /** A line break is typed as Enter, which may send the form. The text before it only fills, and need not wait. */
  async #typeLines(call: Call, place: Place, position: number, text: string): Promise<void> {
    const keyboard = field(this.tab.page, "keyboard");
    const byKeyboard = { ...call, run: (args: unknown[]) => invoke(keyboard, "type", ...args.slice(position)) };
    let [typist, at] = [call, place];
    for (const part of text.match(/[\r\n]|[^\r\n]+/g) ?? []) {
      const isEnter = part === "\r" || part === "\n";
      const args = call.args.with(position, part);
      await this.#perform({ ...typist, args }, at, isEnter ? { key: "Enter" } : { gesture: "fill" });
      // Enter may move the focus, and the driver would go on typing there.
      if (isEnter) [typist, at] = [byKeyboard, "focus"];
    }
  }

  async #perform(call: Call, place: Place, how: How): Promise<unknown> {
    this.waits.beforeAction();
    try {
      await this.#check(call, place, how);
    } catch (error) {
      if (error instanceof CaptchaError && ALREADY_DONE.includes(error.reasonCode)) return undefined;
      throw error;
    }
    const result = await call.run(call.args);
    await this.waits.afterAction(limitsOf(call.args).signal);
    return result;
  }

  async #check(call: Call, place: Place, how: How): Promise<void> {
    const { signal } = limitsOf(call.args);
    if (place === "unknown" || !this.tab.takesTargets) await this.tab.check({ action: "act", signal, target: how });
    else if (place === "focus") await this.tab.check({ action: "act", signal, target: { focused: true, ...how } });
    else if ("owner" in place) await this.#checkElement(call, place, how);
    else await this.tab.check({ action: "act", signal, target: { element: place, ...how } });
  }

  async #checkElement(call: Call, name: ElementName, how: How): Promise<void> {
    const { signal } = limitsOf(call.args);
    for (let pageChanged = true; pageChanged; ) {
      const found = await this.#find(call, name, how);
      // The driver reports a missing element itself. The mouse acts even if what it was on has gone.
      if (!found && call.kind !== "mouse") return;
      try {
        const element = found?.element as TargetDetails["element"];
        pageChanged = await this.tab.check({ action: "act", signal, target: { element, ...how } });
      } finally {
        found?.release();
      }
    }
  }

  /** An unknown target would have a person asked about any captcha in view, so the element is waited for first. */
  async #find(call: Call, name: ElementName, how: How): Promise<Found | undefined> {
    const { tab, driver } = this;
    const waitFor = call.kind === "mouse" ? undefined : driver.waiter(name, call);
    if (!waitFor) {
      const found = await driver.find(name);
      if (found) return found;
      await tab.checkAfter(limitsOf(call.args).signal);
      return driver.find(name);
    }
    return alongside(
      (ended) => tab.clock.extend(waitFor, ended),
      (ended) => tab.watch(ended),
      async (ended) => {
        await sleep(MISSING_TARGET_MS, ended, { unref: true });
        if (!ended.aborted) await tab.check({ action: "act", signal: ended, target: { gesture: how.gesture } });
      },
    );
  }
}
