// What a tool call does to the page, for every framework adapter.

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

function checkedClass(name: string, given: unknown): Action | false | undefined {
  if (given === undefined || given === false || given === "act" || given === "navigate" || given === "observe") {
    return given;
  }
  throw new TypeError(`captcha-gate: option "tools" must class "${name}" as "act", "navigate", "observe" or false`);
}

/** Throws on a wrong `tools` option, so that an adapter can refuse it at set-up and not in mid-run. */
export function checkToolClasses(overrides: ToolClasses | undefined): void {
  if (overrides === undefined || typeof overrides === "function") return;
  if (typeof overrides !== "object" || overrides === null || Symbol.iterator in overrides) {
    throw new TypeError('captcha-gate: option "tools" takes an object of classes by tool name, or a function');
  }
  for (const [name, given] of Object.entries(overrides)) checkedClass(name, given);
}

/** The class of one tool call, or `false` if it is exempt from the gate. A tool that we don't know acts. */
export function classifyTool(name: string, input: unknown, overrides?: ToolClasses): Action | false {
  let given: unknown;
  if (typeof overrides === "function") given = overrides(name, input);
  else if (overrides && Object.hasOwn(overrides, name)) given = overrides[name];
  return checkedClass(name, given) ?? builtInClass(name, input);
}
