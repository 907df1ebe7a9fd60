// A desk that dies and comes back, while a person types, while the site judges their answer, and as the wait ends.
import assert from "node:assert/strict";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchPlaywright } from "../support/browser.mjs";
import { socketTo, tokenOf, waitingAgent } from "../support/desk.mjs";
import { ANSWER, formAtDesk } from "../support/desk-form.mjs";
import { hostOf, testOnBoth } from "../support/desk-hosts.mjs";
import { until } from "../support/sources.mjs";
import { stoppableDesk } from "../support/stoppable-desk.mjs";

const browser = await launchPlaywright();
after(() => browser.close());

/** Longer than a person may be away before the next attempt gets a notice. */
const OUTAGE_MS = 5000;

function rowOf(desk, link) {
  const list = socketTo(desk.url);
  return () => list.rows().find(({ token }) => token === tokenOf(link));
}

/** The person has sent `answer`, and the desk has died before the site's reply. */
async function diedAfterDone(t, answer) {
  const desk = await stoppableDesk(t);
  let reply;
  const mayReply = new Promise((resolve) => {
    reply = resolve;
  });
  const form = await formAtDesk(t, { browser, view: desk.view, beforeReply: () => mayReply });
  const row = rowOf(desk, form.phone.page.url());
  await form.keys.type(answer);
  await form.phone.button("Done").tap();
  await form.phone.sees("Checking your answer");
  await until(() => row()?.status === "checking");
  await desk.stop();
  return { ...form, desk, reply, link: form.phone.page.url() };
}

testOnBoth("keys that are typed before, during and just after a restart arrive once and in order", async (t) => {
  const desk = await stoppableDesk(t);
  const { phone, keys, boxHolds, assertSent } = await formAtDesk(t, { browser, view: desk.view });
  await keys.type("k");
  await boxHolds("k");
  desk.freeze();
  await keys.type("w");
  await desk.stop();
  await phone.sees("Reconnecting");
  await keys.type("q");
  await phone.page.evaluate(() => {
    const observer = new MutationObserver(() => {
      if (connection.textContent !== "Live") return;
      observer.disconnect();
      for (const type of ["keydown", "keyup"]) keys.dispatchEvent(new KeyboardEvent(type, { key: "m", code: "KeyM" }));
    });
    observer.observe(connection, { childList: true });
  });
  await desk.start();
  await phone.button("Done").tap();
  await assertSent(`ada ${ANSWER}`);
});

testOnBoth("an answer that is accepted while the desk is down is shown as sent", async (t) => {
  const { desk, phone, link, reply, finished, assertSent } = await diedAfterDone(t, ANSWER);
  reply();
  await finished;
  await phone.sees("Reconnecting");
  await desk.start();
  await assertSent(`ada ${ANSWER}`);
  const row = rowOf(desk, link);
  await until(() => row()?.end);
  assert.equal(row().end, "sent");
});

testOnBoth(
  "an answer that is refused while the desk is down is told in the same view, with no new notice",
  async (t) => {
    const { desk, phone, keys, reply, enterBox, assertSent } = await diedAfterDone(t, "oops");
    reply();
    await sleep(OUTAGE_MS);
    await desk.start();
    await phone.sees("That was refused. Try again (2 of 3)");
    await enterBox();
    await keys.type(`${ANSWER}\n`);
    await assertSent("ada oops", `ada ${ANSWER}`);
  },
);

testOnBoth("a person who left while the desk was down is told of the next attempt after all", async (t) => {
  const { desk, phone, link, reply, asks } = await diedAfterDone(t, "oops");
  await phone.page.goto("about:blank");
  reply();
  await desk.start();
  await until(() => asks() === 2);
  const other = socketTo(link, { browser: "another" });
  await other.takeOver();
  assert.equal(other.latest("state").summary.progress.attempt, 2);
  other.send({ type: "decline" });
  await until(() => other.latest("state").summary.end === "declined");
});

testOnBoth(
  "if the agent has gone before the desk is back, the viewer says that the outcome is not known",
  async (t) => {
    const { desk, phone, link, reply, finished } = await diedAfterDone(t, ANSWER);
    reply();
    await finished;
    await desk.view.close();
    await desk.start();
    await phone.sees(/Agent offline|Waiting for the agent/);
    if (hostOf(t) === "Worker") {
      const row = rowOf(desk, link);
      await until(() => row()?.status === "agent-offline");
      await fetch(`${desk.local}watch?skewMs=61000&ring=${tokenOf(link).slice(0, 2)}`);
      await until(() => row().end === "lost");
    } else {
      await phone.page.evaluate(() => {
        const now = performance.now.bind(performance);
        performance.now = () => now() + 31_000;
      });
    }
    await phone.sees("The outcome is not known");
  },
);

testOnBoth("a wait that ends as the desk dies is listed with its own end", async (t) => {
  const desk = await stoppableDesk(t);
  const agent = waitingAgent(t, desk.view);
  const link = await agent.link();
  desk.freeze();
  agent.solve();
  await agent.verdict;
  await desk.stop();
  await desk.start();
  const row = rowOf(desk, link);
  await until(() => row()?.end);
  assert.deepEqual([row().end, agent.notices.map(({ type }) => type)], ["cleared", ["needed", "ended"]]);
});
