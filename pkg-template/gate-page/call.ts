// A call to one of a driver's methods. Their objects are handled by name, so that neither driver's types are needed.

import { field, isRecord } from "../common/values.js";
import { quietly } from "../probe/driver-session.js";
import type { CallSite } from "./call-site.js";
import type { Kind } from "./methods.js";

export interface Call {
  /** The driver's own object, never a gated one. */
  raw: object;
  kind: Kind;
  name: string;
  args: unknown[];
  /** The driver's page for the tab that `raw` is in. */
  page: object;
  site: CallSite;
  /** Calls the driver's method, as if from the script's own line. */
  run(args: unknown[]): Promise<unknown>;
}

export function invoke<T = Promise<unknown>>(object: unknown, name: string, ...args: unknown[]): T {
  return (field(object, name) as (...args: unknown[]) => T).apply(object, args);
}

export function optionsOf({ args }: Call, position: number | undefined): Record<string, unknown> {
  const options = position === undefined ? undefined : args[position];
  return isRecord(options) ? options : {};
}

/** The call's arguments, with `changes` among the options at `position`. */
export function withOptions({ args }: Call, position: number, changes: object): unknown[] {
  const given = args[position];
  const changed = [...args];
  // `waitForEvent` takes a bare predicate in place of its options.
  changed[position] = { ...(typeof given === "function" ? { predicate: given } : (given as object)), ...changes };
  return changed;
}

/** Every method that takes a signal has it in its last object. */
export function signalOf({ args }: Call): AbortSignal | undefined {
  const signal = args.findLast(isRecord)?.signal;
  return signal instanceof AbortSignal ? signal : undefined;
}

/** The reason of an `AbortSignal.timeout()` has the same name, and is not the driver's timeout. */
export const isTimeout = (error: unknown): error is Error =>
  field(error, "name") === "TimeoutError" && !(error instanceof DOMException);

/** Changes an error's message, also where its stack repeats it. */
export function reword(error: Error, message: string): void {
  error.stack = error.stack?.replace(error.message, () => message);
  error.message = message;
}

export const ignore = () => {};

/** Keeps the driver's calls that `work` makes out of the script's traces and test reports. */
export async function unreported<T>(page: object, work: () => Promise<T>): Promise<T> {
  // Settled inside, since Playwright would reword an error that passed through.
  const [result] = await quietly(page, () => Promise.allSettled([work()]));
  if (result.status === "rejected") throw result.reason;
  return result.value;
}
