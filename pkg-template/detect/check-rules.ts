import { anyValue, checkArgument, checkOptions, type OptionRule } from "../common/options.js";
import type { CustomRule } from "../generated/CustomRule.js";

const aList: OptionRule = ["a list of strings", Array.isArray];
const FIELDS: Record<keyof CustomRule, OptionRule> = {
  provider: anyValue,
  name: anyValue,
  kind: anyValue,
  selectors: aList,
  frames: aList,
  resources: aList,
  text: aList,
  headers: aList,
  tokenField: anyValue,
  tokenLifetimeMs: anyValue,
};

/**
 * The core checks a rule's values, but would pass over a misspelt key.
 * @internal
 */
export function checkRules(rules: unknown): void {
  checkArgument(Array.isArray(rules), "captcha-gate", 'option "rules" takes a list');
  for (const [index, rule] of rules.entries()) checkOptions(`rules[${index}]`, rule, FIELDS);
}
