import type { Writable } from "node:stream";
import { AttachedBrowser } from "../attached/browser.js";
import { BrowserGate } from "../attached/browser-gate.js";
import type { Audience } from "../attached/handoff.js";
import { readLines } from "../attached/read-lines.js";
import {
  BROWSER_FLAGS,
  describeFlags,
  GATE_FLAGS,
  type GateSettings,
  milliseconds,
  readGateSettings,
  splitCommand,
  takeFlags,
} from "../attached/settings.js";
import { printNotice } from "../handlers/notice.js";
import { askInDialog, offersForms, withoutLink } from "../mcp/dialog.js";
import { Discovery } from "../mcp/discovery.js";
import { GatedTools } from "../mcp/gated-tools.js";
import { type Line, parseLine } from "../mcp/lines.js";
import { Peer, Relay, report } from "../mcp/relay.js";
import { ServerBrowser } from "../mcp/server-browser.js";
import { ServerProcess } from "../mcp/server-process.js";
import { type ServerSetup, setUpCommand, setUpPlaywright } from "../mcp/server-setup.js";
import { ToolList } from "../mcp/tool-list.js";

// Clients give a call 60 s by default, and the tool still has to run after a hold.
const DEFAULT_MAX_HOLD_MS = 45_000;

const OWN_FLAGS = { ...GATE_FLAGS, "--no-elicitation": "don't ask through the client's own dialog" };

const USAGE = `Usage: captcha-gate mcp [options]
       captcha-gate mcp [options] -- COMMAND...

Serves an MCP server on standard input and output, with the gate around its tools. A call is held for
${DEFAULT_MAX_HOLD_MS} ms at most, unless --max-hold-ms says otherwise.

${describeFlags(OWN_FLAGS)}

With no command, the server is @playwright/mcp. Its own flags and PLAYWRIGHT_MCP_* variables work, such as
--headless, --cdp-endpoint, --user-data-dir and --config. \`npx @playwright/mcp --help\` lists them.

With a command, {cdp} in it stands for the address of the browser, which is launched when the server needs it:

  captcha-gate mcp -- npx chrome-devtools-mcp --browser-url {cdp}

${describeFlags(BROWSER_FLAGS)}`;

interface Settings extends GateSettings {
  maxHoldMs: number;
  usesDialogs: boolean;
}

function writerTo(stream: Writable): (line: Line) => void {
  return ({ text }) => stream.write(`${text}\n`);
}

/** Some clients show their dialogs to the model, so a link that controls the whole tab is in none. */
function audienceOf(relay: () => Relay, { usesDialogs, control, desk }: Settings): Audience {
  // With no desk, a link is a hosted browser's own view.
  const givesWholeTab = control === "tab" || desk.kind === "none";
  return {
    async notify(notice) {
      printNotice(notice);
      if (notice.type !== "needed" || !usesDialogs || !offersForms(relay())) return;
      await askInDialog(relay(), givesWholeTab ? withoutLink(notice) : notice);
    },
    deskOpened: (url) => console.error("[captcha-gate] The desk's list of who is waiting: %s", url),
    report,
  };
}

/** Joins standard input and output to the server's. */
function connect(server: ServerProcess, tools: GatedTools, { playwright }: ServerSetup): Relay {
  const toServer = writerTo(server.input);
  const toRelay = (line: Line) => relay.fromServer(line);
  const discovery = playwright && new Discovery(toServer, toRelay, { name: "Playwright", version: playwright.version });
  const serverEnd = new Peer(discovery ? (line) => discovery.fromRelay(line) : toServer);
  const relay: Relay = new Relay(new Peer(writerTo(process.stdout)), serverEnd, tools);
  server.listen(discovery ? (line) => discovery.fromServer(line) : toRelay);
  readLines(process.stdin, (text) => {
    const lines = parseLine(text);
    if (!lines) report("a line from the client is not JSON-RPC, and was left out");
    for (const line of lines ?? []) relay.fromClient(line);
  });
  return relay;
}

/** @playwright/mcp counts the time of a hold as idle, and would close the browser under the person. */
function keepAwake(idleMs: number, tools: GatedTools, browser: ServerBrowser, { server }: Relay): void {
  const request = (method: string, params: object) =>
    server.request(method, { ...params }, AbortSignal.timeout(idleMs));
  const wake = () => tools.isBusy && browser.ask({ request }, "browser_tabs", { action: "list" }).catch(() => {});
  setInterval(wake, Math.min(idleMs / 3, 60_000)).unref();
}

async function serve(settings: Settings, setup: ServerSetup, attached: AttachedBrowser): Promise<number> {
  const signalled = new Promise<void>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });
  const [list, browser] = [new ToolList(), new ServerBrowser(attached, setup.source)];
  let relay: Relay;
  const audience = audienceOf(() => relay, settings);
  const gate = await BrowserGate.open(settings, attached, audience, (name) => list.classOf(name));
  try {
    const server = await ServerProcess.start(setup.command, setup.env);
    const tools = new GatedTools(gate, browser, list, { ...setup.playwright, maxHoldMs: settings.maxHoldMs });
    relay = connect(server, tools, setup);
    if (setup.playwright?.idleMs) keepAwake(setup.playwright.idleMs, tools, browser, relay);
    const left = new Promise<void>((resolve) => {
      process.stdin.once("end", resolve).once("close", resolve);
      process.stdout.on("error", () => resolve());
    });
    const failure = (await Promise.race([server.ended, left, signalled])) ?? undefined;
    relay.stop(failure);
    const lateFailure = await server.stop(signalled);
    if (failure ?? lateFailure) throw new Error(failure ?? lateFailure);
    return 0;
  } finally {
    process.stdin.destroy();
    await gate.close();
  }
}

export async function run(args: string[]): Promise<number> {
  const { own, command } = splitCommand(args);
  if (own.includes("--help") || own.includes("-h")) {
    console.log(USAGE);
    return 0;
  }
  const { flags, others } = takeFlags(own, OWN_FLAGS);
  if (!command && /^[^-]/.test(others[0] ?? "")) {
    throw new Error(`give the server's command after --, as in: captcha-gate mcp -- ${others.join(" ")}`);
  }
  const maxHoldMs = milliseconds(flags, "max-hold-ms") ?? DEFAULT_MAX_HOLD_MS;
  const settings = { ...readGateSettings(flags), maxHoldMs, usesDialogs: !flags["no-elicitation"] };
  const attached = new AttachedBrowser();
  const setup = await (command ? setUpCommand(command, others, attached) : setUpPlaywright(others, attached));
  try {
    return await serve(settings, setup, attached);
  } finally {
    await Promise.allSettled([attached.detach(), setup.cleanUp()]);
  }
}
