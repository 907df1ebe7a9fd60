// Starts `captcha-gate mcp`, or @playwright/mcp itself, under the real MCP client.
import { EventEmitter, once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { chromium } from "playwright-core";
import { args, executablePath } from "./browser.mjs";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const GATED = [join(root, "dist/cli/main.js"), "mcp"];
export const PLAIN = [join(root, "node_modules/@playwright/mcp/cli.js")];
export const debuggable = [...args, "--remote-debugging-port=0"];

export const textOf = ({ content }) => content.map((part) => part.text).join("\n");

export const endpointOf = (profile) =>
  `http://127.0.0.1:${readFileSync(join(profile, "DevToolsActivePort"), "utf8").split("\n")[0]}`;

const folders = [];
process.once("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

/** A folder that goes when the test process ends. */
export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "gate-mcp-"));
  folders.push(folder);
  return folder;
}

export async function connect(t, flags, { command = GATED, folder = tempFolder(), env, capabilities } = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [...command, ...flags],
    cwd: folder,
    env: { TMPDIR: folder, XDG_CACHE_HOME: folder, ...env },
    stderr: "pipe",
  });
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  const changes = new EventEmitter();
  const server = { client, folder, stderr: "", results: [] };
  transport.stderr.on("data", (chunk) => {
    server.stderr += chunk;
    changes.emit("stderr");
  });
  await client.connect(transport);
  t.after(() => client.close());
  server.pid = transport.pid;

  server.call = async (verb, input = {}, options = undefined) => {
    const result = await client.callTool({ name: `browser_${verb}`, arguments: input }, undefined, options);
    server.results.push(result);
    return result;
  };
  /** Resolves once `pattern` is in standard error, after its first `from` characters. */
  server.printed = async (pattern, from = 0) => {
    while (!pattern.test(server.stderr.slice(from))) await once(changes, "stderr");
    return pattern.exec(server.stderr.slice(from));
  };
  /** Starts a call, and resolves once a person has been asked. */
  server.askingCall = async (verb, input, options) => {
    const asked = server.printed(/needs you/, server.stderr.length);
    const result = server.call(verb, input, options);
    const early = await Promise.race([result, asked.then(() => undefined)]);
    if (early) throw new Error(`nobody was asked: ${textOf(early)}`);
    return { result };
  };
  return server;
}

/** A server with a headless browser of its own. `server.tab(url)` gives the person's view of the tab at `url`. */
export async function launch(
  t,
  flags = [],
  { browserPath = executablePath, browserArgs = [], actionMs, ...options } = {},
) {
  const folder = tempFolder();
  const [profile, config] = [join(folder, "profile"), join(folder, "config.json")];
  const browser = {
    userDataDir: profile,
    launchOptions: { executablePath: browserPath, args: [...debuggable, ...browserArgs] },
  };
  writeFileSync(config, JSON.stringify({ browser, timeouts: { settle: 50, action: actionMs } }));
  const server = await connect(t, ["--headless", "--no-sandbox", "--config", config, ...flags], { ...options, folder });
  let person;
  server.context = async () => {
    if (!person?.isConnected()) person = await chromium.connectOverCDP(endpointOf(profile));
    return person.contexts()[0];
  };
  server.tab = async (url) => {
    const context = await server.context();
    return context.pages().findLast((page) => page.url() === url || page.url().split(/[?#]/)[0] === url);
  };
  t.after(() => person?.close());
  return server;
}
