// What only the Worker desk has: secrets from its environment, deploys, hibernation, many objects and storage.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connectDesk } from "captcha-gate/desk";
import { filesIn } from "../../scripts/build/fresh.mjs";
import { agentSocket, CLOSE, closing, SECRET, socketTo, tokenOf, waitingAgent } from "../support/desk.mjs";
import { until } from "../support/sources.mjs";
import { openWorkerDesk, startDeskWorker, WATCHED } from "../support/worker-desk.mjs";

const LIST_SECRET = "the-operators-test-secret";
/** workerd lets an object hibernate after 10 idle seconds. */
const IDLE_MS = 12_000;

async function watchedDesk(t) {
  const desk = await closing(t, openWorkerDesk({ secret: SECRET, listSecret: LIST_SECRET, entry: WATCHED }));
  const watch = async (query) => (await fetch(`${desk.local}watch?${new URLSearchParams(query)}`)).json();
  async function agentIn(room, fields) {
    const agent = agentSocket(desk.url, { room });
    return { ...agent, link: await agent.register(fields) };
  }
  return { desk, watch, agentIn };
}

async function atWork(agent) {
  const viewer = socketTo(agent.link);
  await viewer.takeOver();
  await until(() => agent.latest("watch"));
  return viewer;
}

const rowOf = (list, { link }) => list.rows().find(({ token }) => token === tokenOf(link));

