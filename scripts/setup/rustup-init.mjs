// For a machine with no Rust at all: downloads the Rust project's installer, checks it, and runs it with our arguments.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { Failure, main, run } from "../shell.mjs";
import { cached } from "./installers.mjs";
import { forSystem } from "./tool.mjs";

async function download(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(300_000) }).catch(() => undefined);
  if (!response?.ok) throw new Failure(`Could not download ${url} (${response?.status ?? "no answer"})`);
  return Buffer.from(await response.arrayBuffer());
}

await main(async () => {
  const cpu = process.arch === "arm64" ? "aarch64" : "x86_64";
  const site = process.env.RUSTUP_UPDATE_ROOT || "https://static.rust-lang.org/rustup";
  const url = `${site}/dist/${cpu}-${forSystem({ mac: "apple-darwin", linux: "unknown-linux-gnu" })}/rustup-init`;
  const program = await download(url);
  const checksum = String(await download(`${url}.sha256`));
  if (!checksum.startsWith(createHash("sha256").update(program).digest("hex"))) {
    throw new Failure(`${url} does not match its checksum`);
  }
  const file = cached("rustup-init/rustup-init");
  mkdirSync(cached("rustup-init"), { recursive: true });
  writeFileSync(file, program, { mode: 0o755 });
  run(file, process.argv.slice(2), { env: { RUSTUP_INIT_SKIP_PATH_CHECK: "yes" } });
});
