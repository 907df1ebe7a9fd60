// Checks what users pass in, so that a mistake throws at set-up. Errors never quote a value, which may be a secret.

import { isRecord } from "./values.js";

/** `takes` completes the sentence `option "name" takes …`. */
export type OptionRule = readonly [takes: string, accepts: (value: unknown) => boolean];

export const aString: OptionRule = ["a string", (value) => typeof value === "string"];
export const aBoolean: OptionRule = ["true or false", (value) => typeof value === "boolean"];
export const aFunction: OptionRule = ["a function", (value) => typeof value === "function"];
export const aDuration: OptionRule = [
  "a positive number of milliseconds",
  (value) => typeof value === "number" && Number.isFinite(value) && value > 0,
];
/** For an option that is checked where it is used. */
export const anyValue: OptionRule = ["any value", () => true];

/** Throws a TypeError that reads `caller: problem` unless `condition` is truthy. */
export function checkArgument(condition: unknown, caller: string, problem: string): asserts condition {
  if (!condition) throw new TypeError(`${caller}: ${problem}`);
}

/** Throws on a value that is no object, on an unknown option, and on a wrong one. `undefined` counts as not given. */
export function checkOptions(caller: string, options: unknown, rules: Readonly<Record<string, OptionRule>>): void {
  checkArgument(isRecord(options), caller, "options must be an object");
  for (const [name, value] of Object.entries(options)) {
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    checkArgument(rule, caller, `unknown option "${name}"; it takes ${Object.keys(rules).join(", ")}`);
    const [takes, accepts] = rule;
    checkArgument(value === undefined || accepts(value), caller, `option "${name}" takes ${takes}`);
  }
}
