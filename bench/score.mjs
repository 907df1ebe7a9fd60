// Scores an agent on whole jobs.
import { runJob } from "../tests/jobs/run.mjs";

const AT_ONCE = 3;

export const SCORE_HEADINGS = ["Agent", "All", "Nobody needed", "A person needed"];

export async function score(jobs, startAgent) {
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
