// gatePage's knowledge of Playwright.

import { sleep, withTimeout } from "../common/abort.js";
import { field, numberOf } from "../common/values.js";
import { type Call, invoke, isTimeout, optionsOf, reword, signalOf, unreported, withOptions } from "./call.js";
import { type Approach, type Driver, type ElementName, isHandle, type Presence } from "./driver.js";
import { PLAYWRIGHT_METHODS } from "./methods.js";

/** These wait for their element to be visible and enabled. Any other press needs it only to exist. */
const POINTER_PRESSES = ["click", "dblclick", "tap"];
/** Playwright sends a bare `:not` as a tree of its parts, and one inside `:nth-child` as the short text that it is. */
const OPERABLE = ":scope:visible:nth-child(n of :not(:disabled,[aria-disabled=true]))";
/** These read files first, and by then the script's line is no longer on the stack. */
const READS_FILES = ["setInputFiles", "setFiles", "drop"];
const CLASS_NAMES: Record<string, string> = { handle: "elementHandle", chooser: "fileChooser" };
const FORCED_POLL_MS = 100;

/** `_wrapApiCall` makes one step of all that `work` does, and puts the step's name in front of its error. */
function asStep<T>(call: Call, work: () => Promise<T>, options?: { internal: true }): Promise<T> {
  const name = `${CLASS_NAMES[call.kind] ?? call.kind}.${call.name}`;
  const named = (step: { apiName: string }) => {
    step.apiName = name;
    return work();
  };
  const result = call.site.enter(() => invoke<Promise<T>>(call.page, "_wrapApiCall", named, options));
  return result.catch((error) => {
    // Playwright 1.48 has taken its name for the step by then.
    if (error instanceof Error) reword(error, error.message.replace(/^page\._wrapApiCall/, name));
    throw error;
  });
}

/** A page's methods take the first match, where a locator insists on one. */
function locatorOf({ owner, selector }: ElementName): object {
  return selector === undefined ? owner : invoke<object>(invoke(owner, "locator", selector), "first");
}

/**
 * Playwright can't be stopped between finding an element and pressing it. So the element is looked for first, and
 * the press is called once it is there or the time is up.
 */
class LocatorApproach implements Approach {
  readonly timeoutMs: number;
  readonly #locator: object;
  /** Matches once the press would go ahead. */
  readonly #operable: object;
  #stop = new AbortController();
  #waiting: Promise<boolean> | undefined;
  #presence: Presence | undefined;
  /** Why the wait for the element failed, with its call log. The press then fails before it has one. */
  #failure: string | undefined;
  /** The script's signal, unless it had aborted before the call. */
  readonly #signal: AbortSignal | undefined;

  constructor(
    private readonly call: Call,
    private readonly position: number,
    name: ElementName,
  ) {
    const options = optionsOf(call, position);
    // Playwright has no public way to read its default. Older versions give a bare number.
    const limits = invoke<unknown>(field(call.page, "_timeoutSettings"), "timeout", options);
    this.timeoutMs = numberOf(field(limits, "timeout") ?? limits) ?? 0;
    this.#signal = signalOf(call)?.aborted ? undefined : signalOf(call);
    this.#locator = locatorOf(name);
    const needsOperable = POINTER_PRESSES.includes(call.name) && !options.force;
    this.#operable = needsOperable ? invoke<object>(this.#locator, "locator", OPERABLE) : this.#locator;
  }

