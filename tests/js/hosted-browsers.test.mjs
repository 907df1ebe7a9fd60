// Browserbase, Browserless and Browser Use: real Playwright, Puppeteer and Chromium, and a relay for the vendor.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { createGate } from "captcha-gate";
import { browserUseTelemetry } from "captcha-gate/browser-use";
import { browserbaseTelemetry } from "captcha-gate/browserbase";
import { browserlessTelemetry } from "captcha-gate/browserless";
import { playwrightPage } from "captcha-gate/playwright";
import { puppeteerPage } from "captcha-gate/puppeteer";
import { chromium } from "playwright-core";
import { connect } from "puppeteer-core";
import { WebSocket } from "ws";
import { altchaSite, openForm, tickBox } from "../support/altcha.mjs";
import { cdpRelay } from "../support/cdp-relay.mjs";
import { record, until } from "../support/sources.mjs";

const [relay, site] = await Promise.all([cdpRelay(), altchaSite()]);
after(() => Promise.all([relay.close(), site.close()]));

const LIBRARIES = {
  async Playwright(t) {
    const browser = await chromium.connectOverCDP(relay.wsUrl);
    t.after(() => browser.close());
    const [tabs] = browser.contexts();
    const browserUse = () => browserUseTelemetry(relay.url, { WebSocket });
    return { tabs, browserUse, adapt: playwrightPage, session: (page) => tabs.newCDPSession(page) };
  },
  async Puppeteer(t) {
    const tabs = await connect({ browserWSEndpoint: relay.wsUrl });
    t.after(() => tabs.disconnect());
    const browserUse = () => browserUseTelemetry(tabs);
    return { tabs, browserUse, adapt: puppeteerPage, session: (page) => page.createCDPSession() };
  },
};

const print = (page, word) => page.evaluate((text) => console.log(text), `browserbase-solving-${word}`);

/** How each vendor's solver speaks of one tab. */
const VENDORS = {
  browserbase: {
    source: ({ tabs }) => browserbaseTelemetry(tabs),
    start: ({ page }) => print(page, "started"),
    finish: ({ page }, solved) => print(page, solved ? "finished" : "errored"),
  },
  browserless: {
    source: ({ tabs }) => browserlessTelemetry(tabs),
    start: ({ targetId }) =>
      relay.sendToTab(targetId, "Browserless.captchaFound", { type: "altcha", status: "solving" }),
    finish: ({ targetId }, solved) =>
      relay.sendToTab(targetId, "Browserless.captchaAutoSolved", {
        solved,
        time: 1500,
        token: "SECRET",
        error: "SECRET",
      }),
  },
  "browser-use": {
    source: ({ browserUse }) => browserUse(),
    start: ({ targetId }) =>
      relay.broadcast("BrowserUse.captchaSolverStarted", { targetId, vendor: "altcha", startedAt: Date.now() }),
    finish: ({ targetId }, success) =>
      relay.broadcast("BrowserUse.captchaSolverFinished", {
        ...{ targetId, vendor: "altcha", url: "http://127.0.0.1/?SECRET" },
        ...{ success, durationMs: 1500, finishedAt: Date.now() },
      }),
  },
};

async function openTab({ tabs, session }) {
  const page = await tabs.newPage();
  const { targetInfo } = await (await session(page)).send("Target.getTargetInfo");
  return { page, targetId: targetInfo.targetId };
}

async function gateOn(t, library, tab, source, options) {
  const patient = { taskTimeoutMs: 60_000, probeTimeoutMs: 30_000, graceMs: 100 };
  const gate = createGate({ page: library.adapt(tab.page), sources: [source], ...patient, ...options });
  t.after(() => gate.close());
  await until(() => gate.stats().sources[source.name].state === "live");
  return gate;
}

