// Makes a test of each job. Its name begins with the agent's, so one runs alone with --test-name-pattern="MCP, a sum".
import { after, describe, test } from "node:test";
import { AGENTS } from "./agents/index.mjs";
import { runJob } from "./run.mjs";

/** A job mostly waits, for a person or for one of the gate's timers. */
const AT_ONCE = 4;

/** `jobsOf` maps agents' names to their jobs. An agent's browser starts with its first job. */
export function testJobs(title, jobsOf, { browserArgs, close }) {
  const agents = {};
  describe(title, { concurrency: AT_ONCE }, () => {
    after(() => Promise.all([close(), ...Object.values(agents).map(async (agent) => (await agent).close())]));
    for (const [name, jobs] of Object.entries(jobsOf)) {
      for (const job of jobs) {
        test(`${name}, ${job.name}`, async () => {
          agents[name] ??= AGENTS[name]({ browserArgs });
          await runJob(job, (await agents[name]).start);
        });
      }
    }
  });
}
