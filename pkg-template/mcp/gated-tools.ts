// Runs each of the server's tools between the gate's two checks, and serves the tool that asks for a person.

import type { Connection } from "../attached/browser.js";
import type { BrowserGate, Wait } from "../attached/browser-gate.js";
import { ELSEWHERE, NoBrowser } from "../attached/driver.js";
import { sectionsOf } from "../attached/sections.js";
import type { Verdict } from "../generated/Verdict.js";
import { classifyTool } from "../tools/classify.js";
import { isKnownTool } from "../tools/lookup.js";
import type { Fields, Message } from "./lines.js";
import type { ToolCall, Tools } from "./relay.js";
import { answer, hasFailed, refusal, textIn, withNews, withoutWall } from "./results.js";
import { type CallDriver, endsSession, type ServerBrowser } from "./server-browser.js";
import type { ToolList } from "./tool-list.js";

const HELP_TOOL = {
  name: "browser_request_help",
  description:
    "Ask a person to complete a captcha or a human-verification check on the current tab, and wait for them. " +
    "Use it when such a check is in your way, or to keep waiting for a person who has already been asked. " +
    "Never try to solve one yourself.",
  inputSchema: { type: "object", properties: {} },
  annotations: { title: "Ask a person for help with a captcha", destructiveHint: false, openWorldHint: true },
};

const OTHER_BROWSER =
  "Captcha gate: this server drives another browser than the one that the gate reads. The gate can't tell whether " +
  "this page has a captcha, and can ask nobody. Tell your user to give both the same browser, with {cdp} in the " +
  "server's command or with --cdp-endpoint.";
const NEW_BROWSER =
  "Captcha gate: the browser had quit, and this call ran in a new one. The earlier tabs, and what was typed in them, " +
  "are gone.";
const PAGE_MOVED_ON = "The page has changed since. Look at it again.";

/** A browser that is quitting loses its tabs first, and its connection within this time. */
const QUITTING_MS = 5000;

export interface ToolOptions {
  maxHoldMs: number;
  /** The server's results have no tree of the page, so the gate adds none. */
  omitsTree?: boolean;
}

export class GatedTools implements Tools {
  /** The browser that the model knows of. */
  #known: Connection | undefined;
  #calls = 0;

  constructor(
    private readonly gate: BrowserGate,
    private readonly browser: ServerBrowser,
    private readonly list: ToolList,
    private readonly options: ToolOptions,
  ) {}

