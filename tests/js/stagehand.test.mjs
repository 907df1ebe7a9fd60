// The Stagehand example on the real Stagehand and Chromium. An action with a selector needs no model.
import assert from "node:assert/strict";
import { test } from "node:test";
import { localBrowser, Stagehand } from "@browserbasehq/stagehand";
import { chromium } from "playwright-core";
import { WebSocket } from "ws";
import { altchaSite, openForm, tickBox } from "../support/altcha.mjs";
import { args, executablePath } from "../support/browser.mjs";
import { importExample } from "../support/example.mjs";
import { watchTerminal } from "../support/terminal.mjs";

// Stagehand expects the global of Node 22.
globalThis.WebSocket ??= WebSocket;

test("Stagehand's act waits for the person", async (t) => {
  const { stagehandGate, gatedAct } = await importExample("stagehand");
  const site = await altchaSite();
  t.after(site.close);
  const browser = await localBrowser.launch({ executablePath, args, headless: true });
  t.after(() => browser.close());
  const stagehand = await Stagehand.create({ browser, model: { generate: assert.fail }, logging: { level: "off" } });
  // The person at the browser.
  const attached = await chromium.connectOverCDP(browser.cdpUrl);
  const [page] = attached.contexts()[0].pages();
  await openForm(page, site);

  const gate = await stagehandGate(browser.cdpUrl);
  const { first } = watchTerminal(t);
  const acted = gatedAct(stagehand, gate, { selector: "#submit", description: "submit", method: "click" });
  await Promise.race([first, acted]);
  assert.deepEqual(site.submissions, []);
  await tickBox(page);
  await acted;
  await page.waitForURL("**/submit");
  assert.deepEqual(site.submissions, [{ email: "agent@example.test", accepted: true }]);
  gate.close();
  await stagehand.close();
});
