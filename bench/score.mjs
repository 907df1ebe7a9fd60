// Scores each agent on whole jobs, with the gate and with none.
import { AGENTS } from "../tests/jobs/agents/index.mjs";
import { runJob } from "../tests/jobs/run.mjs";
import { printTable } from "./timing.mjs";

const AT_ONCE = 4;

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

/** `jobsOf` maps agents' names to their jobs. */
export async function printScores(title, jobsOf, browserArgs) {
  const rows = [["Agent", "All", "Nobody needed", "A person needed"]];
  for (const [name, jobs] of Object.entries(jobsOf)) {
    for (const gate of [true, false]) {
      const { start, close } = await AGENTS[name]({ gate, browserArgs });
      rows.push([`${name}, ${gate ? "gated" : "no gate"}`, ...(await score(jobs, start))]);
      await close();
    }
  }
  printTable(title, rows);
}
