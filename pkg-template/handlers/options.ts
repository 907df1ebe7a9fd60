// The options that every ready-made handler takes.

import { aDuration, aString, type OptionRule } from "../common/options.js";
import type { HandledBy, Resolution } from "./contract.js";

export type HandlerOptions = Pick<Resolution, "message" | "handledBy" | "timeoutMs" | "pollMs">;

const HANDLED_BY: readonly unknown[] = ["human", "customer_system", "unknown"] satisfies HandledBy[];

export const HANDLER_RULES: Record<keyof HandlerOptions, OptionRule> = {
  message: aString,
  handledBy: ['"human", "customer_system" or "unknown"', (value) => HANDLED_BY.includes(value)],
  timeoutMs: aDuration,
  pollMs: aDuration,
};

/** Every ready-made handler ends the same way: the gate waits until the page is verified clear. */
export function waitUntilCleared(options: HandlerOptions, defaults: HandlerOptions): Resolution {
  const given = Object.entries(options).filter(
    ([name, value]) => Object.hasOwn(HANDLER_RULES, name) && value !== undefined,
  );
  return { action: "wait_until_cleared", ...defaults, ...Object.fromEntries(given) };
}
