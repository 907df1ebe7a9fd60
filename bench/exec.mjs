// What `captcha-gate exec` adds to a command of each CLI, on a page with no captcha.
import assert from "node:assert/strict";
import { openSite } from "../tests/jobs/site.mjs";
import { AGENT_BROWSER, PLAYWRIGHT_CLI, shell } from "../tests/support/browser-tools.mjs";
import { printTable, timeInTurns } from "./timing.mjs";

const ROUNDS = 15;
const site = await openSite();
site.page("/", "Counter", `<button onclick="count.value++">Add</button> <input id="count" value="0">`);

const rows = [["command", "bare", "gated", "Node's start", "added beyond that"]];
for (const [name, tool] of Object.entries({ "agent-browser": AGENT_BROWSER, "playwright-cli": PLAYWRIGHT_CLI })) {
  const { exec, bare } = shell();
  const succeeding = (run) => async () => assert.equal((await run()).code, 0);
  await exec([], [...tool, "open", site.url]);
  for (const words of [["snapshot"], ["click", "button"], ["reload"]]) {
    const command = [...tool, ...words];
    const jobs = [() => bare(command), () => exec([], command), () => bare([process.execPath, "--eval", ""])];
    const [own, gated, node] = await timeInTurns(jobs.map(succeeding), ROUNDS);
    rows.push([`${name} ${words[0]}`, ...[own, gated, node, gated - own - node].map(Math.round)]);
  }
  await exec([], [...tool, "close"]);
}
await site.close();
printTable(`One command, median ms of ${ROUNDS}`, rows);
