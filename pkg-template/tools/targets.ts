// What a tool call is aimed at, read from the model's input. Input of the wrong shape gives an unknown target.

import { field, numberOf, textOf } from "../common/values.js";
import type { Point, Target, TargetDetails } from "../target.js";
import type { Step } from "./lookup.js";
import type { ToolSpec } from "./toolsets.js";

// biome-ignore lint/suspicious/noConfusingVoidType: a function may return nothing for the tools that it doesn't know
type OwnTarget = Target | undefined | void;

/** Your own targets, by tool name or as one function. A missing name, or `undefined`, keeps the built-in target. */
export type ToolTargets =
  | Readonly<Record<string, (input: never) => OwnTarget | Promise<OwnTarget>>>
  | ((name: string, input: unknown) => OwnTarget | Promise<OwnTarget>);

/** What an adapter knows about where its tools act. */
export interface TargetContext {
  /** The screenshots show the viewport alone, so a computer tool's points are the page's. */
  screenIsViewport?: boolean;
  /** Finds the element for any toolset's ref or selector, if the adapter can ask the toolset. */
  locate?(refOrSelector: string): TargetDetails["element"];
  /** A selector for any toolset's ref, if the adapter has seen the snapshot that gave it. */
  selectorOfRef?(ref: string): string | undefined;
}

const MAX_TARGETS = 32;
const REF_FIELDS = ["ref", "uid", "from_uid", "target.ref"];
/** With one of these, a call names its own element, even if we can't find that element. */
const ELEMENT_FIELDS = ["target", "ref", "uid", "selector", "element", "coordinate", "coordinates"];
/** Toolsets spell keys as X11, macOS or Playwright do. These are the ones that can send a form. */
const KEY_NAMES = new Map([
  ["enter", "Enter"],
  ["return", "Enter"],
  ["kp_enter", "Enter"],
  ["numpadenter", "Enter"],
  ["\n", "Enter"],
  ["\r", "Enter"],
  ["space", "Space"],
  [" ", "Space"],
]);

const read = (input: unknown, path: string | undefined): unknown => path?.split(".").reduce(field, input);

/** A ref resolves only on the Playwright connection that took the snapshot. Elsewhere it matches nothing. */
const playwrightSelector = (target: string) => (/^(f\d+)?e\d+$/.test(target) ? `aria-ref=${target}` : target);

function pointOf(input: unknown, paths: ToolSpec["point"]): Point | undefined {
  const [x, y] = (paths ?? []).map((path) => numberOf(read(input, path)));
  return x === undefined || y === undefined ? undefined : { x, y };
}

/** A script or an unknown tool may be given a ref, and still do anything. */
const takesElement = (spec: ToolSpec) => Boolean(spec.element ?? spec.point ?? spec.gesture ?? spec.ref);

function elementOf({ spec, input }: Step, context: TargetContext): TargetDetails["element"] {
  const named = textOf(read(input, spec.element));
  const ref = named ?? REF_FIELDS.map((path) => textOf(read(input, path))).find(Boolean);
  const remembered = ref && takesElement(spec) && context.selectorOfRef?.(ref);
  if (remembered) return remembered;
  if (ref && context.locate && takesElement(spec)) return context.locate(ref);
  if (named) return playwrightSelector(named);
  if (field(input, "ref") !== undefined) return undefined;
  return pointOf(input, spec.point ?? (context.screenIsViewport ? spec.screenPoint : undefined));
}

/** The key that is pressed, if any. `unknown` if the focus may move before it, as in "Tab Enter". */
function keyOf({ spec, input }: Step): { key?: string } | "unknown" {
  const text = textOf(read(input, spec.text)) ?? "";
  const given = read(input, spec.key);
  let key: string | undefined;
  if (given !== undefined) {
    const chord = Array.isArray(given) && given.every(textOf) ? given.join("+") : textOf(given);
    if (!chord || /\S\s+\S/.test(chord)) return "unknown";
    const parts = chord.split("+");
    key = parts.map((part) => KEY_NAMES.get(part.toLowerCase()) ?? part).join("+");
  }
  if (read(input, spec.submit) || /[\r\n]/.test(text)) key = "Enter";
  return key && text.includes("\t") ? "unknown" : { key };
}

/** An earlier step of the same call may scroll or move the focus, so only the first can rely on either. */
function targetOf(step: Step, context: TargetContext, isFirst: boolean): TargetDetails | undefined {
  const { spec, input } = step;
  const pressed = keyOf(step);
  if (pressed === "unknown") return undefined;
  const how = pressed.key ? pressed : spec.gesture && { gesture: spec.gesture };
  const element = isFirst ? elementOf(step, context) : undefined;
  if (element !== undefined) return { element, ...how };
  const namesElement = ELEMENT_FIELDS.some((name) => field(input, name) !== undefined);
  if (isFirst && spec.focused && !namesElement && how) return { focused: true, ...how };
  return pressed.key ? undefined : how;
}

function targetsOfStep(step: Step, context: TargetContext, isFirst: boolean): (TargetDetails | undefined)[] {
  const fields = read(step.input, step.spec.fields);
  if (!Array.isArray(fields) || fields.length === 0 || fields.length > MAX_TARGETS) {
    return [targetOf(step, context, isFirst)];
  }
  return fields.map((input) => targetOf({ spec: step.spec, input }, context, isFirst));
}

/** Everything that the acting steps are aimed at. Empty if any of it is unknown. */
export function builtInTargets(steps: readonly Step[], context: TargetContext): TargetDetails[] {
  const targets: TargetDetails[] = [];
  for (const [index, step] of steps.entries()) {
    if (step.spec.action !== "act") continue;
    for (const target of targetsOfStep(step, context, index === 0)) {
      if (!target) return [];
      // A later step that only fills or hovers is allowed whenever the first one is.
      if (index === 0 || targets.length === 0) targets.push(target);
    }
  }
  return targets;
}

/** The refs and selectors that `builtInTargets` would ask `locate` for. */
export function refsIn(steps: readonly Step[]): string[] {
  const refs = new Set<string>();
  builtInTargets(steps, { locate: (ref) => refs.add(ref) && ref });
  return [...refs];
}

export async function ownTarget(
  name: string,
  input: unknown,
  own: ToolTargets | undefined,
): Promise<Target | undefined> {
  if (typeof own === "function") return (await own(name, input)) ?? undefined;
  if (own && Object.hasOwn(own, name)) return (await own[name]?.(input as never)) ?? undefined;
  return undefined;
}
