// Finds a known tool by its name, under any namespace, and lists the steps of a call to it.

import { field, isRecord } from "../common/values.js";
import { TOOLSETS, type ToolSpec } from "./toolsets.js";

export interface Step {
  spec: ToolSpec;
  input: unknown;
}

const UNKNOWN: ToolSpec = { action: "act" };
/** `click_and_wait` is a tool of its own, not `wait` in a namespace. */
const COMPOUND = /(?:^|[_-])(?:and|then|click|type|fill|press|submit)[_-]$/;
/** @playwright/mcp's prefix for a tool that a page has registered, and so named. */
const PAGE_TOOL = /(?:^|[_.:/-])webmcp_/;
/** These end many names, such as `mark_done`, so a single `_` or `-` before them is no namespace. */
const COMMON_WORDS = new Set(["start", "end", "done", "type", "fill", "keys"]);
const CLEAR_NAMESPACE = /(?:^|__|[.:/]|(?:browserbase|stagehand)[_-])$/;
/** Longer than any namespaced name that a model's API accepts. */
const MAX_NAME_LENGTH = 512;

const SPECS = new Map<string, ToolSpec>();
for (const toolset of TOOLSETS) {
  for (const [name, spec] of Object.entries(toolset)) SPECS.set(name, { ...SPECS.get(name), ...spec });
}

/** A verb that looks or navigates does so under either prefix, as in `browser_back` or `computer_snapshot`. */
function specOf(name: string): ToolSpec | undefined {
  const exact = SPECS.get(name);
  const verb = /^(?:browser|computer)_(.+)/.exec(name)?.[1];
  if (exact || !verb) return exact;
  const related = SPECS.get(`browser_${verb}`) ?? SPECS.get(`computer_${verb}`);
  return related?.action === "act" ? UNKNOWN : related;
}

/** Tries the longest ending of the name first, so `mcp__browser__browser_click` is `browser_click`. */
function findSpec(name: string): ToolSpec {
  if (name.length > MAX_NAME_LENGTH) return UNKNOWN;
  for (const { index } of name.matchAll(/(?<=^|[_.:/-])[a-z]/g)) {
    const [namespace, tool] = [name.slice(0, index), name.slice(index)];
    if (PAGE_TOOL.test(namespace)) break;
    if (COMPOUND.test(namespace) && !/^(?:browser|computer)/.test(tool)) break;
    if (COMMON_WORDS.has(tool) && !CLEAR_NAMESPACE.test(namespace)) continue;
    const spec = specOf(tool);
    if (spec) return spec;
  }
  return UNKNOWN;
}

function withVariant(spec: ToolSpec, input: unknown): ToolSpec {
  if (!spec.variants) return spec;
  const [name, tools] = spec.variants;
  const chosen = field(input, name);
  return (typeof chosen === "string" && Object.hasOwn(tools, chosen) && tools[chosen]) || UNKNOWN;
}

/** Vendors put a step's verb in `action` or in `type`. A step with both counts as both. */
function innerSteps(prefix: string, input: unknown): Step[] {
  const list = field(input, "actions") ?? field(input, "steps");
  const single = isRecord(field(input, "action")) ? field(input, "action") : input;
  const inputs: unknown[] = Array.isArray(list) && list.length > 0 ? list : [single];
  return inputs.flatMap((step) => {
    const verbs = [field(step, "action"), field(step, "type")].filter((verb) => verb !== undefined);
    if (verbs.length === 0) return { spec: UNKNOWN, input: step };
    return verbs.map((verb) => {
      const spec = typeof verb === "string" ? (specOf(`${prefix}_${verb}`) ?? SPECS.get(verb)) : undefined;
      return { spec: spec ?? UNKNOWN, input: step };
    });
  });
}

/** One step for most calls, and several for a batch. A tool that we don't know acts. */
export function stepsOf(name: string, input: unknown): Step[] {
  const spec = withVariant(findSpec(name), input);
  return spec.stepPrefix ? innerSteps(spec.stepPrefix, input) : [{ spec, input }];
}

export const isKnownTool = (name: string) => findSpec(name) !== UNKNOWN;
