// A call to one of a driver's methods. Their objects are handled by name, so that neither driver's types are needed.

import { field, isRecord } from "../common/values.js";
import type { Kind } from "./methods.js";

export interface Call {
  /** The driver's own object, never a gated one. */
  raw: object;
  kind: Kind;
  name: string;
  args: unknown[];
  /** Calls the driver's method. */
  run(args: unknown[]): Promise<unknown>;
}

export function invoke<T = Promise<unknown>>(object: unknown, name: string, ...args: unknown[]): T {
  return (field(object, name) as (...args: unknown[]) => T).apply(object, args);
}

/** The limits that a script gave a call. Every method that takes them has them in its last object. */
export function limitsOf(args: unknown[]): { timeout?: number; signal?: AbortSignal } {
  const { timeout, signal } = args.findLast(isRecord) ?? {};
  return {
    ...(typeof timeout === "number" && { timeout }),
    ...(signal instanceof AbortSignal && { signal }),
  };
}

export const ignore = () => {};
