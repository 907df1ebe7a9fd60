// Bundles pkg-template/ and the compiled core into dist/, with its types.
import { chmodSync, copyFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { builtinModules } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { build } from "esbuild";
import { run, say } from "../shell.mjs";
import { MODULES, wasmOf } from "./core.mjs";
import { unlessFresh } from "./fresh.mjs";

/** An expression for the file's default export. esbuild's own `globalName` fails on a page that extends `Object`. */
async function asExpression(file) {
  const stdin = { contents: `import value from ${JSON.stringify(resolve(file))}; exported = value;`, resolveDir: "." };
  const options = { bundle: true, minify: true, write: false, format: "iife", target: "es2020" };
  const { outputFiles } = await build({ ...options, stdin });
  return `(exported=>{"use strict";${outputFiles[0].text.trim()}return exported})()`;
}

async function asStylesheet(file) {
  const { outputFiles } = await build({ entryPoints: [file], bundle: true, minify: true, write: false });
  return outputFiles[0].text.trim();
}

function inlineText(path, folder) {
  if (path in MODULES) return readFileSync(wasmOf(path), "base64");
  const file = join(folder, path);
  if (path.endsWith(".html")) return readFileSync(file, "utf8");
  return path.endsWith(".css") ? asStylesheet(file) : asExpression(file);
}

const inline = {
  name: "inline",
  setup(bundler) {
    bundler.onResolve({ filter: /^inline:/ }, ({ path, resolveDir }) => ({
      namespace: "inline",
      path: path.slice("inline:".length),
      pluginData: resolveDir,
    }));
    bundler.onLoad({ filter: /./, namespace: "inline" }, async ({ path, pluginData }) => ({
      loader: "text",
      contents: await inlineText(path, pluginData),
    }));
  },
};

/** An ES module has no `require`, so a bundled CommonJS package gets Node's modules through an import. */
const requiredBuiltins = {
  name: "required-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^\w+$/ }, ({ path, kind }) =>
      kind === "require-call" && builtinModules.includes(path) ? { namespace: "builtin", path } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `import builtin from "node:${path}"; module.exports = builtin;`,
    }));
  },
};

const isRoot = (file) => dirname(resolve(file)) === resolve("pkg-template");

/** Leaves the root's files to be imported, from `prefix`, so that a process has one core and one error class. */
const sharingRoot = (prefix) => ({
  name: "sharing-root",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\.?\/(index|captcha-error)\.js$/ }, ({ path, resolveDir }) =>
      isRoot(join(resolveDir, path)) ? { path: prefix + basename(path), external: true } : undefined,
    );
  },
});

/** Each dist/X.js that package.json names is built from pkg-template/X.ts. */
function sourcesOf(exports, bin) {
  const named = [...Object.values(exports).flatMap((entry) => [entry.workerd, entry.default]), ...Object.values(bin)];
  const sources = named.filter(Boolean).map((file) => file.replace(/^.*?dist\/(.+)\.js$/, "pkg-template/$1.ts"));
  // A missing one is publint's to report.
  return sources.filter((file) => existsSync(file));
}

async function bundle() {
  say("Bundling the package");
  rmSync("dist", { recursive: true, force: true });
  const { exports, bin, peerDependencies = {} } = JSON.parse(readFileSync("package.json", "utf8"));
  const options = {
    outbase: "pkg-template",
    outdir: "dist",
    chunkNames: "chunks/[hash]",
    bundle: true,
    format: "esm",
    platform: "neutral",
    mainFields: ["module", "main"],
    target: "es2022",
    alias: {
      "#bindings": "./build/wasm",
      // The full module adds 380 KB of tables for a decoder that is never called.
      "@exodus/bytes/encoding.js": "@exodus/bytes/encoding-lite.js",
    },
    // Leaves out the optional native add-ons of ws.
    define: { "process.env.WS_NO_BUFFER_UTIL": "true", "process.env.WS_NO_UTF_8_VALIDATE": "true" },
    tsconfigRaw: {},
    external: ["node:*", "*.wasm", ...Object.keys(peerDependencies)],
    inject: ["pkg-template/wasm/microtask.ts"],
  };
  const entries = [...sourcesOf(exports, bin), "pkg-template/captcha-error.ts"];
  // The root's entries aren't split, because each further file adds to the time to the first gate.
  await build({ ...options, entryPoints: entries.filter(isRoot), plugins: [inline, sharingRoot("./")] });
  const others = entries.filter((file) => !isRoot(file));
  const plugins = [inline, requiredBuiltins, sharingRoot("../")];
  await build({ ...options, entryPoints: others, splitting: true, plugins });
  // For workerd.
  for (const name of ["gate", "markup"]) copyFileSync(wasmOf(name), `dist/${name}.wasm`);
  chmodSync("dist/cli/main.js", 0o755);
  run("node_modules/.bin/tsc");
}

export function buildBundle() {
  const inputs = ["pkg-template", "build/wasm", "package.json", "tsconfig.json", "scripts/build/bundle.mjs"];
  return unlessFresh({ name: "bundle", inputs, outputs: ["dist"] }, bundle);
}
