// The desk's limits, and what becomes of a waiting agent when the desk fails. No browser is needed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { agentSocket, CLOSE, deskFor, SECRET, socketTo, waitingAgent } from "../support/desk.mjs";
import { until } from "../support/sources.mjs";

const TOO_LARGE = 1009;
const MOVE = { type: "input", input: { kind: "pointer", phase: "move", x: 1, y: 1 } };

test("past maxSessions the next handler takes over, and a freed place is used again", async (t) => {
  const desk = await deskFor(t, { maxSessions: 1 });
  const first = waitingAgent(t, desk);
  await first.link();
  const next = t.mock.fn();
  const refused = waitingAgent(t, desk, { next: [next] });
  await until(() => next.mock.callCount() === 1);
  assert.match(refused.gate.stats().lastHandlerError, /limit of waiting sessions/);
  assert.deepEqual(refused.notices, []);

  const list = socketTo(desk.url);
  first.solve();
  await until(() => list.rows()[0]?.end === "cleared");
  await waitingAgent(t, desk).link();
});

test("a link has at most 5 viewers, and the desk 200", async (t) => {
  const desk = await deskFor(t);
  const link = await waitingAgent(t, desk).link();
  const open = (address, length) => Promise.all(Array.from({ length }, () => socketTo(address).opened));
  await open(link, 5);
  assert.equal(await socketTo(link).closed, CLOSE.full);
  for (let batch = 0; batch < 13; batch++) await open(desk.url, 15);
  assert.equal(await socketTo(desk.url).closed, CLOSE.full);
});

test("a message that is too large, or too many of them, closes that socket alone", async (t) => {
  const desk = await deskFor(t, { secret: SECRET });
  const agent = waitingAgent(t, desk);
  const link = await agent.link();

  const large = socketTo(link);
  await large.takeOver();
  large.send({ ...MOVE, padding: "x".repeat(2048) });
  assert.equal(await large.closed, TOO_LARGE);

  const fast = socketTo(link);
  await fast.takeOver();
  for (let sent = 0; sent < 5000; sent++) fast.send(MOVE);
  assert.equal(await fast.closed, CLOSE.flooded);

  const other = agentSocket(desk.url);
  await other.register();
  other.socket.send(Buffer.alloc(2 * 1024 * 1024 + 1));
  assert.equal(await other.closed, TOO_LARGE);

  agent.solve();
  assert.equal((await agent.verdict).decision, "allow");
});

test("a viewer that stops reading is dropped, so pictures don't pile up", async (t) => {
  const desk = await deskFor(t, { secret: SECRET });
  const agent = agentSocket(desk.url);
  const viewer = socketTo(await agent.register());
  await viewer.takeOver();
  await until(() => agent.latest("watch"));
  viewer.socket.pause();
  await until(async () => {
    agent.socket.send(Buffer.alloc(1024 * 1024));
    await agent.roundTrip();
    return !agent.latest("watch").watching;
  });
  viewer.socket.terminate();
});

test("what an agent says of itself is cut to size, and nonsense is refused", async (t) => {
  const desk = await deskFor(t, { secret: SECRET });
  const link = await agentSocket(desk.url).register({ run: "r".repeat(100_000), vendorUrl: "javascript:void 0" });
  const viewer = socketTo(link);
  await viewer.takeOver();
  const { summary, vendorUrl } = viewer.latest("state");
  assert.deepEqual([summary.run.length, vendorUrl], [400, undefined]);

  const careless = agentSocket(desk.url);
  await careless.connected;
  careless.send({ type: "register", registration: { key: 7 } });
  assert.equal(await careless.closed, CLOSE.invalid);
});

test("closing the desk passes a waiting agent to its next handler", async (t) => {
  const [desk, next] = [await deskFor(t), t.mock.fn()];
  const agent = waitingAgent(t, desk, { next: [next] });
  const viewer = socketTo(await agent.link());
  await viewer.opened;
  await desk.close();
  await until(() => next.mock.callCount() === 1);
  await viewer.closed;
  assert.equal(viewer.latest("state").summary.status, "ended");
  agent.solve();
  assert.equal((await agent.verdict).decision, "allow");
});

test("a wait runs out unless somebody is at work, and the viewer gets the new time", async (t) => {
  const desk = await deskFor(t);
  const [idle, busy] = [waitingAgent(t, desk, { timeoutMs: 3000 }), waitingAgent(t, desk, { timeoutMs: 3000 })];
  const viewer = socketTo(await busy.link());
  await viewer.takeOver();
  assert.equal((await idle.verdict).decision, "block");
  await sleep(200);
  const { summary, now } = viewer.latest("state");
  assert.equal(summary.status, "taken");
  assert.ok(summary.deadline - now > 30_000);
  busy.solve();
  assert.equal((await busy.verdict).decision, "allow");
});
