// A script's actions in one tab: what each call is aimed at, and what the script gets back.

import { field, isRecord } from "../common/values.js";
import type { Aim } from "./action.js";
import { type Call, invoke, optionsOf, unreported } from "./call.js";
import type { Place } from "./field.js";
import { Fills, type Given, givenBy } from "./fills.js";
import { type ActionMethod, kindOf, type ScriptMethod } from "./methods.js";
import { pressIn } from "./page-script.js";
import { Step } from "./step.js";
import type { GatedTab } from "./tab.js";
import { resultOf, type Waits } from "./waits.js";

function pointOf([x, y]: unknown[]): Place {
  const point = isRecord(x) ? x : { x, y };
  return Number.isFinite(point.x) && Number.isFinite(point.y) ? { x: Number(point.x), y: Number(point.y) } : "unknown";
}

/** A selector of the wrong type is the driver's to refuse. */
function selected({ raw, args: [selector] }: Call): Place {
  return typeof selector === "string" ? { owner: raw, selector } : "unknown";
}

function gestureOf(call: Call, { gesture, takes, options }: ActionMethod, value: unknown): Aim["gesture"] {
  if (optionsOf(call, options).trial) return "hover";
  return takes === "event" && value === "submit" ? "submit" : gesture;
}

export class Actions {
  #fills: Fills | undefined;
  /** Where the mouse and the finger last went. */
  readonly #pointers: Record<"mouse" | "finger", Place> = { mouse: { x: 0, y: 0 }, finger: "unknown" };

  constructor(
    private readonly tab: GatedTab,
    private readonly waits: Waits,
  ) {}

  async act(call: Call, method: ActionMethod): Promise<unknown> {
    const pointer = /tap|touch/.test(call.kind + call.name) ? "finger" : "mouse";
    const place = method.at === "pointer" ? this.#pointers[pointer] : this.#placeOf(call, method);
    const position = method.at === "selector" ? 1 : 0;
    const value = call.args[position];
    if (method.takes === "keys" && typeof value === "string" && /[\r\n]/.test(value)) {
      return this.#typeLines(call, { place, options: method.options }, position, value);
    }
    const key = method.takes === "key" && typeof value === "string" ? value : undefined;
    const aim = { place, key, gesture: gestureOf(call, method, value), options: method.options };
    const result = await this.#perform(call, aim, aim.gesture === "hover" ? undefined : givenBy(call, method));
    if (method.movesPointer) this.#pointers[pointer] = place;
    return result;
  }

  script(call: Call, { at, options }: ScriptMethod): Promise<unknown> {
    const script = call.args[call.name.endsWith("$eval") ? 1 : 0];
    const press = pressIn(String(call.name === "addScriptTag" ? field(script, "content") : script));
    if (!press && options !== undefined) return this.waits.readElement(call, options);
    if (!press) return call.name === "addScriptTag" ? call.run(call.args) : this.waits.read(call);
    const { gesture, selector } = press;
    if (selector && ["page", "frame"].includes(call.kind)) {
      return this.#perform(call, { place: { owner: call.raw, selector }, gesture });
    }
    const place = press.searches ? "unknown" : this.#placeOf(call, { at });
    return this.#perform(call, { place, gesture, options });
  }

  #placeOf(call: Call, { at }: Pick<ActionMethod | ScriptMethod, "at">): Place {
    // Playwright's file chooser knows its input. Puppeteer's was opened by the last click.
    if (call.kind === "chooser")
      return field(call.raw, "element") ? { owner: invoke<object>(call.raw, "element") } : this.#pointers.mouse;
    if (at === "self") return { owner: call.raw };
    if (at === "selector") return selected(call);
    if (at === "point") return pointOf(call.args);
    if (at === "argument" && kindOf(call.args[1]) === "handle") return { owner: call.args[1] as object };
    return at === "focus" ? at : "unknown";
  }

  /** A line break is typed as Enter, which may send the form. The text before it only fills, and need not wait. */
  async #typeLines(call: Call, first: Aim, position: number, text: string): Promise<void> {
    const keyboard = field(this.tab.page, "keyboard");
    const type = (args: unknown[]) => invoke(keyboard, "type", ...args.slice(position));
    let [typist, aim] = [call, first];
    for (const part of text.match(/[\r\n]|[^\r\n]+/g) ?? []) {
      const isEnter = part === "\r" || part === "\n";
      const how: Partial<Aim> = isEnter ? { key: "Enter" } : { gesture: "fill" };
      await this.#perform(
        { ...typist, args: call.args.with(position, part) },
        { ...aim, ...how },
        isEnter ? undefined : { typed: part },
      );
      // The driver goes on typing wherever the focus is, and a test's report has one step for all of it.
      const run = (args: unknown[]) => unreported(this.tab.page, () => type(args));
      [typist, aim] = [{ ...call, run }, { place: "focus" }];
    }
  }

  async #perform(call: Call, aim: Aim, given?: Given): Promise<unknown> {
    const { tab } = this;
    const step = new Step(call, aim, given, tab, this.#presentFills());
    const endAction = this.waits.beginAction();
    const performed = await (step.maySend ? tab.lastSend.during(() => step.perform()) : step.perform());
    endAction(step.navigationsSeen);
    async function resend() {
      const repeated = await step.repeat();
      if (repeated) resultOf(repeated);
      return repeated !== undefined;
    }
    if (step.maySend && performed.after) tab.lastSend.set(performed.stop ? undefined : resend);
    if (performed.result?.status === "rejected") tab.explain(performed.result.reason);
    const result = resultOf(performed);
    if (performed.result) await step.remember(this.#presentFills(), performed.after);
    // A skipped call resolves as if it had run.
    return !performed.result && given && "options" in given ? [] : result;
  }

  #presentFills(): Fills {
    const { visit } = this.tab.navigations;
    if (this.#fills?.visit !== visit) this.#fills = new Fills(this.tab.driver, visit);
    return this.#fills;
  }
}
