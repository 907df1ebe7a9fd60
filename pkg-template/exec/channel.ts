// How a command talks to its keeper, the process that holds one browser session's gate between commands.
// Each keeper has a socket in a folder that only the user can enter. A message is a line of JSON.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { lstatSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readLines } from "../attached/read-lines.js";
import type { Endpoint, GateSettings, LaunchSettings } from "../attached/settings.js";
import { field, parseJson } from "../common/values.js";
import type { Command } from "./command.js";

export interface Request extends Command {
  /** Ask a person about the session's tab, and run nothing. */
  isHelp: boolean;
  cwd: string;
  env: NodeJS.ProcessEnv;
  maxHoldMs: number;
  gate: GateSettings;
  /** The parts of `gate` that the command line has a flag for. The session keeps what it has for the others. */
  sets: (keyof GateSettings)[];
  endpoint?: Endpoint;
  launch: LaunchSettings;
}

export interface Run {
  argv: string[];
  input?: string;
  /** Added to the command's own. */
  env?: Record<string, string>;
}

export interface Ran {
  code: number;
  /** Its standard output, unless that is long or went straight to a terminal. */
  output: string;
}

export type ToKeeper = { request: Request } | { ran: Ran } | { listWaiting: true };
/** `print` is for standard output, and `say` for standard error. */
export type FromKeeper = { run: Run } | { print: string } | { say: string } | { exit: number };

/** Keeps a keeper that an earlier release left running apart from this release's commands. */
const PROTOCOL = 1;
const MAX_SOCKET_PATH = 100;

export class Channel<In, Out> {
  readonly closed: AbortSignal;
  readonly #unread: In[] = [];
  #wake = () => {};

  constructor(private readonly socket: Socket) {
    const closing = new AbortController();
    this.closed = closing.signal;
    socket.on("error", () => {});
    socket.once("close", () => {
      closing.abort();
      this.#wake();
    });
    readLines(socket, (text) => {
      this.#unread.push(parseJson(text) as In);
      this.#wake();
    });
  }

  send(message: Out): void {
    this.socket.write(`${JSON.stringify(message)}\n`);
  }

  /** `undefined` once the other end has gone. */
  async receive(): Promise<In | undefined> {
    while (this.#unread.length === 0 && !this.closed.aborted) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    return this.#unread.shift();
  }

  close(): void {
    this.socket.end();
  }
}

function privateFolder(): string {
  const uid = process.getuid?.();
  const folder = join(process.env.XDG_RUNTIME_DIR || tmpdir(), `captcha-gate-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== uid || (stats.mode & 0o077) !== 0) {
    throw new Error(`${folder} must be a folder that is yours alone. Remove it, or set XDG_RUNTIME_DIR.`);
  }
  return folder;
}

export function socketFor({ cli, session }: Command): string {
  const name = createHash("sha256")
    .update(JSON.stringify([PROTOCOL, cli, session]))
    .digest("hex");
  const path = join(privateFolder(), `${name.slice(0, 12)}.sock`);
  if (path.length > MAX_SOCKET_PATH) throw new Error(`${path} is too long for a socket. Set XDG_RUNTIME_DIR.`);
  return path;
}

export function everySocket(): string[] {
  const folder = privateFolder();
  return readdirSync(folder).flatMap((name) => (name.endsWith(".sock") ? join(folder, name) : []));
}

/** `undefined` if no keeper is there. The socket of one that was killed is removed. */
export async function reachKeeper(path: string): Promise<Channel<FromKeeper, ToKeeper> | undefined> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return new Channel(socket);
  } catch (error) {
    if (field(error, "code") === "ECONNREFUSED") rmSync(path, { force: true });
    return undefined;
  }
}
