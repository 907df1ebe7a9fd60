// The fixture in examples/playwright-test.ts, under Playwright Test itself.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { openSite } from "../jobs/site.mjs";

const CLI = fileURLToPath(import.meta.resolve("@playwright/test/cli"));
const cwd = new URL("../playwright-test/", import.meta.url);

test("Playwright Test reports the same steps, lines and errors, and a hold uses none of a test's time", async (t) => {
  const site = await openSite();
  t.after(() => site.close());
  const later = `<button onclick="setTimeout(() => { late.hidden = false }, 150)">Later</button>
    <button id="late" hidden>Late</button> <input id="file" type="file">`;
  site.page("/", "Contact us", site.form("contact")() + later);
  site.wall("/walled", { clearsInMs: 600_000 });
  site.page("/walled", "Prices");

  const env = { ...process.env, SITE_URL: site.url };
  const [stdout, stderr] = await new Promise((resolve) => {
    execFile(process.execPath, [CLI, "test"], { cwd, env }, (_, ...output) => resolve(output));
  });
  const reports = Array.from(stdout.matchAll(/^\{.*/gm), ([line]) => JSON.parse(line));
  const { plain, gated, held } = Object.fromEntries(reports.map(({ title, ...report }) => [title, report]));
  assert.equal(reports.length, 3, stdout + stderr);
  assert.equal(plain.steps.length, 11);
  assert.match(String(plain.errors), /locator\.click: Timeout 200ms exceeded.*fixture\.spec\.mjs:16$/s);
  assert.deepEqual(gated, plain);
  assert.deepEqual(held.errors, []);
});
