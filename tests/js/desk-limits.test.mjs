// The desk's limits, and what becomes of a waiting agent when the desk fails. No browser is needed.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { humanHandoff } from "captcha-gate";
import { agentSocket, CLOSE, deskFor, PROTOCOL, SECRET, socketTo, waitingAgent } from "../support/desk.mjs";
import { hostOf, testOn, testOnBoth } from "../support/desk-hosts.mjs";
import { handlerContext } from "../support/handler-context.mjs";
import { until } from "../support/sources.mjs";
import { WATCHED } from "../support/worker-desk.mjs";

const TOO_LARGE = 1009;
const MOVE = { type: "input", input: { kind: "pointer", phase: "move", x: 1, y: 1 } };

testOn("Node", "past maxSessions the next handler takes over, and a freed place is used again", async (t) => {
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

testOnBoth("a link has at most 5 viewers, and the desk 200", async (t) => {
  const desk = await deskFor(t);
  const link = await waitingAgent(t, desk).link();
  const open = (address, length) => Promise.all(Array.from({ length }, () => socketTo(address).opened));
  await open(link, 5);
  assert.equal(await socketTo(link).closed, CLOSE.full);
  for (let batch = 0; batch < 13; batch++) await open(desk.url, 15);
  // Its viewers are in other objects than its lists.
  if (hostOf(t) === "Worker") await open(desk.url, 5);
  assert.equal(await socketTo(desk.url).closed, CLOSE.full);
});

testOnBoth("a message that is too large, or too many of them, closes that socket alone", async (t) => {
  const isWorker = hostOf(t) === "Worker";
  const desk = await deskFor(t, { secret: SECRET, ...(isWorker && { entry: WATCHED }) });
  // On a busy machine, workerd takes more than a second over 500 messages.
  if (isWorker) await fetch(new URL("watch?stopClock", desk.url));
  const agent = waitingAgent(t, desk);
  const link = await agent.link();

  const large = socketTo(link);
  await large.takeOver();
  large.send({ ...MOVE, padding: "x".repeat(2048) });
  assert.equal(await large.closed, TOO_LARGE);

  const fast = socketTo(link);
  await fast.takeOver();
  for (let sent = 0; sent < (isWorker ? 501 : 5000); sent++) fast.send(MOVE);
  assert.equal(await fast.closed, CLOSE.flooded);

  const other = agentSocket(desk.url);
  await other.register();
  other.socket.send(Buffer.alloc(2 * 1024 * 1024 + 1));
  assert.equal(await other.closed, TOO_LARGE);

  agent.solve();
  assert.equal((await agent.verdict).decision, "allow");
});

testOnBoth("a viewer that stops reading is dropped, so pictures don't pile up", async (t) => {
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

testOnBoth("what an agent says of itself is cut to size, and nonsense is refused", async (t) => {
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

testOnBoth("closing the desk passes a waiting agent to its next handler", async (t) => {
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

testOnBoth("a wait runs out unless somebody is at work, and the viewer gets the new time", async (t) => {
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

test("a pointer that only moves adds no time, and a press does", async (t) => {
  const working = t.mock.fn(() => 60_000);
  const context = handlerContext({ working, decline: t.mock.fn() });
  const viewer = socketTo((await (await deskFor(t)).open(context, 5000)).url);
  await viewer.takeOver();
  // The gate is told of work at most once a second.
  await until(() => working.mock.callCount() === 1).then(() => sleep(1100));
  for (const message of [MOVE, { type: "decline" }]) viewer.send(message);
  await until(() => context.decline.mock.callCount() === 1);
  assert.equal(working.mock.callCount(), 1);
  viewer.send({ ...MOVE, input: { ...MOVE.input, phase: "down" } });
  await until(() => working.mock.callCount() === 2);
  context.end("closed");
});

testOnBoth("sockets with a wrong link, and idle connections, don't keep the right link out", async (t) => {
  const desk = await deskFor(t);
  const link = await waitingAgent(t, desk).link();
  const atWork = socketTo(await waitingAgent(t, desk).link());
  await atWork.takeOver();
  const sockets = [];
  t.after(() => sockets.map((socket) => socket.destroy()));
  async function connectSilently(request) {
    const socket = connect(desk.port, "127.0.0.1").on("error", () => {});
    sockets.push(socket);
    socket.write(request);
    await once(socket, request ? "data" : "connect");
  }
  const host = `127.0.0.1:${desk.port}`;
  const wrongLink = [
    `GET /socket/viewer HTTP/1.1\r\nhost: ${host}\r\norigin: http://${host}\r\nconnection: upgrade\r\nupgrade: websocket`,
    `sec-websocket-version: 13\r\nsec-websocket-key: ${Buffer.alloc(16).toString("base64")}`,
    `sec-websocket-protocol: ${PROTOCOL}, wrong, browser\r\n\r\n`,
  ].join("\r\n");
  for (const [count, request] of [
    [280, wrongLink],
    [2750, ""],
  ]) {
    for (let made = 0; made < count; made += 70) {
      await Promise.all(Array.from({ length: 70 }, () => connectSilently(request)));
    }
    const viewer = socketTo(link);
    assert.equal(await Promise.race([viewer.closed, viewer.opened.then(() => viewer.types()[0])]), "state");
    assert.equal((await fetch(link)).status, 200);
  }
  await atWork.roundTrip();
});

testOnBoth(
  "a tab whose notices nobody opens sends five in five minutes, and each of its waits is listed",
  async (t) => {
    const [desk, notices] = [await deskFor(t), []];
    const list = socketTo(desk.url);
    const handler = humanHandoff({ view: desk, notify: ({ type }) => notices.push(type) });
    const waiting = () => list.rows().filter(({ status }) => status === "waiting");
    async function hop(tab, during) {
      const context = handlerContext({ runId: "run", tab, working: () => 60_000 });
      await handler(context);
      await until(() => waiting().length === 1);
      await during?.();
      context.end("left");
      await until(() => list.rows().every(({ end }) => end));
    }
    for (let hops = 0; hops < 5; hops++) await hop("hopping");
    assert.deepEqual(notices.splice(0), ["needed", "ended", "needed", "ended", "needed"]);
    await hop("another");
    assert.deepEqual(notices.splice(0), ["needed", "ended"]);

    await hop("hopping", () => socketTo(new URL(`view#${waiting()[0].token}`, desk.url)).takeOver());
    await hop("hopping");
    assert.deepEqual(notices, ["needed", "ended"], "a person who has come hears of the next wait");
  },
);

test("a notice that was held back is sent when five minutes have passed", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  const notify = t.mock.fn();
  const handler = humanHandoff({ notify });
  for (let hops = 0; hops < 6; hops++) await handler(handlerContext({ timeLeftMs: 600_000 }));
  await setImmediate();
  assert.equal(notify.mock.callCount(), 5);
  t.mock.timers.tick(300_000);
  await setImmediate();
  assert.equal(notify.mock.callCount(), 6);
});

testOnBoth("a notifier that fails after the person has taken over does not throw them out", async (t) => {
  const next = t.mock.fn();
  let viewer;
  async function notify({ liveUrl }) {
    const opened = socketTo(liveUrl);
    await opened.takeOver();
    await until(() => opened.latest("state").summary.deadline - Date.now() > 30_000);
    viewer = opened;
    throw new Error("the chat's answer was lost");
  }
  const agent = waitingAgent(t, await deskFor(t), { handoff: { notify }, next: [next], timeoutMs: 20_000 });
  await until(() => viewer);
  await viewer.roundTrip();
  agent.solve();
  await until(() => viewer.latest("state").summary.end);
  assert.deepEqual([viewer.latest("state").summary.end, next.mock.callCount()], ["cleared", 0]);
});
