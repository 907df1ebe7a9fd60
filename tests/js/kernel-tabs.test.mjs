// Which tab a gate on Kernel reads, and what a look costs: the real SDK, a loopback stand-in, and Chromium.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import Kernel from "@onkernel/sdk";
import { createGate } from "captcha-gate";
import { kernelPage } from "captcha-gate/kernel";
import { gateHarness } from "captcha-gate/pi";
import { playwrightPage } from "captcha-gate/playwright";
import { openSite } from "../jobs/site.mjs";
import { altcha } from "../jobs/widgets/index.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { kernelStandIn } from "../support/kernel.mjs";
import { piTool, scriptedHarness } from "../support/pi.mjs";
import { until } from "../support/sources.mjs";

const browser = await launchPlaywright();
after(() => browser.close());

const POP_UP = '<a id="help" target="_blank" href="/help">Help</a>';

async function targetIdOf(page) {
  const session = await page.context().newCDPSession(page);
  return (await session.send("Target.getTargetInfo")).targetInfo.targetId;
}

async function setUp(t, options) {
  const widget = altcha();
  const site = await openSite();
  site.wall("/wall", { widget, body: POP_UP });
  site.page("/wall", "Annual report");
  site.page("/help", "Help");
  const form = site.form("contact", { widget });
  site.page("/form", "Contact us", () => `<p>${"Write to us, and we answer. ".repeat(60)}</p>${POP_UP}${form()}`);

  const context = await browser.newContext();
  const page = await context.newPage();
  // As in Chrome, a new tab comes to the front.
  const server = await kernelStandIn({ page: () => context.pages().at(-1) });
  const client = new Kernel(server.clientOptions);
  const adapter = kernelPage(client, server.sessionId);
  const defaults = { page: adapter, policy: "abort", probeTimeoutMs: 30_000, pollMs: 100 };
  const gate = createGate({ ...defaults, ...options?.(page, widget) });
  t.after(() => Promise.all([gate.close(), server.close(), site.close(), context.close()]));

  async function open(path) {
    await page.goto(site.url + path);
    await page.waitForSelector("altcha-widget input");
  }
  async function openPopUp() {
    const [popUp] = await Promise.all([context.waitForEvent("page"), page.click("#help")]);
    await popUp.waitForLoadState();
    return popUp;
  }
  return { site, widget, server, client, adapter, gate, page, open, openPopUp };
}

test("with no tab named, a wall behind a pop-up keeps the page from being clear, in one call a look", async (t) => {
  const { gate, server, open, openPopUp } = await setUp(t);
  await open("/wall");
  await openPopUp();
  assert.equal((await gate.check()).reasonCode, "captcha_policy_abort");
  assert.equal(server.scripts.length, gate.stats().probes);
});

test("a call that waits for a wall behind a pop-up goes on only when that wall has gone", async (t) => {
  const handler = t.mock.fn();
  const { gate, page, widget, open, openPopUp } = await setUp(t, () => ({ policy: "callback", handler }));
  await open("/wall");
  await openPopUp();
  const verdict = gate.check().then(async ({ decision }) => [decision, await page.title().catch(() => "")]);
  await until(() => handler.mock.callCount() === 1);
  const { probes } = gate.stats();
  await until(() => gate.stats().probes >= probes + 3);
  await widget.solve(page);
  const [decision, title] = await verdict;
  assert.equal(decision, "allow");
  assert.notEqual(title, "Just a moment...");
});

test("a named tab is read alone, also for a screenshot, and a closed one is told as closed", async (t) => {
  const { gate, adapter, page, open, openPopUp } = await setUp(t, () => ({ policy: "wait", graceMs: 50 }));
  await open("/wall");
  const popUp = await openPopUp();
  await popUp.setViewportSize({ width: 321, height: 200 });
  const [wall, help] = await Promise.all([page, popUp].map(async (tab) => ({ targetId: await targetIdOf(tab) })));
  assert.equal((await gate.check({ tab: wall, maxHoldMs: 1_500 })).decision, "block");
  assert.equal((await gate.check({ tab: help })).page, "clear");

  const { signal } = new AbortController();
  const widthOf = async (tab) => Buffer.from(await adapter.screenshot(signal, adapter.tabOf(tab))).readUInt32BE(16);
  assert.deepEqual([await widthOf(wall), await widthOf(help)], [1280, 321]);

  await page.close();
  assert.equal((await gate.check({ tab: wall })).reasonCode, "captcha_tab_closed");
});

