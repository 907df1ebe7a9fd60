// Running programs from the project's root. Progress goes to stderr, so that `npm pack --json` stays JSON.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** A failure whose message says it all: it is printed without a stack. */
export class Failure extends Error {}

export const say = (text) => console.error(`[captcha-gate] ${text}`);

export function run(command, args = [], { env, ...options } = {}) {
  const { status, signal, error } = spawnSync(command, args, {
    cwd: root,
    stdio: ["ignore", 2, 2],
    env: { ...process.env, ...env },
    ...options,
  });
  if (status === 0) return;
  const how = error?.message ?? (signal ? `ended by ${signal}` : `exit code ${status}`);
  throw new Failure(`\`${[command, ...args].join(" ").slice(0, 200)}\` failed (${how})`);
}

/**
 * Calls a function of a module under scripts/ in another process, because set-up blocks the one that it runs in.
 * Gives the function that waits for it to end.
 */
export function inBackground(module, name) {
  const [shell, target] = ["shell.mjs", module].map((file) => JSON.stringify(new URL(file, import.meta.url)));
  const code = `(await import(${shell})).main((await import(${target})).${name})`;
  const child = spawn(process.execPath, ["--input-type=module", "--eval", code], { stdio: ["ignore", 2, 2] });
  const exit = once(child, "exit");
  return async () => {
    const [status] = await exit;
    if (status !== 0) throw new Failure("Set-up failed. The reason, and the command to run, are above.");
  };
}

/** What a program prints, or undefined when it fails. */
export function output(command, ...args) {
  const { status, stdout } = spawnSync(command, args, { cwd: root, encoding: "utf8", timeout: 120_000 });
  return status === 0 ? stdout.trim() : undefined;
}

export function isProgram(file) {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Every program on PATH with one of these names. */
export function onPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).filter(isProgram);
}

/** Runs a script's body, and turns a Failure into its message and exit code 1. */
export async function main(body) {
  process.chdir(root);
  try {
    await body();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    say(error.message);
    process.exitCode = 1;
  }
}
