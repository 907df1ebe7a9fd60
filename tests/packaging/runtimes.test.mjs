import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { bun, deno, node20, node24 } from "../../scripts/setup/runtimes.mjs";
import { serveFolder } from "../../scripts/static-server.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { buildWorker } from "../support/workerd.mjs";
import { devTool, GATED, tarballProject } from "./project.mjs";

let project;
before(async () => {
  project = await tarballProject();
});
after(() => project.remove());

const env = { DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
const printed = async (program, ...args) => JSON.parse(await project.run(program, args, { env }));

const runtimes = {
  "Node 20": (file) => printed(node20(), file),
  "Node 24": (file) => printed(node24(), file),
  "Deno with no permissions": (file) => printed(deno(), "run", "--no-prompt", "--cached-only", file),
  Bun: (file) => printed(bun(), "--no-install", file),
};

for (const [name, run] of Object.entries(runtimes)) {
  test(`${name} gates a call`, async () => assert.deepEqual(await run("main.mjs"), GATED));

  test(`${name} exits by itself when no call is waiting`, async () => {
    const expected = { cancelled: "TimeoutError", reasonCode: "captcha_still_waiting", holding: true };
    assert.deepEqual(await run("left-open.mjs"), expected);
  });
}

for (const [name, node] of Object.entries({ "Node 20": node20, "Node 24": node24 })) {
  test(`${name} can require the package`, async (t) => {
    const allowed = await printed(node(), "--print", "process.features.require_module === true");
    if (!allowed) return t.skip("this release cannot require an ES module");
    assert.equal(await project.run(node(), ["require.cjs"]), "abort\n");
  });
}

test("workerd gates a call, with no Node compatibility", async (t) => {
  const start = await buildWorker(project, "worker.mjs", 'compatibilityDate = "2026-01-01"');
  const worker = await start();
  t.after(worker.kill);
  assert.deepEqual(await (await fetch(worker.url)).json(), GATED);
});

describe("in Chromium", () => {
  let browser;
  before(async () => {
    browser = await launchPlaywright();
  });
  after(() => browser.close());

  async function shown(t, folder, path) {
    const site = await serveFolder(folder);
    t.after(site.close);
    const page = await browser.newPage();
    await page.goto(site.url + path);
    return page.locator("output:not(:empty)").textContent();
  }

  test("a Vite build with no configuration gates a call", async (t) => {
    await project.run(devTool("vite"), ["build"]);
    assert.equal(await shown(t, project.path("dist"), "/"), JSON.stringify(GATED));
  });

  test("a plain module script gates a call", async (t) => {
    assert.equal(await shown(t, project.folder, "/plain.html"), JSON.stringify(GATED));
  });
});
