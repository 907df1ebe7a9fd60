// The command line of agent-browser 0.41.

import type { Query } from "../attached/page/find.js";
import { parseJson } from "../common/values.js";
import {
  ACT,
  asksForHelp,
  type Call,
  type Command,
  callOf,
  click,
  END,
  fill,
  hover,
  moveMouse,
  NAVIGATE,
  OBSERVE,
  optionIn,
  press,
  type Step,
  type Subcommands,
  SWITCH,
  type,
  WAIT,
} from "./command.js";

const setOf = (names: string) => new Set(names.split(/\s+/));

/** The options that any subcommand takes. The gate's own questions repeat them, since a change restarts the browser. */
const WITH_VALUE = setOf(
  `--session --namespace --session-name --restore-save --restore-check-url --restore-check-text --restore-check-fn
   --headers --executable-path --cdp --cdp-headers --extension --init-script --enable --profile --state --proxy
   --proxy-bypass --args --user-agent -p --provider --device --color-scheme --download-path --max-output --ca-cert
   --allowed-domains --action-policy --confirm-actions --config --engine --screenshot-dir --screenshot-quality
   --screenshot-format --idle-timeout --input-mode --model`,
);
/** `true` or `false` may follow each. */
const SWITCHES = setOf(
  `--json --headed --webgpu --debug --ignore-https-errors --allow-file-access --hide-scrollbars --auto-connect
   --annotate --content-boundaries --confirm-interactive --no-auto-dialog --no-webmcp --no-ca-cert --use-system-ca
   --pin-tab --no-pin-tab -v --verbose -q --quiet`,
);

const ROLES: Record<string, string> = {
  button: "button, input[type=submit], input[type=button], input[type=image], input[type=reset]",
  link: "a[href]",
  textbox: "input:not([type=submit], [type=button], [type=checkbox], [type=radio]), textarea",
  checkbox: "input[type=checkbox]",
  radio: "input[type=radio]",
  combobox: "select",
};

function queryOf(kind: string, value: string, args: string[]): Query {
  const byWords = (selector: string, words = value): Query => {
    return { by: "words", selector, words, exact: args.includes("--exact") };
  };
  switch (kind) {
    case "role": {
      const role = value.toLowerCase();
      const implied = Object.hasOwn(ROLES, role) ? [ROLES[role]] : [];
      return byWords([`[role=${JSON.stringify(role)}]`, ...implied].join(), optionIn(args, "--name") ?? "");
    }
    case "text":
      return byWords("body *");
    case "label":
      return byWords("input, textarea, select, [aria-label]");
    case "testid":
      return { by: "selector", selector: `[data-testid=${JSON.stringify(value)}]`, index: 0 };
    case "first":
    case "last":
      return { by: "selector", selector: value, index: kind === "last" ? -1 : 0 };
    case "nth":
      return { by: "selector", selector: args[0] ?? "", index: Number(value) };
    default:
      return byWords(`[${kind}]`);
  }
}

/** `find` can't be asked where its element is, so its target is the gate's own query, as JSON. */
function find([kind = "", value = "", ...args]: string[]): Call {
  const target = JSON.stringify(queryOf(kind, value, args));
  const positional = args.filter((arg, index) => !arg.startsWith("--") && args[index - 1] !== "--name");
  const [action = "click", ...text] = positional.slice(kind === "nth" ? 1 : 0);
  return action === "text" ? OBSERVE : (callOf(SUBCOMMANDS, [action, target, ...text]) ?? ACT);
}

const MOUSE: Subcommands = {
  move: ([x, y]) => moveMouse(x, y),
  down: () => ["browser_mouse_down"],
  up: () => ["browser_mouse_up"],
  wheel: () => OBSERVE,
};

const SUBCOMMANDS: Subcommands = {
  "install upgrade doctor skills session profiles plugin dashboard stream mcp device": () => undefined,
  [`snapshot screenshot pdf get is scroll scrollintoview scrollinto frame console errors highlight inspect trace
    profiler react set network cookies storage state removeinitscript deny keyup`]: () => OBSERVE,
  wait: () => WAIT,
  // With an address, it fetches that by itself.
  read: ([url]) => (url && !url.startsWith("-") ? undefined : OBSERVE),
  "open goto navigate": ([url]) => (url ? NAVIGATE : SWITCH),
  "back forward reload pushstate vitals": () => NAVIGATE,
  a11y: ([url]) => (url && !url.startsWith("-") ? NAVIGATE : OBSERVE),
  diff: ([what]) => (what === "url" ? NAVIGATE : OBSERVE),
  tab: ([what = "list"]) => (what === "list" ? OBSERVE : SWITCH),
  "window connect record": () => SWITCH,
  dialog: ([what]) => (what === "status" ? OBSERVE : SWITCH),
  "close quit exit": () => END,
  "click dblclick tap check uncheck download drag": ([target]) => click(target),
  "hover focus": ([target]) => hover(target),
  type: ([target, ...text]) => fill(target, text.join(" ")),
  // These set the value, so a line break presses no key.
  "fill select upload": ([target]) => fill(target),
  "press key keydown": ([key]) => press(key),
  keyboard: ([how, ...text]) => type(how === "type" ? text.join(" ") : ""),
  mouse: (args) => callOf(MOUSE, args),
  find,
  clipboard: ([what]) => (what === "paste" ? type() : OBSERVE),
  auth: ([what]) => (what === "login" ? ACT : undefined),
  webmcp: ([what]) => (what === "invoke" ? ACT : OBSERVE),
};

