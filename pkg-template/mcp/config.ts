// @playwright/mcp's configuration, merged by its own code from its flags, variables and file.

import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { LaunchOptions } from "playwright-core";
import { isRecord, parseJson, textOf } from "../common/values.js";
import type { Config, PlaywrightBundle } from "./peers.js";

/** @playwright/mcp adds this to every launch, which makes `navigator.webdriver` false. */
const HIDES_AUTOMATION = "--disable-blink-features=AutomationControlled";

const hidesAutomation = (arg: string) => /^--disable-blink-features=.*AutomationControlled/.test(arg);

const UNSUPPORTED: readonly [name: string, isSet: (config: Config) => unknown][] = [
  [
    "Firefox or WebKit (--browser, PLAYWRIGHT_MCP_BROWSER, browser.browserName)",
    (c) => c.browser.browserName !== "chromium",
  ],
  ["the browser extension (--extension, PLAYWRIGHT_MCP_EXTENSION, extension)", (c) => c.extension],
  ["a remote Playwright server (--endpoint, browser.remoteEndpoint)", (c) => c.browser.remoteEndpoint],
  ["the HTTP transport (--port, PLAYWRIGHT_MCP_PORT, server.port)", (c) => c.server?.port !== undefined],
  [
    `hiding automation (${HIDES_AUTOMATION} in browser.launchOptions.args)`,
    (c) => c.browser.launchOptions.args?.some(hidesAutomation),
  ],
];

/** Throws on a file that @playwright/mcp would read as empty, or would fail on without naming it. */
function readConfigFile(file: string): string {
  try {
    const text = new TextDecoder().decode(readFileSync(file));
    if (text.includes("\0")) throw new Error("save it as UTF-8");
    const json = text.trimStart().startsWith("{") ? JSON.parse(text) : parseJson(text);
    if (json !== undefined && !isRecord(json)) throw new Error("expected an object");
    return text;
  } catch (error) {
    throw new Error(`--config ${file}: ${(error as Error).message}`);
  }
}

/** If the default browser, Chrome or Playwright's Chromium, is not installed, another Chromium takes its place. */
function installedBrowser({ registry }: PlaywrightBundle, options: LaunchOptions): LaunchOptions {
  const { executablePath, channel = "chromium" } = options;
  if (executablePath || !["chrome", "chromium"].includes(channel)) return {};
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const known = [channel, "chromium"].map((name) => registry.registry.findExecutable(name)?.executablePath());
  const onPath = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = [...known, ...onPath].find((file) => file && existsSync(file));
  if (!found) return { channel: "chrome" };
  return found === known[0] ? {} : { executablePath: found };
}

/** `flags` are the parsed command line. Throws on a setting that is not supported, naming it. */
export async function resolveConfig(playwright: PlaywrightBundle, flags: Record<string, unknown>): Promise<Config> {
  const file = textOf(flags.config) ?? textOf(process.env.PLAYWRIGHT_MCP_CONFIG?.trim());
  const fileText = file ? readConfigFile(file) : "";

  // Older spellings, which @playwright/mcp's command translates before it merges.
  let caps = flags.caps as string[] | undefined;
  if (flags.vision) caps = [...(caps ?? []), "vision"];
  if (caps?.includes("tracing")) caps = [...caps, "devtools"];
  const config = await playwright.tools.resolveCLIConfigForMCP({ ...flags, caps });

  const { browser } = config;
  const { launchOptions } = browser;
  if (!fileText.includes(HIDES_AUTOMATION)) {
    launchOptions.args = launchOptions.args?.filter((arg) => arg !== HIDES_AUTOMATION);
  }
  const unsupported = UNSUPPORTED.flatMap(([name, isSet]) => (isSet(config) ? name : []));
  if (unsupported.length > 0) throw new Error(`not supported: ${unsupported.join("; ")}`);

  const namesBrowser = flags.browser ?? process.env.PLAYWRIGHT_MCP_BROWSER;
  if (!namesBrowser) Object.assign(launchOptions, installedBrowser(playwright, launchOptions));
  // An empty name is a temporary profile.
  if (!browser.isolated) browser.userDataDir ??= "";
  return config;
}
