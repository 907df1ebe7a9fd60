// `captcha-gate desk` as a process of its own, and agents that dial out to it.
import assert from "node:assert/strict";
import { connect as connectTo } from "node:net";
import { pipeline } from "node:stream";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connectDesk } from "captcha-gate/desk";
import { CLOSE, closing, SECRET, socketTo, waitingAgent } from "../support/desk.mjs";
import { startDeskCommand } from "../support/desk-command.mjs";
import { serve } from "../support/server.mjs";
import { until } from "../support/sources.mjs";

const ENV = { CAPTCHA_GATE_DESK_SECRET: `${SECRET}\n`, CAPTCHA_GATE_DESK_LIST_SECRET: "the-operators-test-secret" };

async function start(t, args, env = ENV) {
  const desk = await startDeskCommand(args, env);
  t.after(() => desk.stop("SIGKILL"));
  return desk;
}

async function connect(t, url, options) {
  const connection = await connectDesk(url, { secret: SECRET, ...options });
  t.after(() => connection.close());
  return connection;
}

test("with no set-up it prints a secret that works, and it ends on SIGTERM", async (t) => {
  const desk = await start(t, ["--port", "0"], {});
  const secret = desk.output.match(/Secret: +(\S+)/)[1];
  const agent = waitingAgent(t, await connect(t, desk.url, { secret }), { runId: "first" });
  await agent.link();
  const list = socketTo(desk.listUrl);
  await until(() => list.rows()[0]?.run === "first");
  agent.solve();
  await until(() => list.rows()[0].end === "cleared");
  assert.equal(await desk.stop("SIGTERM"), 0);
});

test("after a crash and a restart, agents are listed again with their links, owners and order", async (t) => {
  const before = await start(t, ["--port", "0"]);
  assert.ok(!before.output.includes(SECRET), "a secret that was given is not printed");
  const view = await connect(t, before.url, { reconnectTimeoutMs: 60_000 });
  const older = waitingAgent(t, view, { runId: "older" });
  const link = await older.link();
  await socketTo(link).takeOver();
  const newer = waitingAgent(t, view, { runId: "newer" });
  await newer.link();

  await before.stop("SIGKILL");
  const restartedAt = Date.now();
  const after = await start(t, ["--port", new URL(before.url).port]);
  assert.equal(after.listUrl, before.listUrl);
  const list = socketTo(after.listUrl);
  await until(() => list.rows().length === 2);
  const rows = Object.fromEntries(list.rows().map((row) => [row.run, row]));
  assert.deepEqual([rows.older.status, rows.newer.status], ["taken", "waiting"]);
  assert.ok(rows.older.since < restartedAt);

  assert.equal(await socketTo(link, { browser: "another" }).closed, CLOSE.taken);
  const viewer = socketTo(link);
  await viewer.opened;
  viewer.send({ type: "decline" });
  assert.equal((await older.verdict).reasonCode, "captcha_declined");
  assert.equal(newer.notices.length, 1, "nobody is told twice");
});

test("a desk that dies during a wait, or is dead before one, fails the handler, and the chain goes on", async (t) => {
  const desk = await start(t, ["--port", "0"]);
  const next = t.mock.fn();
  const during = waitingAgent(t, await connect(t, desk.url, { reconnectTimeoutMs: 100 }), { next: [next] });
  await during.link();
  await desk.stop("SIGKILL");
  await until(() => next.mock.callCount() === 1);

  const warn = t.mock.method(console, "warn", () => {});
  const later = waitingAgent(t, await connect(t, desk.url), { next: [next] });
  assert.match(warn.mock.calls[0].arguments[0], /can't be reached: the connection was refused/);
  await until(() => next.mock.callCount() === 2);
  assert.deepEqual(later.notices, []);
  for (const agent of [during, later]) {
    assert.match(agent.gate.stats().lastHandlerError, /the desk can't be reached: the connection was refused$/);
    agent.solve();
    assert.equal((await agent.verdict).decision, "allow");
  }
});

test("an agent keeps its place in the queue of a restarted desk that is slow to answer", async (t) => {
  const desk = await start(t, ["--port", "0"]);
  const dialled = [];
  const queue = await closing(t, serve());
  queue.server.on("upgrade", ({ url, headers }, socket) => {
    dialled.push(socket.on("error", () => {}));
    const head = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    // The first two are the check of the secret, and the handoff.
    sleep(dialled.length > 2 ? 6000 : 0).then(() => {
      const upstream = connectTo(desk.port, "127.0.0.1");
      upstream.write(`GET ${url} HTTP/1.1\r\n${head.join("")}\r\n`);
      pipeline(socket, upstream, socket, () => {});
    });
  });
  await waitingAgent(t, await connect(t, queue.url)).link();
  const list = socketTo(desk.listUrl);
  dialled[1].destroy();
  for (const status of ["agent-offline", "waiting"]) await until(() => list.rows()[0]?.status === status);
  assert.equal(dialled.length, 3);
  await desk.stop("SIGKILL");
});

test("with a public URL, it still says where it listens", async (t) => {
  const desk = await start(t, ["--port", "0", "--public-url", "https://ops.test/desk"]);
  assert.match(desk.listUrl, /^https:\/\/ops\.test\/desk\/#/);
  const local = desk.output.match(/listens on (\S+)\./)[1];
  assert.match(await waitingAgent(t, await connect(t, `http://${local}`)).link(), /^https:\/\/ops\.test\/desk\/view#/);
});

test("a wrong flag or a port in use is named", async (t) => {
  const { port } = new URL((await start(t, ["--port", "0"])).url);
  for (const [args, message] of [
    [["--port", "eighty"], /--port takes a whole number/],
    [["--port", "70000"], /--port takes a whole number from 0 to 65535/],
    [["--public-url", "ops.test"], /--public-url takes an http or https URL/],
    [["--prot", "1"], /--prot/],
    [["--port", port], /already in use/],
  ]) {
    await assert.rejects(startDeskCommand(args, ENV), message);
  }
});