describe("the Worker desk", { concurrency: 3, timeout: 240_000 }, () => {
  test("an idle desk hibernates, an alarm keeps its deadline, and each socket goes on as it was", async (t) => {
    const { desk, watch, agentIn } = await watchedDesk(t);
    const list = socketTo(desk.url);
    const [relaying, leaving, unregistered] = [await agentIn("0a"), await agentIn("0b"), agentSocket(desk.url)];
    const viewer = await atWork(relaying);
    const [passed, next] = [await agentIn("0c", { group: "wall" }), await agentIn("0c", { group: "wall" })];
    const real = waitingAgent(t, desk);
    const realLink = await real.link();
    // The next tab is announced 30 s after a pass. Half of that is made to have gone by.
    await watch({ skewMs: -15_000 });
    passed.send({ type: "end", end: "cleared" });
    await until(() => rowOf(list, passed)?.end);
    await watch({ skewMs: 0 });

    for (let waited = 0; waited < IDLE_MS; waited += 3000) {
      for (const peer of [relaying, viewer, list]) peer.send({ type: "heartbeat" });
      await sleep(3000);
    }
    assert.ok([relaying, viewer, list].every((peer) => peer.latest("heartbeat")));

    relaying.socket.send(Buffer.from("a picture"));
    viewer.send({ type: "done" });
    await until(() => viewer.frames.length === 1 && relaying.latest("done"));
    assert.deepEqual(relaying.types(), ["registered", "taken", "watch", "done"]);
    assert.equal(await socketTo(relaying.link, { browser: "another" }).closed, CLOSE.taken);
    leaving.socket.terminate();
    await until(() => rowOf(list, leaving).status === "agent-offline");
    await unregistered.register();
    await until(() => next.latest("announce"));
    const seen = await watch();
    assert.deepEqual(
      ["0a", "0b", "0c", "lobby"].map((name) => seen[name].starts),
      [2, 2, 2, 2],
    );
    // By now it would have given up a silent desk, and been listed as offline for a moment.
    await sleep(1000);
    const ofReal = list.messages
      .flatMap(({ changed = [] }) => changed)
      .filter((row) => row.token === tokenOf(realLink));
    assert.deepEqual(new Set(ofReal.map(({ status }) => status)), new Set(["waiting"]));
  });

  test("after each deploy, agents are listed again with their links and owners, and nobody is told twice", async (t) => {
    const desk = await closing(t, openWorkerDesk());
    const agents = ["taken", "waiting", "ended"].map((runId) => waitingAgent(t, desk, { runId }));
    const links = await Promise.all(agents.map((agent) => agent.link()));
    await socketTo(links[0]).takeOver();
    agents[2].solve();
    async function assertListed() {
      const list = socketTo(desk.url);
      await until(() => list.rows().filter(({ run, status }) => run === status).length === 3);
      assert.deepEqual(new Set(list.rows().map(({ token }) => token)), new Set(links.map(tokenOf)));
    }
    await assertListed();
    for (let deploy = 0; deploy < 2; deploy++) await desk.restart().then(assertListed);

    assert.equal(await socketTo(links[0], { browser: "another" }).closed, CLOSE.taken);
    const viewer = socketTo(links[0]);
    await viewer.opened;
    viewer.send({ type: "decline" });
    assert.equal((await agents[0].verdict).reasonCode, "captcha_declined");
    assert.equal(agents[1].notices.length, 1);
  });

  test("a silent agent is dropped and then lost, and an end is erased after a day", async (t) => {
    const { desk, watch, agentIn } = await watchedDesk(t);
    const [silent, talking, list] = [await agentIn("0a"), await agentIn("0a"), socketTo(desk.url)];
    await watch({ skewMs: 40_000 });
    talking.send({ type: "time", timeLeftMs: 3_600_000 });
    await until(() => rowOf(list, talking)?.deadline > Date.now() + 3_000_000);
    await watch({ ring: "0a" });
    await until(() => rowOf(list, silent).status === "agent-offline");
    assert.equal(rowOf(list, talking).status, "waiting");
    await watch({ skewMs: 105_000, ring: "0a" });
    await until(() => rowOf(list, silent).end === "lost");
    await watch({ skewMs: 25 * 3_600_000, ring: "0a" });
    await until(() => !rowOf(list, silent));
    await desk.restart();
    const again = socketTo(desk.url);
    await again.opened;
    assert.equal(rowOf(again, silent), undefined);
  });

  test("agents spread over the rooms, and a picture passes through its own room only", async (t) => {
    const { desk, watch, agentIn } = await watchedDesk(t);
    const links = await Promise.all(Array.from({ length: 20 }, () => waitingAgent(t, desk).link()));
    assert.ok(new Set(links.map((link) => tokenOf(link).slice(0, 2))).size > 10);
    await socketTo(desk.url).opened;
    for (const room of ["0a", "0b"]) {
      const agent = await agentIn(room);
      const viewer = await atWork(agent);
      agent.socket.send(Buffer.from("a picture"));
      await until(() => viewer.frames.length === 1);
    }
    const carriers = Object.entries(await watch()).filter(([, { pictures }]) => pictures > 0);
    assert.deepEqual(carriers.map(([name, { pictures }]) => `${name} ${pictures}`).sort(), ["0a 1", "0b 1"]);
  });

  test("it stores no picture, key, link or secret", async (t) => {
    const { desk, agentIn } = await watchedDesk(t);
    const hidden = { key: "the-agents-key", vendorUrl: "https://live.test/the-vendors-link" };
    const [agent, list] = [await agentIn("0a", { ...hidden, run: "the-runs-name" }), socketTo(desk.url)];
    const viewer = await atWork(agent);
    agent.socket.send(Buffer.from("the-picture"));
    viewer.send({ type: "input", input: { kind: "text", text: "the-typed-text" } });
    await until(() => viewer.frames.length === 1 && agent.latest("input"));
    agent.socket.terminate();
    await until(() => rowOf(list, agent)?.status === "agent-offline");

    const stored = filesIn(desk.storage)
      .map((file) => readFileSync(file, "latin1"))
      .join();
    const given = ["the-picture", "the-typed-text", "first-browser", tokenOf(agent.link).slice(2), tokenOf(desk.url)];
    const found = [...Object.values(hidden), ...given, SECRET, LIST_SECRET, "the-runs-name"].filter((text) =>
      stored.includes(text),
    );
    assert.deepEqual(found, ["the-runs-name"]);
  });

  test("without its secrets it serves nothing, and says what is wrong to a browser and to an agent", async (t) => {
    const [AGENTS, LIST] = ["CAPTCHA_GATE_DESK_SECRET", "CAPTCHA_GATE_DESK_LIST_SECRET"];
    for (const [variables, problem] of [
      [{}, `the secret ${AGENTS} is not set, and the secret ${LIST} is not set`],
      [{ [AGENTS]: `${SECRET}\n`, [LIST]: "" }, `the secret ${LIST} is not set`],
      [{ [AGENTS]: "short", [LIST]: LIST_SECRET }, `${AGENTS} must have at least 16 characters`],
      [{ [AGENTS]: SECRET, [LIST]: SECRET }, `${LIST} must differ from ${AGENTS}`],
    ]) {
      const { local } = await closing(t, startDeskWorker(variables));
      const response = await fetch(`${local}view`);
      assert.deepEqual([response.status, await response.text()], [500, `The desk is not set up: ${problem}.\n`]);
      const message = `connectDesk: the desk is not set up: ${problem}`;
      await assert.rejects(connectDesk(local, { secret: SECRET }), { message });
    }
  });
});
