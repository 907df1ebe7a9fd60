// What gatePage adds on pages with no captcha. Each step is taken in turns with and without the gate, on loopback and
// through a relay that delays each message. BENCH_ONLY may hold a pattern for the driver's and the step's name.
import { setTimeout as sleep } from "node:timers/promises";
import { createGate } from "captcha-gate";
import * as forPlaywright from "captcha-gate/playwright";
import * as forPuppeteer from "captcha-gate/puppeteer";
import { chromium } from "playwright-core";
import { connect } from "puppeteer-core";
import { launchPuppeteer } from "../tests/support/browser.mjs";
import { relayTo } from "../tests/support/cdp-relay.mjs";
import { serve } from "../tests/support/server.mjs";
import { median, printTable } from "./timing.mjs";

const DELAY_MS = 40;
const BUSY_MS = 8000;
const only = new RegExp(process.env.BENCH_ONLY ?? "");

const CARD = '<div class="card"><a href="#item">An item</a><span>Its price</span><p>What it is for</p></div>';
const SHOP = `<button type="button" id="sort">Sort</button><form onsubmit="event.preventDefault()">
  <input id="query" name="query"><input name="from"><input name="to"><button id="send">Send</button></form>
  ${CARD.repeat(250)}`;
const FILES = {
  "/picture": ["image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg"><circle cx="50" cy="50" r="40"/></svg>'],
  "/json": ["application/json", '{"items":[]}'],
};
const PAGES = {
  "/shop": SHOP,
  "/advert": '<a href="/shop">An advert</a>',
  "/stalled": `<p>Opening hours</p><script src="/never"></script>`,
  "/canvas": '<canvas></canvas><script>document.querySelector("canvas").getContext("2d").fillRect(0,0,99,99)</script>',
  "/long": CARD.repeat(12_500),
  "/blank": "",
  "/scripted": "<script>window.app = {}</script>",
  "/busy": `<p id="clock"></p>${SHOP}<script>
    setInterval(() => clock.replaceChildren(Math.random().toString(36)), 1000 / 60)</script>`,
};
const site = await serve(({ url }, response) => {
  const [path] = url.split("?");
  if (path === "/never") return;
  const [type, body] = FILES[path] ?? ["text/html", `<!doctype html>${PAGES[path]}`];
  response.writeHead(200, { "content-type": type }).end(body);
});
const advert = `<iframe src="${site.url.replace("127.0.0.1", "localhost")}/advert" width="200" height="50"></iframe>`;
PAGES["/adverts"] = SHOP + advert.repeat(30);

let visits = 0;
const visit = (path, options) => (page) => page.goto(`${site.url}${path}?${++visits}`, options);

/** `bounds` are the most that the gate may add. `only` names the one driver that can take the step. */
const STEPS = [
  { name: "A navigation", run: visit("/shop"), bounds: { trips: 1, kb: 8 }, rounds: 7 },
  ...Object.entries({
    "A click": (page) => page.click("#sort"),
    "A click that sends a form": (page) => page.click("#send"),
    "A click at a point": (page) => page.mouse.click(20, 15),
    "A fill": (page) => page.locator("#query").fill(`${++visits % 10}`),
    "A key press": (page) => page.keyboard.press("a"),
    "Typing at the focus": (page) => page.keyboard.type("a"),
  }).map(([name, run]) => ({ name, first: visit("/shop"), run, bounds: { trips: 1, kb: 3 } })),
  { name: "30 frames of another site", run: visit("/adverts"), bounds: { trips: 4, kb: 500 } },
  { name: "A stalled page", run: visit("/stalled", { waitUntil: "commit" }), bounds: { ms: 500 }, only: "Playwright" },
  ...Object.entries({
    "A canvas": "/canvas",
    "A picture": "/picture",
    JSON: "/json",
    "A PDF": "/pdf",
    "50,000 elements": "/long",
    "A blank page": "/blank",
    "A blank page with a script": "/scripted",
  }).map(([name, path]) => ({ name, run: visit(path), bounds: { ms: 500 } })),
  {
    name: "Its first action",
    before: visit("/scripted"),
    run: (page) => page.mouse.click(5, 5),
    bounds: { ms: 2000 },
  },
];

const DRIVERS = {
  Playwright: {
    connect: (url) => chromium.connectOverCDP(url),
    newContext: (browser) => browser.newContext(),
    disconnect: (browser) => browser.close(),
    session: (page) => page.context().newCDPSession(page),
    adapt: forPlaywright.playwrightPage,
    gatePage: forPlaywright.gatePage,
  },
  Puppeteer: {
    connect: (browserWSEndpoint) => connect({ browserWSEndpoint }),
    newContext: (browser) => browser.createBrowserContext(),
    disconnect: (browser) => browser.disconnect(),
    session: (page) => page.createCDPSession(),
    adapt: forPuppeteer.puppeteerPage,
    gatePage: forPuppeteer.gatePage,
  },
};

/** Gives `work` a page with no gate and one with a gate, each in a context of its own. */
async function withPages(endpoint, driver, delayMs, work) {
  const relay = await relayTo(endpoint, { delayMs });
  const browser = await driver.connect(relay.wsUrl);
  const contexts = [await driver.newContext(browser), await driver.newContext(browser)];
  const [bare, page] = await Promise.all(contexts.map((context) => context.newPage()));
  const gate = createGate({ page: driver.adapt(page) });
  try {
    return await work([bare, driver.gatePage(page, gate)], relay);
  } finally {
    gate.close();
    for (const context of contexts) await context.close();
    await driver.disconnect(browser);
    await relay.close();
  }
}

/** What comes after a step has returned is part of its traffic. */
async function untilSilent(relay) {
  for (let bytes; bytes !== relay.bytes(); await sleep(3 * DELAY_MS)) bytes = relay.bytes();
}

async function added({ first, before, run, rounds = 3 }, pages, relay) {
  const samples = pages.map(() => []);
  for (const page of pages) await first?.(page);
  // The first round warms up.
  for (let round = 0; round <= rounds; round++) {
    for (const [index, page] of pages.entries()) {
      await untilSilent(relay);
      await before?.(page);
      const [startedAt, bytes, tripsBefore] = [performance.now(), relay.bytes(), relay.trips()];
      await run(page);
      const [ms, trips] = [performance.now() - startedAt, relay.trips() - tripsBefore];
      await untilSilent(relay);
      if (round > 0) samples[index].push({ ms, trips, kb: (relay.bytes() - bytes) / 1000 });
    }
  }
  const [bare, gated] = samples;
  const difference = (key) => median(gated.map((sample, round) => sample[key] - bare[round][key]));
  return { ms: difference("ms"), trips: difference("trips"), kb: difference("kb") };
}

async function measureSteps(endpoint, name, driver) {
  const steps = STEPS.filter((step) => (step.only ?? name) === name && only.test(`${name} ${step.name}`));
  async function measureAll(pages, relay) {
    const results = [];
    for (const step of steps) results.push(await added(step, pages, relay));
    return results;
  }
  if (steps.length === 0) return;
  const near = await withPages(endpoint, driver, 0, measureAll);
  const far = await withPages(endpoint, driver, DELAY_MS, measureAll);
  const rows = steps.map(({ name, bounds }, index) => {
    const { trips } = far[index];
    const ms = Math.max(near[index].ms, far[index].ms);
    const kb = Math.max(near[index].kb, far[index].kb);
    const found = { trips, ms, kb };
    const over = Object.keys(bounds).filter((key) => found[key] > bounds[key]);
    const limit = Object.entries(bounds).map(([key, most]) => `${most} ${key}`);
    const cells = [near[index].ms.toFixed(0), far[index].ms.toFixed(0), trips, kb.toFixed(2)];
    return [name, ...cells, limit.join(", "), over.length === 0 ? "met" : `OVER in ${over.join(", ")}`];
  });
  printTable(`${name}: what the gate adds, medians`, [
    ["", "ms on loopback", `ms at ${DELAY_MS} ms each way`, "round trips", "KB", "limit", ""],
    ...rows,
  ]);
}

async function measureBusyPage(endpoint, name, driver) {
  if (!only.test(`${name} A busy page`)) return;
  const [bare, gated] = await withPages(endpoint, driver, 0, async (pages, relay) => {
    const results = [];
    for (const page of pages) {
      await visit("/busy")(page);
      await page.click("button");
      const session = await driver.session(page);
      await session.send("Performance.enable", { timeDomain: "threadTicks" });
      const busySeconds = async () =>
        (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
      const [seconds, bytes] = [await busySeconds(), relay.bytes()];
      await sleep(BUSY_MS);
      const kb = (relay.bytes() - bytes) / BUSY_MS;
      results.push({ kb, percent: (((await busySeconds()) - seconds) * 100_000) / BUSY_MS });
      await visit("/shop")(page);
    }
    return results;
  });
  printTable(`${name}: a page that changes 60 times a second, with no call waiting`, [
    ["", "no gate", "gate", "the gate may add"],
    ["KB a second", bare.kb.toFixed(2), gated.kb.toFixed(2), 1],
    ["% of its main thread", bare.percent.toFixed(1), gated.percent.toFixed(1), 2],
  ]);
}

const browser = await launchPuppeteer();
const endpoint = browser.wsEndpoint();
try {
  const printed = await browser.newPage();
  await printed.setContent("<p>A leaflet");
  FILES["/pdf"] = ["application/pdf", await printed.pdf()];
  await printed.close();
  // Only the measured driver is attached.
  await browser.disconnect();
  for (const [name, driver] of Object.entries(DRIVERS)) {
    await measureSteps(endpoint, name, driver);
    await measureBusyPage(endpoint, name, driver);
  }
} finally {
  await (await connect({ browserWSEndpoint: endpoint })).close();
  await site.close();
}