  async advance(waitMs: number, leftMs: number): Promise<Presence> {
    // The first look is reported at once, since the page may have a captcha that the element waits for.
    const mayWait = this.#presence !== undefined && this.#presence !== "ready";
    const reach = async (slice: AbortSignal) => {
      this.#presence = await this.#look();
      if (this.#presence === "ready" || !mayWait || slice.aborted) return;
      if ((await this.#wait(leftMs)) && !slice.aborted) this.#presence = "ready";
    };
    // A page that is navigating, or shows a dialog, does not answer.
    if (!mayWait) this.#presence = "missing";
    await unreported(this.call.page, () => withTimeout(waitMs, this.#stop.signal, reach));
    return this.#presence ?? "missing";
  }

  press(leftMs?: number): Promise<unknown> {
    const { call, timeoutMs } = this;
    const failure = this.#failure;
    if (leftMs === undefined && !failure) return this.#begin();
    return asStep(call, () =>
      this.#begin(leftMs).catch((error) => {
        if (isTimeout(error)) reword(error, error.message.replace(`${leftMs}ms`, `${timeoutMs}ms`));
        else if (failure && !error.message.includes("Call log:")) reword(error, failure);
        throw error;
      }),
    );
  }

  #begin(timeout?: number): Promise<unknown> {
    const { call, position } = this;
    if (!this.#signal?.aborted) return call.run(timeout ? withOptions(call, position, { timeout }) : call.args);
    // Playwright traces a call, and gives the signal's reason, only if the call began before the abort.
    const late = new AbortController();
    const result = call.run(withOptions(call, position, { signal: late.signal }));
    late.abort(this.#signal.reason);
    return result;
  }

  cancel(): void {
    this.#stop.abort();
    this.#stop = new AbortController();
    this.#waiting = undefined;
    this.#presence = undefined;
    this.#failure = undefined;
  }

  async #look(): Promise<Presence> {
    const count = (locator: object) => invoke<Promise<number>>(locator, "count");
    try {
      if (signalOf(this.call)?.aborted || (await count(this.#operable)) > 0) return "ready";
      const matches = this.#operable === this.#locator ? 0 : await count(this.#locator);
      return (["missing", "unready"] as const)[matches] ?? "ready";
    } catch {
      return "ready";
    }
  }

  /** True once the element is ready. Like the press, `waitFor` runs the script's locator handlers; a forced press runs none. */
  #wait(leftMs: number): Promise<boolean> {
    if (optionsOf(this.call, this.position).force) return sleep(FORCED_POLL_MS).then(() => false);
    const stop = this.#stop.signal;
    const signal = AbortSignal.any([stop, this.#signal ?? stop]);
    const timeout = Number.isFinite(leftMs) ? leftMs : 0;
    this.#waiting ??= invoke(this.#operable, "waitFor", { state: "attached", timeout, signal })
      .then(
        () => true,
        (error) => {
          if (isTimeout(error) || stop.aborted) return false;
          this.#failure = error.message.replace(/\.locator\(':scope:visible.*'\)/, "");
          return true;
        },
      )
      .finally(() => {
        this.#waiting = undefined;
      });
    return this.#waiting;
  }
}

export const playwright: Driver = {
  methods: PLAYWRIGHT_METHODS,
  target: locatorOf,
  approach: (call, position, name) => new LocatorApproach(call, position, name),

  act(call) {
    return READS_FILES.includes(call.name) ? asStep(call, () => call.run(call.args)) : call.run(call.args);
  },

  repeat(call, position, limits) {
    return asStep(call, () => call.run(withOptions(call, position, limits)), { internal: true });
  },

  async find({ owner, selector }) {
    if (selector !== undefined) return invoke(owner, "$$", selector);
    return isHandle(owner) ? [owner] : invoke(owner, "elementHandles");
  },

  frameOf: (handle) => invoke(handle, "ownerFrame"),
  setText: (handle, text, timeout) => invoke(handle, "fill", text, { timeout }),
  setOptions: (handle, options, timeout) => invoke(handle, "selectOption", options, { timeout, force: true }),
  setFiles: (handle, files, timeout) => invoke(handle, "setInputFiles", files, { timeout }),

  async loaded(page, { waitUntil, timeout, signal }) {
    if (waitUntil === "commit") return;
    await unreported(page, () => invoke(page, "waitForLoadState", waitUntil, { timeout, signal }));
  },
};
