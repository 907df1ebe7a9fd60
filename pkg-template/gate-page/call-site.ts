// Where a script made a call. Errors, traces and test reports should name that line, and none of this package.

import { field } from "../common/values.js";

const FRAME = "\n    at ";
/** As many as Playwright keeps. */
const FRAMES_KEPT = 50;

let ownFile: string | undefined;

/** The frames above `callee`, each with its line break in front. */
function framesAbove(callee: (...args: never[]) => unknown): string {
  const holder = { stack: "" };
  const limit = Error.stackTraceLimit;
  Reflect.set(Error, "stackTraceLimit", FRAMES_KEPT);
  Error.captureStackTrace(holder, callee);
  Reflect.set(Error, "stackTraceLimit", limit);
  const stack = String(holder.stack);
  return stack.includes(FRAME) ? stack.slice(stack.indexOf(FRAME)) : "";
}

function isOwn(frame: string): boolean {
  ownFile ??= /([^(\s][^(\n]*):\d+:\d+/.exec(framesAbove(framesAbove).slice(FRAME.length))?.[1];
  return ownFile !== undefined && frame.includes(`${ownFile}:`);
}

export class CallSite {
  readonly #frames: string;

  /** `entry` is the running function that the script called. */
  constructor(entry: (...args: never[]) => unknown) {
    this.#frames = framesAbove(entry);
  }

  /**
   * Playwright reads the stack as a call begins, for its error, its trace and its test step. While `begin` runs,
   * a stack goes from the driver's frames straight to the script's.
   */
  enter<T>(begin: () => T): T {
    const format = Error.prepareStackTrace;
    Reflect.set(Error, "prepareStackTrace", (error: Error, sites: NodeJS.CallSite[]) => {
      const stack: unknown = format ? format(error, sites) : [error, ...sites].join(FRAME);
      return typeof stack === "string" ? this.#rebase(stack) : stack;
    });
    try {
      return begin();
    } finally {
      Reflect.set(Error, "prepareStackTrace", format);
    }
  }

  /** Gives an error that passed through this package the script's frames. */
  claim(error: unknown): void {
    // Puppeteer names the caller in an error's cause.
    for (const each of [error, field(error, "cause")]) {
      if (each instanceof Error && each.stack) Reflect.set(each, "stack", this.#rebase(each.stack));
    }
  }

  #rebase(stack: string): string {
    const [heading, ...frames] = stack.split(FRAME);
    // Puppeteer labels a page's frame with whoever called `evaluate`: "evaluate (evaluate at CALLER, <anonymous>:0:9)".
    const caller = this.#frames.split(FRAME)[1];
    const labelled = frames.map((frame) =>
      isOwn(frame) ? frame.replace(/(?<= at ).*(?=, <anonymous>:)/, () => caller ?? "") : frame,
    );
    const first = labelled.findIndex((frame) => isOwn(frame) && !frame.includes(", <anonymous>:"));
    if (first < 0) return [heading, ...labelled].join(FRAME);
    return [heading, ...labelled.slice(0, first)].join(FRAME) + this.#frames;
  }
}
