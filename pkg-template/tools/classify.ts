// What a tool call does to the page, for every framework adapter.

import { checkArgument } from "../common/options.js";
import type { Action } from "../generated/Action.js";
import { stepsOf } from "./lookup.js";

/**
 * Your own classes, by tool name or as a function. `false` exempts a tool that never touches the browser;
 * a missing name, or `undefined`, keeps the built-in class.
 */
export type ToolClasses =
  Readonly<Record<string, Action | false>> | ((name: string, input: unknown) => Action | false | undefined);

/** A call with several steps is as strict as its strictest step. */
function builtInClass(name: string, input: unknown): Action {
  const actions = stepsOf(name, input).map(({ spec }) => spec.action);
  if (actions.includes("act")) return "act";
  return actions.includes("navigate") ? "navigate" : "observe";
}

const CLASSES = '"act", "navigate", "observe" or false';
const isClass = (value: unknown): value is Action | false | undefined =>
  [undefined, false, "act", "navigate", "observe"].includes(value as Action);

/** Throws on a wrong class, so that an adapter can refuse it at set-up and not in mid-run. */
export function checkClass(caller: string, name: string, given: unknown): asserts given is Action | false | undefined {
  checkArgument(isClass(given), caller, `option "tools" must class "${name}" as ${CLASSES}`);
}

/** The class of one tool call, or `false` if it is exempt from the gate. A tool that we don't know acts. */
export function classifyTool(name: string, input: unknown, overrides?: ToolClasses, isUnrelated = false) {
  let given: unknown;
  if (typeof overrides === "function") given = overrides(name, input);
  else if (overrides && Object.hasOwn(overrides, name)) given = overrides[name];
  checkClass("captcha-gate", name, given);
  return given ?? (isUnrelated ? false : builtInClass(name, input));
}
