// A command of a browser CLI, as the tool calls that the gate knows.

export type Cli = "agent-browser" | "playwright-cli" | "other";
export type Call = readonly [name: string, input?: Record<string, unknown>];

/** One run of the CLI. A batch has several. */
export interface Step {
  /** The subcommand and its arguments, without options. */
  words: string[];
  /** Absent if it doesn't touch the browser. */
  call?: Call;
  argv: string[];
  /** Its standard input, in place of ours. */
  input?: string;
}

export interface Command {
  cli: Cli;
  /** Commands with the same parts drive the same browser. */
  session: (string | undefined)[];
  /** The program with the options that choose the session, for asking it something. */
  program: string[];
  steps: Step[];
  /** Each step prints a JSON list, and the lists are to be joined. */
  printsRows?: boolean;
  stopsAtFailure?: boolean;
}

export const OBSERVE: Call = ["browser_snapshot"];
export const WAIT: Call = ["browser_wait_for"];
export const NAVIGATE: Call = ["browser_navigate"];
/** Opens, selects or closes a tab, or answers a dialog. */
export const SWITCH: Call = ["select_page"];
export const END: Call = ["browser_close"];
/** May do anything, anywhere on the page. */
export const ACT: Call = ["browser_evaluate"];

export const click = (target?: string): Call => ["browser_click", { target }];
export const hover = (target?: string): Call => ["browser_hover", { target }];
export const fill = (target?: string, text?: string, submit?: boolean): Call => [
  "browser_type",
  { target, text, submit },
];
/** Goes to the focused element. */
export const type = (text?: string): Call => ["type_text", { text }];
export const press = (key?: string): Call => ["browser_press_key", { key }];
export const moveMouse = (x?: string, y?: string): Call => ["browser_mouse_move_xy", { x: Number(x), y: Number(y) }];

/** By subcommand, its call. Several subcommands in one key are separated by spaces. */
export type Subcommands = Record<string, (args: string[]) => Call | undefined>;

/** A subcommand that the table lacks acts. */
export function callOf(table: Subcommands, [name = "", ...args]: string[]): Call | undefined {
  const entry = Object.entries(table).find(([names]) => names.split(/\s+/).includes(name));
  return entry ? entry[1](args) : ACT;
}

/** The value of the last of `names` in `args`, as `--name value` or `--name=value`. */
export function optionIn(args: string[], ...names: string[]): string | undefined {
  const at = args.findLastIndex((arg) => names.includes(arg.split("=")[0] as string));
  const found = args[at];
  return found?.includes("=") ? found.slice(found.indexOf("=") + 1) : found && args[at + 1];
}

export const asksForHelp = (args: string[]) => args.some((arg) => ["--help", "-h", "--version", "-V"].includes(arg));
