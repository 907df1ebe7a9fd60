// One step of a script, from its call to its end. The gate may have its action run more than once.

import { withTimeout } from "../common/abort.js";
import type { Verdict } from "../generated/Verdict.js";
import { type Performed, perform } from "../perform.js";
import { Action, type Aim, isPress } from "./action.js";
import { type Call, invoke, signalOf, unreported } from "./call.js";
import { Field, Handles } from "./field.js";
import type { Fills, Given } from "./fills.js";
import type { GatedTab } from "./tab.js";

/** A page that has stopped answering must not keep a fill from ending. */
const PIN_TIMEOUT_MS = 2000;
/** No other key sends a form. */
const SENDING_KEY = /(Enter|Space|[ \r\n])$/;

export class Step {
  /** The count of navigations when the driver's call last ended. Any later one passed while the gate waited. */
  navigationsSeen: number;
  /** The element that it acts on, as it was before and after. */
  readonly #sender: Field;
  readonly #filled: Field;
  readonly #handles: Handles;
  #action: Action;

  constructor(
    private readonly call: Call,
    private readonly aim: Aim,
    private readonly given: Given | undefined,
    private readonly tab: GatedTab,
    private readonly fills: Fills,
  ) {
    const frame = (aim.place === "focus" && fills.latestFrame) || invoke<object>(tab.page, "mainFrame");
    this.#sender = new Field(aim.place, frame, tab.driver);
    this.#filled = new Field(aim.place, frame, tab.driver);
    this.#handles = new Handles(tab.driver);
    this.#action = new Action(call, aim, tab);
    this.navigationsSeen = tab.navigations.count;
  }

  get maySend(): boolean {
    const { key } = this.aim;
    return isPress(this.aim) && (key === undefined || SENDING_KEY.test(key));
  }

  perform(): Promise<Performed<unknown>> {
    // A handle, a point or the focus means nothing in a form that has come back. Nothing waits for this answer.
    if (this.maySend && !this.#sender.name) void this.#pin(this.#sender);
    return this.#attempt(false);
  }

  /** For a form that was refused after its step had ended. `undefined` if a value can't be put back. */
  async repeat(): Promise<Performed<unknown> | undefined> {
    if (await this.#refill()) return this.#attempt(true);
    this.#handles.free();
    return undefined;
  }

  /**
   * Adds what the step put into a field to `fills`. The page is asked what that field now holds only if it has a
   * captcha, or if the script gave the field no lasting name.
   */
  async remember(fills: Fills, after: Verdict | undefined): Promise<void> {
    const hasCaptcha = after?.page === "not_clear" && !after.form;
    // A click or a key may have ticked a box, or changed a text.
    if (!this.given && !(hasCaptcha && isPress(this.aim))) return;
    fills.add(this.#filled, this.given);
    const { place } = this.aim;
    if (!hasCaptcha && this.#filled.name) return;
    const pinned = this.#pin(this.#filled);
    // The browser may take the next key, which moves the focus, before it answers.
    const mustWait = place === "focus" || (hasCaptcha && this.given);
    if (mustWait) await withTimeout(PIN_TIMEOUT_MS, new AbortController().signal, () => pinned);
  }

  async #attempt(isRepeat: boolean): Promise<Performed<unknown>> {
    const { tab, call } = this;
    try {
      return await perform(
        {
          check: (repetition) => this.#action.check(repetition),
          run: () => this.#run(),
          after: (repetition) => tab.checkAfter({ waitForPage: false, ...repetition }, signalOf(call)),
          refill: () => this.#refill(),
          repeatPrevious: isRepeat ? undefined : () => tab.lastSend.repeat(),
        },
        isRepeat,
      );
    } finally {
      this.#action.end();
      this.#handles.free();
    }
  }

  async #run(): Promise<unknown> {
    try {
      const result = await this.#action.run();
      // `remember` waits for this answer, which can share a round trip with the check that comes first.
      if (this.given && !this.#filled.name) void this.#pin(this.#filled);
      return result;
    } finally {
      this.navigationsSeen = this.tab.navigations.count;
    }
  }

  #pin(field: Field): Promise<void> {
    return unreported(this.tab.page, () => field.pin());
  }

  async #refill(): Promise<boolean> {
    const { driver, page, clock, navigations } = this.tab;
    const endHold = clock.hold();
    const refill = async () => {
      await driver.loaded(page, { waitUntil: "domcontentloaded" });
      const sender = await this.#sender.find(this.#handles);
      if (!(await this.fills.putBack(this.#handles, sender))) return false;
      this.fills.visit = navigations.visit;
      if (this.#sender.name || this.aim.place === "unknown" || !this.maySend) return true;
      if (sender) await this.#aimAt(sender.handle);
      return sender !== undefined;
    };
    return unreported(page, refill)
      .catch(() => false)
      .finally(endHold);
  }

  /** Aims the action at its element's new handle, since an error's text may have moved everything. */
  async #aimAt(handle: object): Promise<void> {
    const { call, aim, tab } = this;
    const { place } = aim;
    if (typeof place === "string") return void (await invoke(handle, "focus"));
    const on = (raw: object, name: string, args: unknown[]): Call => ({
      ...call,
      raw,
      name,
      args,
      run: (given) => call.site.enter(() => invoke(raw, name, ...given)),
    });
    let again = on(handle, "click", []);
    if (call.name === "down") {
      await invoke(handle, "hover");
      again = call;
    } else if ("owner" in place && call.kind !== "mouse" && !call.kind.startsWith("touch")) {
      const renewed = <T>(value: T) => (value === place.owner ? handle : value);
      again = on(renewed(call.raw), call.name, call.args.map(renewed));
    }
    this.#action = new Action(again, { ...aim, place: { owner: handle } }, tab);
  }
}