for (const [libraryName, open] of Object.entries(LIBRARIES)) {
  describe(libraryName, () => {
    for (const [name, vendor] of Object.entries(VENDORS)) {
      test(`${name}: a failed solve blocks, and the next one holds until the page has its token`, async (t) => {
        const library = await open(t);
        const tab = await openTab(library);
        const gate = await gateOn(t, library, tab, vendor.source(library));
        await openForm(tab.page, site);

        await vendor.start(tab);
        await until(() => gate.holding);
        const first = gate.check();
        await vendor.finish(tab, false);
        const { decision, status } = await first;
        assert.deepEqual([decision, status], ["block", "failure"]);

        await vendor.start(tab);
        await until(() => gate.holding);
        const second = gate.check();
        await tickBox(tab.page);
        await vendor.finish(tab, true);
        assert.equal((await second).decision, "allow");
        await tab.page.close();
      });

      test(`${name}: tabs opened later are told apart, and no secret is passed on`, async (t) => {
        const library = await open(t);
        const heard = record(t, vendor.source(library));
        await heard.live();
        const [one, two] = [await openTab(library), await openTab(library)];
        // A round trip, by which time the source has attached to both tabs.
        await Promise.all([one, two].map(({ page }) => page.goto(`${site.url}/plain`)));
        const steps = [() => vendor.start(one), () => vendor.start(two), () => vendor.finish(one, true)];
        for (const [index, step] of steps.entries()) {
          await step();
          await heard.count(index + 1);
        }
        const [a, b, end] = heard.events;
        assert.ok(a.scope && b.scope && a.scope !== b.scope);
        assert.deepEqual([end.type, end.scope, end.status], ["solve_finished", a.scope, "success"]);
        assert.doesNotMatch(JSON.stringify(heard.events), /SECRET/);

        heard.stop();
        await vendor.start(one);
        await Promise.all([one.page.close(), two.page.close()]);
        assert.equal(heard.events.length, 3);
      });
    }

    for (const [name, vendor] of Object.entries(VENDORS)) {
      // A connection of its own can't know the driver's pages.
      const namesTabs = name !== "browser-use" || libraryName === "Puppeteer";
      test(`${name}: a solve holds ${namesTabs ? "its own tab alone" : "every tab"}`, async (t) => {
        const library = await open(t);
        const [solving, other] = [await openTab(library), await openTab(library)];
        await Promise.all([solving, other].map(({ page }) => page.goto(`${site.url}/plain`)));
        const gate = await gateOn(t, library, solving, vendor.source(library));
        const decisionOn = async ({ page }) => (await gate.check({ tab: page, maxHoldMs: 1_500 })).decision;
        for (const { page } of [solving, other]) await gate.check({ tab: page });
        await vendor.start(solving);
        await until(() => gate.holding);
        assert.deepEqual(await Promise.all([solving, other].map(decisionOn)), ["block", namesTabs ? "allow" : "block"]);
        await Promise.all([solving.page.close(), other.page.close()]);
      });
    }

    test("a source on one page ends when that page closes", async (t) => {
      const { page } = await openTab(await open(t));
      const heard = record(t, browserbaseTelemetry(page));
      await print(page, "started");
      await heard.count(1);
      await page.close();
      await until(() => heard.states.at(-1) === "ended");
    });
  });
}

describe("a page that prints Browserbase's words", () => {
  async function setUp(t, options) {
    const library = await LIBRARIES.Playwright(t);
    const tab = await openTab(library);
    return { page: tab.page, gate: await gateOn(t, library, tab, browserbaseTelemetry(tab.page), options) };
  }

  test("can't pass off an unsolved widget as cleared", async (t) => {
    const { page, gate } = await setUp(t);
    await openForm(page, site);
    await print(page, "started");
    await until(() => gate.holding);
    const verdict = gate.check();
    await print(page, "finished");
    assert.equal((await verdict).decision, "block");
    await page.close();
  });

  for (const words of [["started"], ["errored", "started"]]) {
    test(`can't hold the agent for ever by repeating ${words.join(" and ")}`, { timeout: 60_000 }, async (t) => {
      const { page, gate } = await setUp(t, { taskTimeoutMs: 300, timeoutMs: 600 });
      await page.goto(`${site.url}/plain`);
      await page.evaluate((words) => {
        setInterval(() => words.map((word) => console.log(`browserbase-solving-${word}`)), 20);
      }, words);
      await until(() => gate.stats().sources.browserbase.events > 0);
      await until(async () => (await gate.check()).decision === "allow");
      await page.close();
    });
  }
});

