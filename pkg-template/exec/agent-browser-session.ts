// Asks agent-browser for its browser's address, its tab and the place of a ref.

import type { AttachedBrowser } from "../attached/browser.js";
import { ELSEWHERE, type Place } from "../attached/driver.js";
import { elementBy, elementWithBox } from "../attached/elements.js";
import type { Query } from "../attached/page/find.js";
import { field, isRecord, parseJson, textOf } from "../common/values.js";
import type { Box } from "../contracts.js";
import { ask, type CliDriver, type CliSession, type Turn } from "./cli.js";
import { END, NAVIGATE, optionIn, SWITCH } from "./command.js";

const is = ({ step }: Turn, [name]: typeof END) => step.call?.[0] === name;

async function dataOf(turn: Turn, ...words: string[]): Promise<unknown> {
  return field(parseJson((await ask(turn, ...words, "--json")).stdout), "data");
}

export class AgentBrowserSession implements CliSession {
  /** The last `--cdp`. Another one moves the session to another browser. */
  #cdp: string | undefined;

  constructor(private readonly browser: AttachedBrowser) {}

  driverFor(turn: Turn): CliDriver {
    const { browser } = this;
    const tabIds = () => browser.tabs.map(({ id }) => id).join();
    let before: { place: Place; tabs: string } | undefined;
    return {
      placeBefore: async () => {
        if (is(turn, END)) return {};
        const cdp = optionIn(turn.request.program, "--cdp") ?? this.#cdp;
        if (!browser.isOpen || cdp !== this.#cdp) await this.#reach(turn, is(turn, NAVIGATE));
        this.#cdp = cdp;
        before = { place: await this.#place(turn), tabs: tabIds() };
        return before.place;
      },
      placeAfter: async () => {
        if (is(turn, END)) return {};
        if (!browser.isOpen || turn.step.words[0] === "connect") await this.#reach(turn, false);
        return before?.tabs === tabIds() && !is(turn, SWITCH) ? before.place : this.#place(turn);
      },
      async element(ref) {
        const query = parseJson(ref);
        if (isRecord(query)) return elementBy(query as Query);
        const box = await dataOf(turn, "get", "box", ref);
        return isRecord(box) ? elementWithBox(box as unknown as Box) : undefined;
      },
      run: () => turn.run(turn.step),
    };
  }

  /** With `launches`, its browser is started first, so that the gate hears the first page's response. */
  async #reach(turn: Turn, launches: boolean): Promise<void> {
    const address = async () => textOf(field(await dataOf(turn, "get", "cdp-url"), "cdpUrl"));
    let url = await address();
    if (!url && launches) {
      const { stderr } = await ask(turn, "open");
      url = await address();
      // If it failed, the command itself will say why.
      if (url && stderr) turn.say(stderr.trimEnd());
    }
    if (!url || turn.hasAddress) return;
    const { program, env } = turn.request;
    const headers = parseJson(optionIn(program, "--cdp-headers") ?? env.AGENT_BROWSER_CDP_HEADERS ?? "");
    await this.browser.attach({ url, headers: headers as Record<string, string> | undefined }).catch(({ message }) => {
      throw new Error(`could not read agent-browser's browser: ${message}`);
    });
  }

  async #place(turn: Turn): Promise<Place> {
    const [only, second] = this.browser.tabs;
    // Asking would launch a browser.
    if (!only) return {};
    if (!second && !turn.hasAddress) return { tab: only.id };
    const tabs = field(await dataOf(turn, "tab", "list"), "tabs");
    const active = Array.isArray(tabs) ? tabs.find((tab) => field(tab, "active")) : undefined;
    const tab = textOf(field(active, "targetId"));
    return !tab || this.browser.has(tab) ? { tab } : ELSEWHERE;
  }
}