const isOn = (variable = "") => !/^(|0|false|no)$/i.test(variable);
const isSubcommand = (word: string) => word === "batch" || word === "eval" || callOf(SUBCOMMANDS, [word]) !== ACT;

function splitOptions(args: string[]): { options: string[]; words: string[] } {
  const [options, words] = [[] as string[], [] as string[]];
  for (let index = 0; index < args.length; index++) {
    const [arg = "", next = ""] = args.slice(index);
    const namesRestore = arg === "--restore" && words.length === 0 && !next.startsWith("-") && !isSubcommand(next);
    if (WITH_VALUE.has(arg) || namesRestore || (SWITCHES.has(arg) && /^(true|false)$/.test(next))) {
      options.push(arg, next);
      index++;
    } else {
      (SWITCHES.has(arg) || /^--restore(=|$)/.test(arg) ? options : words).push(arg);
    }
  }
  return { options, words };
}

/** As a shell would, at spaces that no quote or backslash protects. */
function splitWords(line: string): string[] {
  const words = line.match(/(?:\\.|'[^']*'?|"(?:\\.|[^"\\])*"?|[^ \\'"])+/gs) ?? [];
  const unescaped = (text: string) => text.replace(/\\(.)/gs, "$1");
  const unquoted = (_: string, escaped?: string, single?: string, double = "") =>
    escaped ?? single ?? unescaped(double);
  return words.map((word) => word.replace(/\\(.)|'([^']*)'?|"((?:\\.|[^"\\])*)"?/gs, unquoted)).filter(Boolean);
}

const isListOfCommands = (value: unknown): value is string[][] =>
  Array.isArray(value) && value.every((one) => Array.isArray(one) && one.every((word) => typeof word === "string"));

/** Each command becomes a batch of its own. Empty commands before it, which are skipped, keep its number as it was. */
async function stepsOfBatch(program: string[], args: string[], readInput: () => Promise<string>): Promise<Step[]> {
  const isOption = (arg: string) => arg === "--bail" || arg === "--omit-command";
  const lines = args.filter((arg) => !isOption(arg));
  const argv = [...program, "batch", ...args.filter(isOption)];
  const input = lines.length > 0 ? JSON.stringify(lines.map(splitWords)) : await readInput();
  const commands = parseJson(input);
  if (!isListOfCommands(commands) || commands.flat().length === 0) return [{ words: [], argv, input }];
  const steps = commands.map((words, index) => {
    return { words, call: callOf(SUBCOMMANDS, words), argv, input: JSON.stringify([...Array(index).fill([]), words]) };
  });
  return steps.filter(({ words }) => words.length > 0);
}

export async function readAgentBrowser(
  start: string[],
  args: string[],
  readInput: () => Promise<string>,
): Promise<Command> {
  const { options, words } = splitOptions(args);
  const { env } = process;
  const session = [
    optionIn(options, "--session") ?? env.AGENT_BROWSER_SESSION ?? "default",
    optionIn(options, "--namespace") ?? env.AGENT_BROWSER_NAMESPACE,
    env.AGENT_BROWSER_SOCKET_DIR,
    env.HOME,
  ];
  const program = [...start, ...options];
  const command = { cli: "agent-browser" as const, session, program };
  const isIdle = words.length === 0 || asksForHelp(args);
  if (isIdle || words[0] !== "batch") {
    const call = isIdle ? undefined : callOf(SUBCOMMANDS, words);
    return { ...command, steps: [{ words, call, argv: [...start, ...args] }] };
  }
  const steps = await stepsOfBatch(program, words.slice(1), readInput);
  const printsRows = options.includes("--json")
    ? optionIn(options, "--json") !== "false"
    : isOn(env.AGENT_BROWSER_JSON);
  return { ...command, steps, printsRows, stopsAtFailure: words.includes("--bail") };
}
