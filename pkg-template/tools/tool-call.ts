// One tool call of an agent framework, from the check before it to what the model is told with its result.

import type { OptionRule } from "../common/options.js";
import { field } from "../common/values.js";
import type { Verdict } from "../generated/Verdict.js";
import { BrowserLoopTabs } from "./browser-loop-tabs.js";
import { classifyTool } from "./classify.js";
import { isKnownTool } from "./lookup.js";
import { ReportedTabs } from "./reported-tabs.js";
import { SnapshotRefs } from "./snapshot-refs.js";
import { type GateToolsOptions, type ToolsGate, toolGate } from "./tool-gate.js";

/** Takes the place of a tool's output when a report is `stale`. */
export const STALE_OUTPUT = "The tool's output is left out: it was about a captcha page that has since gone.";

export interface CallReport {
  /** The gate's messages from before and after the call. */
  news?: string;
  /** The second of those alone. */
  newsAfter?: string;
  /** The tool's output is about a wall that has cleared, and must not reach the model as the page. */
  stale: boolean;
  /** The verdict that ends the run. */
  abort?: Verdict;
}

export interface ToolCall {
  /** Run the tool only if its decision is `allow`. */
  verdict: Verdict;
  /** Call it once the tool has returned or thrown. It holds while a wall that the call led to is dealt with. */
  finish(output: unknown, signal: AbortSignal | undefined): Promise<CallReport>;
}

export type BeginCall = (
  name: string,
  input: unknown,
  options: { signal?: AbortSignal; screenIsViewport?: boolean; isUnrelated?: boolean },
) => Promise<ToolCall>;

/** The text of a string, a content part, a list of parts or a result that has such a list. */
function textIn(output: unknown): string {
  const parts = [field(output, "content") ?? output].flat();
  const texts = parts.map((part) => field(part, "text") ?? part);
  return texts.filter((text) => typeof text === "string").join("\n");
}

/** Throws at once on a wrong argument of `caller`, whose own options have the rules in `ownRules`. */
export function toolCalls(
  caller: string,
  gate: ToolsGate,
  options: GateToolsOptions,
  ownRules?: Readonly<Record<string, OptionRule>>,
): BeginCall {
  const check = toolGate(caller, gate, options, ownRules);
  const refs = new SnapshotRefs();
  const tabs = new BrowserLoopTabs();
  const reported = new ReportedTabs();
  const selectorOfRef = (ref: string) => refs.selectorOf(ref);

  return async (name, input, callOptions) => {
    // A user's own tool may act on any tab, and its result may hold any text.
    const isKnown = isKnownTool(name) && !callOptions.isUnrelated;
    const tabOfCall = () => tabs.tabFor(name, input) ?? (isKnown ? reported.tabFor(input) : undefined);
    const tab = tabOfCall();
    const { verdict, after } = await check(name, input, { ...callOptions, tab, selectorOfRef });
    if (verdict.reasonCode === "captcha_tab_closed") tabs.closed(tab);

    async function finish(output: unknown, signal: AbortSignal | undefined): Promise<CallReport> {
      const text = textIn(output);
      const urlBefore = reported.current?.url;
      if (isKnown) reported.read(text);
      if (classifyTool(name, input) === "navigate" || reported.current?.url !== urlBefore) refs.clear();
      refs.read(text);
      tabs.read(name, input, output, text);

      const nextTab = tabOfCall();
      const next = await after({ signal, tab: nextTab }).catch((error) => {
        // The tool has run, so its result stands even if the run is cancelled meanwhile.
        if (!signal?.aborted) throw error;
        return undefined;
      });
      if (next?.reasonCode === "captcha_tab_closed") tabs.closed(nextTab);
      if (next?.pageChanged) refs.clear();
      const stale = next?.wallCleared === true;
      const messages = new Set([verdict.message, next?.message].filter(Boolean));
      const news = [...messages].join("\n\n") || undefined;
      return { news, newsAfter: next?.message, stale, abort: next?.decision === "abort" ? next : undefined };
    }

    return { verdict, finish };
  };
}
