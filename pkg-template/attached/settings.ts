// The flags that `captcha-gate mcp` and `captcha-gate exec` share.

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import type { DeskOptions } from "../adapters/desk.js";
import { textOf } from "../common/values.js";
import { httpUrl } from "../handlers/delivery.js";
import { NOTICE_FORMATS, type NoticeFormat } from "../handlers/notice-formats.js";

/** By flag, with its value's name if it takes one, what it does. */
export type FlagTable = Readonly<Record<string, string>>;
export type Flags = Record<string, string | boolean | (string | boolean)[] | undefined>;

export const GATE_FLAGS: FlagTable = {
  "--timeout-ms N": "the time a person has for one captcha (default 120000; 600000 with a desk)",
  "--max-hold-ms N": 'answer "still waiting" after this long',
  "--trace FILE": "append the gate's trace, as JSON Lines",
  "--desk": "open a desk, where a person sees and operates the tab (default when headless)",
  "--no-desk": "open none",
  "--desk-port N": "its port (default: a free one)",
  "--desk-host HOST": "the address it listens on (default 127.0.0.1)",
  "--desk-public-url URL": "its address behind a tunnel or a proxy",
  "--desk-tunnel PROGRAM": "start a tunnel to it: cloudflared or tailscale",
  "--desk-url URL": "join a running `captcha-gate desk`, with the secret in CAPTCHA_GATE_DESK_SECRET",
  "--control SCOPE": "what the desk's link lets a person operate: captcha (default) or tab",
  "--live-session-url URL": "a hosted browser's own live view, for the notice",
  "--notify-url URL": "also post the notice here (or set CAPTCHA_GATE_NOTIFY_URL)",
  "--notify-format FORMAT": "text, slack, telegram or discord (default: by the URL)",
};

export const BROWSER_FLAGS: FlagTable = {
  "--cdp-endpoint URL": "the running browser that the command drives",
  "--cdp-header HEADER...": 'a header for that endpoint, as "Name: value"',
  "--headless": "launch Chromium with no window (default with no display)",
  "--executable-path FILE": "the Chromium to launch (default: CHROME_PATH, or the installed one)",
  "--user-data-dir FOLDER": "its profile (default: one that is kept for the working folder)",
  "--isolated": "a temporary profile",
  "--no-sandbox": "launch it without its sandbox (default as root)",
  "--browser-arg ARG...": "one more argument for it, as in --browser-arg=--lang=de",
};

export type DeskSettings =
  | { kind: "none" | "if_headless" }
  | { kind: "open"; options: DeskOptions }
  | { kind: "connect"; url: string; secret: string };

export interface GateSettings {
  timeoutMs?: number;
  liveSessionUrl?: string;
  trace?: string;
  desk: DeskSettings;
  control?: "captcha" | "tab";
  notify?: { url: string; format?: NoticeFormat };
}

export interface Endpoint {
  url: string;
  headers?: Record<string, string>;
}

export interface LaunchSettings {
  headless: boolean;
  executablePath?: string;
  userDataDir?: string;
  isolated: boolean;
  args: string[];
}

/** Stands in a command for the address of the browser that the gate reads. */
export const CDP_PLACEHOLDER = "{cdp}";

export const describeFlags = (table: FlagTable) =>
  Object.entries(table)
    .map(([flag, meaning]) => `  ${flag.replace("...", "").padEnd(25)}${meaning}`)
    .join("\n");

/** The words after the first `--` are the command. */
export function splitCommand(args: string[]): { own: string[]; command?: string[] } {
  const at = args.indexOf("--");
  return at < 0 ? { own: args } : { own: args.slice(0, at), command: args.slice(at + 1) };
}

/** `others` are the words that are not in `table`, in their order. */
export function takeFlags(args: string[], table: FlagTable): { flags: Flags; others: string[] } {
  const options: Record<string, { type: "string" | "boolean"; multiple: boolean }> = {};
  for (const [flag = "", value] of Object.keys(table).map((usage) => usage.split(" "))) {
    options[flag.slice(2)] = { type: value ? "string" : "boolean", multiple: value?.endsWith("...") ?? false };
  }
  const isKnown = new Set<number>();
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind !== "option" || !Object.hasOwn(options, token.name)) continue;
    isKnown.add(token.index);
    if (token.inlineValue === false) isKnown.add(token.index + 1);
  }
  const { values } = parseArgs({ args: args.filter((_, index) => isKnown.has(index)), options });
  return { flags: values, others: args.filter((_, index) => !isKnown.has(index)) };
}

