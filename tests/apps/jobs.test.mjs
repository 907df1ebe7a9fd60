// Each job of jobs.mjs by each agent. To run one: --test-name-pattern="Playwright, Django.*presses Enter"
import { after, describe, test } from "node:test";
import { runJob } from "../jobs/run.mjs";
import { AGENTS } from "./agents.mjs";
import { closeApplications, REAL_JOBS } from "./jobs.mjs";

const opened = {};

describe("real applications", { concurrency: 4 }, () => {
  after(() => Promise.all([closeApplications(), ...Object.values(opened).map(async (agent) => (await agent).close())]));
  for (const [driver, open] of Object.entries(AGENTS)) {
    for (const job of REAL_JOBS) {
      test(`${driver}, ${job.name}`, async () => {
        opened[driver] ??= open();
        await runJob(job, (await opened[driver]).start);
      });
    }
  }
});
