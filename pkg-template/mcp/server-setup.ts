// From the command line to the server's command, and to the browser that the gate shares with it.

import type { AttachedBrowser } from "../attached/browser.js";
import { OwnBrowser } from "../attached/own-browser.js";
import { BROWSER_FLAGS, CDP_PLACEHOLDER, readEndpoint, readLaunch, takeFlags } from "../attached/settings.js";
import { playwrightServer } from "./playwright.js";
import type { BrowserSource } from "./server-browser.js";

export interface ServerSetup {
  command: string[];
  env: NodeJS.ProcessEnv;
  source: BrowserSource;
  /** With no command: what is known of @playwright/mcp. */
  playwright?: { version: string; idleMs?: number; omitsTree: boolean };
  cleanUp(): Promise<void> | void;
}

const QUIT_MS = 5000;

/** `args` are @playwright/mcp's own flags. */
export async function setUpPlaywright(args: string[], browser: AttachedBrowser): Promise<ServerSetup> {
  const { command, endpoint, launches, cleanUp, ...playwright } = await playwrightServer(args);
  const source = {
    reach: async () => browser.attach(endpoint()),
    quit: async () => void (launches && (await browser.connection?.closesWithin(QUIT_MS))),
    isSameBrowser: true,
  };
  return { command, env: process.env, source, playwright, cleanUp };
}

export async function setUpCommand(command: string[], args: string[], browser: AttachedBrowser): Promise<ServerSetup> {
  const { flags, others } = takeFlags(args, BROWSER_FLAGS);
  if (others.length > 0) throw new Error(`unknown option "${others[0]}". The server's own go after its command.`);
  if (command.length === 0) throw new Error("give the server's command after --");
  const [endpoint, launch] = [readEndpoint(flags), readLaunch(flags)];
  const at = (address: string) => {
    const fill = (text = "") => text.replaceAll(CDP_PLACEHOLDER, () => address);
    const variables = Object.entries(process.env).map(([name, value]) => [name, fill(value)]);
    return { command: command.map(fill), env: Object.fromEntries(variables) };
  };
  if (endpoint) {
    return {
      ...at(endpoint.url),
      source: { reach: () => browser.attach(endpoint), isSameBrowser: false },
      cleanUp() {},
    };
  }

  const own = await OwnBrowser.listen(launch, browser);
  const source = {
    async reach() {},
    throwIfFailed: () => own.throwIfFailed(),
    quit: () => own.quit(),
    isSameBrowser: true,
  };
  return { ...at(own.url), source, cleanUp: () => own.close() };
}
