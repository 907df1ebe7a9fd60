// `captcha-gate mcp` with no command: how @playwright/mcp is started, and where its browser is.

import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { chromiumOnPath, installedChrome } from "../attached/chromium.js";
import { PlaywrightConfig } from "../attached/playwright-config.js";
import { type Endpoint, headersOf, takeFlags, variable } from "../attached/settings.js";
import { textOf } from "../common/values.js";

export interface PlaywrightServer {
  command: string[];
  version: string;
  /** Where its browser is, once that runs. */
  endpoint(): Endpoint;
  /** It launches the browser itself, when a tool needs one. */
  launches: boolean;
  /** It closes a browser that has had no call for this long. */
  idleMs?: number;
  /** Its results have no tree of the page. */
  omitsTree: boolean;
  /** Removes the copy of its configuration. */
  cleanUp(): void;
}

/** Unless its file has an argument that starts so, @playwright/mcp adds one that makes `navigator.webdriver` false. */
const BLINK_FEATURES = "--disable-blink-features=";

/** The settings that concern the gate. Each has a flag, a variable that is named after it, and a key in the file. */
const SETTINGS = {
  "--browser NAME": "browser.browserName",
  "--executable-path FILE": "browser.launchOptions.executablePath",
  "--user-data-dir FOLDER": "browser.userDataDir",
  "--cdp-endpoint URL": "browser.cdpEndpoint",
  "--endpoint NAME": "browser.remoteEndpoint",
  "--extension": "extension",
  "--port N": "server.port",
  "--idle-timeout N": "timeouts.idle",
  "--snapshot-mode MODE": "snapshot.mode",
};

const require = createRequire(import.meta.url);

function findPackage(): string {
  try {
    return require.resolve("@playwright/mcp/package.json");
  } catch {
    throw new Error("with no command, this needs @playwright/mcp. Run:\n\n  npm install @playwright/mcp");
  }
}

/** A flag wins over a variable, and that over the file. */
function readSettings(args: string[], config: PlaywrightConfig): Record<string, unknown> {
  const { flags } = takeFlags(args, SETTINGS);
  const entries = Object.entries(SETTINGS).map(([usage, key]) => {
    const name = usage.slice(2).replace(/ .*/, "");
    return [
      name,
      flags[name] ?? variable(`PLAYWRIGHT_MCP_${name.replaceAll("-", "_").toUpperCase()}`) ?? config.get(key),
    ];
  });
  return Object.fromEntries(entries);
}

function refuseUnsupported(settings: Record<string, unknown>, config: PlaywrightConfig): void {
  const hides = config.args.some((arg) => arg.startsWith(BLINK_FEATURES) && arg.includes("AutomationControlled"));
  const unsupported = Object.entries({
    "Firefox or WebKit (--browser, PLAYWRIGHT_MCP_BROWSER, browser.browserName)": /firefox|webkit/.test(
      String(settings.browser),
    ),
    "the browser extension (--extension, PLAYWRIGHT_MCP_EXTENSION, extension)": /^(true|1)$/.test(
      String(settings.extension),
    ),
    "a remote Playwright server (--endpoint, browser.remoteEndpoint)": settings.endpoint !== undefined,
    "the HTTP transport (--port, PLAYWRIGHT_MCP_PORT, server.port)": settings.port !== undefined,
    [`hiding automation (${BLINK_FEATURES}AutomationControlled in browser.launchOptions.args)`]: hides,
  }).flatMap(([name, isSet]) => (isSet ? name : []));
  if (unsupported.length > 0) throw new Error(`not supported: ${unsupported.join("; ")}`);
}

/** `--cdp-header` takes every word up to the next flag. */
function readHeaders(args: string[], config: PlaywrightConfig): Record<string, string> | undefined {
  const lines: string[] = [];
  let isHeader = false;
  for (const arg of args) {
    if (arg.startsWith("--cdp-header=")) lines.push(arg.slice(arg.indexOf("=") + 1));
    if (arg.startsWith("-")) isHeader = arg === "--cdp-header";
    else if (isHeader) lines.push(arg);
  }
  const given = lines.length > 0 ? lines : [variable("PLAYWRIGHT_MCP_CDP_HEADERS") ?? []].flat();
  return given.length > 0 ? headersOf(given) : (config.get("browser.cdpHeaders") as Record<string, string>);
}

/** If its default browser, Chrome, is not installed, Playwright's Chromium or the system's takes that place. */
function chooseBrowser(config: PlaywrightConfig, manifest: string): void {
  if (config.get("browser.launchOptions.channel") || installedChrome()) return;
  const playwrights: string = createRequire(manifest)("playwright-core").chromium.executablePath();
  const found = existsSync(playwrights) ? playwrights : chromiumOnPath();
  if (found) config.set("browser.launchOptions.executablePath", found);
}

/** `args` are its own flags. Throws on a setting that is not supported, naming it. */
export async function playwrightServer(args: string[]): Promise<PlaywrightServer> {
  const manifest = findPackage();
  const { version, bin } = require(manifest);
  const program = [process.execPath, join(dirname(manifest), bin["playwright-mcp"])];
  const { flags, others } = takeFlags(args, { "--config FILE": "" });
  const config = PlaywrightConfig.read(textOf(flags.config) ?? variable("PLAYWRIGHT_MCP_CONFIG"));
  const settings = readSettings(args, config);
  refuseUnsupported(settings, config);
  const idleMs = Number(settings["idle-timeout"]) || undefined;
  const common = { version, idleMs, omitsTree: settings["snapshot-mode"] === "none" };

  const attachedTo = textOf(settings["cdp-endpoint"]);
  if (attachedTo) {
    const endpoint = () => ({ url: attachedTo, headers: readHeaders(args, config) });
    return { ...common, command: [...program, ...args], endpoint, launches: false, cleanUp() {} };
  }
  const namesBrowser = settings["executable-path"] ?? settings.browser !== config.get("browser.browserName");
  if (!namesBrowser) chooseBrowser(config, manifest);
  if (!config.args.some((arg) => arg.startsWith(BLINK_FEATURES))) config.addArg(BLINK_FEATURES);
  const profile = textOf(settings["user-data-dir"]);
  const address = await config.openPort(profile && resolve(profile));
  const folder = mkdtempSync(join(tmpdir(), "captcha-gate-"));
  return {
    ...common,
    command: [...program, "--config", config.writeTo(join(folder, "config")), ...others],
    endpoint: () => ({ url: address() }),
    launches: true,
    cleanUp: () => rmSync(folder, { recursive: true, force: true }),
  };
}
