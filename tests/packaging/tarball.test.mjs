import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { build } from "esbuild";
import { cargoHome } from "../../scripts/setup/rust.mjs";
import { root } from "../../scripts/shell.mjs";
import { devTool, tarballProject } from "./project.mjs";

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const entries = Object.keys(manifest.exports)
  .filter((path) => path !== "./package.json")
  .map((path) => manifest.name + path.slice(1));
const OTEL = "captcha-gate/otel";

let project;
before(async () => {
  project = await tarballProject();
});
after(() => project.remove());

const shipped = (file) => readFileSync(project.path("node_modules/captcha-gate", file), "latin1");

/** Gives the project one of our devDependencies until the test ends. */
function lend(t, name) {
  const link = project.path("node_modules", name);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(join(root, "node_modules", name), link);
  t.after(() => rmSync(link));
}

test("publint has no complaint", () => project.run(devTool("publint"), ["run", "--strict", project.tarball]));

test("are-the-types-wrong has no complaint", () =>
  project.run(devTool("attw"), [project.tarball, "--profile", "esm-only", "--no-definitely-typed"]));

test("it installs nothing else", () => {
  const { packages } = JSON.parse(readFileSync(project.path("package-lock.json"), "utf8"));
  assert.deepEqual(Object.keys(packages), ["", "node_modules/captcha-gate"]);
});

test("it has both licences, and no source or test", () => {
  const outside = project.files.filter((file) => !/^(dist|docs|examples)\//.test(file) && !file.endsWith(".md"));
  assert.deepEqual(
    outside.filter((file) => !file.startsWith("LICENSE-")),
    ["api-report.txt", "package.json"],
  );
  assert.ok(outside.includes("LICENSE-MIT") && outside.includes("LICENSE-APACHE"));
});

test("it has each example that its docs link to", () => {
  const docs = project.files.filter((file) => file.endsWith(".md"));
  const linked = docs.flatMap((file) => shipped(file).match(/(?<=\]\((\.\.\/)?)examples\/[^)#]+/g) ?? []);
  const isShipped = (path) => project.files.some((file) => file === path || file.startsWith(`${path}/`));
  assert.ok(linked.length > 10);
  assert.deepEqual(
    linked.filter((path) => !isShipped(path)),
    [],
  );
});

test("no built file names a folder of the machine that built it", () => {
  const folders = [root, `${cargoHome}/`, `${homedir()}/.`];
  for (const file of project.files.filter((path) => path.startsWith("dist/"))) {
    assert.deepEqual(
      folders.filter((folder) => shipped(file).includes(folder)),
      [],
      file,
    );
  }
});

test("every entry point but otel loads with no other package installed", async () => {
  const imports = entries.filter((entry) => entry !== OTEL).map((entry) => `import "${entry}";`);
  await project.run(process.execPath, ["--input-type=module", "--eval", imports.join("")]);
});

test("the command runs", async () => {
  assert.match(await project.run(project.path("node_modules/.bin/captcha-gate"), ["--help"]), /^Usage: captcha-gate/);
});

/** The source files behind an import, from the comments that the bundler leaves. Fails on an outside import. */
async function sourcesBehind(entry, platform = "neutral") {
  const { metafile } = await build({
    stdin: { contents: `export * from "${entry}"`, resolveDir: project.folder },
    absWorkingDir: project.folder,
    platform,
    bundle: true,
    write: false,
    metafile: true,
  });
  const files = Object.keys(metafile.inputs).filter((file) => file !== "<stdin>");
  return files.flatMap(
    (file) => readFileSync(project.path(file), "utf8").match(/(?<=^\/\/ )(pkg-template|\S*node_modules)\/.+/gm) ?? [],
  );
}

test("importing captcha-gate pulls in no adapter", async () => {
  const notCore = (file) => /^pkg-template\/(adapters|cli|tools)\//.test(file);
  assert.deepEqual((await sourcesBehind("captcha-gate")).filter(notCore), []);
  assert.ok((await sourcesBehind("captcha-gate/playwright")).some(notCore), "this check can see an adapter");
});

test("importing captcha-gate or a page adapter pulls in none of the desk", async () => {
  const ofDesk = (file) => /^pkg-template\/desk\/|node_modules\/(ws|uqr)\//.test(file);
  for (const entry of ["captcha-gate", "captcha-gate/playwright", "captcha-gate/puppeteer"]) {
    assert.deepEqual((await sourcesBehind(entry)).filter(ofDesk), [], entry);
  }
  const desk = (await sourcesBehind("captcha-gate/desk", "node")).filter(ofDesk).join();
  for (const part of ["/desk/", "/ws/", "/uqr/"]) assert.ok(desk.includes(part), `this check can see ${part}`);
});

test("a bundler keeps only the wasm that is used", async () => {
  async function modulesBehind(names) {
    const stdin = { contents: `export { ${names} } from "captcha-gate";`, resolveDir: project.path() };
    const { outputFiles } = await build({ stdin, bundle: true, write: false, format: "esm" });
    // The base64 of wasm's magic number.
    return outputFiles[0].text.split('"AGFzbQ').length - 1;
  }
  const counts = await Promise.all(["createGate", "detect", "createGate, detect"].map(modulesBehind));
  assert.deepEqual(counts, [1, 1, 2]);
});

async function compiles(imports, options) {
  const lines = imports.map((entry, index) => `export * as entry${index} from "${entry}";`);
  writeFileSync(project.path("consumer.ts"), lines.join("\n"));
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: false, module: "nodenext", ...options };
  writeFileSync(project.path("tsconfig.json"), JSON.stringify({ compilerOptions, files: ["consumer.ts"] }));
  await project.run(devTool("tsc"), []);
}

test("the types compile with neither @types/node nor esnext.disposable", async (t) => {
  lend(t, "@opentelemetry/api");
  await compiles(entries, { lib: ["es2022", "dom"], types: [] });
});

test("the types compile for Node without the DOM's", async (t) => {
  lend(t, "@opentelemetry/api");
  lend(t, "@types/node");
  const forNode = entries.filter((entry) => entry !== "captcha-gate/in-page");
  await compiles(forNode, { lib: ["es2022"], types: ["node"] });
});

test("no declaration file refers to the generated bindings", () => {
  const declarations = project.files.filter((file) => file.endsWith(".d.ts"));
  assert.ok(declarations.length > 0);
  assert.deepEqual(
    declarations.filter((file) => shipped(file).includes("#bindings")),
    [],
  );
});
