// The command line of `captcha-gate mcp`: @playwright/mcp's flags, and the gate's own.

import type { DeskOptions } from "../adapters/desk.js";
import { textOf } from "../common/values.js";
import { httpUrl } from "../handlers/delivery.js";
import { resolveConfig } from "./config.js";
import type { Command, Config, PlaywrightBundle } from "./peers.js";

// Clients give a call 60 s by default, and the tool still has to run after a hold.
const DEFAULT_MAX_HOLD_MS = 45_000;

const OWN_FLAGS = {
  "--timeout-ms <N>": "the time a person has for one captcha (default 120000; 600000 with a desk)",
  "--max-hold-ms <N>": `answer "still waiting" after this long (default ${DEFAULT_MAX_HOLD_MS})`,
  "--trace <FILE>": "append the gate's trace, as JSON Lines",
  "--desk": "open a desk, where a person sees and operates the tab (default when headless)",
  "--no-desk": "open none",
  "--desk-port <N>": "its port (default: a free one)",
  "--desk-host <HOST>": "the address it listens on (default 127.0.0.1)",
  "--desk-public-url <URL>": "its address behind a tunnel or a proxy",
  "--desk-url <URL>": "join a running `captcha-gate desk`, with the secret in CAPTCHA_GATE_DESK_SECRET",
  "--live-session-url <URL>": "a hosted browser's own live view, for the notice",
  "--notify-url <URL>": "also post the notice here (or set CAPTCHA_GATE_NOTIFY_URL)",
  "--notify-format <FORMAT>": "text or slack (default: by the URL)",
  "--no-elicitation": "don't ask through the client's own dialog",
};

export const USAGE = `Usage: captcha-gate mcp [options]

Serves @playwright/mcp on standard input and output, with the gate around its tools.

It takes @playwright/mcp's own flags and PLAYWRIGHT_MCP_* variables, such as --headless, --cdp-endpoint,
--user-data-dir and --config. \`npx @playwright/mcp --help\` lists them. It also takes:

${Object.entries(OWN_FLAGS)
  .map(([flag, meaning]) => `  ${flag.replace(/[<>]/g, "").padEnd(25)}${meaning}`)
  .join("\n")}`;

export type DeskSettings =
  | { kind: "none" | "if_headless" }
  | { kind: "open"; options: DeskOptions }
  | { kind: "connect"; url: string; secret: string };

export interface Settings {
  config: Config;
  timeoutMs?: number;
  maxHoldMs: number;
  liveSessionUrl?: string;
  trace?: string;
  desk: DeskSettings;
  notify?: { url: string; format?: "text" | "slack" };
  elicitation: boolean;
}

type Flags = Record<string, unknown>;

function milliseconds(flag: string, value: unknown): number | undefined {
  if (value === undefined) return undefined;
  const isValid = /^[1-9]\d*$/.test(String(value)) && Number.isSafeInteger(Number(value));
  if (!isValid) throw new Error(`${flag} takes a positive whole number of milliseconds`);
  return Number(value);
}

function port(value: unknown): number | undefined {
  if (value === undefined) return undefined;
  if (!/^\d+$/.test(String(value)) || Number(value) > 65535) throw new Error("--desk-port takes a number up to 65535");
  return Number(value);
}

/** The error doesn't quote the value, which may hold a secret. */
function url(flag: string, value: unknown): string | undefined {
  if (value === undefined) return undefined;
  if (!httpUrl(value)) throw new Error(`${flag} takes an http or https URL`);
  return String(value);
}

/** A file that a variable was read from may end in a line break. */
const variable = (name: string) => textOf(process.env[name]?.trim());

function readDesk(flags: Flags): DeskSettings {
  const options = {
    port: port(flags.deskPort),
    host: textOf(flags.deskHost),
    publicUrl: url("--desk-public-url", flags.deskPublicUrl),
  };
  const hasOptions = Object.values(options).some((value) => value !== undefined);
  const remote = url("--desk-url", flags.deskUrl);
  if (flags.desk === false) {
    if (hasOptions || remote) throw new Error("--no-desk can't go with another --desk flag");
    return { kind: "none" };
  }
  if (remote) {
    if (hasOptions) throw new Error("--desk-url can't go with --desk-port, --desk-host or --desk-public-url");
    const secret = variable("CAPTCHA_GATE_DESK_SECRET");
    if (!secret) throw new Error("--desk-url needs the desk's secret in CAPTCHA_GATE_DESK_SECRET");
    return { kind: "connect", url: remote, secret };
  }
  if (flags.desk || hasOptions) {
    return { kind: "open", options: { ...options, listSecret: variable("CAPTCHA_GATE_DESK_LIST_SECRET") } };
  }
  return { kind: flags.liveSessionUrl === undefined ? "if_headless" : "none" };
}

function readNotify({ notifyUrl, notifyFormat: format }: Flags): Settings["notify"] {
  const address = url("--notify-url", notifyUrl) ?? url("CAPTCHA_GATE_NOTIFY_URL", variable("CAPTCHA_GATE_NOTIFY_URL"));
  if (format !== undefined && format !== "text" && format !== "slack") {
    throw new Error("--notify-format takes text or slack");
  }
  if (format && !address) throw new Error("--notify-format needs --notify-url");
  return address === undefined ? undefined : { url: address, format };
}

function parseFlags(playwright: PlaywrightBundle, command: Command, args: string[]): Flags {
  playwright.tools.decorateMCPCommand(command);
  for (const flag of Object.keys(OWN_FLAGS)) command.option(flag);
  // The action that this replaces would start @playwright/mcp's own server.
  command.action(() => {});
  command.exitOverride().configureOutput({ outputError() {} });
  try {
    return command.parse(args, { from: "user" }).opts();
  } catch (error) {
    throw new Error(`${(error as Error).message.replace(/^error: /, "")}\nSee captcha-gate mcp --help.`);
  }
}

export async function readSettings(playwright: PlaywrightBundle, command: Command, args: string[]): Promise<Settings> {
  const flags = parseFlags(playwright, command, args);
  const config = await resolveConfig(playwright, flags);
  return {
    config,
    timeoutMs: milliseconds("--timeout-ms", flags.timeoutMs),
    maxHoldMs: milliseconds("--max-hold-ms", flags.maxHoldMs) ?? DEFAULT_MAX_HOLD_MS,
    liveSessionUrl: textOf(flags.liveSessionUrl),
    trace: textOf(flags.trace),
    desk: readDesk(flags),
    notify: readNotify(flags),
    elicitation: flags.elicitation !== false,
  };
}
