// Claude Agent SDK.

import { aString } from "../common/options.js";
import type { Gate } from "../gate.js";
import { showsBrowser } from "../tools/browser-servers.js";
import { STALE_OUTPUT, type ToolCall, toolCalls } from "../tools/tool-call.js";
import type { GateToolsOptions } from "../tools/tool-gate.js";

export interface GateHooksOptions extends GateToolsOptions {
  /** The SDK's pattern for the tools to gate. By default the tools of a browser's MCP server, and no others. */
  matcher?: string;
}

interface HookOutput {
  continue?: boolean;
  stopReason?: string;
  hookSpecificOutput?: {
    hookEventName: "PreToolUse";
    permissionDecision?: "deny";
    permissionDecisionReason?: string;
    additionalContext?: string;
  };
}

interface AfterHookOutput {
  continue?: boolean;
  stopReason?: string;
  hookSpecificOutput?:
    | { hookEventName: "PostToolUse"; additionalContext?: string; updatedMCPToolOutput?: unknown }
    | { hookEventName: "PostToolUseFailure"; additionalContext?: string };
}

type Hook<Output = HookOutput> = (
  input: { hook_event_name: string; tool_name?: string; tool_input?: unknown; tool_response?: unknown },
  toolUseId: string | undefined,
  options: { signal: AbortSignal },
) => Promise<Output>;

interface HookMatcher<Output> {
  matcher: string;
  timeout: number;
  hooks: Hook<Output>[];
}

// The gate bounds every hold, so the SDK's own limit, which may let the tool run, must never come first.
const HOOK_TIMEOUT_SECONDS = 24 * 60 * 60;
// A call that a permission rule denies never reaches the second hook.
const MAX_RUNNING_CALLS = 256;

const deny = (permissionDecisionReason?: string): HookOutput => ({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason },
});

/** A hook learns of a server's tools only as they are called, so it remembers which servers have shown a browser. */
function otherServers(): (name: string) => boolean {
  const browsers = new Set<string | undefined>();
  return (name) => {
    const server = name.split("__")[1];
    if (showsBrowser(name)) browsers.add(server);
    return !browsers.has(server);
  };
}

/** The value for the SDK's `hooks` option. */
export function gateHooks(
  gate: Gate,
  options: GateHooksOptions = {},
): {
  PreToolUse: HookMatcher<HookOutput>[];
  PostToolUse: HookMatcher<AfterHookOutput>[];
  PostToolUseFailure: HookMatcher<AfterHookOutput>[];
} {
  const begin = toolCalls("gateHooks", gate, options, { matcher: aString });
  const isOtherServer = options.matcher === undefined ? otherServers() : undefined;
  const { matcher = "mcp__.*" } = options;
  const running = new Map<string | undefined, ToolCall>();

  const before: Hook = async (input, toolUseId, { signal }) => {
    try {
      const name = input.tool_name ?? "";
      const call = await begin(name, input.tool_input, { signal, isUnrelated: isOtherServer?.(name) });
      const { decision, message } = call.verdict;
      if (decision === "abort") return { ...deny(message), continue: false, stopReason: message };
      if (decision === "block") return deny(message);
      running.set(toolUseId, call);
      if (running.size > MAX_RUNNING_CALLS) running.delete(running.keys().next().value);
      // No decision: "allow" would skip the user's own permission rules.
      return message ? { hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext: message } } : {};
    } catch (error) {
      // The SDK runs the tool when a hook throws.
      const refusal = deny("The captcha check did not finish, so the tool was not run.");
      return signal.aborted ? refusal : { ...refusal, continue: false, stopReason: `captcha-gate: ${error}` };
    }
  };

  const after: Hook<AfterHookOutput> = async (input, toolUseId, { signal }) => {
    const call = running.get(toolUseId);
    running.delete(toolUseId);
    if (!call) return {};
    // The first hook has already delivered the news from before the call.
    const { newsAfter: additionalContext, stale, abort } = await call.finish(input.tool_response, signal);
    if (!additionalContext && !stale) return {};
    const stop = abort && { continue: false, stopReason: abort.message };
    if (input.hook_event_name === "PostToolUseFailure") {
      return { ...stop, hookSpecificOutput: { hookEventName: "PostToolUseFailure", additionalContext } };
    }
    const replacement = stale ? { updatedMCPToolOutput: [{ type: "text", text: STALE_OUTPUT }] } : {};
    return { ...stop, hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext, ...replacement } };
  };

  const matching = <Output>(hook: Hook<Output>) => [{ matcher, timeout: HOOK_TIMEOUT_SECONDS, hooks: [hook] }];
  return { PreToolUse: matching(before), PostToolUse: matching(after), PostToolUseFailure: matching(after) };
}
