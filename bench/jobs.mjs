// The score on the whole jobs of tests/jobs, with the gate and with none.
import { gatedServers, model, plainServers } from "../tests/jobs/agents/model.mjs";
import { playwrightScript } from "../tests/jobs/agents/scripts.mjs";
import { MODEL_JOBS, SCRIPT_JOBS } from "../tests/jobs/index.mjs";
import { launchPlaywright } from "../tests/support/browser.mjs";
import { SCORE_HEADINGS, score } from "./score.mjs";
import { printTable } from "./timing.mjs";

async function modelScore(servers) {
  const row = await score(MODEL_JOBS, model(servers));
  await servers.close();
  return row;
}

const browser = await launchPlaywright();
printTable("Whole jobs done right", [
  SCORE_HEADINGS,
  ["captcha-gate mcp", ...(await modelScore(gatedServers()))],
  ["@playwright/mcp, no gate", ...(await modelScore(plainServers()))],
  ["Playwright with gatePage", ...(await score(SCRIPT_JOBS, playwrightScript(browser)))],
  ["Playwright, no gate", ...(await score(SCRIPT_JOBS, playwrightScript(browser, { gate: false })))],
]);
await browser.close();