test("the probe's code is sent once, in under 40 KB, and again after Kernel's daemon restarts", async (t) => {
  const { gate, server, site, page } = await setUp(t);
  await page.goto(`${site.url}/help`);
  const look = async () => assert.equal((await gate.check()).page, "clear");
  await look();
  await look();
  server.restartDaemon();
  await look();
  await look();
  const sizes = server.scripts.map((code) => JSON.stringify({ code }).length);
  assert.ok(Math.max(...sizes) < 40_000, String(sizes));
  assert.deepEqual(
    sizes.map((size) => size > 500),
    [true, false, false, true, false],
  );
});

test("an executor that keeps nothing costs one further call, once", async (t) => {
  const { gate, server, site, page } = await setUp(t);
  await page.goto(`${site.url}/help`);
  for (let looks = 0; looks < 4; looks++) {
    assert.equal((await gate.check()).page, "clear");
    server.restartDaemon();
  }
  assert.equal(server.scripts.length, 5);
});

test("a probe that the SDK routes to the VM survives a stale token", async (t) => {
  process.env.KERNEL_BROWSER_ROUTING_SUBRESOURCES = "playwright";
  t.after(() => delete process.env.KERNEL_BROWSER_ROUTING_SUBRESOURCES);
  const { gate, server, client, site, page } = await setUp(t);
  await page.goto(`${site.url}/help`);
  await client.browsers.create();
  server.tokens.accepted = "jwt-2";
  assert.equal((await gate.check()).page, "clear");
  assert.equal(server.requests[1].pathname, "/vm/playwright/execute");
  assert.equal(gate.stats().failedProbes, 0);
});

/** Tools with the inputs and results of browser-loop's. They stay on their own tab until told to switch. */
function browserLoopTools({ page, open, openPopUp }, ran) {
  let active = page;
  const shortId = async (tab) => (await targetIdOf(tab)).slice(0, 10);
  const actions = {
    async browser_navigate({ url }) {
      await open(url);
      const id = await shortId(active);
      const tabs = `- Available tabs:\n  • tab_id ${id}: "A \\"title\\"" (${active.url()})`;
      return { text: `Navigated to ${url}.\nTab Context:\n- Executed on tab_id: ${id}\n${tabs}` };
    },
    browser_snapshot: () => ({ text: 'link "Help" [e1]\n  button "Send" [e2]' }),
    async browser_click({ ref }) {
      ran.push(ref);
      if (ref === "e1") await openPopUp();
    },
    async browser_switch_tab() {
      active = page.context().pages().at(-1);
      const describe = async (tab) => ({ tab_id: await shortId(tab), url: tab.url(), active: tab === active });
      const tabs = await Promise.all([page, active].map(describe));
      return { readResults: [{ type: "browser_state", state: { tabs } }] };
    },
  };
  return Object.entries(actions).map(([name, action]) => ({
    ...piTool(name),
    async execute(_id, input) {
      const { text = "ok", readResults } = (await action(input)) ?? {};
      return { content: [{ type: "text", text }], details: { statusText: "Actions executed.", readResults } };
    },
  }));
}

async function runBrowserLoop(scene, calls) {
  const ran = [];
  const turns = [...calls.map((call) => [call]), "Done."];
  const { harness } = await scriptedHarness(browserLoopTools(scene, ran), turns);
  gateHarness(harness, scene.gate);
  await harness.prompt("Go.");
  return ran;
}

const click = (ref, more) => ["browser_click", { ref, ...more }];
const TO_POP_UP = [["browser_navigate", { url: "/form" }], ["browser_snapshot"], click("e1")];

const ADAPTERS = { kernelPage: undefined, playwrightPage: (page) => ({ page: playwrightPage(page) }) };

for (const [name, options] of Object.entries(ADAPTERS)) {
  test(`browser-loop on ${name}: after a pop-up, a click is checked on the tab that it navigated`, async (t) => {
    assert.deepEqual(await runBrowserLoop(await setUp(t, options), [...TO_POP_UP, click("e2")]), ["e1"]);
  });

  test(`browser-loop on ${name}: so it is on the tab that it started with`, async (t) => {
    const scene = await setUp(t, options);
    await scene.open("/form");
    assert.deepEqual(await runBrowserLoop(scene, [...TO_POP_UP.slice(1), click("e2")]), ["e1"]);
  });

  test(`browser-loop on ${name}: a switch of tabs is followed, and a call's tab_id wins`, async (t) => {
    const scene = await setUp(t, options);
    const tab_id = (await targetIdOf(scene.page)).slice(0, 10);
    const calls = [...TO_POP_UP, ["browser_switch_tab"], click("e3"), click("e4", { tab_id })];
    assert.deepEqual(await runBrowserLoop(scene, calls), ["e1", "e3"]);
  });
}
