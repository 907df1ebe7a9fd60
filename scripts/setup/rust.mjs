// Rust with the wasm32 target, and the programs that turn its output into a module for JavaScript.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { isProgram, onPath, output, root } from "../shell.mjs";
import { apt, cached, cargo, command, conda, installedAs, npm } from "./installers.mjs";
import { atLeast, forSystem, inside, tool, versionOf } from "./tool.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";
export const cargoHome = process.env.CARGO_HOME || join(homedir(), ".cargo");

const RUST_TO_INSTALL = "1.96";
const read = (file) => readFileSync(join(root, file), "utf8");
const oldestRust = /^rust-version = "(.+)"/m.exec(read("Cargo.toml"))[1];
const bindgenVersion = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(read("Cargo.lock"))[1];

const own = (name) => [...onPath(name), join(cargoHome, "bin", name)];

/** For programs that cargo and wasm-pack look up by name. */
function putFirstOnPath(file) {
  process.env.PATH = `${dirname(file)}${delimiter}${process.env.PATH}`;
}

/** Installs a toolchain in our cache, and leaves the user's toolchains and default as they are. */
function rustup() {
  const parts = [RUST_TO_INSTALL, "--profile", "minimal", "--target", WASM_TARGET, "--component", "clippy,rustfmt"];
  const env = { RUSTUP_HOME: cached("rustup") };
  const init = ["scripts/setup/rustup-init.mjs", "-y", "--no-modify-path", "--default-toolchain", ...parts];
  return (
    command("rustup", own("rustup").find(isProgram), ["toolchain", "install", ...parts, "--no-self-update"], env) ??
    command("rustup-init", process.execPath, init, { ...env, CARGO_HOME: cached("rustup-init") })
  );
}

const toolchain = (name, programs) =>
  tool({
    name,
    candidates: () => [
      ...own("rustc"),
      ...[cached("rust"), ...inside(cached("rustup/toolchains"))].map((folder) => join(folder, "bin/rustc")),
    ],
    works: (rustc) =>
      existsSync(output(rustc, "--print", "target-libdir", "--target", WASM_TARGET) ?? "") &&
      atLeast(oldestRust)(rustc) &&
      programs.every((program) => versionOf(join(dirname(rustc), program))),
    installer: () => conda("rust", `rust=${RUST_TO_INSTALL}`, `rust-std-${WASM_TARGET}=${RUST_TO_INSTALL}`) ?? rustup(),
    advice: `curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --target ${WASM_TARGET}`,
  });

const compiler = toolchain(`Rust ${oldestRust} or later with the wasm32 target`, ["cargo"]);
const linters = toolchain("Rust with the wasm32 target, clippy and rustfmt", ["cargo", "cargo-clippy", "rustfmt"]);

export const linker = tool({
  name: "A C linker",
  candidates: () => onPath("cc"),
  installer: () => apt("gcc", "libc6-dev"),
  advice: forSystem({ mac: "xcode-select --install", linux: "sudo apt-get install gcc libc6-dev" }),
});

/** Makes `cargo` and `rustc` mean a toolchain that can build this crate. Call it before the tools below. */
export function selectRust({ lint = false } = {}) {
  linker();
  putFirstOnPath(lint ? linters() : compiler());
}

/** The whole command, at the crate's exact version. Only its test runner needs all of it. */
const bindgenCli = {
  name: `wasm-bindgen ${bindgenVersion}`,
  candidates: () => [...own("wasm-bindgen"), cached(`wasm-bindgen-${bindgenVersion}/bin/wasm-bindgen`)],
  works: (file) => versionOf(file) === bindgenVersion,
  installer: () => cargo(`wasm-bindgen-${bindgenVersion}`, `wasm-bindgen-cli@${bindgenVersion}`),
  advice: `cargo install wasm-bindgen-cli@${bindgenVersion}`,
};

/** The whole command if it is there, or else scripts/bindgen, which compiles much faster. */
export const wasmBindgen = tool({
  ...bindgenCli,
  candidates: () => [...bindgenCli.candidates(), cached(`bindgen-${bindgenVersion}/bin/wasm-bindgen-web`)],
  installer: () => cargo(`bindgen-${bindgenVersion}`, "--locked", "--path", "scripts/bindgen"),
});

export const wasmOpt = tool({
  name: "wasm-opt",
  candidates: () => [...own("wasm-opt"), ...installedAs("wasm-tools", "wasm-opt")],
  // Older releases don't know the instructions that Rust emits.
  works: atLeast("116"),
  installer: () => conda("wasm-tools", "binaryen=121") ?? npm("wasm-tools", "binaryen@121"),
  advice: forSystem({ mac: "brew install binaryen", linux: "cargo install wasm-opt" }),
});

export function wasmPack() {
  selectRust();
  putFirstOnPath(tool(bindgenCli)());
  // The folder that was just put first may hold another `cargo`.
  selectRust();
  return tool({
    name: "wasm-pack",
    candidates: () => [...own("wasm-pack"), ...installedAs("wasm-pack", "wasm-pack")],
    works: atLeast("0.13"),
    installer: () => conda("wasm-pack", "wasm-pack=0.14") ?? cargo("wasm-pack", "wasm-pack@0.14.0"),
    advice: "cargo install wasm-pack",
  })();
}
