// Runs the user's own cloudflared or tailscale in front of the desk.

import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { withTimeout } from "../../common/abort.js";

export type TunnelProgram = "cloudflared" | "tailscale";

interface Recipe {
  args(local: URL): string[];
  /** Finds the public address in what the program has printed, once it takes requests. */
  address(output: string): string | undefined;
}

const RECIPES: Record<TunnelProgram, Recipe> = {
  cloudflared: {
    args: (local) => ["tunnel", "--no-autoupdate", "--url", local.origin],
    // It prints the address before it connects, and its errors name the host of its API.
    address: (output) =>
      output.includes("Registered tunnel connection")
        ? output.match(/https:\/\/(?!api\.)[a-z\d-]+\.trycloudflare\.com/)?.[0]
        : undefined,
  },
  tailscale: {
    // `serve` reaches the user's own devices only. Without `--bg`, it leaves no setting behind.
    args: (local) => ["serve", local.hostname === "127.0.0.1" ? local.port : local.origin],
    address: (output) => output.match(/Available (?:within your tailnet|on the internet):\s+(https:\/\/\S+)/)?.[1],
  },
};

const READY_MS = 45_000;
/** Asked to stop, cloudflared waits half a minute for open requests. */
const STOP_MS = 1000;
const MAX_OUTPUT = 65_536;
const QUOTED_LINES = 4;

export class Tunnel {
  /** Resolves, with the cause, when the program has ended or could not be started. */
  readonly ended: Promise<Error>;
  readonly #program: TunnelProgram;
  readonly #child: ChildProcess;
  readonly #address: Promise<string>;
  #output = "";

  constructor(program: TunnelProgram, local: URL) {
    const recipe = RECIPES[program];
    const child = spawn(program, recipe.args(local), { stdio: ["ignore", "pipe", "pipe"], windowsHide: true });
    this.#program = program;
    this.#child = child;
    const kill = () => child.kill();
    process.once("exit", kill);
    this.ended = new Promise<Error>((resolve) => {
      child.on("error", ({ code, message }: NodeJS.ErrnoException) => {
        const cause = code === "ENOENT" ? "is not installed, or is not on the PATH" : `can't be started: ${message}`;
        resolve(new Error(`the tunnel's program ${program} ${cause}`));
      });
      child.once("close", (code, signal) => resolve(this.#error(`has ended with ${signal ?? `exit code ${code}`}`)));
    }).finally(() => process.off("exit", kill));
    this.#address = new Promise((resolve) => {
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on("line", (line) => {
          this.#output = `${this.#output}${line}\n`.slice(-MAX_OUTPUT);
          const address = recipe.address(this.#output);
          if (address && URL.canParse(address)) resolve(address);
        });
      }
    });
  }

  /** The public address. Rejects if the program ends or is not ready in time. */
  async ready(): Promise<URL> {
    const { signal } = new AbortController();
    const result = await withTimeout(READY_MS, signal, () => Promise.race([this.#address, this.ended]));
    if (typeof result === "string") return new URL(result);
    throw result ?? this.#error(`was not ready after ${READY_MS / 1000} s`);
  }

  async stop(): Promise<void> {
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), STOP_MS);
    this.#child.kill();
    // A process that it has started may hold these open.
    this.#child.stdout?.destroy();
    this.#child.stderr?.destroy();
    await this.ended;
    clearTimeout(timer);
  }

  #error(what: string): Error {
    const lines = this.#output.split("\n").filter((line) => line.trim());
    const quote = lines.slice(-QUOTED_LINES).map((line) => `\n  ${line.replace(/\p{Cc}/gu, " ").slice(0, 300)}`);
    const said = quote.length > 0 ? `. It last printed:${quote.join("")}` : "";
    return new Error(`the tunnel's program ${this.#program} ${what}${said}`);
  }
}
