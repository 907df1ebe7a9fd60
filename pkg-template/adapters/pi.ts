// pi-agent-core: the `AgentHarness` of 0.83, which browser-loop uses, and the `Agent` of 0.83 and 1.x.

import { checkArgument } from "../common/options.js";
import { hasMethod } from "../common/values.js";
import type { Gate } from "../gate.js";
import type { ToolClasses } from "../tools/classify.js";
import type { ToolTargets } from "../tools/targets.js";
import { STALE_OUTPUT, type ToolCall, toolCalls } from "../tools/tool-call.js";
import type { GateToolsOptions } from "../tools/tool-gate.js";

export type { GateToolsOptions, ToolClasses, ToolTargets };

/** One line for the system prompt, for a captcha that neither telemetry nor the page probe reveals. */
export const captchaInstruction =
  "If you see a captcha, do not click it or try to solve it: wait, look at the page again, and if it stays, stop and say so.";

interface PiEvent {
  type: string;
  message?: unknown;
}

interface PiRunner {
  subscribe(listener: (event: PiEvent, signal?: AbortSignal) => void): () => void;
  abort(): unknown;
}

/** The part of an `AgentHarness` that the gate uses. */
export interface PiHarness extends PiRunner {
  getTools(): { executionMode?: string }[];
  on(
    type: "tool_call",
    handler: (event: { toolCallId: string; toolName: string; input: unknown }) => Promise<undefined>,
  ): () => void;
}

/** The part of an `Agent` that the gate uses. */
export interface PiAgent extends PiRunner {
  toolExecution: string;
  beforeToolCall?(
    context: { toolCall: { id: string; name: string }; args: unknown },
    signal?: AbortSignal,
  ): Promise<{ block?: boolean } | undefined>;
}

interface ToolResultMessage {
  role: string;
  toolCallId: string;
  content: unknown[];
}

const textPart = (text: string) => ({ type: "text", text });

/**
 * In parallel mode pi asks about every call of a turn before it runs any, so a call would act on a page that nobody
 * has checked. Returns a function that puts the mode back.
 */
function makeSequential<Key extends string>(owner: Partial<Record<Key, string>>, key: Key): () => void {
  const mode = owner[key];
  Reflect.set(owner, key, "sequential");
  return () => void Reflect.set(owner, key, mode);
}

function attach(caller: string, runner: PiRunner, gate: Pick<Gate, "check" | "checkAfter">, options: GateToolsOptions) {
  const begin = toolCalls(caller, gate, options);
  const running = new Map<string, ToolCall>();
  let runSignal: AbortSignal | undefined;
  /** News for calls made by another tool. They have no result message of their own, so it goes with the next one. */
  let leftoverNews: string[] = [];

  function abortRun() {
    // Not awaited: the harness's `abort` waits for the very hook that calls this.
    Promise.resolve(runner.abort()).catch(() => {});
  }

  // This edits the result's message, just before pi stores it. The result hook would not do: it doesn't run when
  // another handler blocks the call, and only one handler's patch counts, so ours would erase browser-loop's `isError`.
  async function addReport(result: ToolResultMessage, signal: AbortSignal | undefined) {
    const call = running.get(result.toolCallId);
    running.delete(result.toolCallId);
    const report = await call?.finish(result, signal);
    const news = report?.news ? [...leftoverNews, report.news] : leftoverNews;
    leftoverNews = [];
    if (report?.stale) result.content = [textPart(STALE_OUTPUT)];
    if (news.length > 0) result.content = [...result.content, ...news.map(textPart)];
    if (report?.abort) abortRun();
  }

  // pi waits for a subscriber's promise.
  const unsubscribe = runner.subscribe(async (event, signal) => {
    const message = event.message as ToolResultMessage | undefined;
    if (event.type === "tool_execution_start") {
      // The harness gives its hooks no signal, but gives its subscribers one just before.
      runSignal = signal;
    } else if (event.type === "message_start" && message?.role === "toolResult") {
      await addReport(message, signal);
    } else if (event.type === "turn_end") {
      for (const { verdict } of running.values()) if (verdict.message) leftoverNews.push(verdict.message);
      running.clear();
    }
  });

  async function checkCall(callId: string, name: string, input: unknown, signal = runSignal): Promise<undefined> {
    const call = await begin(name, input, { signal });
    const { decision, message } = call.verdict;
    if (decision === "allow") {
      running.set(callId, call);
      return;
    }
    if (decision === "abort") abortRun();
    // The model reads a thrown message as it would a block's reason, and no later handler can cancel a throw.
    throw new Error(message);
  }

  return { checkCall, unsubscribe };
}

/** Puts the gate around every tool call of an `AgentHarness`. Returns a function that takes it off again. */
export function gateHarness(
  harness: PiHarness,
  gate: Pick<Gate, "check" | "checkAfter">,
  options: GateToolsOptions = {},
): () => void {
  const isHarness = hasMethod(harness, "on") && hasMethod(harness, "subscribe");
  checkArgument(
    isHarness,
    "gateHarness",
    "harness takes an AgentHarness of pi-agent-core 0.83; for an Agent, use gateAgent",
  );
  const { checkCall, unsubscribe } = attach("gateHarness", harness, gate, options);
  const unhook = harness.on("tool_call", ({ toolCallId, toolName, input }) => checkCall(toolCallId, toolName, input));
  const undo = harness.getTools().map((tool) => makeSequential(tool, "executionMode"));
  return () => {
    for (const restoreMode of undo) restoreMode();
    unhook();
    unsubscribe();
  };
}

/**
 * Puts the gate around every tool call of an `Agent`, after the `beforeToolCall` that it already has.
 * Returns a function that takes it off again.
 */
export function gateAgent(
  agent: PiAgent,
  gate: Pick<Gate, "check" | "checkAfter">,
  options: GateToolsOptions = {},
): () => void {
  const isAgent = hasMethod(agent, "subscribe") && !hasMethod(agent, "on");
  checkArgument(isAgent, "gateAgent", "agent takes an Agent of pi-agent-core; for an AgentHarness, use gateHarness");
  const { checkCall, unsubscribe } = attach("gateAgent", agent, gate, options);
  const earlier = agent.beforeToolCall;
  const restoreMode = makeSequential(agent, "toolExecution");
  let attached = true;
  agent.beforeToolCall = async (context, signal) => {
    const result = await earlier?.(context, signal);
    if (attached && !result?.block) await checkCall(context.toolCall.id, context.toolCall.name, context.args, signal);
    return result;
  };
  // The hook stays, inert: another may have been wrapped around it since.
  return () => {
    attached = false;
    restoreMode();
    unsubscribe();
  };
}
