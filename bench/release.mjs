// From a real widget's token to the verdict, in local Chromium with no telemetry.
import { setTimeout as sleep } from "node:timers/promises";
import { createGate } from "captcha-gate";
import { playwrightPage } from "captcha-gate/playwright";
import { altchaSite, openForm, tickBox } from "../tests/support/altcha.mjs";
import { launchPlaywright } from "../tests/support/browser.mjs";
import { median, printTable } from "./timing.mjs";

const [browser, site] = await Promise.all([launchPlaywright(), altchaSite()]);
const page = await browser.newPage();

async function measure(adapter, rounds) {
  const delays = [];
  for (let round = 0; round < rounds; round++) {
    await openForm(page, site);
    await page.evaluate(() => {
      const note = ({ detail }) => detail.state === "verified" && Object.assign(window, { solvedAt: Date.now() });
      document.querySelector("altcha-widget").addEventListener("statechange", note);
    });
    const gate = createGate({ page: adapter, handler() {} });
    const releasedAt = gate.run(Date.now);
    // Spreads the solves over the poll interval.
    await sleep(100 + (round * 1000) / rounds);
    await tickBox(page);
    delays.push((await releasedAt) - (await page.evaluate(() => window.solvedAt)));
    gate.close();
  }
  return [median(delays), delays.toSorted((a, b) => a - b)[Math.ceil(rounds * 0.95) - 1]];
}

try {
  const adapter = playwrightPage(page);
  const pollingOnly = { probe: (signal, plan) => adapter.probe(signal, plan) };
  printTable("Altcha solved to verdict, ms", [
    ["", "median", "p95"],
    ["gate", ...(await measure(adapter, 40))],
    ["polling each second", ...(await measure(pollingOnly, 10))],
  ]);
} finally {
  await Promise.all([browser.close(), site.close()]);
}
