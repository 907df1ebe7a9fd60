// Checks that the hosted browsers' adapters share.

import { checkArgument, type OptionRule } from "../common/options.js";
import { textOf } from "../common/values.js";

const HOUR_MS = 3_600_000;

export const anInterval: OptionRule = [
  `milliseconds from 1 to ${HOUR_MS}`,
  (value) => typeof value === "number" && value >= 1 && value <= HOUR_MS,
];

export function checkSessionId(caller: string, sessionId: unknown): void {
  checkArgument(textOf(sessionId), caller, "sessionId takes the browser session's id, a non-empty string");
}