test("browserless: a repeated start says that the solve goes on", async (t) => {
  const tab = await openTab(await LIBRARIES.Puppeteer(t));
  const heard = record(t, browserlessTelemetry(tab.page));
  await heard.live();
  const { start, finish } = VENDORS.browserless;
  for (const step of [start, start, finish, start]) step(tab, true);
  await heard.count(5);
  const types = heard.events.map(({ type }) => type.replace("solve_", ""));
  assert.deepEqual(types, ["started", "started", "progress", "finished", "started"]);
  await tab.page.close();
});

test("a source's own deadline applies unless the user sets one", async (t) => {
  const library = await LIBRARIES.Puppeteer(t);
  const { browserbase, browserless } = VENDORS;
  const deadlines = [browserbase, browserless].map((vendor) => vendor.source(library).taskTimeoutMs);
  assert.deepEqual(deadlines, [30_000, 30_000]);

  for (const [options, holds] of [
    [{}, true],
    [{ taskTimeoutMs: 20_000 }, false],
  ]) {
    const startedLongAgo = (sink) => sink.emit({ type: "solve_started", scope: "tab" }, 60_000);
    const gate = createGate({ sources: [{ ...library.browserUse(), start: startedLongAgo }], ...options });
    assert.equal(gate.holding, holds);
    gate.close();
  }
});

test("browserless: an end without `solved` is no success", async (t) => {
  const tab = await openTab(await LIBRARIES.Puppeteer(t));
  const heard = record(t, browserlessTelemetry(tab.page));
  await heard.live();
  relay.sendToTab(tab.targetId, "Browserless.captchaAutoSolved", { solved: "true", time: "soon" });
  await heard.count(1);
  assert.deepEqual([heard.events[0].status, heard.events[0].durationMs], ["unknown", undefined]);
  await tab.page.close();
});

test("browser-use: its own connection outlives junk, a cut and a silence, and is closed at the end", async (t) => {
  await until(() => relay.clients.size === 0);
  const heard = record(t, browserUseTelemetry(relay.wsUrl, { WebSocket, silenceMs: 900 }));
  const faults = [(client) => client.terminate(), (client) => Object.assign(client, { muted: true })];
  for (const fault of faults) {
    await heard.live();
    const known = heard.details.length;
    for (const client of relay.clients) fault(client);
    await until(() => heard.details.length > known);
  }
  await heard.live();
  assert.ok(heard.details.includes("nothing heard for 900 ms"));
  for (const client of relay.clients) client.send("{junk");
  VENDORS["browser-use"].start({ targetId: "tab" });
  await heard.count(2);
  assert.deepEqual([heard.events[0], heard.events[1].scope], [null, "tab"]);
  heard.stop();
  await until(() => relay.clients.size === 0);
});

test("browser-use: an unknown session ends the source", async (t) => {
  const heard = record(t, browserUseTelemetry(`${relay.url}/gone`, { WebSocket }));
  await heard.done;
  assert.deepEqual([heard.states.at(-1), heard.details[0].slice(0, 8)], ["ended", "HTTP 404"]);
});

test("wrong arguments throw, saying what is taken", async (t) => {
  const { tabs } = await LIBRARIES.Playwright(t);
  assert.throws(() => browserbaseTelemetry(tabs.browser()), /takes a Playwright BrowserContext/);
  assert.throws(() => browserlessTelemetry(undefined), /takes a Playwright BrowserContext/);
  assert.throws(() => browserUseTelemetry(tabs), /with Playwright, the session's CDP URL/);
  assert.throws(() => browserUseTelemetry("session-id", { WebSocket }), /CDP URL must be/);
  assert.throws(() => browserUseTelemetry(relay.wsUrl, { WebSocket: null }), /option "WebSocket" takes/);
});
