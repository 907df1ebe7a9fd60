import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { args as chromiumArgs } from "../../tests/support/browser.mjs";
import { digest } from "../build/fresh.mjs";
import { chromedriver, chromium } from "../setup/browser.mjs";
import { npmPackages } from "../setup/packages.mjs";
import { selectRust, WASM_TARGET, wasmPack } from "../setup/rust.mjs";
import { Failure, run } from "../shell.mjs";

const GENERATED = "pkg-template/generated";
const BINDGEN = ["--manifest-path", "scripts/bindgen/Cargo.toml"];
const stdio = ["ignore", 1, 2];

export function rustfmt() {
  selectRust({ lint: true });
  run("cargo", ["fmt", "--all", "--check"]);
  run("cargo", ["fmt", ...BINDGEN, "--check"]);
}

export function clippy() {
  selectRust({ lint: true });
  const common = ["clippy", "--locked", "--all-targets"];
  run("cargo", [...common, "--", "-D", "warnings"]);
  run("cargo", [...common, "--target", WASM_TARGET, "--", "-D", "warnings"]);
  run("cargo", [...common, ...BINDGEN, "--", "-D", "warnings"]);
}

export function cargoTest() {
  selectRust();
  const before = digest([GENERATED]);
  run("cargo", ["test", "--locked", "--no-fail-fast", "--", "--quiet"], { stdio });
  if (digest([GENERATED]) !== before) {
    throw new Failure(`${GENERATED} was out of date. It has been rewritten: commit it.`);
  }
}

export function wasmPackTest() {
  // One of Chromium's installers is an npm package.
  npmPackages();
  const capabilities = resolve("build/webdriver.json");
  mkdirSync("build", { recursive: true });
  writeFileSync(capabilities, JSON.stringify({ "goog:chromeOptions": { binary: chromium(), args: chromiumArgs } }));
  const env = {
    WASM_BINDGEN_TEST_WEBDRIVER_JSON: capabilities,
    // The defaults, 20 s and 5 s, are too short for a busy machine.
    WASM_BINDGEN_TEST_TIMEOUT: "180",
    WASM_BINDGEN_TEST_DRIVER_TIMEOUT: "60",
  };
  const browser = ["--headless", "--chrome", "--chromedriver", chromedriver()];
  run(wasmPack(), ["test", "--mode", "no-install", ...browser], { stdio, env });
}
