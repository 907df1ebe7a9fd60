// Whole jobs through gatePage. tests/jobs/run.mjs says how each is judged.
import { after, describe, test } from "node:test";
import { playwrightScript, puppeteerScript } from "../jobs/agents/scripts.mjs";
import { PUPPETEER_JOBS, SCRIPT_JOBS } from "../jobs/index.mjs";
import { runJob } from "../jobs/run.mjs";
import { launchPlaywright, launchPuppeteer } from "../support/browser.mjs";

const [playwright, puppeteer] = await Promise.all([launchPlaywright(), launchPuppeteer()]);
after(() => Promise.all([playwright.close(), puppeteer.close()]));

describe("a Playwright script", { concurrency: 3 }, () => {
  for (const job of SCRIPT_JOBS) test(job.name, () => runJob(job, playwrightScript(playwright)));
});

describe("a Puppeteer script", { concurrency: 3 }, () => {
  for (const job of PUPPETEER_JOBS) test(job.name, () => runJob(job, puppeteerScript(puppeteer)));
});
