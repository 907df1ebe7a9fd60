// The MCP server's process. It has a process group of its own, so that a wrapper such as npx leaves no child behind.

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { readLines } from "../attached/read-lines.js";
import { withTimeout } from "../common/abort.js";
import { field } from "../common/values.js";
import { type Line, parseLine } from "./lines.js";
import { report } from "./relay.js";

/** A server may print a banner first. One that then says nothing in MCP for this long is some other program. */
const BANNER_MS = 15_000;
const NOT_MCP = "the command is no MCP server: its output is not JSON-RPC";
const MAX_REPORTED_LINES = 5;
/** For a server to leave by itself once its input has ended, and then after SIGTERM. */
const LEAVE_MS = 10_000;
const TERMINATE_MS = 3000;
/** For the last output of a server that has exited. A child of its own may keep the pipe open. */
const DRAIN_MS = 200;
const HAS_GROUPS = process.platform !== "win32";

type Child = ChildProcessByStdio<Writable, Readable, null>;

export class ServerProcess {
  /** Why the server is of no more use. */
  readonly ended: Promise<string>;
  readonly #exited: Promise<unknown>;
  #giveUp: (why: string) => void = () => {};
  #bannerTimer: NodeJS.Timeout | undefined;
  #hasSpoken = false;
  #strayLines = 0;

  private constructor(private readonly child: Child) {
    child.stdin.on("error", () => {});
    const closed = once(child, "close");
    this.#exited = once(child, "exit").then(() => this.#within(DRAIN_MS, closed));
    this.ended = new Promise((resolve) => {
      this.#giveUp = resolve;
      void this.#exited.then(() => {
        const { exitCode, signalCode } = child;
        resolve(
          signalCode ? `the MCP server was ended by ${signalCode}` : `the MCP server exited with code ${exitCode}`,
        );
      });
    });
  }

  static async start([program = "", ...args]: string[], given: NodeJS.ProcessEnv): Promise<ServerProcess> {
    // A server's tools may run code for the model, so it gets none of the gate's secrets.
    const env = Object.fromEntries(Object.entries(given).filter(([name]) => !name.startsWith("CAPTCHA_GATE_")));
    const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "inherit"], detached: HAS_GROUPS });
    await once(child, "spawn").catch((error) => {
      const cause = field(error, "code") === "ENOENT" ? "there is no such program" : error.message;
      throw new Error(`could not start "${program}": ${cause}`);
    });
    return new ServerProcess(child);
  }

  get input(): Writable {
    return this.child.stdin;
  }

  listen(onLine: (line: Line) => void): void {
    readLines(this.child.stdout, (text) => {
      const lines = parseLine(text);
      if (!lines) return this.#noteStray(text);
      this.#hasSpoken = true;
      clearTimeout(this.#bannerTimer);
      lines.forEach(onLine);
    });
  }

  /**
   * Ends its input, which asks it to leave. Once `hurry` settles, it is given no more time for that.
   * Gives the cause if it had failed by itself.
   */
  async stop(hurry: Promise<unknown>): Promise<string | undefined> {
    this.child.stdin.end();
    await this.#within(LEAVE_MS, Promise.race([this.ended, hurry]));
    const isOther = this.#strayLines > 0 && !this.#hasSpoken;
    const failure = this.child.exitCode ? await this.ended : isOther ? NOT_MCP : undefined;
    clearTimeout(this.#bannerTimer);
    this.#signal("SIGTERM");
    await this.#within(TERMINATE_MS, this.#exited);
    this.#signal("SIGKILL");
    this.child.stdout.destroy();
    return failure;
  }

  #within(ms: number, wait: Promise<unknown>): Promise<unknown> {
    return withTimeout(ms, new AbortController().signal, () => wait);
  }

  #signal(signal: NodeJS.Signals): void {
    try {
      if (HAS_GROUPS) process.kill(-(this.child.pid as number), signal);
      else this.child.kill(signal);
    } catch {
      // The group is empty.
    }
  }

  #noteStray(text: string): void {
    if (++this.#strayLines <= MAX_REPORTED_LINES) {
      report(`the server's output is not JSON-RPC, and was left out: ${JSON.stringify(text.slice(0, 200))}`);
    }
    if (this.#hasSpoken) return;
    this.#bannerTimer ??= setTimeout(() => this.#giveUp(NOT_MCP), BANNER_MS);
  }
}
