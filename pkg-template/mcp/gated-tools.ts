// Runs each of @playwright/mcp's tools between the gate's two checks, and serves the tool that asks for a person.

import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import type { BrowserContext, Frame, Page } from "playwright-core";
import { field, numberOf } from "../common/values.js";
import type { Gate, WaitOptions } from "../gate.js";
import type { Verdict } from "../generated/Verdict.js";
import type { Point } from "../target.js";
import { classifyTool } from "../tools/classify.js";
import { type CheckTool, toolGate } from "../tools/tool-gate.js";
import type { SharedBrowser } from "./browser.js";
import type { Peer, ToolCall, Tools } from "./relay.js";
import { pageIn, refusal, withNews, withoutPage } from "./results.js";
import type { Settings } from "./settings.js";

const HELP_TOOL: Tool = {
  name: "browser_request_help",
  description:
    "Ask a person to complete a captcha or a human-verification check on the current tab, and wait for them. " +
    "Use it when such a check is in your way, or to keep waiting for a person who has already been asked. " +
    "Never try to solve one yourself.",
  inputSchema: { type: "object", properties: {} },
  annotations: { title: "Ask a person for help with a captcha", destructiveHint: false, openWorldHint: true },
};

const OTHER_TAB =
  "This call was not run, because the tab that it was meant for is no longer the current one. " +
  "Take a snapshot before you act again.";
const PAGE_MOVED_ON = "The page has changed since. Take a snapshot to see it.";

/** A check gets at least this long, even if the call has used up `--max-hold-ms`. */
const MIN_HOLD_MS = 5000;
/** A check that took longer than this has waited for something, which may have changed the page in place. */
const QUICK_CHECK_MS = 200;
/** A browser that is quitting loses its tabs first, and its connection within this time. */
const QUITTING_MS = 5000;

/** The core's messages can't name a tool, so this adds the name where that tool is the next step. */
function newsOf({ message, reasonCode }: Verdict): string | undefined {
  const withHint = (use: string) => `${message} The tool ${HELP_TOOL.name} ${use}.`;
  if (reasonCode === "captcha_still_waiting") return withHint("keeps waiting without doing anything else");
  if (reasonCode === "captcha_wait_timeout") return withHint("asks again");
  if (message?.includes("Nobody has been asked yet")) return withHint("asks a person now");
  return message;
}

/** Also says whether the tab navigated during `wait`. */
async function watchingNavigation<T>(page: Page, wait: Promise<T>): Promise<[T, navigated: boolean]> {
  let navigated = false;
  const listener = (frame: Frame) => {
    navigated ||= frame === page.mainFrame();
  };
  page.on("framenavigated", listener);
  try {
    return [await wait, navigated];
  } finally {
    page.off("framenavigated", listener);
  }
}

export class GatedTools implements Tools {
  readonly added = [HELP_TOOL];
  readonly #check: CheckTool;
  /** Where each tab's mouse is, since the tools that press and release its button take no point. */
  readonly #pointers = new WeakMap<Page, Point>();

  constructor(
    private readonly gate: Gate,
    private readonly browser: SharedBrowser,
    private readonly server: Peer,
    private readonly settings: Settings,
  ) {
    const atPointer = () => browser.currentTab && this.#pointers.get(browser.currentTab);
    this.#check = toolGate("mcp", gate, { targets: { browser_mouse_down: atPointer, browser_mouse_up: atPointer } });
  }

  async call(call: ToolCall): Promise<CallToolResult> {
    const release = this.browser.keepOpen();
    try {
      return await this.#route(call);
    } finally {
      release();
    }
  }

  async #route(call: ToolCall, mayRetry = true): Promise<CallToolResult> {
    const { name } = call.params;
    if (name === "browser_close") {
      const result = await this.#runTool(call);
      if (!result.isError) await this.browser.close();
      return result;
    }
    let context: BrowserContext;
    try {
      // An attached browser may show a captcha before the first call.
      context = await this.browser.context();
    } catch (error) {
      return refusal(`The browser could not be opened. ${error}`);
    }
    if (name === HELP_TOOL.name) return this.#requestHelp(call);

