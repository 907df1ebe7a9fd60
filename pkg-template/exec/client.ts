// One `captcha-gate exec`. It runs the tool itself, when its keeper says so, and so the tool has the caller's terminal,
// input and signals. It loads no gate, which is what keeps it quick.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { field } from "../common/values.js";
import {
  type Channel,
  type FromKeeper,
  type Ran,
  type Request,
  type Run,
  reachKeeper,
  type ToKeeper,
} from "./channel.js";

export const KEEPER_FLAG = "--keep-session-at";

const MAX_KEPT_OUTPUT = 1_000_000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A keeper may be ending just as a command arrives. */
const TRIES = 3;

/** Standard output. With `joinsRows`, the JSON lists that it is given come out as one. */
class Output {
  readonly #lists: string[] = [];

  constructor(readonly joinsRows: boolean) {}

  print(text: string): void {
    const rows = this.joinsRows ? /^\[(.*)\]\n$/s.exec(text)?.[1] : undefined;
    if (rows === undefined) process.stdout.write(text);
    else this.#lists.push(rows);
  }

  end(): void {
    if (this.#lists.length > 0) process.stdout.write(`[${this.#lists.filter(Boolean).join()}]\n`);
  }
}

/** The codes 126 and 127, and those from 128, are the ones that a shell gives. */
export async function runTool({ argv: [program = "", ...args], input, env }: Run, output?: Output): Promise<Ran> {
  const isRead = output !== undefined && (output.joinsRows || !process.stdout.isTTY);
  const stdio = [input === undefined ? "inherit" : "pipe", isRead ? "pipe" : "inherit", "inherit"] as const;
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: [...stdio] });
  child.stdin?.on("error", () => {}).end(input);
  const chunks: Buffer[] = [];
  let length = 0;
  child.stdout?.on("data", (chunk: Buffer) => {
    length += chunk.length;
    if (output?.joinsRows || length <= MAX_KEPT_OUTPUT) chunks.push(chunk);
  });
  if (!output?.joinsRows) child.stdout?.pipe(process.stdout, { end: false });
  let stopped: NodeJS.Signals | undefined;
  const passOn = (signal: NodeJS.Signals) => {
    stopped = signal;
    child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, passOn);
  try {
    const [code, signal] = (await once(child, "close")) as [number | null, NodeJS.Signals];
    const text = Buffer.concat(chunks).toString();
    if (output?.joinsRows) output.print(text);
    return { code: code ?? 128 + constants.signals[signal], output: length <= MAX_KEPT_OUTPUT ? text : "" };
  } catch (error) {
    const isMissing = field(error, "code") === "ENOENT";
    const cause = isMissing ? "there is no such program" : field(error, "message");
    console.error(`captcha-gate exec: could not start "${program}": ${cause}`);
    return { code: isMissing ? 127 : 126, output: "" };
  } finally {
    for (const signal of SIGNALS) process.off(signal, passOn);
    if (stopped) process.kill(process.pid, stopped);
  }
}

/** Resolves once it listens, or has found that another does. */
async function startKeeper(path: string): Promise<void> {
  const args = [process.argv[1] as string, "exec", KEEPER_FLAG, path];
  const keeper = spawn(process.execPath, args, { detached: true, stdio: ["ignore", "ignore", "ignore", "ipc"] });
  await once(keeper, "disconnect");
  keeper.unref();
}

/** `undefined` if the keeper left before it said anything. */
async function follow(keeper: Channel<FromKeeper, ToKeeper>, request: Request): Promise<number | undefined> {
  const output = new Output(request.printsRows === true);
  keeper.send({ request });
  try {
    for (let isFirst = true; ; isFirst = false) {
      const message = await keeper.receive();
      if (!message && isFirst) return undefined;
      if (!message) throw new Error("the process that keeps the gate has ended. Look at the page before you go on.");
      if ("exit" in message) return message.exit;
      if ("run" in message) keeper.send({ ran: await runTool(message.run, output) });
      else if ("print" in message) output.print(message.print);
      else console.error("%s", message.say);
    }
  } finally {
    output.end();
    keeper.close();
  }
}

export async function runGated(path: string, request: Request): Promise<number> {
  // The reader of a pipe, such as `head`, may leave early.
  process.stdout.on("error", () => process.exit(128 + constants.signals.SIGPIPE));
  for (let tries = 0; tries < TRIES; tries++) {
    const keeper = (await reachKeeper(path)) ?? (await startKeeper(path).then(() => reachKeeper(path)));
    const code = keeper && (await follow(keeper, request));
    if (code !== undefined) return code;
  }
  throw new Error(`the process that keeps the gate did not start. Its socket is ${path}.`);
}
