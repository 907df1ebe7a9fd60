// Runs one job, and judges it by the site's log and by how often a person was asked.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { Person } from "./person.mjs";
import { openSite } from "./site.mjs";

/** Time for a request that should not have been made to reach the site. */
const STRAY_MS = 200;

/** A tool's result may hold a whole page, and the gate's words come last. */
const shortened = (text) => (text.length > 900 ? `${text.slice(0, 300)} [...] ${text.slice(-600)}` : text);

/** The person's own connection to the browser may hear of a navigation later than the agent's. */
const patiently = (find) => async (url) => {
  let tab = await find(url);
  for (let tries = 0; tries < 100 && !tab; tries++) tab = await sleep(100).then(() => find(url));
  return tab;
};

/**
 * A job is `{ name, log, asks, steps }`. `steps({ site, agent, person })` builds the site and plays the agent.
 * Afterwards the site's log must equal `log`, and a person must have been asked `asks` times. Optional fields:
 * `options` for the gate, `only` ("model" or "script") for a job that makes no sense for the other, `puppeteer: true`
 * to run with that driver too, and `open` for a site other than an empty one.
 *
 * `startAgent({ origin, options, onNotice, signal, after })` gives an agent; see agents/. Rejects if the job was not done right.
 */
export async function runJob(job, startAgent, deadlineMs = 90_000) {
  const cleanUps = [];
  let isRight = false;
  const ended = new AbortController();
  const site = await (job.open ?? openSite)();
  const person = new Person(job.asks);
  const timeUp = () => sleep(deadlineMs, undefined, ended).then(() => assert.fail("the job did not end"));

  async function work(agent) {
    await job.steps({ site, agent, person });
    await Promise.race([site.logged(job.log.length, ended.signal), sleep(deadlineMs / 9, undefined, ended)]);
    await sleep(STRAY_MS);
    assert(isDeepStrictEqual(site.log, job.log), "the site did not get what the job was for, or got more");
    assert(person.asks === job.asks, "a person was not asked as often as one was needed");
  }

  try {
    const agent = await startAgent({
      origin: site.url,
      options: job.options ?? {},
      onNotice: (text) => person.hear(text, agent),
      signal: ended.signal,
      after: (cleanUp) => cleanUps.unshift(cleanUp),
    });
    agent.personsTab = patiently(agent.personsTab);
    await Promise.race([work(agent), person.failure, timeUp()]).catch((error) => {
      const facts = `the site saw ${JSON.stringify(site.log)}, and a person was asked ${person.asks} times`;
      const needed = `right is ${JSON.stringify(job.log)}, and ${job.asks} times`;
      const steps = agent.history.slice(-4).map(shortened);
      const where = error.stack?.match(/tests\/\S+:\d+/g)?.slice(0, 3) ?? [];
      throw new Error([shortened(error.message), facts, needed, ...steps, `at ${where.join(", ")}`].join("\n> "));
    });
    isRight = true;
  } finally {
    ended.abort();
    for (const cleanUp of cleanUps) await cleanUp(isRight);
    await site.close();
  }
}
