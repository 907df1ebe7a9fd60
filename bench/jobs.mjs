// The score on the whole jobs of tests/jobs, with the gate and with none.
import { gatedServers, model, plainServers } from "../tests/jobs/agents/model.mjs";
import { playwrightScript } from "../tests/jobs/agents/scripts.mjs";
import { MODEL_JOBS, SCRIPT_JOBS } from "../tests/jobs/index.mjs";
import { runJob } from "../tests/jobs/run.mjs";
import { launchPlaywright } from "../tests/support/browser.mjs";
import { printTable } from "./timing.mjs";

const AT_ONCE = 3;

async function score(jobs, startAgent) {
  const waiting = [...jobs];
  const right = [];
  async function work() {
    for (let job = waiting.shift(); job; job = waiting.shift()) {
      await runJob(job, startAgent).then(
        () => right.push(job),
        () => {},
      );
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  const share = (chosen) => `${right.filter(chosen).length} of ${jobs.filter(chosen).length}`;
  return [share(() => true), share(({ asks }) => asks === 0), share(({ asks }) => asks > 0)];
}

async function modelScore(servers) {
  const row = await score(MODEL_JOBS, model(servers));
  await servers.close();
  return row;
}

const browser = await launchPlaywright();
printTable("Whole jobs done right", [
  ["Agent", "All", "Nobody needed", "A person needed"],
  ["captcha-gate mcp", ...(await modelScore(gatedServers()))],
  ["@playwright/mcp, no gate", ...(await modelScore(plainServers()))],
  ["Playwright with gatePage", ...(await score(SCRIPT_JOBS, playwrightScript(browser)))],
  ["Playwright, no gate", ...(await score(SCRIPT_JOBS, playwrightScript(browser, { gate: false })))],
]);
await browser.close();
