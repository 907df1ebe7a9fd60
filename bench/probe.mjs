// What the live probe costs: time beside an empty page.evaluate, bytes sent to the browser, CPU during holds, and
// the delay after a solve. BENCH_BASELINE may name the folder of another build, which is then measured in the same run.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { createGate } from "captcha-gate";
import { playwrightPage } from "captcha-gate/playwright";
import { chromium } from "playwright-core";
import { launchPlaywright } from "../tests/support/browser.mjs";
import { cdpRelay } from "../tests/support/cdp-relay.mjs";
import { noSavedPages, savedPages, showOffline } from "../tests/support/saved-pages.mjs";
import { serve } from "../tests/support/server.mjs";
import { factsOf } from "../tests/support/sighting.mjs";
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

const BUILDS = [{ name: "this build", createGate, playwrightPage, call: { target: "button" } }];
if (process.env.BENCH_BASELINE) {
  const load = (file) => import(pathToFileURL(join(process.env.BENCH_BASELINE, "dist", file)));
  BUILDS.push({ name: "baseline", ...(await load("index.js")), ...(await load("adapters/playwright.js")) });
}

/** Starts a call that stays held until the form has its token, or until `end`. */
async function hold(page, build) {
  await page.goto(`${site.url}/form`);
  const stop = new AbortController();
  let gate;
  let verdict;
  await new Promise((asked) => {
    gate = build.createGate({ page: build.playwrightPage(page), handler: () => void asked(), probeTimeoutMs: 60_000 });
    verdict = gate.check({ ...build.call, signal: stop.signal }).catch(() => {});
  });
  function end() {
    stop.abort();
    gate.close();
  }
  return { verdict, end };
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
    const [bare, , probe] = await timeInTurns([empty, touch, () => factsOf(adapter)], rounds);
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

async function measureBytes(relay, browser, build) {
  const page = await browser.contexts()[0].newPage();
  async function kilobytes(work, times = 1) {
    const before = relay.bytes();
    for (let time = 0; time < times; time++) await work();
    return ((relay.bytes() - before) / times / 1000).toFixed(1);
  }
  await page.goto(`${site.url}/shop`);
  const gate = build.createGate({ page: build.playwrightPage(page), probeTimeoutMs: 60_000 });
  const first = await kilobytes(() => gate.check());
  const repeated = await kilobytes(() => gate.check(), 20);
  await sleep(11_000);
  const later = await kilobytes(() => gate.check());
  gate.close();
  const { end } = await hold(page, build);
  await sleep(1000);
  const held = await kilobytes(() => sleep(1000), (2 * HOLD_MS) / 1000);
  end();
  await page.close();
  return {
    "KB sent for the first check of a document": first,
    "KB sent for a repeated check": repeated,
    "KB sent for a check after 11 s": later,
    "KB sent each second of a hold": held,
  };
}

/** Node's and Chromium's together. */
async function measureCpu(browser, build) {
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
  const holds = [];
  for (let count = 0; count < 10; count++) holds.push(await hold(await context.newPage(), build));
  const held = await percentOfCore();
  for (const { end } of holds) end();
  const idle = await percentOfCore();
  await context.close();
  return { "% of a core for ten held pages": held, "% of a core for the same pages with no gate": idle };
}

async function measureRelease(browser, build) {
  const page = await browser.newPage();
  const delays = [];
  for (let round = 0; round < 40; round++) {
    const { verdict, end } = await hold(page, build);
    const releasedAt = verdict.then(Date.now);
    await sleep(200 + 7 * round);
    const solvedAt = await page.evaluate(() => {
      document.querySelector("textarea").value = "token";
      return Date.now();
    });
    delays.push((await releasedAt) - solvedAt);
    end();
  }
  await page.close();
  delays.sort((one, other) => one - other);
  return { "ms from a token to the verdict, median": median(delays), "the same, p95": delays[37] };
}

async function measureBuilds(browser) {
  const relay = await cdpRelay();
  try {
    const relayed = await chromium.connectOverCDP(relay.url);
    const columns = [];
    for (const build of BUILDS) {
      columns.push({
        ...(await measureBytes(relay, relayed, build)),
        ...(await measureCpu(browser, build)),
        ...(await measureRelease(browser, build)),
      });
    }
    printTable("A page with five frames", [
      ["", ...BUILDS.map(({ name }) => name)],
      ...Object.keys(columns[0]).map((line) => [line, ...columns.map((column) => column[line])]),
    ]);
    await relayed.close();
  } finally {
    await relay.close();
  }
}

const browser = await launchPlaywright();
try {
  await measureTime(browser);
  await measureBuilds(browser);
} finally {
  await Promise.all([browser.close(), site.close()]);
}
