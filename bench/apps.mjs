// The score on the real applications of tests/apps, with the gate and with none.
import { applications } from "../scripts/setup/apps.mjs";
import { AGENTS } from "../tests/apps/agents.mjs";
import { closeApplications, REAL_JOBS } from "../tests/apps/jobs.mjs";
import { SCORE_HEADINGS, score } from "./score.mjs";
import { printTable } from "./timing.mjs";

applications();
const rows = [];
for (const [driver, open] of Object.entries(AGENTS)) {
  for (const gate of [true, false]) {
    const { start, close } = await open({ gate });
    rows.push([`${driver}, ${gate ? "gated" : "no gate"}`, ...(await score(REAL_JOBS, start))]);
    await close();
  }
}
await closeApplications();
printTable("Whole jobs done right on real applications", [SCORE_HEADINGS, ...rows]);
