// What the gate adds to a driver's connection on a page with no captcha. bench/cost.mjs has the whole table.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createGate } from "captcha-gate";
import { gatePage, puppeteerPage } from "captcha-gate/puppeteer";
import { connect } from "puppeteer-core";
import { openSite } from "../jobs/site.mjs";
import { launchPuppeteer } from "../support/browser.mjs";
import { relayTo } from "../support/cdp-relay.mjs";

test("a navigation adds no command, an action adds one, and no script is sent again", async (t) => {
  const [chromium, site] = await Promise.all([launchPuppeteer(), openSite()]);
  let sent = [];
  const relay = await relayTo(chromium.wsEndpoint(), { onCommand: (command) => sent.push(command) });
  t.after(() => Promise.all([relay.close(), chromium.close(), site.close()]));
  site.page("/", "Shop", "<p>Tea costs two pounds.</p><button>Sort</button>");
  const raw = await (await connect({ browserWSEndpoint: relay.wsUrl })).newPage();
  const gate = createGate({ page: puppeteerPage(raw), probeTimeoutMs: 60_000 });
  t.after(() => gate.close());
  const page = gatePage(raw, gate);
  await page.goto(site.url);
  const own = sent.find(({ params }) => params?.name?.startsWith("captchaGate")).sessionId;

  /** On a busy machine a page may take its word back and be asked, so the best of a few rounds counts. */
  async function fewestCommands(step) {
    const counts = [];
    for (let round = 0; round < 4; round++) {
      sent = [];
      await step();
      const commands = sent.filter(({ sessionId }) => sessionId === own);
      assert.ok(JSON.stringify(commands).length < 2000);
      counts.push(commands.length);
    }
    return Math.min(...counts);
  }
  assert.equal(await fewestCommands(() => page.goto(site.url)), 0);
  assert.equal(await fewestCommands(() => page.click("button")), 1);
});
