// On a site with no captcha, a script with the gate can't be told from one without. Each script is a seeded shuffle
// of pieces. FUZZ_SEED and FUZZ_RUNS try others.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { createGate } from "captcha-gate";
import * as playwright from "captcha-gate/playwright";
import * as puppeteer from "captcha-gate/puppeteer";
import { launchPlaywright, launchPuppeteer } from "../support/browser.mjs";
import { dice } from "../support/dice.mjs";
import { PLAYWRIGHT_PIECES, PUPPETEER_PIECES } from "../support/honest-scripts.mjs";
import { honestSite } from "../support/honest-site.mjs";

const FIRST_SEED = Number(process.env.FUZZ_SEED ?? 1);
const RUNS = Number(process.env.FUZZ_RUNS ?? 1);
/** A gate that waited for a slow page would hang, so no test here needs a clock. */
const PATIENT = { graceMs: 600_000, timeoutMs: 1_200_000 };
const HUNG_MS = 60_000;
const EVENTS = ["domcontentloaded", "load", "dialog", "download", "popup", "framenavigated", "request"];

const tracesDir = mkdtempSync(join(tmpdir(), "traces-"));
after(() => rmSync(tracesDir, { recursive: true }));

/** Starts Playwright's trace, and returns a function that gives the calls in it. */
async function trace(context) {
  const name = randomUUID();
  await context.tracing.start({ name, live: true });
  return async () => {
    await context.tracing.stop();
    const lines = readFileSync(join(tracesDir, `${name}.trace`), "utf8").match(/.+/g);
    const calls = lines.map((line) => JSON.parse(line)).filter(({ type }) => type === "before");
    assert.ok(calls.length > 50);
    return calls.map(({ method, params }) => `${method} ${params?.selector ?? ""}`);
  };
}

const DRIVERS = {
  Playwright: {
    pieces: PLAYWRIGHT_PIECES,
    launch: () => launchPlaywright([], { tracesDir }),
    trace,
    newContext: (browser) => browser.newContext(),
    adapter: playwright.playwrightPage,
    gatePage: playwright.gatePage,
  },
  Puppeteer: {
    pieces: PUPPETEER_PIECES,
    launch: launchPuppeteer,
    newContext: (browser) => browser.createBrowserContext(),
    adapter: puppeteer.puppeteerPage,
    gatePage: puppeteer.gatePage,
  },
};

function describeValue(value) {
  if (Array.isArray(value)) return value.map(describeValue);
  return value?.status ? `${value.status()} ${value.url()}` : value;
}

/** How often a driver tried again depends on timing, so only the start of its call log is compared. */
function describeError(error) {
  const lines = stripVTControlCharacters(error.message).split("\n");
  const scriptsLine = /honest-scripts\.mjs:\d+/.exec(error.stack)?.[0];
  assert.doesNotMatch(error.stack ?? "", /\/dist\//);
  // Puppeteer's stacks reach the script only where the call was awaited.
  return [error.constructor.name, error.name, ...lines.slice(0, 3), /^\w+\.[\w$]+: /.test(lines[0]) && scriptsLine];
}

function shuffled(names, roll) {
  const left = [...names];
  return names.map(() => left.splice(roll(left.length), 1)[0]);
}

/** Gives what the script saw and what the server heard, for each piece. */
async function play(driver, browser, seed, isGated) {
  const [site, context] = await Promise.all([honestSite(), driver.newContext(browser)]);
  const tracedCalls = await driver.trace?.(context);
  const raw = await context.newPage();
  const listeners = () => EVENTS.map((event) => raw.listenerCount(event));
  let seen = [];
  for (const event of ["load", "dialog", "download", "popup"]) raw.on(event, () => seen.push(event));
  const gate = isGated && createGate({ page: driver.adapter(raw), handler: () => seen.push("a person"), ...PATIENT });
  const page = gate ? driver.gatePage(raw, gate) : raw;
  const outcomes = [];
  const note = async (call) => outcomes.push(await Promise.resolve(call).then(describeValue, describeError));
  const roll = dice(seed);
  const story = [];
  try {
    await page.goto(site.url);
    for (const name of shuffled(Object.keys(driver.pieces), roll)) {
      const hung = sleep(HUNG_MS, undefined, { ref: false }).then(() =>
        assert.fail(`Seed ${seed} hung at "${name}", ${isGated ? "with" : "without"} the gate`),
      );
      await Promise.race([driver.pieces[name]({ page, note, roll, site, url: site.url }), hung]);
      story.push({ name, outcomes: outcomes.splice(0), events: seen, requests: site.requests.splice(0).sort() });
      seen = [];
    }
    if (gate) gate.close();
    story.push({ listeners: listeners(), trace: await tracedCalls?.() });
    assert.equal(await page.title(), "Shop");
  } finally {
    if (gate) gate.close();
    await context.close();
    await site.close();
  }
  return JSON.parse(JSON.stringify(story).replaceAll(site.url, ""));
}

describe("with and without the gate", { concurrency: true }, () => {
  for (const [name, driver] of Object.entries(DRIVERS)) {
    const launched = driver.launch();
    after(async () => (await launched).close());

    test(`a ${name} script has the same results, errors, events and requests`, async () => {
      const browser = await launched;
      for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
        const [plain, gated] = await Promise.all([false, true].map((isGated) => play(driver, browser, seed, isGated)));
        assert.deepEqual({ seed, story: gated }, { seed, story: plain });
      }
    });
  }
});
