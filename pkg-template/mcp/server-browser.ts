// The MCP server's browser: how the gate reaches it, and what the server says of its tabs and refs.

import type { AttachedBrowser } from "../attached/browser.js";
import { type Driver, ELSEWHERE, NoBrowser } from "../attached/driver.js";
import { elementAtPath } from "../attached/elements.js";
import { ListedTabs } from "../attached/listed-tabs.js";
import { eventsIn } from "../attached/sections.js";
import { field, textOf } from "../common/values.js";
import { classifyTool } from "../tools/classify.js";
import { isKnownTool, stepsOf } from "../tools/lookup.js";
import type { Dialect } from "./dialects.js";
import type { Fields, Message } from "./lines.js";
import { report, type ToolCall } from "./relay.js";
import { hasFailed, textIn } from "./results.js";

const MAX_EVENTS = 20;

export interface BrowserSource {
  /** Attaches to the browser, if the server or its user has opened one. */
  reach(): Promise<void>;
  /** Throws a `NoBrowser` if the browser could not be launched for the server. */
  throwIfFailed?(): void;
  /** The server has ended its session. */
  quit?(): Promise<void>;
  /** The server can drive no other browser than the one that `reach` finds. */
  isSameBrowser: boolean;
}

export interface CallDriver extends Driver {
  /** Takes the response to the call. */
  read(response: Message): void;
  /** What the server shows of the tab that it is on. */
  snapshot(): Promise<string | undefined>;
}

export const endsSession = ({ name, input }: ToolCall) => stepsOf(name, input).at(-1)?.spec.endsSession === true;

export class ServerBrowser {
  readonly #tabs: ListedTabs;
  /** What the server told the gate, and was meant for the model. */
  #events: string[] = [];
  #lastProblem: string | undefined;
  /** A server that can't be asked has done something that the gate's browser didn't show. */
  #hasStrayed = false;

  constructor(
    readonly attached: AttachedBrowser,
    readonly source: BrowserSource,
  ) {
    this.#tabs = new ListedTabs(attached, source.isSameBrowser);
  }

  takeEvents(): string[] {
    return this.#events.splice(0);
  }

  driverFor(call: ToolCall, dialect: Dialect | undefined): CallDriver {
    return dialect ? this.#askingDriver(call, dialect) : this.#watchingDriver(call);
  }

  #askingDriver(call: ToolCall, dialect: Dialect): CallDriver {
    const { attached } = this;
    const pageId = field(call.input, "pageId");
    const page = () => ({ pageId: pageId ?? this.#tabs.currentId });
    const list = async () => {
      const response = await this.ask(call, ...dialect.list);
      this.source.throwIfFailed?.();
      if (!hasFailed(response)) await this.#reach();
      else if (!attached.isOpen) throw new NoBrowser(textIn(response));
      return textIn(response);
    };
    // Asking opens a tab, and a browser for it, if there is none.
    const amongOpenTabs = async () => (attached.tabs.length > 0 ? this.#tabs.find(pageId, list) : {});
    const place = (mayOpen: boolean) => (mayOpen && !attached.isOpen ? this.#tabs.find(pageId, list) : amongOpenTabs());
    let hasWorked = false;
    return {
      placeBefore: () => place(!endsSession(call)),
      // A call that worked has a browser, which may be a new one.
      placeAfter: async () => (endsSession(call) ? {} : place(hasWorked).catch(() => ({}))),
      element: async (ref) => elementAtPath(textIn(await this.ask(call, ...dialect.tellPath(ref, page())))),
      read: (response) => {
        hasWorked = !hasFailed(response);
        const mayHaveSwitched = stepsOf(call.name, call.input).some(({ spec }) => spec.keepsPage || spec.endsSession);
        if (!this.#tabs.read(textIn(response)) && mayHaveSwitched) this.#tabs.forget();
      },
      snapshot: async () => {
        const response = await call.request("tools/call", toolParams(...dialect.snapshot(page())));
        return hasFailed(response) ? undefined : textIn(response);
      },
    };
  }

  /** For a server that we don't know, the tab is the one that last navigated, and a ref is an unknown target. */
  #watchingDriver(call: ToolCall): CallDriver {
    const { attached, source } = this;
    const { name, input } = call;
    const goal = classifyTool(name, input) === "navigate" ? textOf(field(input, "url")) : undefined;
    const host = goal && URL.canParse(goal) ? new URL(goal).host : "";
    const addresses = () => attached.tabs.map(({ url }) => url).join(" ");
    let before = "";
    let hasUsedBrowser = false;
    return {
      placeBefore: async () => {
        await this.#reach();
        before = addresses();
        return this.#hasStrayed && !host ? ELSEWHERE : {};
      },
      placeAfter: async () => {
        source.throwIfFailed?.();
        await this.#reach();
        if (hasUsedBrowser && !attached.isOpen) this.#hasStrayed = true;
        else if (attached.isOpen && source.isSameBrowser) this.#hasStrayed = false;
        // A navigation that worked shows in some tab.
        else if (hasUsedBrowser && host) this.#hasStrayed = addresses() === before && !before.includes(`//${host}`);
        return this.#hasStrayed ? ELSEWHERE : {};
      },
      element: async () => undefined,
      read: (response) => {
        const mustUseIt = host !== "" || (isKnownTool(name) && classifyTool(name, input) === "act");
        hasUsedBrowser = mustUseIt && !hasFailed(response);
      },
      snapshot: async () => undefined,
    };
  }

  /** Calls a tool for the gate's own use. */
  async ask(server: Pick<ToolCall, "request">, name: string, input: Fields): Promise<Message> {
    const response = await server.request("tools/call", toolParams(name, input));
    const events = eventsIn(textIn(response));
    if (events) this.#events = [...this.#events, events].slice(-MAX_EVENTS);
    return response;
  }

  async #reach(): Promise<void> {
    if (this.attached.isOpen) return;
    await this.source.reach().catch(({ message }: Error) => {
      if (message !== this.#lastProblem) report(`the gate can't reach the browser: ${message}`);
      this.#lastProblem = message;
    });
  }
}

const toolParams = (name: string, input: Fields) => ({ name, arguments: input });
