// Ways to install a tool. Each is `{ via, install }`, or undefined where this machine lacks the means.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { onPath, run } from "../shell.mjs";

/** A path in the folder that holds the tools we install. */
export const cached = (...parts) =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "captcha-gate", ...parts);

export const command = (via, program, args, env) => program && { via, install: () => run(program, args, { env }) };

export function conda(folder, ...packages) {
  const verb = existsSync(cached(folder, "conda-meta")) ? "install" : "create";
  const args = [verb, "--yes", "--prefix", cached(folder), "--override-channels", "-c", "conda-forge", ...packages];
  return command("conda-forge", onPath("micromamba", "mamba", "conda")[0], args);
}

/** Where `conda(folder, ...)` and `npm(folder, ...)` put a program. */
export const installedAs = (folder, name) => ["bin", "node_modules/.bin"].map((bin) => cached(folder, bin, name));

export function npm(folder, spec) {
  const prefix = cached(folder);
  function install() {
    mkdirSync(prefix, { recursive: true });
    // These packages put their program in place with an install script, which newer npm runs only if allowed.
    writeFileSync(join(prefix, "package.json"), JSON.stringify({ allowScripts: { [spec.split("@")[0]]: true } }));
    run("npm", ["install", "--prefix", prefix, "--no-global", "--no-dry-run", "--no-audit", "--no-fund", spec]);
  }
  return { via: "npm", install };
}

/** Debug builds compile several times faster, and these programs run for seconds at most. */
export function cargo(folder, ...crate) {
  const args = ["install", "--quiet", "--debug", "--force", "--root", cached(folder), ...crate];
  return command("cargo install", "cargo", args, { CARGO_PROFILE_DEV_DEBUG: "0", CARGO_INCREMENTAL: "0" });
}

/** Only as root: set-up never asks for a password. */
export function apt(...packages) {
  if (process.getuid?.() !== 0 || onPath("apt-get").length === 0) return undefined;
  const aptGet = (...args) => run("apt-get", args, { env: { DEBIAN_FRONTEND: "noninteractive" } });
  function install() {
    aptGet("update");
    aptGet("install", "--yes", "--no-install-recommends", ...packages);
  }
  return { via: "apt-get", install };
}
