// The options that every ready-made handler takes.

import { aDuration, aString, type OptionRule, oneOf } from "../common/options.js";
import type { Resolution } from "./contract.js";

export type HandlerOptions = Pick<Resolution, "message" | "handledBy" | "timeoutMs" | "pollMs">;

export const HANDLER_RULES: Record<keyof HandlerOptions, OptionRule> = {
  message: aString,
  handledBy: oneOf("human", "customer_system", "unknown"),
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
