import { parseArgs } from "node:util";
import { type DeskOptions, openDesk } from "../adapters/desk.js";
import { newSecret } from "../desk/secrets.js";

const USAGE = `Usage: captcha-gate desk [options]

Runs a desk: a list of the agents that wait for a person, and a live view of each one's tab.
Agents dial out to it with connectDesk(url, { secret }).

  --port N           Default 4180
  --host ADDRESS     The address to listen on. Default 127.0.0.1
  --public-url URL   The address of a tunnel or a proxy in front of it, which links then use
  --tunnel PROGRAM   Starts your cloudflared or tailscale, and uses its address for links
  --max-sessions N   How many sessions may wait at once. Default 2000
  --secret TEXT      The agents' secret. Other users can see a command line, so prefer the variable

Environment:
  CAPTCHA_GATE_DESK_SECRET        The agents' secret. Default: a new one, which is printed
  CAPTCHA_GATE_DESK_LIST_SECRET   Keeps the list's address the same after a restart`;

const OPTIONS = {
  port: { type: "string", default: "4180" },
  host: { type: "string", default: "127.0.0.1" },
  "public-url": { type: "string" },
  tunnel: { type: "string" },
  "max-sessions": { type: "string" },
  secret: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

/** How this command names the options of `openDesk`. */
const NAMES = new Map([
  ["port", "--port"],
  ["host", "--host"],
  ["publicUrl", "--public-url"],
  ["tunnel", "--tunnel"],
  ["maxSessions", "--max-sessions"],
  ["secret", "the agents' secret"],
  ["listSecret", "CAPTCHA_GATE_DESK_LIST_SECRET"],
]);

function withOwnNames({ message }: Error): never {
  const renamed = message.replace(/(?:option )?"(\w+)"/g, (whole, name) => NAMES.get(name) ?? whole);
  throw new Error(renamed.replace(/^openDesk: /, ""));
}

function wholeNumber(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  return /^\d+$/.test(text) ? Number(text) : Number.NaN;
}

/** An empty variable counts as not set, and a file that one was read from may end in a line break. */
const variable = (name: string) => process.env[name]?.trim() || undefined;

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: OPTIONS });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const givenSecret = values.secret ?? variable("CAPTCHA_GATE_DESK_SECRET");
  const secret = givenSecret ?? newSecret();
  const desk = await openDesk({
    port: wholeNumber(values.port),
    host: values.host,
    publicUrl: values["public-url"],
    tunnel: values.tunnel as DeskOptions["tunnel"],
    maxSessions: wholeNumber(values["max-sessions"]),
    secret,
    listSecret: variable("CAPTCHA_GATE_DESK_LIST_SECRET"),
  }).catch(withOwnNames);
  const stopped = new Promise((resolve) => {
    process.once("SIGINT", resolve).once("SIGTERM", resolve).once("SIGHUP", resolve);
  });

  const lines = [
    `The desk listens on ${values.host}:${desk.port}.`,
    `  List:    ${desk.url}`,
    `  Agents:  ${desk.url.replace(/#.*/, "")}`,
  ];
  if (!givenSecret) {
    lines.push(`  Secret:  ${secret}`, "To keep this secret after a restart, set CAPTCHA_GATE_DESK_SECRET to it.");
  }
  console.log(lines.join("\n"));

  void stopped.then(() => desk.close());
  return (await desk.closed) ? 1 : 0;
}
