// The MCP command's packages are optional peers, loaded only when it runs.
// `createConnection` alone reads no flags or variables and doesn't say which tab it is on, so this also takes the
// functions that @playwright/mcp's own command is made of. These types are all that we rely on.

import { createRequire } from "node:module";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { Browser, BrowserContext, BrowserContextOptions, LaunchOptions, Page } from "playwright-core";
import { hasMethod } from "../common/values.js";

/** The fields of @playwright/mcp's configuration that we read. The rest passes through. */
export interface Config {
  browser: {
    browserName: string;
    isolated?: boolean;
    userDataDir?: string;
    cdpEndpoint?: string;
    remoteEndpoint?: unknown;
    launchOptions: LaunchOptions;
    contextOptions: BrowserContextOptions;
  };
  extension?: boolean;
  server?: { port?: number };
  snapshot?: { mode?: string };
  ignoreRoots?: boolean;
  testIdAttribute?: string;
}

/** A command of the `commander` package. */
export interface Command {
  option(flags: string): Command;
  action(run: () => void): Command;
  exitOverride(): Command;
  configureOutput(output: { outputError(): void }): Command;
  parse(args: string[], options: { from: "user" }): Command;
  opts(): Record<string, unknown>;
}

export interface OpenedBrowser {
  browser: Browser;
  ownership: "own" | "attached";
  /** Closes the browser when it has been idle for long enough. `poke` starts it again, and `dispose` stops it. */
  idleTimer?: { poke(): void; dispose(): void };
}

interface Tab {
  page: Page;
  crashed: boolean;
  context: { currentTab(): Tab | undefined };
}

/** The Playwright release that @playwright/mcp pins. */
export interface PlaywrightBundle {
  tools: {
    decorateMCPCommand(command: Command): void;
    resolveCLIConfigForMCP(flags: object): Promise<Config>;
    createBrowserWithInfo(
      config: Config,
      client: { cwd: string; clientName: string },
      flags: object,
      session: { title: string; workspaceDir: string },
    ): Promise<OpenedBrowser>;
    createConnection(
      config: Config,
      context: () => Promise<BrowserContext>,
    ): Promise<{ connect(transport: Transport): Promise<void>; close(): Promise<void> }>;
    Tab: { forPage(page: Page): Tab | undefined };
  };
  iso: { locatorOrSelectorAsSelector(language: string, text: string, testIdAttribute?: string): string };
  registry: { registry: { findExecutable(name: string): { executablePath(): string | undefined } | undefined } };
}

const PEERS = {
  "@playwright/mcp": "@playwright/mcp",
  "@modelcontextprotocol/sdk": "@modelcontextprotocol/sdk/server/stdio.js",
};
const NEEDED = [
  "tools.decorateMCPCommand",
  "tools.resolveCLIConfigForMCP",
  "tools.createBrowserWithInfo",
  "tools.createConnection",
  "tools.Tab.forPage",
  "iso.locatorOrSelectorAsSelector",
  "registry.registry.findExecutable",
];

const require = createRequire(import.meta.url);

function isInstalled(entry: string): boolean {
  try {
    require.resolve(entry);
    return true;
  } catch {
    return false;
  }
}

function loadPlaywright(): { playwright: PlaywrightBundle; command: Command } {
  const requireThere = createRequire(require.resolve("@playwright/mcp"));
  try {
    const playwright = requireThere("playwright-core/lib/coreBundle");
    const missing = NEEDED.find((path) => !hasMethod(playwright, path));
    if (missing) throw new Error(`it has no ${missing}`);
    return { playwright, command: requireThere("playwright-core/lib/utilsBundle").program };
  } catch (error) {
    const cause = (error as Error).message;
    throw new Error(`this @playwright/mcp is not supported (${cause}). Run:\n\n  npm install @playwright/mcp@0.0.86`);
  }
}

export async function loadPeers() {
  const missing = Object.entries(PEERS).flatMap(([name, entry]) => (isInstalled(entry) ? [] : name));
  if (missing.length > 0) {
    throw new Error(`this command needs ${missing.join(" and ")}. Run:\n\n  npm install ${missing.join(" ")}`);
  }
  const [{ StdioServerTransport }, { InMemoryTransport }] = await Promise.all([
    import("@modelcontextprotocol/sdk/server/stdio.js"),
    import("@modelcontextprotocol/sdk/inMemory.js"),
  ]);
  return { StdioServerTransport, InMemoryTransport, ...loadPlaywright() };
}
