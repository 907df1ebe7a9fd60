// What the keeper needs of each browser CLI.

import { execFile } from "node:child_process";
import type { Driver } from "../attached/driver.js";
import type { Ran, Request, Run } from "./channel.js";
import type { Step } from "./command.js";

/** One step of one command. */
export interface Turn {
  request: Request;
  step: Step;
  signal: AbortSignal;
  /** The gate was given its browser's address, or launched it. If not, the CLI has to say where that is. */
  hasAddress: boolean;
  /** Has the caller run the tool. */
  run(run: Run): Promise<Ran>;
  say(text: string): void;
}

export interface CliDriver extends Driver {
  run(): Promise<Ran>;
}

/** It lasts for a session, and gives a driver for each step. */
export interface CliSession {
  driverFor(turn: Turn): CliDriver;
}

const ANSWER_MS = 60_000;
const MAX_ANSWER_BYTES = 16_000_000;

/** Runs the CLI for the gate's own use. A failure is only an answer that says nothing. */
export function ask({ request, signal }: Turn, ...words: string[]): Promise<{ stdout: string; stderr: string }> {
  const [program = "", ...args] = [...request.program, ...words];
  const { cwd, env } = request;
  return new Promise((resolve) => {
    const options = { cwd, env, signal, timeout: ANSWER_MS, maxBuffer: MAX_ANSWER_BYTES };
    execFile(program, args, options, (_, stdout, stderr) => resolve({ stdout, stderr })).stdin?.end();
  });
}
