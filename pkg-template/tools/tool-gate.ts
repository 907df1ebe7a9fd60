// The checks that every framework adapter makes around a tool call.

import { checkArgument, checkOptions, type OptionRule } from "../common/options.js";
import { hasMethod, isRecord } from "../common/values.js";
import type { CheckOptions, Gate, WaitOptions } from "../gate.js";
import type { Verdict } from "../generated/Verdict.js";
import { performInHooks } from "../perform.js";
import type { Target } from "../target.js";
import { checkClass, classifyTool, type ToolClasses } from "./classify.js";
import { type Step, stepsOf } from "./lookup.js";
import { builtInTargets, ownTarget, type TargetContext, type ToolTargets } from "./targets.js";

export interface GateToolsOptions {
  /** Your own classes for tools. A tool that the gate doesn't know acts. */
  tools?: ToolClasses;
  /** What your own tools are aimed at. With a target, a form's captcha holds only the call that sends that form. */
  targets?: ToolTargets;
}

export type ToolsGate = Pick<Gate, "check" | "checkAfter">;

export interface CheckedCall {
  /** Run the tool only if its decision is `allow`. */
  verdict: Verdict;
  /**
   * Call this once the tool has returned or thrown. It gives the verdict on the page that the call led to, or
   * `undefined` if there is nothing to check. `changes` replace the options of the first check.
   */
  after(changes?: WaitOptions): Promise<Verdict | undefined>;
}

interface CallOptions extends WaitOptions, TargetContext {
  /** The tool belongs to no browser, and is exempt unless the user has given it a class or a target. */
  isUnrelated?: boolean;
}

export type CheckTool = (name: string, input: unknown, options?: CallOptions) => Promise<CheckedCall>;

const isFunction = (value: unknown) => typeof value === "function";
/** A Map or a Set would pass for an empty object. */
const isByName = (value: unknown): value is object => isRecord(value) && !(Symbol.iterator in value);

const RULES: Record<keyof GateToolsOptions, OptionRule> = {
  tools: ["an object of classes by tool name, or a function", (value) => isFunction(value) || isByName(value)],
  targets: [
    "an object of functions by tool name, or a function",
    (value) => isFunction(value) || (isByName(value) && Object.values(value).every(isFunction)),
  ],
};

const keepsItsPage = (steps: readonly Step[]) =>
  steps.some(({ spec }) => spec.keepsPage) && steps.every(({ spec }) => spec.keepsPage || spec.action === "observe");

const nothingAfter = async () => undefined;

/** One verdict for a call with several targets: the strictest, with everything that the others had to tell. */
async function checkTargets(gate: ToolsGate, options: CheckOptions, targets: readonly Target[]): Promise<Verdict> {
  if (targets.length === 0) return gate.check(options);
  const verdicts = await Promise.all(targets.map((target) => gate.check({ ...options, target })));
  const refusal = verdicts.find((v) => v.decision === "abort") ?? verdicts.find((v) => v.decision === "block");
  if (refusal) return refusal;
  const messages = new Set(verdicts.flatMap(({ message }) => message ?? []));
  const leading = verdicts.find(({ message }) => message) ?? (verdicts[0] as Verdict);
  return messages.size > 1 ? { ...leading, message: [...messages].join("\n\n") } : leading;
}

/** Throws at once on a wrong argument of `caller`, whose own options have the rules in `ownRules`. */
export function toolGate(
  caller: string,
  gate: ToolsGate,
  options: GateToolsOptions,
  ownRules: Readonly<Record<string, OptionRule>> = {},
): CheckTool {
  checkArgument(hasMethod(gate, "check") && hasMethod(gate, "checkAfter"), caller, "expected a gate from createGate()");
  checkOptions(caller, options, { ...RULES, ...ownRules });
  if (isByName(options.tools)) {
    for (const [name, given] of Object.entries(options.tools)) checkClass(caller, name, given);
  }

  return async (name, input, { screenIsViewport, locate, selectorOfRef, isUnrelated, ...wait } = {}) => {
    const action = classifyTool(name, input, options.tools, isUnrelated && !Object.hasOwn(options.targets ?? {}, name));
    if (!action) {
      return { verdict: { decision: "allow", heldMs: 0, page: "unchecked", outcomes: [] }, after: nothingAfter };
    }

    const steps = stepsOf(name, input);
    let targets: Target[] = [];
    if (action === "act") {
      const own = await ownTarget(name, input, options.targets);
      targets = own === undefined ? builtInTargets(steps, { screenIsViewport, locate, selectorOfRef }) : [own];
    }
    // To the gate, `navigate` gives up the page and ends a wait for a person there.
    const keepsPage = action === "navigate" && keepsItsPage(steps);
    const before = { ...wait, action: keepsPage ? "observe" : action, caller: "model" } as const;
    const leadsToPage = action !== "observe" && !steps.at(-1)?.spec.endsSession;
    return performInHooks({
      check: () => checkTargets(gate, before, targets),
      after: async (changes) => (leadsToPage ? gate.checkAfter({ ...wait, ...changes }) : undefined),
    });
  };
}
