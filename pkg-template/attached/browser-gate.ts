// The gate around a tool that drives its browser from another process. `mcp` and `exec` both call it.

import { traceFile } from "../adapters/node.js";
import type { Gate, WaitOptions } from "../gate.js";
import type { Verdict } from "../generated/Verdict.js";
import { createGate } from "../index.js";
import type { TargetDetails } from "../target.js";
import type { ToolClasses } from "../tools/classify.js";
import { stepsOf } from "../tools/lookup.js";
import { refsIn } from "../tools/targets.js";
import { type CheckTool, toolGate } from "../tools/tool-gate.js";
import type { AttachedBrowser } from "./browser.js";
import { type Driver, ELSEWHERE, type Place } from "./driver.js";
import { isPlainSelector } from "./elements.js";
import { type Audience, type Handoff, openHandoff } from "./handoff.js";
import { Pointer } from "./pointer.js";
import type { GateSettings } from "./settings.js";

/** A check gets at least this long, even if the call has used up its time. */
const MIN_HOLD_MS = 5000;

const OTHER_TAB =
  "This action was not run, because the tab that it was meant for is no longer the current one. " +
  "Take a snapshot before you act again.";

export interface Wait {
  driver: Driver;
  signal: AbortSignal;
  /** The time for all that the call waits for, so that the caller's own limit is not passed. */
  maxHoldMs: number;
  /** By `performance.now()`. */
  started: number;
  /** Goes around each wait for the gate. */
  whileHeld?<T>(wait: Promise<T>): Promise<T>;
}

export interface Call<T> extends Wait {
  name: string;
  input: unknown;
  run(): Promise<T>;
  hasFailed(result: T): boolean;
}

export interface Gated<T> {
  /** Absent if the tool was not run. */
  result?: T;
  /** If the tool was not run, this says why. */
  before?: Verdict;
  after?: Verdict;
  /** The gate can't see the tool's page, and has no verdict on it. */
  isElsewhere?: boolean;
}

const tabOf = (place: Place) => (place === ELSEWHERE ? undefined : place.tab);
const isWait = (name: string) => /(^|_)wait(_for)?$/.test(name);

export class BrowserGate {
  readonly #pointer = new Pointer();
  readonly #check: CheckTool;

  private constructor(
    private readonly gate: Gate,
    private readonly browser: AttachedBrowser,
    private readonly handoff: Handoff,
    tools: ToolClasses | undefined,
  ) {
    this.#check = toolGate("captcha-gate", gate, { tools });
  }

  static async open(
    settings: GateSettings,
    browser: AttachedBrowser,
    audience: Audience,
    tools?: ToolClasses,
  ): Promise<BrowserGate> {
    const { timeoutMs, liveSessionUrl, trace } = settings;
    const onTrace = trace === undefined ? undefined : traceFile(trace);
    const handoff = await openHandoff(settings, audience, () => browser.hasWindow());
    const { handler } = handoff;
    const gate = createGate({ page: browser.adapter, policy: "callback", handler, timeoutMs, liveSessionUrl, onTrace });
    return new BrowserGate(gate, browser, handoff, tools);
  }

  /** A solver or a person is at work. */
  get isHolding(): boolean {
    return this.gate.holding;
  }

  async call<T>(call: Call<T>): Promise<Gated<T>> {
    const { name, driver, whileHeld = (wait) => wait } = call;
    await this.browser.settle();
    const place = await driver.placeBefore();
    if (place === ELSEWHERE) return { result: await call.run(), isElsewhere: true };
    const { tab } = place;
    const [aimedName, aimedInput] = this.#pointer.aim(tab, name, call.input);
    const locate = await this.#locator(call, tab);
    let wasHeld = false;
    const onHold = () => {
      wasHeld = true;
    };
    const options = { ...this.#options(call, tab), locate, onHold };
    const { verdict: before, after } = await whileHeld(this.#check(aimedName, aimedInput, options));
    if (before.decision !== "allow") return { before };

    // A parallel call may have switched tabs during the hold.
    const acts = stepsOf(name, call.input).some(({ spec }) => spec.action === "act");
    if (wasHeld && acts && tabOf(await driver.placeBefore()) !== tab) {
      return { before: { ...before, decision: "block", message: [before.message, OTHER_TAB].join(" ").trim() } };
    }
    const result = await call.run();
    const hasFailed = call.hasFailed(result);
    if (!hasFailed) this.#pointer.note(tab, name, call.input);

    await this.browser.settle();
    const ledTo = await driver.placeAfter();
    if (ledTo === ELSEWHERE) return { result, isElsewhere: true };
    const optionsAfter = this.#options(call, ledTo.tab);
    // What never came may be behind a wall, which the page went to by itself.
    const looking = hasFailed && isWait(name) && this.gate.checkAfter({ ...optionsAfter, isPassive: true });
    return { result, before, after: await whileHeld(looking || after(optionsAfter)) };
  }

  /** Asks a person about the tool's tab. `undefined` if there is none. */
  async requestHelp(wait: Wait): Promise<Verdict | typeof ELSEWHERE | undefined> {
    const { driver, whileHeld = (held) => held } = wait;
    const place = await driver.placeBefore();
    if (place === ELSEWHERE) return place;
    return this.browser.tabs.length > 0 ? whileHeld(this.gate.requestHelp(this.#options(wait, place.tab))) : undefined;
  }

  /** Goes on with the check after a call, which ended in "still waiting". */
  async keepWaiting(wait: Wait): Promise<Gated<never>> {
    const place = await wait.driver.placeAfter();
    return place === ELSEWHERE
      ? { isElsewhere: true }
      : { after: await this.gate.checkAfter(this.#options(wait, place.tab)) };
  }

  async close(): Promise<void> {
    this.gate.close();
    await this.handoff.close();
  }

  async #locator({ name, input, driver, signal }: Call<unknown>, tab: string | undefined) {
    const refs = refsIn(stepsOf(name, input));
    const found = new Map<string, TargetDetails["element"]>();
    if (refs.length > 0 && tab !== undefined && (await this.browser.mayShowCaptcha(tab, signal))) {
      for (const ref of refs) found.set(ref, await driver.element(ref));
    }
    return (ref: string) => found.get(ref) ?? (isPlainSelector(ref) ? ref : undefined);
  }

  #options({ signal, maxHoldMs, started }: Wait, tab: string | undefined): WaitOptions {
    const leftMs = Math.round(maxHoldMs - (performance.now() - started));
    return { signal, tab, maxHoldMs: Math.max(leftMs, Math.min(maxHoldMs, MIN_HOLD_MS)) };
  }
}
