// The real tools that drive a browser from a process of their own, and what a person needs beside them.
import { execFile } from "node:child_process";
import { EventEmitter } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { chromium } from "playwright-core";
import { args, shellPath } from "./browser.mjs";
import { debuggable, GATED, root, tempFolder } from "./mcp-client.mjs";
import { serve } from "./server.mjs";

export const bin = (name) => join(root, "node_modules/.bin", name);

/** Left to themselves, the tools report to their makers and look for updates. */
export const QUIET = {
  CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1",
  CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
  AGENT_BROWSER_NO_VERSION_CHECK: "1",
  NO_UPDATE_NOTIFIER: "1",
};
export const DEVTOOLS = [
  process.execPath,
  bin("chrome-devtools-mcp"),
  "--no-usage-statistics",
  "--no-performance-crux",
];
export const launchFlags = (profile, browserPath = shellPath) => [
  ...["--headless", "--executable-path", browserPath, "--user-data-dir", profile],
  ...args.map((arg) => `--browser-arg=${arg}`),
];

export const AGENT_BROWSER = [process.execPath, bin("agent-browser")];
export const PLAYWRIGHT_CLI = [process.execPath, bin("playwright-cli")];

/** A shell with a home of its own. `exec(flags, command)` gives `{ code, stdout, stderr }`, and `bare` has no gate. */
export function shell() {
  const folder = tempFolder();
  const config = join(folder, "config.json");
  const browser = { browserName: "chromium", userDataDir: "profile" };
  const launchOptions = { executablePath: shellPath, args: debuggable };
  writeFileSync(config, JSON.stringify({ browser: { ...browser, launchOptions }, timeouts: { settle: 50 } }));
  const env = {
    ...QUIET,
    PATH: process.env.PATH,
    HOME: folder,
    TMPDIR: folder,
    AGENT_BROWSER_EXECUTABLE_PATH: shellPath,
    AGENT_BROWSER_ARGS: args.join("\n"),
    PLAYWRIGHT_MCP_CONFIG: config,
  };
  const bare = ([program, ...words], input = "") =>
    new Promise((resolve) => {
      const done = (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr });
      execFile(program, words, { cwd: folder, env }, done).stdin.end(input);
    });
  const exec = (flags, command, input) => bare([process.execPath, GATED[0], "exec", ...flags, "--", ...command], input);
  return { folder, env, bare, exec };
}

/** A stand-in for ntfy. It emits `notice` with each text. */
export async function notifier(owner) {
  const notices = new EventEmitter();
  const { url, close } = await serve(async (request, response) => {
    notices.emit("notice", await text(request));
    response.end();
  });
  owner.after(close);
  return Object.assign(notices, { flags: ["--notify-url", url] });
}

/** The person's own view of the tab at `url`. Their connection leaves the page's dialogs alone. */
export async function tabAt(owner, endpoint, url) {
  const browser = await chromium.connectOverCDP(endpoint, { noDefaults: true });
  owner.after(() => browser.close());
  const [context] = browser.contexts();
  context.on("dialog", () => {});
  return context.pages().findLast((page) => page.url().startsWith(url));
}
