// Compiles the Rust core to build/wasm/.
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { cargoHome, selectRust, WASM_TARGET, wasmBindgen, wasmOpt } from "../setup/rust.mjs";
import { inBackground, output, run, say } from "../shell.mjs";
import { unlessFresh } from "./fresh.mjs";

/** One module for each Cargo feature, with its optimisation level. */
export const MODULES = { gate: "z", markup: "s", replay: "z" };
export const wasmOf = (name) => `build/wasm/${name}.wasm`;
export const gzippedKb = (name) => gzipSync(readFileSync(wasmOf(name)), { level: 9 }).length / 1000;

/** Functions that are left whole compress better. */
const NO_INLINING = ["--one-caller-inline-max-function-size", "0"];
/** So do like functions that stand together. */
const PACKING = ["--converge", "--reorder-functions-by-name"];

/** Panic locations name source files, so the dependencies' folders would ship in the module. */
function rustFlags() {
  const own = (process.env.RUSTFLAGS ?? "").split(" ").filter(Boolean);
  const sysroot = output("rustc", "--print", "sysroot");
  const renamed = [
    `${cargoHome}=cargo`,
    `${join(cargoHome, "registry/src")}=crates`,
    `${join(sysroot, "lib/rustlib/src/rust")}=rust`,
  ];
  return [...own, ...renamed.map((rule) => `--remap-path-prefix=${rule}`)].join("\x1f");
}

/** wasm-bindgen lists a snippet once for each function that wasm calls directly, and users' bundlers would warn. */
function dropRepeatedImports(file) {
  const repeated = /^( +"[^"]+": )import\d+,\n(?=\1)/gm;
  writeFileSync(file, readFileSync(file, "utf8").replace(repeated, ""));
}

/** Each feature compiles to the same file, so it is copied out. */
function compile(name, level) {
  const only = ["--no-default-features", "--features", name, "--crate-type", "cdylib"];
  const args = ["rustc", "--release", "--lib", "--target", WASM_TARGET, ...only, "--", "-C", `opt-level=${level}`];
  run("cargo", args, { env: { CARGO_ENCODED_RUSTFLAGS: rustFlags() } });
  const { target_directory } = JSON.parse(output("cargo", "metadata", "--no-deps", "--format-version=1"));
  copyFileSync(join(target_directory, WASM_TARGET, "release/captcha_gate.wasm"), wasmOf(name));
}

function bindAndOptimise(name, level) {
  const place = ["--out-dir", "build/wasm", "--out-name", name];
  run(wasmBindgen(), [wasmOf(name), "--target", "web", "--omit-default-module-path", ...place]);
  dropRepeatedImports(`build/wasm/${name}.js`);
  const strip = ["--strip-debug", "--strip-producers"];
  run(wasmOpt(), [`-O${level}`, ...NO_INLINING, ...PACKING, ...strip, wasmOf(`${name}_bg`), "-o", wasmOf(name)]);
}

export function buildCore() {
  const inputs = ["src", "Cargo.toml", "Cargo.lock", ".cargo", "scripts/build/core.mjs"];
  return unlessFresh({ name: "core", inputs, outputs: ["build/wasm"] }, async () => {
    selectRust();
    // Link-time optimisation keeps one processor busy, so these tools are installed meanwhile.
    const installs = ["wasmBindgen", "wasmOpt"].map((name) => inBackground("setup/rust.mjs", name));
    say("Compiling the core to WebAssembly");
    rmSync("build/wasm", { recursive: true, force: true });
    mkdirSync("build/wasm", { recursive: true });
    for (const [name, level] of Object.entries(MODULES)) compile(name, level);
    for (const installed of installs) await installed();
    for (const [name, level] of Object.entries(MODULES)) bindAndOptimise(name, level);
  });
}
