// Set-up's choices, with stand-in programs on PATH and an empty cache.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { onPath, root } from "../../scripts/shell.mjs";
import { serve } from "../support/server.mjs";
import { emptyProject } from "./project.mjs";

function machine(t, ownEnv) {
  const project = emptyProject();
  t.after(project.remove);
  mkdirSync(project.path("bin"));
  for (const name of ["mkdir", "cp"]) symlinkSync(onPath(name)[0], project.path("bin", name));
  const env = {
    PATH: project.path("bin"),
    HOME: project.folder,
    XDG_CACHE_HOME: project.path("cache"),
    CARGO_HOME: "",
    RUSTUP_UPDATE_ROOT: "http://127.0.0.1:9",
    ...ownEnv,
  };
  return {
    ...project,
    program(file, script) {
      mkdirSync(dirname(project.path(file)), { recursive: true });
      writeFileSync(project.path(file), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    },
    async evaluate(module, expression) {
      const url = new URL(`../../scripts/${module}.mjs`, import.meta.url);
      const code = `import * as it from "${url}"; console.log(${expression})`;
      return (await project.run(process.execPath, ["--input-type=module", "--eval", code], { env })).trim();
    },
  };
}

test("the user's own tool is used, and nothing is installed", async (t) => {
  const { program, evaluate, path } = machine(t);
  program("bin/wasm-opt", "echo wasm-opt version 123");
  program("bin/micromamba", 'mkdir "$XDG_CACHE_HOME"');
  assert.equal(await evaluate("setup/rust", "it.wasmOpt()"), path("bin/wasm-opt"));
  assert.equal(existsSync(path("cache")), false);
});

test("one that is too old is passed over, npm installs where there is no conda, and a rerun installs nothing", async (t) => {
  const { program, evaluate, path } = machine(t);
  program("bin/wasm-opt", "echo wasm-opt version 108");
  program("newer", "echo wasm-opt version 121");
  program(
    "bin/npm",
    "echo npm >> $HOME/log; mkdir -p $3/node_modules/.bin; cp $HOME/newer $3/node_modules/.bin/wasm-opt",
  );
  const installed = path("cache/captcha-gate/wasm-tools/node_modules/.bin/wasm-opt");
  assert.equal(await evaluate("setup/rust", "it.wasmOpt()"), installed);
  assert.equal(await evaluate("setup/rust", "it.wasmOpt()"), installed);
  assert.equal(readFileSync(path("log"), "utf8"), "npm\n");
});

for (const [module, call, advice] of [
  ["setup/rust", "selectRust", /Rust .* is missing, and `.*micromamba create .* failed[\s\S]+sh\.rustup\.rs/],
  ["setup/rust", "wasmOpt", /wasm-opt is missing, and `.*micromamba create .* failed[\s\S]+ install /],
  ["setup/runtimes", "deno", /Deno is missing, and `.*micromamba create .* failed[\s\S]+npm install --global deno/],
]) {
  test(`when conda fails, ${call} tries nothing else, and gives the command to run`, async (t) => {
    const { program, evaluate, path } = machine(t);
    program("bin/cc", "echo cc 12");
    for (const name of ["micromamba", "npm", "rustup"]) program(`bin/${name}`, `echo ${name} >> $HOME/log; exit 1`);
    await assert.rejects(evaluate(module, `it.${call}()`), advice);
    assert.equal(readFileSync(path("log"), "utf8"), "micromamba\n");
  });
}

test("when apt-get fails, no browser is downloaded", { skip: process.getuid() !== 0 && "needs root" }, async (t) => {
  const { program, evaluate } = machine(t, { CHROME_PATH: "" });
  program("bin/apt-get", "exit 100");
  const { message } = await evaluate("setup/browser", "it.chromium()").catch((error) => error);
  assert.match(message, /Chromium is missing, and `apt-get update` failed[\s\S]+sudo apt-get install chromium/);
  assert.doesNotMatch(message, /Chrome for Testing/);
});

test("a failure in the background reaches the one who waits for it", async (t) => {
  const { evaluate } = machine(t);
  const waited = evaluate("shell", 'await it.inBackground("setup/runtimes.mjs", "bun")()');
  await assert.rejects(waited, /npm install --global bun[\s\S]+Set-up failed/);
});

test("the stand-in for the wasm-bindgen command has the crate's version", () => {
  const versionIn = (file, crate) =>
    new RegExp(`name = "${crate}"\\s+version = "(.+)"`).exec(readFileSync(join(root, file), "utf8"))[1];
  for (const crate of ["wasm-bindgen-web", "wasm-bindgen-cli-support"]) {
    assert.equal(versionIn("scripts/bindgen/Cargo.lock", crate), versionIn("Cargo.lock", "wasm-bindgen"));
  }
});

test("a Rust that lacks wasm32 is left alone, and rustup installs one in the cache", async (t) => {
  const { program, evaluate, path } = machine(t);
  const rustc = (libdir) => `[ "$1" = --print ] && echo ${libdir} || echo rustc 1.96.0`;
  program("bin/cc", "echo cc 12");
  program("bin/cargo", "echo cargo 1.96.0");
  program("bin/rustc", rustc("$HOME/no-such-folder"));
  program("toolchain/bin/cargo", "echo cargo 1.96.0");
  program("toolchain/bin/rustc", rustc("$HOME/toolchain"));
  program("bin/rustup", "mkdir -p $RUSTUP_HOME/toolchains; cp -R $HOME/toolchain $RUSTUP_HOME/toolchains/1.96");
  const first = await evaluate("setup/rust", '(it.selectRust(), process.env.PATH.split(":")[0])');
  assert.equal(first, path("cache/captcha-gate/rustup/toolchains/1.96/bin"));
});

test("with no Rust at all, rustup-init is downloaded, and run only if it matches its checksum", async (t) => {
  const installer = "#!/bin/sh\nmkdir -p $RUSTUP_HOME/toolchains; cp -R $HOME/toolchain $RUSTUP_HOME/toolchains/1.96\n";
  let checksum = "0".repeat(64);
  const site = await serve(({ url }, response) => response.end(url.endsWith(".sha256") ? `${checksum} *x` : installer));
  t.after(site.close);
  const { program, evaluate, path } = machine(t, { RUSTUP_UPDATE_ROOT: site.url });
  program("bin/cc", "echo cc 12");
  program("toolchain/bin/cargo", "echo cargo 1.96.0");
  program("toolchain/bin/rustc", '[ "$1" = --print ] && echo $HOME/toolchain || echo rustc 1.96.0');
  const firstOnPath = () => evaluate("setup/rust", '(it.selectRust(), process.env.PATH.split(":")[0])');
  await assert.rejects(firstOnPath(), /does not match its checksum/);
  assert.equal(existsSync(path("cache")), false);
  checksum = createHash("sha256").update(installer).digest("hex");
  assert.equal(await firstOnPath(), path("cache/captcha-gate/rustup/toolchains/1.96/bin"));
});

test("a build step reruns only when an input or an output has changed", async (t) => {
  const { evaluate, path } = machine(t);
  const step = '{ name: "step", inputs: ["in"], outputs: ["out"] }';
  const work = 'async () => { console.log("ran"); (await import("node:fs")).writeFileSync("out", "") }';
  const ran = async () => (await evaluate("build/fresh", `await it.unlessFresh(${step}, ${work})`)).includes("ran");
  writeFileSync(path("in"), "one");
  assert.deepEqual([await ran(), await ran()], [true, false]);
  writeFileSync(path("in"), "two");
  assert.deepEqual([await ran(), await ran()], [true, false]);
  rmSync(path("out"));
  assert.equal(await ran(), true);
});
