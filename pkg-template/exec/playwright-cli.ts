// The command line of @playwright/cli 0.1.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  asksForHelp,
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
  type Subcommands,
  SWITCH,
  type,
} from "./command.js";

/** Any other option takes the next word as its value, unless it has one after `=`. */
const SWITCHES = /^--(json|raw|submit|headed|mobile|persistent|boxes|clear|full-page|hires|static|hide|all|no-.*)$/;
/** These read the page, or change only what the browser stores or emulates. */
const OBSERVING = /^(cookie|localstorage|sessionstorage|state|set|clear|request|response|recording|tracing|video)-/;

const subcommands = (submits: boolean): Subcommands => ({
  "install install-browser list show": () => undefined,
  [`snapshot find screenshot pdf console requests request route route-list unroute network-state-set resize mousewheel
    generate-locator highlight webmcp-list tab-list keyup pause-at`]: () => OBSERVE,
  "open goto go-back go-forward reload": () => NAVIGATE,
  "attach tab-new tab-select tab-close dialog-accept dialog-dismiss": () => SWITCH,
  "close detach close-all kill-all delete-data": () => END,
  "click dblclick check uncheck drag": ([target]) => click(target),
  hover: ([target]) => hover(target),
  "fill select drop": ([target]) => fill(target, "", submits),
  upload: () => ["browser_file_upload"],
  type: ([text]) => type(submits ? `${text}\n` : text),
  "press keydown": ([key]) => press(key),
  mousemove: ([x, y]) => moveMouse(x, y),
  mousedown: () => ["browser_mouse_down"],
  mouseup: () => ["browser_mouse_up"],
});

function wordsIn(args: string[]): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const isOption = (arg = "") => /^--?[a-z]/i.test(arg);
  const takesValue = (arg = "") => isOption(arg) && !arg.includes("=") && !SWITCHES.test(arg);
  const before = args.slice(0, end).filter((arg, index) => !isOption(arg) && !takesValue(args[index - 1]));
  return [...before, ...args.slice(end + 1)];
}

/** Each folder that has a `.playwright` has sessions of its own. */
function workspaceOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".playwright"))) return folder;
  return dirname(folder) === folder ? undefined : workspaceOf(dirname(folder));
}

export function readPlaywrightCli(start: string[], args: string[]): Command {
  const words = wordsIn(args);
  const named = optionIn(args, "-s", "--session");
  const session = named ?? process.env.PLAYWRIGHT_CLI_SESSION ?? "default";
  const [name = ""] = words;
  const call = OBSERVING.test(name) ? OBSERVE : callOf(subcommands(args.includes("--submit")), words);
  return {
    cli: "playwright-cli",
    session: [session, workspaceOf(process.cwd()), process.env.XDG_CACHE_HOME, process.env.HOME],
    program: [...start, `-s=${session}`],
    steps: [{ words, call: !name || asksForHelp(args) ? undefined : call, argv: [...start, ...args] }],
  };
}
