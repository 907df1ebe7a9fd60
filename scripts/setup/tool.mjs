import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Failure, isProgram, output, say } from "../shell.mjs";

/**
 * Makes the function that returns a tool's path. The first of `candidates()` that `works` wins, so list the user's
 * own before ours. If none does, `installer()` is run, and nothing else is tried if it fails.
 */
export function tool({ name, candidates, works = versionOf, installer, advice }) {
  const find = () => candidates().find((file) => isProgram(file) && works(file));
  const missing = (why) => new Failure(`${name} is missing${why}. Run this, then try again:\n\n  ${advice}\n`);

  function install() {
    const way = installer();
    if (!way) throw missing("");
    say(`Installing ${name} with ${way.via}`);
    try {
      way.install();
    } catch (error) {
      throw error instanceof Failure ? missing(`, and ${error.message}`) : error;
    }
    const installed = find();
    if (!installed) throw missing(`, and ${way.via} gave no copy that works`);
    return installed;
  }

  let found;
  return () => (found ??= find() ?? install());
}

export const forSystem = ({ mac, linux }) => (process.platform === "darwin" ? mac : linux);

/** The first number in a program's `--version`, such as "1.96.0", or "" when it doesn't run. */
export const versionOf = (file) => /\d+(\.\d+)*/.exec(output(file, "--version") ?? "")?.[0] ?? "";
export const majorOf = (file) => Number.parseInt(versionOf(file), 10);
export const atLeast = (least) => (file) => versionOf(file).localeCompare(least, "en", { numeric: true }) >= 0;

/** The paths of a folder's entries; none if there is no such folder. */
export const inside = (folder) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);