export function milliseconds(flags: Flags, name: string): number | undefined {
  const value = flags[name];
  if (value === undefined) return undefined;
  const isValid = /^[1-9]\d*$/.test(String(value)) && Number.isSafeInteger(Number(value));
  if (!isValid) throw new Error(`--${name} takes a positive whole number of milliseconds`);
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

function oneOf<const Choice extends string>(
  flags: Flags,
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const value = flags[name] as Choice | undefined;
  if (value === undefined || choices.includes(value)) return value;
  throw new Error(`--${name} takes ${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`);
}

const path = (value: unknown) => (typeof value === "string" ? resolve(value) : undefined);

/** A file that a variable was read from may end in a line break. */
export const variable = (name: string) => textOf(process.env[name]?.trim());

function readDesk(flags: Flags): DeskSettings {
  const options = {
    port: port(flags["desk-port"]),
    host: textOf(flags["desk-host"]),
    publicUrl: url("--desk-public-url", flags["desk-public-url"]),
    tunnel: oneOf(flags, "desk-tunnel", ["cloudflared", "tailscale"]),
  };
  if (options.publicUrl && options.tunnel) throw new Error("--desk-tunnel can't go with --desk-public-url");
  const hasOptions = Object.values(options).some((value) => value !== undefined);
  const remote = url("--desk-url", flags["desk-url"]);
  if (flags["no-desk"]) {
    if (flags.desk || hasOptions || remote) throw new Error("--no-desk can't go with another --desk flag");
    return { kind: "none" };
  }
  if (remote) {
    if (hasOptions) throw new Error("--desk-url can't go with a flag that opens a desk, such as --desk-port");
    const secret = variable("CAPTCHA_GATE_DESK_SECRET");
    if (!secret) throw new Error("--desk-url needs the desk's secret in CAPTCHA_GATE_DESK_SECRET");
    return { kind: "connect", url: remote, secret };
  }
  if (flags.desk || hasOptions) {
    return { kind: "open", options: { ...options, listSecret: variable("CAPTCHA_GATE_DESK_LIST_SECRET") } };
  }
  return { kind: flags["live-session-url"] === undefined ? "if_headless" : "none" };
}

function readNotify(flags: Flags): GateSettings["notify"] {
  const address =
    url("--notify-url", flags["notify-url"]) ?? url("CAPTCHA_GATE_NOTIFY_URL", variable("CAPTCHA_GATE_NOTIFY_URL"));
  const format = oneOf(flags, "notify-format", NOTICE_FORMATS);
  if (format && !address) throw new Error("--notify-format needs --notify-url");
  return address === undefined ? undefined : { url: address, format };
}

export function readGateSettings(flags: Flags): GateSettings {
  return {
    timeoutMs: milliseconds(flags, "timeout-ms"),
    liveSessionUrl: textOf(flags["live-session-url"]),
    trace: path(flags.trace),
    desk: readDesk(flags),
    control: oneOf(flags, "control", ["captcha", "tab"]),
    notify: readNotify(flags),
  };
}

const FLAGS_OF: Record<keyof GateSettings, RegExp> = {
  timeoutMs: /^timeout-ms$/,
  liveSessionUrl: /^live-session-url$/,
  trace: /^trace$/,
  desk: /desk|^live-session-url$/,
  control: /^control$/,
  notify: /^notify-/,
};

export function settingsNamedBy(flags: Flags): (keyof GateSettings)[] {
  const names = Object.keys(FLAGS_OF) as (keyof GateSettings)[];
  return names.filter((name) => Object.keys(flags).some((flag) => FLAGS_OF[name].test(flag)));
}

/** Each is `Name: value`. */
export function headersOf(lines: readonly string[]): Record<string, string> {
  const pairs = lines.map((line) => /^([^:]*):?(.*)$/s.exec(line)?.slice(1, 3) ?? []);
  return Object.fromEntries(pairs.map((pair) => pair.map((part) => part.trim())));
}

export function readEndpoint(flags: Flags): Endpoint | undefined {
  const address = textOf(flags["cdp-endpoint"]);
  if (flags["cdp-endpoint"] === undefined) return undefined;
  if (!address || !/^(http|ws)s?:\/\//.test(address) || !URL.canParse(address)) {
    throw new Error("--cdp-endpoint takes an http, https, ws or wss URL");
  }
  return { url: address, headers: headersOf((flags["cdp-header"] as string[] | undefined) ?? []) };
}

export const hasDisplay = () =>
  process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

export function readLaunch(flags: Flags): LaunchSettings {
  if (flags.isolated && flags["user-data-dir"]) throw new Error("--isolated can't go with --user-data-dir");
  const lacksSandbox = flags["no-sandbox"] || process.getuid?.() === 0;
  return {
    headless: flags.headless === true || !hasDisplay(),
    executablePath: path(flags["executable-path"]),
    userDataDir: path(flags["user-data-dir"]),
    isolated: flags.isolated === true,
    args: [...(lacksSandbox ? ["--no-sandbox"] : []), ...((flags["browser-arg"] as string[] | undefined) ?? [])],
  };
}
