// Checks what users pass in, so that a mistake throws at set-up. Errors never quote a value, which may be a secret.

import { field, isRecord, textOf } from "./values.js";

/** `takes` completes the sentence `option "name" takes …`. */
export type OptionRule = readonly [takes: string, accepts: (value: unknown) => boolean];

export const aString: OptionRule = ["a string", (value) => typeof value === "string"];
export const aBoolean: OptionRule = ["true or false", (value) => typeof value === "boolean"];
export const aFunction: OptionRule = ["a function", (value) => typeof value === "function"];
export const aDuration: OptionRule = [
  "a positive number of milliseconds",
  (value) => typeof value === "number" && Number.isFinite(value) && value > 0,
];
const HOUR_MS = 3_600_000;
export const anInterval: OptionRule = [
  `milliseconds from 1 to ${HOUR_MS}`,
  (value) => typeof value === "number" && value >= 1 && value <= HOUR_MS,
];
export const oneOf = (...words: string[]): OptionRule => [
  `one of "${words.join('", "')}"`,
  (value) => words.includes(value as string),
];
/** For an option that is checked where it is used. */
export const anyValue: OptionRule = ["any value", () => true];

/** Throws a TypeError that reads `caller: problem` unless `condition` is truthy. */
export function checkArgument(condition: unknown, caller: string, problem: string): asserts condition {
  if (!condition) throw new TypeError(`${caller}: ${problem}`);
}

export function checkSessionId(caller: string, sessionId: unknown): void {
  checkArgument(textOf(sessionId), caller, "sessionId takes the browser session's id, a non-empty string");
}

/** Throws on a value that is no object, on an unknown option, and on a wrong one. `undefined` counts as not given. */
export function checkOptions(caller: string, options: unknown, rules: Readonly<Record<string, OptionRule>>): void {
  const names = readable(() => isRecord(options) && Object.keys(options));
  checkArgument(names, caller, "options must be an object");
  for (const name of names) {
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (!rule) throw new TypeError(`${caller}: unknown option "${name}"; it takes ${Object.keys(rules).join(", ")}`);
    const [takes, accepts] = rule;
    const fits = (value: unknown) => value === undefined || accepts(value);
    if (!readable(() => fits(field(options, name)))) throw new TypeError(`${caller}: option "${name}" takes ${takes}`);
  }
}

/** A value whose getter throws is as wrong as any other. */
function readable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
