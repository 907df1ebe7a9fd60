// Has @playwright/cli open its browser where the gate can read it, and asks it for its tab and the place of a ref.

import { existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { AttachedBrowser } from "../attached/browser.js";
import { ELSEWHERE, type Place } from "../attached/driver.js";
import { elementAtPath, TELL_PATH } from "../attached/elements.js";
import { ListedTabs } from "../attached/listed-tabs.js";
import { PlaywrightConfig } from "../attached/playwright-config.js";
import { eventsIn } from "../attached/sections.js";
import { sleep, withChildSignal } from "../common/abort.js";
import { textOf } from "../common/values.js";
import type { Ran } from "./channel.js";
import { ask, type CliDriver, type CliSession, type Turn } from "./cli.js";
import { END, NAVIGATE, optionIn, SWITCH } from "./command.js";

const DEFAULT_CONFIG = ".playwright/cli.config.json";
const ATTACH_EVERY_MS = 20;

async function answerTo(turn: Turn, ...words: string[]): Promise<string> {
  const { stdout } = await ask(turn, ...words);
  if (eventsIn(stdout)) turn.say(eventsIn(stdout).trimEnd());
  return stdout;
}

/** The file that it would read, with the browser's arguments from the user's global file if it names none. */
function configFor({ request: { cwd, env }, step }: Turn): PlaywrightConfig {
  const inFolder = (folder: string) => [join(folder, DEFAULT_CONFIG)].find((file) => existsSync(file));
  const file = optionIn(step.argv, "--config") ?? inFolder(cwd) ?? textOf(env.PLAYWRIGHT_MCP_CONFIG);
  const config = PlaywrightConfig.read(file && resolve(cwd, file));
  if (config.args.length === 0) {
    for (const arg of PlaywrightConfig.read(inFolder(env.HOME ?? homedir())).args) config.addArg(arg);
  }
  return config;
}

export class PlaywrightCliSession implements CliSession {
  #tabs: ListedTabs;
  /** The session was opened or attached through the gate, so both have the same browser. */
  #isSameBrowser = false;

  /** `privateStem` begins the name of a file that only the user can read. */
  constructor(
    private readonly browser: AttachedBrowser,
    private readonly privateStem: string,
  ) {
    this.#tabs = new ListedTabs(browser, false);
  }

  driverFor(turn: Turn): CliDriver {
    const { call: [name] = [], words } = turn.step;
    const starts = words[0] === "open" || words[0] === "attach";
    const ends = name === END[0];
    let hasWorked = false;
    return {
      placeBefore: async () => (starts || ends ? {} : this.#place(turn)),
      placeAfter: async () => {
        if (ends) return {};
        if (!this.browser.isOpen) return hasWorked && !this.browser.connection ? ELSEWHERE : {};
        // Two browsers may both have been on an empty page.
        if (name === SWITCH[0] || (name === NAVIGATE[0] && !this.#isSameBrowser)) this.#tabs.forget();
        return this.#place(turn, true);
      },
      element: async (ref) => elementAtPath(await answerTo(turn, "eval", TELL_PATH, ref)),
      run: async () => {
        const ran = await (starts ? this.#start(turn) : turn.run(turn.step));
        hasWorked = ran.code === 0;
        return ran;
      },
    };
  }

  /** Asking takes as long as a command does, so the last answer stands while no tab has a captcha. */
  async #place(turn: Turn, isAfter = false): Promise<Place> {
    const { tabs } = this.browser;
    if (tabs.length === 0 || (tabs.length === 1 && this.#isSameBrowser)) return { tab: tabs[0]?.id };
    if (!isAfter && tabs.length > 1) {
      const shown = await Promise.all(tabs.map(({ id }) => this.browser.mayShowCaptcha(id, turn.signal)));
      if (shown.includes(true)) this.#tabs.forget();
    }
    return this.#tabs.find(undefined, () => answerTo(turn, "tab-list"));
  }

  async #start(turn: Turn): Promise<Ran> {
    const { request, step } = turn;
    const isOpen = step.words[0] === "open";
    const config = configFor(turn);
    const attachedTo =
      optionIn(step.argv, "--cdp") ??
      textOf(request.env.PLAYWRIGHT_MCP_CDP_ENDPOINT) ??
      textOf(config.get("browser.cdpEndpoint"));
    this.#isSameBrowser = !request.endpoint || [undefined, request.endpoint.url].includes(attachedTo);
    this.#tabs = new ListedTabs(this.browser, this.#isSameBrowser);

    if (turn.hasAddress && attachedTo) return turn.run(step);
    if (request.endpoint) return turn.run({ ...step, env: { PLAYWRIGHT_MCP_CDP_ENDPOINT: request.endpoint.url } });
    if (attachedTo || !isOpen) {
      const headers = config.get("browser.cdpHeaders") as Record<string, string> | undefined;
      // If it can't be reached, the command says why.
      if (attachedTo) await this.browser.attach({ url: attachedTo, headers }).catch(() => {});
      return turn.run(step);
    }
    if (request.launch.executablePath)
      config.set("browser.launchOptions.executablePath", request.launch.executablePath);
    const address = await config.openPort();
    const file = config.writeTo(this.privateStem);
    const at = step.argv.findIndex((arg) => /^--config(=|$)/.test(arg));
    const argv = at < 0 ? step.argv : step.argv.toSpliced(at, step.argv[at] === "--config" ? 2 : 1);
    try {
      return await this.#attachDuring(turn.run({ argv: [...argv, `--config=${file}`] }), address, turn.signal);
    } finally {
      rmSync(file, { force: true });
    }
  }

  /** One command launches the browser and navigates it, and the gate wants to hear that page's response. */
  async #attachDuring(running: Promise<Ran>, address: () => string, signal: AbortSignal): Promise<Ran> {
    const before = this.browser.connection;
    const isAttached = () => this.browser.isOpen && this.browser.connection !== before;
    const attach = async () => this.browser.attach({ url: address() });
    const ran = await withChildSignal(signal, (ended) => {
      void (async () => {
        while (!ended.aborted && !isAttached())
          await attach()
            .finally(() => sleep(ATTACH_EVERY_MS))
            .catch(() => {});
      })();
      return running;
    });
    if (ran.code === 0) await attach().catch(() => {});
    return ran;
  }
}
