// OpenAI Agents SDK. Tools are wrapped, because a guardrail gets no abort signal and can't add to a result.

import { CaptchaError } from "../captcha-error.js";
import { aBoolean, anyValue, checkArgument } from "../common/options.js";
import { field, hasMethod, isRecord, parseJson } from "../common/values.js";
import type { Gate } from "../gate.js";
import { showsBrowser } from "../tools/browser-servers.js";
import { type BeginCall, STALE_OUTPUT, toolCalls } from "../tools/tool-call.js";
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

function gateTool<Tool extends { type: string }>(tool: Tool, begin: BeginCall, isUnrelated = false): Tool {
  if (tool.type !== "function") return tool;
  const original = tool as Tool & FunctionTool;
  return copyWith<FunctionTool>(original, {
    async invoke(context, input, details) {
      const signal = details?.signal;
      const { verdict, finish } = await begin(original.name, parseJson(input), { signal, isUnrelated });
      if (verdict.decision === "abort") throw new CaptchaError(verdict);
      // Returned, since the SDK hides the text of a thrown error from the model.
      if (verdict.decision === "block") return verdict.message;
      const output = await original.invoke(context, input, details);
      const { news, stale, abort } = await finish(output, signal);
      if (abort) throw new CaptchaError(abort);
      const kept = stale ? STALE_OUTPUT : output;
      return news ? withNews(original, kept, news) : kept;
    },
  }) as Tool & FunctionTool;
}

const gatedComputers = new WeakSet<object>();

function checkComputers(caller: string, tools: readonly { type: string }[]): void {
  const isUngated = (tool: { type: string }) =>
    tool.type === "computer" && !gatedComputers.has(field(tool, "computer") as object);
  checkArgument(!tools.some(isUngated), caller, "gate a computer tool with gateComputer");
}

/** The same tools, with each function tool held by the gate. On `abort` the run rejects. */
export function gateTools<Tool extends { type: string }>(
  tools: readonly Tool[],
  gate: Gate,
  options: GateToolsOptions = {},
): Tool[] {
  checkArgument(Array.isArray(tools), "gateTools", "expected an array of OpenAI Agents tools");
  const begin = toolCalls("gateTools", gate, options);
  checkComputers("gateTools", tools);
  return tools.map((tool) => gateTool(tool, begin));
}

type Tools = { type: string; name?: string }[];

interface Agent {
  tools: Tools;
  mcpServers: { name: string }[];
  handoffs: (Agent | Handoff)[];
  getMcpTools(...args: unknown[]): Promise<Tools>;
  getAllTools(...args: unknown[]): Promise<Tools>;
  clone(config: unknown): Agent;
}

interface Handoff {
  agent: Agent;
  onInvokeHandoff(...args: unknown[]): Agent | Promise<Agent>;
}

/** The tools of those MCP servers that drive no browser. The SDK's own list doesn't say whose each tool is. */
async function toolsOfOtherServers(agent: Agent, args: unknown[]): Promise<unknown[]> {
  const lists = agent.mcpServers.map(async (server) => {
    const names = (await copyWith(agent, { mcpServers: [server] }).getMcpTools(...args)).map(({ name }) => name);
    return names.some((name) => showsBrowser(`${server.name}__${name}`)) ? [] : names;
  });
  return (await Promise.all(lists)).flat();
}

/**
 * A copy of the agent, with the gate around its function tools, the tools of its browser's MCP server, and those of
 * every agent that it hands off to. On `abort` the run rejects.
 */
export function gateAgent<Given extends { getAllTools(...args: never[]): unknown }>(
  given: Given,
  gate: Gate,
  options: GateToolsOptions = {},
): Given {
  checkArgument(hasMethod(given, "getAllTools"), "gateAgent", "expected an Agent of the OpenAI Agents SDK");
  const begin = toolCalls("gateAgent", gate, options);
  // Agents may hand off to each other in a circle.
  const copies = new WeakMap<Agent, Agent>();

  function gateHandoff(to: Agent | Handoff): Agent | Handoff {
    if (!("onInvokeHandoff" in to)) return copyOf(to);
    const onInvokeHandoff = async (...args: unknown[]) => copyOf(await to.onInvokeHandoff(...args));
    return copyWith(to, { agent: copyOf(to.agent), onInvokeHandoff });
  }

  function copyOf(agent: Agent): Agent {
    const known = copies.get(agent);
    if (known) return known;
    checkComputers("gateAgent", agent.tools);
    let unrelated: unknown[] | undefined;
    const copy = copyWith(agent, {
      async getAllTools(this: Agent, ...args) {
        unrelated ??= await toolsOfOtherServers(this, args);
        const tools = await agent.getAllTools.apply(this, args);
        return tools.map((tool) => gateTool(tool, begin, unrelated?.includes(tool.name)));
      },
      clone(this: Agent, config) {
        return copyOf(agent.clone.call(this, config));
      },
    });
    copies.set(agent, copy).set(copy, copy);
    copy.handoffs = agent.handoffs.map(gateHandoff);
    return copy;
  }

  return copyOf(given as Given & Agent) as Given & Agent;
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
    if (aborted && name !== "screenshot") return undefined;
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

  gatedComputers.add(gated);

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
