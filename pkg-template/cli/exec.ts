import { existsSync } from "node:fs";
import { basename } from "node:path";
import {
  BROWSER_FLAGS,
  CDP_PLACEHOLDER,
  describeFlags,
  GATE_FLAGS,
  milliseconds,
  readEndpoint,
  readGateSettings,
  readLaunch,
  settingsNamedBy,
  splitCommand,
  takeFlags,
} from "../attached/settings.js";
import { readAgentBrowser } from "../exec/agent-browser.js";
import { socketFor } from "../exec/channel.js";
import { KEEPER_FLAG, runGated, runTool } from "../exec/client.js";
import { ACT, type Command, END } from "../exec/command.js";
import { BLOCKED, STILL_WAITING } from "../exec/exit-codes.js";
import { readPlaywrightCli } from "../exec/playwright-cli.js";

/** Some agents' shell tools give a command only 30 s. */
const DEFAULT_MAX_HOLD_MS = 25_000;

const FLAGS = {
  "--request-help": "ask a person about the session's tab, and run nothing",
  ...GATE_FLAGS,
  ...BROWSER_FLAGS,
};

const USAGE = `Usage: captcha-gate exec [options] -- COMMAND...

Runs one command of agent-browser or @playwright/cli behind the gate:

  captcha-gate exec -- agent-browser click @e3
  captcha-gate exec -- playwright-cli click e3

The tool's output and exit code pass through, and the gate's messages go to standard error. The gate's own codes:

  ${STILL_WAITING}  Still waiting, after ${DEFAULT_MAX_HOLD_MS} ms or --max-hold-ms. Run the same command again
  ${BLOCKED}  Blocked. The message says why

A session keeps each setting for the desk, notices, time and trace until a command changes it. The flags that
launch Chromium count only if the command has {cdp}, which stands for that browser's address.

${describeFlags(FLAGS)}`;

const AGENT_BROWSER = /^agent-browser(@.*|\.js|-(linux|darwin|win32)-.*)?$/;
const PLAYWRIGHT_CLI = /(^|\/)playwright-cli(\.js)?$|^@playwright\/cli(@.*)?$/;

async function readInput(): Promise<string> {
  return (await import("node:stream/consumers")).text(process.stdin);
}

/** The CLI may come after a runner, such as npx. */
async function readCommand(argv: string[], endpoint: string | undefined): Promise<Command> {
  const at = argv.findIndex((word) => AGENT_BROWSER.test(basename(word)) || PLAYWRIGHT_CLI.test(word));
  const [start, args] = [argv.slice(0, at + 1), argv.slice(at + 1)];
  if (at >= 0 && PLAYWRIGHT_CLI.test(argv[at] as string)) return readPlaywrightCli(start, args);
  if (at >= 0) return readAgentBrowser(start, args, readInput);
  if (!endpoint && !argv.some((word) => word.includes(CDP_PLACEHOLDER))) {
    throw new Error(
      `"${argv[0]}" is neither agent-browser nor playwright-cli. For another program, give the address of the ` +
        `browser that it drives as --cdp-endpoint.`,
    );
  }
  return { cli: "other", session: [endpoint ?? process.cwd()], program: argv, steps: [{ words: [], call: ACT, argv }] };
}

export async function run(args: string[]): Promise<number> {
  if (args[0] === KEEPER_FLAG) return (await import("../exec/keeper.js")).keep(args[1] as string);
  const { own, command: argv } = splitCommand(args);
  if (own.includes("--help") || own.includes("-h")) {
    console.log(USAGE);
    return 0;
  }
  if (!argv?.length) throw new Error("give the command after --, as in: captcha-gate exec -- agent-browser snapshot");
  const { flags, others } = takeFlags(own, FLAGS);
  if (others.length > 0)
    throw new Error(`unknown option "${others[0]}". --help lists ours, and the tool's own go after --.`);
  const settings = {
    isHelp: flags["request-help"] === true,
    maxHoldMs: milliseconds(flags, "max-hold-ms") ?? DEFAULT_MAX_HOLD_MS,
    gate: readGateSettings(flags),
    sets: settingsNamedBy(flags),
    endpoint: readEndpoint(flags),
    launch: readLaunch(flags),
  };
  const command = await readCommand(argv, settings.endpoint?.url);
  const socket = socketFor(command);
  const [step, second] = command.steps;
  const needsNoGate = !step?.call || (step.call === END && !existsSync(socket));
  if (step && !second && needsNoGate && !settings.isHelp) return (await runTool(step)).code;
  return runGated(socket, { ...command, ...settings, cwd: process.cwd(), env: process.env });
}