    const hadTab = this.browser.currentTab !== undefined;
    const result = await this.#runTool(call);
    if (!result.isError || this.browser.currentTab) return result;
    // An action on a tab may have reached its site before the browser went.
    const isSafeToRepeat = !hadTab || classifyTool(name, call.params.arguments) !== "act";
    if (isSafeToRepeat && mayRetry && (await this.browser.closesWithin(context, QUITTING_MS))) {
      return this.#route(call, false);
    }
    return result;
  }

  async #runTool(call: ToolCall): Promise<CallToolResult> {
    const { name, arguments: input } = call.params;
    const started = performance.now();
    const tab = this.browser.currentTab;
    const locate = (target: string) => this.browser.selectorOf(target);
    const checked = await call.withProgress(this.#check(name, input, { signal: call.signal, tab, locate }));
    if (checked.verdict.decision !== "allow") return this.#refuse(call, checked.verdict, tab);
    const newsBefore = newsOf(checked.verdict);

    // A parallel call may have switched tabs during the hold. Nothing is awaited from here until the tool starts.
    if (this.browser.currentTab !== tab && tab && classifyTool(name, input) === "act") {
      return withNews(refusal(OTHER_TAB), newsBefore);
    }
    const result = await this.#forward(call);
    if (tab && !result.isError) this.#notePointer(tab, name, input);

    const ledTo = this.browser.currentTab;
    if (!ledTo) return withNews(result, newsBefore);
    const options = this.#waitOptions(call, ledTo, started);
    // Text that never came may be behind a wall, which the page went to by itself.
    const waitHasFailed = name === "browser_wait_for" && result.isError;
    const checking = waitHasFailed ? this.gate.checkAfter(options) : checked.after(options);
    const [after, navigated] = await watchingNavigation(ledTo, call.withProgress(checking));
    if (!after) return withNews(result, newsBefore);

    const isAllowed = after.decision === "allow";
    const hasWaited = isAllowed && after.message !== undefined && after.heldMs > QUICK_CHECK_MS;
    const wallHasGone = isAllowed && after.message !== undefined && after.pageChanged === true;
    if (waitHasFailed) {
      return withNews(hasWaited || wallHasGone ? await this.#forward(call) : result, newsOf(after) ?? newsBefore);
    }
    if (!navigated && !hasWaited && !wallHasGone) return withNews(result, newsBefore, newsOf(after));
    // A script's value came from the page that it ran on, which for a script that navigates was the wall.
    const keepValue = name === "browser_evaluate" || !wallHasGone;
    const page = isAllowed ? await this.#readPage(call, ledTo) : undefined;
    return withNews(withoutPage(result, keepValue), page ?? PAGE_MOVED_ON, newsBefore, newsOf(after));
  }

  /** A model that is told to look again gets the page at once, which saves it a turn. */
  async #refuse(call: ToolCall, verdict: Verdict, tab: Page | undefined): Promise<CallToolResult> {
    const result = refusal(newsOf(verdict));
    if (verdict.reasonCode !== "captcha_page_changed") return result;
    return withNews(result, await this.#readPage(call, tab));
  }

  async #requestHelp(call: ToolCall): Promise<CallToolResult> {
    const tab = this.browser.currentTab;
    if (!tab) return refusal("No page is open, so there is nothing for a person to help with.");
    const verdict = await call.withProgress(this.gate.requestHelp({ signal: call.signal, tab }));
    if (verdict.decision !== "allow") return this.#refuse(call, verdict, tab);
    return withNews({ content: [] }, await this.#readPage(call, tab), verdict.message);
  }

  /** What `browser_snapshot` says of `tab`, if that is still the current one. */
  async #readPage(call: ToolCall, tab: Page | undefined): Promise<string | undefined> {
    if (this.browser.currentTab !== tab) return undefined;
    const snapshot = await this.#forward({ ...call, params: { name: "browser_snapshot", arguments: {} } });
    return snapshot.isError ? undefined : pageIn(snapshot, this.settings.config.snapshot?.mode !== "none");
  }

  /** Both checks of a call share `--max-hold-ms`, so that the client's own time limit is not passed. */
  #waitOptions({ signal }: ToolCall, tab: Page, started: number): WaitOptions {
    const { maxHoldMs } = this.settings;
    const leftMs = Math.round(maxHoldMs - (performance.now() - started));
    return { signal, tab, maxHoldMs: Math.max(leftMs, Math.min(maxHoldMs, MIN_HOLD_MS)) };
  }

  #forward({ params, signal }: ToolCall): Promise<CallToolResult> {
    return this.server.request("tools/call", params, signal);
  }

  /** Any other action may move the mouse to an element, whose place we don't know. */
  #notePointer(tab: Page, name: string, input: unknown): void {
    const [x, y] = [numberOf(field(input, "x")), numberOf(field(input, "y"))];
    if (name.endsWith("_xy") && x !== undefined && y !== undefined) this.#pointers.set(tab, { x, y });
    else if (name !== "browser_mouse_down" && classifyTool(name, input) === "act") this.#pointers.delete(tab);
  }
}
