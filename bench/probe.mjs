// What the live probe costs: time beside an empty page.evaluate, bytes sent to the browser, and CPU during holds.
import { setTimeout as sleep } from "node:timers/promises";
import { createGate } from "captcha-gate";
import { playwrightPage } from "captcha-gate/playwright";
import { chromium } from "playwright-core";
import { launchPlaywright } from "../tests/support/browser.mjs";
import { cdpRelay } from "../tests/support/cdp-relay.mjs";
import { noSavedPages, savedPages, showOffline } from "../tests/support/saved-pages.mjs";
import { serve } from "../tests/support/server.mjs";
import { median, printTable, timeInTurns } from "./timing.mjs";

const HOLD_MS = 10_000;
const CARD = '<div class="card"><a href="/item">An item</a><span>Its price</span><p>What it is for</p></div>';
const FRAMES = '<iframe src="/advert" width="200" height="100"></iframe>'.repeat(5);
const PAGES = {
  "/advert": "<p>An advert",
  "/shop": `${FRAMES}${CARD.repeat(250)}`,
  "/form": `${FRAMES}<form><input name="email"><div class="g-recaptcha" data-sitekey="k">
    <iframe src="/recaptcha/api2/anchor" width="304" height="78"></iframe>
    <textarea hidden name="g-recaptcha-response"></textarea></div><button>Send</button></form>`,
};

const site = await serve((request, response) => {
  response.writeHead(200, { "content-type": "text/html" }).end(`<!doctype html>${PAGES[request.url] ?? "<p>Frame"}`);
});

/** Starts a call that stays held. The function that it gives ends the hold. */
async function hold(page) {
  await page.goto(`${site.url}/form`);
  const stop = new AbortController();
  let gate;
  await new Promise((handler) => {
    gate = createGate({ page: playwrightPage(page), handler: () => void handler(), probeTimeoutMs: 60_000 });
    gate.check({ target: "button", signal: stop.signal }).catch(() => {});
  });
  return () => {
    stop.abort();
    gate.close();
  };
}

async function measureTime(browser) {
  const page = await browser.newPage();
  const adapter = playwrightPage(page);
  const empty = () => page.evaluate(() => {});
  // Any change makes the probe read the whole page again.
  const touch = () => page.evaluate(() => void document.documentElement.toggleAttribute("data-touched"));

  await page.goto(`${site.url}/shop`);
  const gate = createGate({ page: adapter });
  const around = async () => [await gate.check({ target: "a" }), await gate.checkAfter()];
  const [bare, unchanged] = await timeInTurns([empty, around], 200, 20);
  const [changedBare, , changed] = await timeInTurns([empty, touch, around], 200, 20);
  gate.close();
  printTable("A check before and after an action, on a page of 1,000 elements and five frames", [
    ["", "ms", "in empty evaluates"],
    ["the page is as it was", unchanged.toFixed(2), (unchanged / bare).toFixed(1)],
    ["the page has changed", changed.toFixed(2), (changed / changedBare).toFixed(1)],
  ]);

  async function measure(html, rounds) {
    await showOffline(page, html);
    const [bare, , probe] = await timeInTurns([empty, touch, () => adapter.probe()], rounds);
    return { bare, probe, ratio: probe / bare };
  }
  if (noSavedPages) {
    console.log(`\nA whole reading of saved pages: skipped, ${noSavedPages}`);
  } else {
    const results = [];
    for (const { input } of savedPages().filter(({ kind }) => kind === "none")) {
      results.push(await measure(input.html, 15));
    }
    const middle = (key) => median(results.map((result) => result[key])).toFixed(2);
    const worst = Math.max(...results.map(({ probe }) => probe)).toFixed(2);
    printTable(`A whole reading of ${results.length} ordinary saved pages, medians`, [
      ["empty evaluate, ms", "probe, ms", "ratio", "slowest page, ms"],
      [middle("bare"), middle("probe"), middle("ratio"), worst],
    ]);
  }

  const rows = [["elements", "probe, ms", "µs an element, above an empty evaluate"]];
  for (const elements of [1000, 10_000, 100_000]) {
    const { bare, probe } = await measure(CARD.repeat(elements / 4), 9);
    rows.push([elements, probe.toFixed(2), (((probe - bare) * 1000) / elements).toFixed(2)]);
  }
  printTable("A whole reading by size of page", rows);
  await page.close();
}

async function measureBytes() {
  const relay = await cdpRelay();
  try {
    const browser = await chromium.connectOverCDP(relay.url);
    const page = await browser.contexts()[0].newPage();
    async function kilobytes(work, times = 1) {
      const before = relay.bytesSent();
      for (let time = 0; time < times; time++) await work();
      return ((relay.bytesSent() - before) / times / 1000).toFixed(1);
    }
    await page.goto(`${site.url}/shop`);
    const gate = createGate({ page: playwrightPage(page), probeTimeoutMs: 60_000 });
    const first = await kilobytes(() => gate.check());
    const repeated = await kilobytes(() => gate.check(), 20);
    await sleep(11_000);
    const later = await kilobytes(() => gate.check());
    gate.close();
    const release = await hold(page);
    await sleep(1000);
    const held = await kilobytes(() => sleep(1000), (2 * HOLD_MS) / 1000);
    release();
    printTable("Sent to the browser, on a page with five frames", [
      ["", "KB"],
      ["the first check of a document", first],
      ["a repeated check", repeated],
      ["a check after a long pause", later],
      ["each second of a hold", held],
    ]);
    await browser.close();
  } finally {
    await relay.close();
  }
}

async function measureCpu(browser) {
  const session = await browser.newBrowserCDPSession();
  async function cpuSeconds() {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    const { user, system } = process.cpuUsage();
    return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, (user + system) / 1e6);
  }
  async function percentOfCore() {
    await sleep(3000);
    const [before, started] = [await cpuSeconds(), performance.now()];
    await sleep(HOLD_MS);
    return ((((await cpuSeconds()) - before) * 100_000) / (performance.now() - started)).toFixed(1);
  }
  const context = await browser.newContext();
  const releases = [];
  for (let count = 0; count < 10; count++) releases.push(await hold(await context.newPage()));
  const held = await percentOfCore();
  for (const release of releases) release();
  printTable("CPU for ten pages with five frames each, Node and Chromium together", [
    ["", "% of a core"],
    ["held", held],
    ["open, with no gate", await percentOfCore()],
  ]);
}

const browser = await launchPlaywright();
try {
  await measureTime(browser);
  await measureBytes();
  await measureCpu(browser);
} finally {
  await Promise.all([browser.close(), site.close()]);
}
