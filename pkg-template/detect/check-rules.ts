import { aString, checkArgument, checkOptions, type OptionRule } from "../common/options.js";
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
  checkArgument(Array.isArray(rules), "rules", "must be an array");
  for (const [index, rule] of rules.entries()) {
    checkOptions(`rules[${index}]`, rule, FIELDS);
    checkArgument(rule.provider !== undefined, `rules[${index}]`, "needs a provider");
  }
}
