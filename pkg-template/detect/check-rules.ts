import { aString, type OptionRule } from "../common/options.js";
import { isRecord } from "../common/values.js";
import type { CustomRule } from "../generated/CustomRule.js";

const strings: OptionRule = [
  "an array of strings",
  (value) => Array.isArray(value) && value.every((item) => typeof item === "string"),
];
const FIELDS: Record<keyof CustomRule, OptionRule> = {
  provider: aString,
  name: aString,
  kind: [
    "challenge, blocked, widget or passive",
    (value) => /^(challenge|blocked|widget|passive)$/.test(String(value)),
  ],
  selectors: strings,
  frames: strings,
  resources: strings,
  text: strings,
  headers: strings,
  tokenField: aString,
  tokenLifetimeMs: ["a whole number of milliseconds", (value) => typeof value === "number" && value >>> 0 === value],
};

/**
 * The core checks what a rule says. This checks its shape, because decoding would pass over a misspelt key, and
 * would not name a field of the wrong type.
 * @internal
 */
export function checkRules(rules: unknown): void {
  if (!Array.isArray(rules)) throw new TypeError("rules must be an array");
  for (const [index, rule] of rules.entries()) checkRule(rule, `rules[${index}]`);
}

function checkRule(rule: unknown, name: string): void {
  const keys = Object.keys(FIELDS);
  if (!isRecord(rule)) throw new TypeError(`${name} must be an object with ${keys.join(", ")}`);
  const unknown = Object.keys(rule).find((key) => !keys.includes(key));
  if (unknown !== undefined) throw new TypeError(`${name} has no "${unknown}"; it takes ${keys.join(", ")}`);
  for (const [key, [takes, accepts]] of Object.entries(FIELDS)) {
    const isLeftOut = rule[key] === undefined && key !== "provider";
    if (!isLeftOut && !accepts(rule[key])) throw new TypeError(`${name}.${key} must be ${takes}`);
  }
}