  /** A call or a person is at work in the browser. */
  get isBusy(): boolean {
    return this.browser.attached.isOpen && (this.#calls > 0 || this.gate.isHolding);
  }

  listed(tools: unknown[]): Fields[] {
    this.list.add(tools);
    return this.list.has(HELP_TOOL.name) ? [] : [HELP_TOOL];
  }

  async call(call: ToolCall): Promise<Message> {
    this.#calls++;
    try {
      const isHelp = call.name === HELP_TOOL.name;
      if (isHelp || isKnownTool(call.name)) await this.list.ensure(call);
      const driver = this.browser.driverFor(call, this.list.dialect);
      const { signal, withProgress: whileHeld } = call;
      const wait = { driver, signal, whileHeld, maxHoldMs: this.options.maxHoldMs, started: performance.now() };
      const attempt = () =>
        (isHelp ? this.#requestHelp(wait, driver) : this.#runTool(call, wait, driver)).catch(asRefusal);
      const hadTab = this.#known === this.browser.attached.connection && this.browser.attached.tabs.length > 0;
      let response = await attempt();
      // An action on a tab may have reached its site before the browser went.
      const isSafeToRepeat = !hadTab || classifyTool(call.name, call.input) !== "act";
      if (hasFailed(response) && !isHelp && isSafeToRepeat && (await this.#hasBrowserQuit(response)))
        response = await attempt();
      const news = await this.#noteBrowser(endsSession(call) && !hasFailed(response));
      return withNews(response, ...this.browser.takeEvents(), news);
    } finally {
      this.#calls--;
    }
  }

  async #runTool(call: ToolCall, wait: Wait, driver: CallDriver): Promise<Message> {
    const { name, input } = call;
    async function run(): Promise<Message> {
      const response = await call.forward();
      driver.read(response);
      return response;
    }
    const { result, before, after, isElsewhere } = await this.gate.call({ ...wait, name, input, run, hasFailed });
    if (!result) return this.#refuse(before as Verdict, driver);
    // The server wants more from the client, which will then make the call again.
    if (result.result && !Array.isArray(result.result.content)) return result;
    const isRead = classifyTool(name, input) === "observe";
    const news = isElsewhere ? [OTHER_BROWSER] : [this.#newsOf(before, isRead), this.#newsOf(after)];
    if (!after?.wallCleared) return withNews(result, after?.pageChanged && after.message ? PAGE_MOVED_ON : "", ...news);
    // What it waited for may be there now.
    if (isRead) return withNews(await run(), ...news);
    // A script's value came from the page that it ran on, which was not the wall.
    const kept = name === "evaluate_script" ? result : withoutWall(result, name === "browser_evaluate");
    return withNews(kept, (await this.#readPage(driver)) ?? PAGE_MOVED_ON, ...news);
  }

  async #requestHelp(wait: Wait, driver: CallDriver): Promise<Message> {
    const verdict = await this.gate.requestHelp(wait);
    if (verdict === ELSEWHERE) return refusal(OTHER_BROWSER);
    if (!verdict) return refusal("No page is open, so there is nothing for a person to help with.");
    if (verdict.decision !== "allow") return this.#refuse(verdict, driver);
    return answer(await this.#readPage(driver), verdict.message);
  }

  /** A model that has to look again gets the page at once, which saves it a turn. */
  async #refuse(verdict: Verdict, driver: CallDriver): Promise<Message> {
    const isNewPage = verdict.reasonCode === "captcha_page_changed" || verdict.form !== undefined;
    return refusal(this.#newsOf(verdict), isNewPage ? await this.#readPage(driver) : undefined);
  }

  async #readPage(driver: CallDriver): Promise<string | undefined> {
    const page = await driver.snapshot();
    return page && sectionsOf(page, (title) => title !== "Snapshot" || !this.options.omitsTree);
  }

  /** The core's messages can't name a tool, so this adds the name where that tool is the next step. */
  #newsOf(verdict: Verdict | undefined, isRead = false): string | undefined {
    if (!verdict?.message) return undefined;
    const withHint = (use: string) => `${verdict.message} The tool ${HELP_TOOL.name} ${use}.`;
    if (verdict.reasonCode === "captcha_still_waiting") return withHint("keeps waiting without doing anything else");
    if (verdict.reasonCode === "captcha_wait_timeout") return withHint("asks again");
    const isUnattended = isRead && verdict.page === "not_clear" && !this.gate.isHolding;
    return isUnattended ? withHint("asks a person now, if this keeps you from going on") : verdict.message;
  }

  async #hasBrowserQuit(failure: Message): Promise<boolean> {
    const { attached } = this.browser;
    // The server may notice before the gate has heard of the last tab's end.
    const mayBeQuitting = attached.tabs.length === 0 || /browser has been closed/.test(textIn(failure));
    if (!this.#known || !mayBeQuitting) return false;
    return this.#known.closesWithin(QUITTING_MS);
  }

  /** Gives the news that the call ran in another browser than the one before it. */
  async #noteBrowser(hasEnded: boolean): Promise<string | undefined> {
    const { attached, source } = this.browser;
    const before = this.#known;
    if (hasEnded) {
      this.#known = undefined;
      await source.quit?.();
    } else if (attached.isOpen) {
      this.#known = attached.connection;
    }
    return before && this.#known && before !== this.#known ? NEW_BROWSER : undefined;
  }
}

function asRefusal(error: unknown): Message {
  if (error instanceof NoBrowser) return refusal(`The browser could not be opened. ${error.message}`);
  throw error;
}
