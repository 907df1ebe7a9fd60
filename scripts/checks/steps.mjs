// The steps of `npm test`, in order. Each sets up what it needs, throws to fail, and may return a note.
import { gzippedKb, MODULES } from "../build/core.mjs";
import { filesIn } from "../build/fresh.mjs";
import { buildPackage } from "../build/package.mjs";
import { applications } from "../setup/apps.mjs";
import { chromium, firefox, headlessShell } from "../setup/browser.mjs";
import { npmPackages } from "../setup/packages.mjs";
import { bun, deno, node20, node24, wrangler } from "../setup/runtimes.mjs";
import { Failure, run } from "../shell.mjs";
import { checkApiReport } from "./api-report.mjs";
import { cargoTest, clippy, rustfmt, wasmPackTest } from "./rust.mjs";
import { checkSamples, checkTypes } from "./types.mjs";

/**
 * These stop further growth. The goal for `gate` is 235, and docs/performance.md says what takes the room.
 * The replay module holds the whole gate too, and no agent loads it.
 */
const WASM_LIMITS_KB = { gate: 295, markup: 150, replay: 350 };

function biome() {
  npmPackages();
  run("node_modules/.bin/biome", ["check", "--error-on-warnings"]);
}

function wasmSize() {
  const sizes = Object.keys(MODULES).map((name) => [name, gzippedKb(name)]);
  const note = `${sizes.map(([name, kb]) => `${name} ${kb.toFixed(1)}`).join(", ")} KB gzipped`;
  const [over] = sizes.find(([name, kb]) => kb > WASM_LIMITS_KB[name]) ?? [];
  if (over) throw new Failure(`The ${over} module is over its limit of ${WASM_LIMITS_KB[over]} KB: ${note}`);
  return note;
}

const onBuiltPackage = (step) => async () => {
  await buildPackage();
  return step();
};

const nodeTests = (folder, { tools = [], only = /./, env: moreEnv } = {}) =>
  onBuiltPackage(() => {
    for (const tool of tools) tool();
    const files = filesIn(folder).filter((file) => file.endsWith(".test.mjs") && only.test(file));
    if (files.length === 0) throw new Failure(`${folder} has no tests`);
    const options = ["--test", "--test-reporter=spec", "--test-concurrency=3", "--test-timeout=900000"];
    const env = { CHROME_PATH: chromium(), HEADLESS_SHELL_PATH: headlessShell(), ...moreEnv };
    run(process.execPath, [...options, ...files], { stdio: ["ignore", 1, 2], env });
  });

export const steps = {
  rustfmt: { about: "Rust formatting", run: rustfmt },
  clippy: { about: "clippy -D warnings, natively and for wasm32", run: clippy },
  biome: { about: "JavaScript and TypeScript lints and formatting", run: biome },
  cargo: { about: "Rust tests, and that the generated types are up to date", run: cargoTest },
  "wasm-pack": { about: "the driver's tests in Chromium", run: wasmPackTest },
  build: { about: "dist/, which the steps below use", run: buildPackage },
  types: { about: "strict tsc on the source, examples/ and www/", run: onBuiltPackage(checkTypes) },
  samples: { about: "strict tsc on each TypeScript block in the docs", run: onBuiltPackage(checkSamples) },
  size: { about: "each wasm module is within its size limit", run: onBuiltPackage(wasmSize) },
  api: { about: "the public surface matches its report", run: onBuiltPackage(checkApiReport) },
  js: { about: "tests/js, on the built package", run: nodeTests("tests/js") },
  packaging: {
    about: "the tarball in each runtime",
    run: nodeTests("tests/packaging", { tools: [node20, node24, deno, bun, wrangler] }),
  },
  install: {
    about: "an install from git, which builds everything anew",
    run: nodeTests("tests/install"),
    byNameOnly: true,
  },
  "worker-desk": {
    about: "the viewer's tests again, with the desk on workerd",
    run: nodeTests("tests/js", { only: /desk-(framing|phone|reach|typing|viewer)/, env: { DESK_HOST: "Worker" } }),
    byNameOnly: true,
  },
  jobs: { about: "whole jobs on our own sites", run: nodeTests("tests/jobs"), byNameOnly: true },
  apps: {
    about: "whole jobs on real applications, and the probe in Firefox",
    run: nodeTests("tests/apps", { tools: [applications, firefox] }),
    byNameOnly: true,
  },
};
