// OpenAI Agents SDK. Tools are wrapped, because a guardrail gets no abort signal and can't add to a result.

import { CaptchaError } from "../captcha-error.js";
import { aBoolean, anyValue, checkArgument } from "../common/options.js";
import { field, hasMethod, isRecord, parseJson } from "../common/values.js";
import type { Gate } from "../gate.js";
import { STALE_OUTPUT, toolCalls } from "../tools/tool-call.js";
import type { GateToolsOptions } from "../tools/tool-gate.js";

export type { GateToolsOptions };

interface FunctionTool {
  name: string;
  outputSchema?: unknown;
  invoke(context: unknown, input: string, details?: { signal?: AbortSignal }): Promise<unknown>;
}

const isContent = (part: unknown) =>
  isRecord(part) &&
  (part.type === "text" ? typeof part.text === "string" : part.type === "image" || part.type === "file");

function withNews(tool: FunctionTool, output: unknown, news: string): unknown {
  if (tool.outputSchema && isRecord(output)) return { ...output, captchaNotice: news };
  const parts = [output].flat();
  if (parts.length > 0 && parts.every(isContent)) return [...parts, { type: "text", text: news }];
  if (output === undefined) return news;
  return `${typeof output === "string" ? output : JSON.stringify(output)}\n\n${news}`;
}

/** Keeps the SDK's hidden, symbol-keyed fields, which a spread would drop. */
const copyWith = <T extends object>(original: T, changes: Partial<T>): T =>
  Object.create(Object.getPrototypeOf(original), {
    ...Object.getOwnPropertyDescriptors(original),
    ...Object.getOwnPropertyDescriptors(changes),
  });

/** The same tools, with each function tool held by the gate. On `abort` the run rejects. */
export function gateTools<Tool extends { type: string }>(
  tools: readonly Tool[],
  gate: Gate,
  options: GateToolsOptions = {},
): Tool[] {
  checkArgument(Array.isArray(tools), "gateTools", "expected an array of OpenAI Agents tools");
  const begin = toolCalls("gateTools", gate, options);

  return tools.map((tool) => {
    checkArgument(tool.type !== "computer", "gateTools", "gate a computer tool with gateComputer");
    if (tool.type !== "function") return tool;
    return copyWith<FunctionTool>(tool, {
      async invoke(context, input, details) {
        const signal = details?.signal;
        const { verdict, finish } = await begin(tool.name, parseJson(input), { signal });
        if (verdict.decision === "abort") throw new CaptchaError(verdict);
        // Returned, since the SDK hides the text of a thrown error from the model.
        if (verdict.decision === "block") return verdict.message;
        const output = await tool.invoke(context, input, details);
        const { news, stale, abort } = await finish(output, signal);
        if (abort) throw new CaptchaError(abort);
        const kept = stale ? STALE_OUTPUT : output;
        return news ? withNews(tool, kept, news) : kept;
      },
    });
  });
}

export interface GateComputerOptions extends GateToolsOptions {
  /** The run's signal, which the SDK doesn't pass to a computer. */
  signal?: AbortSignal;
  /** The screenshots show the viewport alone, so a point names an element. Default: `environment` is `"browser"`. */
  screenIsViewport?: boolean;
}

export interface GatedComputer<Computer> {
  /** For `computerTool({ computer })`. */
  computer: Computer;
  /** For the options of `run`. A computer call returns only a screenshot, so this is how the model is told. */
  callModelInputFilter<Data extends { input: unknown[] }>(call: { modelData: Data }): Data;
}

const ACTION_ARGUMENTS = new Map<unknown, string[]>([
  ["click", ["x", "y", "button"]],
  ["doubleClick", ["x", "y"]],
  ["drag", ["points"]],
  ["keypress", ["keys"]],
  ["move", ["x", "y"]],
  ["screenshot", []],
  ["scroll", ["x", "y"]],
  ["type", ["text"]],
  ["wait", []],
]);

/** A call's input is its list of arguments, which also has each of them under its name in the model's action. */
function inputOf(args: unknown[], names: string[]): unknown {
  const { points, ...named } = Object.fromEntries(names.map((name, index) => [name, args[index]]));
  if (Array.isArray(points)) named.path = points.map((point) => ({ x: field(point, "0"), y: field(point, "1") }));
  return Object.assign([...args], named);
}

/** Holds a computer's actions, and skips the blocked ones. They are classed as `computer_click` and so on. */
export function gateComputer<Computer extends object>(
  computer: Computer,
  gate: Gate,
  options: GateComputerOptions = {},
): GatedComputer<Computer> {
  const isComputer = hasMethod(computer, "screenshot");
  checkArgument(isComputer, "gateComputer", "expected a Computer, with screenshot(), click() and the rest");
  const begin = toolCalls("gateComputer", gate, options, { signal: anyValue, screenIsViewport: aBoolean });
  const { signal, screenIsViewport = field(computer, "environment") === "browser" } = options;
  const unsent = new Set<string>();
  let aborted: CaptchaError | undefined;

  async function act(name: string, input: unknown, action: () => unknown): Promise<unknown> {
    const { verdict, finish } = await begin(`computer_${name}`, input, { signal, screenIsViewport });
    if (verdict.decision !== "allow") {
      if (verdict.message) unsent.add(verdict.message);
      if (verdict.decision === "abort") aborted ??= new CaptchaError(verdict);
      // The SDK needs a screenshot to end each call, whatever the verdict.
      return name === "screenshot" ? action() : undefined;
    }
    try {
      return await action();
    } finally {
      // The SDK takes its screenshot after this, so it never shows a wall that has cleared.
      const { news, abort } = await finish(undefined, signal);
      if (news) unsent.add(news);
      if (abort) aborted ??= new CaptchaError(abort);
    }
  }

  const gated = new Proxy(computer, {
    get(target, key) {
      const member: unknown = Reflect.get(target, key);
      if (typeof member !== "function") return member;
      const names = ACTION_ARGUMENTS.get(key);
      if (!names) return member.bind(target);
      return (...args: unknown[]) => act(String(key), inputOf(args, names), () => member.apply(target, args));
    },
  });

  return {
    computer: gated,
    callModelInputFilter({ modelData }) {
      const error = aborted;
      const messages = [...unsent];
      aborted = undefined;
      unsent.clear();
      if (error) throw error;
      return { ...modelData, input: [...modelData.input, ...messages.map((content) => ({ role: "user", content }))] };
    },
  };
}
