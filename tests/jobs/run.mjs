// Runs one job, and judges it by the site's log and by how often a person was asked.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Person } from "./person.mjs";
import { openSite } from "./site.mjs";

/** Time for a request that should not have been made to reach the site. */
const STRAY_MS = 200;

/**
 * A job is `{ name, log, asks, steps }`. `steps({ site, agent, person })` builds the site and plays the agent.
 * Afterwards the site's log must equal `log`, and a person must have been asked `asks` times. Optional fields:
 * `options` for the gate, `only` ("model" or "script"), and `puppeteer: true` to run with that driver too.
 *
 * `startAgent({ origin, options, onNotice, signal, after })` gives an agent; see agents/. Rejects if the job was not done right.
 */
export async function runJob(job, startAgent, deadlineMs = 90_000) {
  const cleanUps = [];
  let isRight = false;
  const ended = new AbortController();
  const site = await openSite();
  const person = new Person(job.asks);
  const timeUp = () => sleep(deadlineMs, undefined, ended).then(() => assert.fail("the job did not end"));

  async function work(agent) {
    await job.steps({ site, agent, person });
    await Promise.race([site.logged(job.log.length, ended.signal), sleep(deadlineMs / 9, undefined, ended)]);
    await sleep(STRAY_MS);
    assert.deepEqual({ log: site.log, asks: person.asks }, { log: job.log, asks: job.asks });
  }

  try {
    const agent = await startAgent({
      origin: site.url,
      options: job.options ?? {},
      onNotice: (text) => person.hear(text, agent),
      signal: ended.signal,
      after: (cleanUp) => cleanUps.unshift(cleanUp),
    });
    await Promise.race([work(agent), person.failure, timeUp()]).catch((error) => {
      const facts = JSON.stringify({ log: site.log, asks: person.asks });
      throw new Error([error.message, facts, ...agent.history.slice(-4)].join("\n> "), { cause: error });
    });
    isRight = true;
  } finally {
    ended.abort();
    for (const cleanUp of cleanUps) await cleanUp(isRight);
    await site.close();
  }
}
