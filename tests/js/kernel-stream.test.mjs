// The Kernel source by itself: the real SDK against a loopback stand-in.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import Kernel from "@onkernel/sdk";
import { kernelPage, kernelTelemetry } from "captcha-gate/kernel";
import OldKernel from "kernel-sdk-49";
import { kernelStandIn } from "../support/kernel.mjs";
import { record, until } from "../support/sources.mjs";

async function setUp(t, options) {
  const server = await kernelStandIn(options);
  t.after(server.close);
  const listen = ({ client = new Kernel(server.clientOptions), id = server.sessionId, ...rest } = {}) =>
    record(t, kernelTelemetry(client, id, rest));
  const start = (task_id, more) => server.publish("captcha_solve_started", { task_id }, more);
  return { server, listen, start };
}
const taskIds = (heard) => heard.events.map((envelope) => envelope?.event.data.task_id);

for (const [version, Client] of Object.entries({ 0.84: Kernel, "0.49, which has no telemetry resource": OldKernel })) {
  for (const how of ["destroy", "end"]) {
    test(`SDK ${version}: nothing is lost or doubled around a stream's ${how}`, async (t) => {
      const { server, listen, start } = await setUp(t);
      start("before");
      const heard = listen({ client: new Client(server.clientOptions) });
      await heard.count(1);
      await heard.live();
      server.drop(how);
      start("between");
      await heard.count(2);
      start("after");
      await heard.count(3);
      await heard.live();

      assert.deepEqual(taskIds(heard), ["before", "between", "after"]);
      assert.deepEqual(heard.states, ["connecting", "live", "deaf", "live"]);
    });
  }
}

for (const eventsSince of [1, 3, 5]) {
  test(`after a restart that reuses seq, all ${eventsSince} events since then arrive, and later ones`, async (t) => {
    const { server, listen, start } = await setUp(t);
    const old = ["old0", "old1", "old2"];
    for (const id of old) start(id, { agoMs: 10 });
    const heard = listen();
    await heard.count(3);
    server.restartEvents();
    const missed = Array.from({ length: eventsSince }, (_, index) => `new${index}`);
    for (const id of missed) start(id);
    await heard.count(3 + eventsSince);
    start("later");
    await heard.count(4 + eventsSince);
    assert.deepEqual(taskIds(heard), [...old, ...missed, "later"]);
  });
}

test("a 5xx or a 429 is retried by us, not by the SDK, and reported", async (t) => {
  const { server, listen } = await setUp(t);
  server.failNext(503);
  server.failNext(429, { "retry-after": "0" });
  const heard = listen();
  await heard.live();
  assert.deepEqual(heard.details, ["HTTP 503", "HTTP 429"]);
  assert.equal(server.requests.length, 3);
});

test("the first retry is due within a second, and later ones back off up to a limit", async (t) => {
  const delays = [];
  const realTimeout = setTimeout;
  const silenceMs = 77_777;
  t.mock.method(globalThis, "setTimeout", (callback, ms) => {
    if (ms === silenceMs) return realTimeout(callback, ms);
    delays.push(ms);
    return realTimeout(callback, 0);
  });
  const stream = () => ({ asResponse: () => Promise.reject(new Error("GET /stream?jwt=secret failed")) });
  const heard = record(t, kernelTelemetry({ browsers: { telemetry: { stream } } }, "id", { silenceMs }));
  await until(() => delays.length >= 12);
  heard.stop();
  assert.ok(delays[0] <= 1000 && delays[4] > delays[0] && delays[11] >= 5000, String(delays));
  assert.ok(Math.max(...delays) <= 10_000);
  assert.doesNotMatch(heard.details.join(), /secret/);
});

test("bad and oversized frames are counted, and the stream goes on", async (t) => {
  const { server, listen, start } = await setUp(t);
  const heard = listen();
  await heard.live();
  server.write("data: {not json\n\n:\n\nid: 7\n\n");
  server.write(`data: "${"x".repeat(5_000_000)}"\n\n`);
  start("good");
  await until(() => taskIds(heard).includes("good"));
  assert.ok(heard.events.length >= 3);
  assert.deepEqual(new Set(heard.events.slice(0, -1)), new Set([null]));
  assert.equal(server.requests.length, 1);
});

for (const [when, stall] of Object.entries({
  "before its headers": () => {},
  "after its headers": (_, response) => response.writeHead(200).write(":\n\n"),
})) {
  test(`a socket that falls silent ${when} is replaced`, async (t) => {
    const { server, listen, start } = await setUp(t);
    server.intercept.push(stall);
    start("missed");
    const heard = listen({ silenceMs: 500 });
    await heard.count(1);
    assert.equal(heard.details[0], "nothing heard for 500 ms");
  });
}

test("keepalives keep a quiet stream open", async (t) => {
  let body;
  const response = new Response(new ReadableStream({ start: (controller) => (body = controller) }));
  const client = { browsers: { telemetry: { stream: () => ({ asResponse: async () => response }) } } };
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const pass = async (ms) => {
    await new Promise(setImmediate);
    t.mock.timers.tick(ms);
    await new Promise(setImmediate);
  };
  const heard = record(t, kernelTelemetry(client, "id"));
  for (let keepalives = 0; keepalives < 4; keepalives++) {
    await pass(15_000);
    body.enqueue(Buffer.from(":\n\n"));
  }
  assert.deepEqual(heard.states, ["connecting", "live"]);
  await pass(20_000);
  assert.equal(heard.states.at(-1), "deaf");
});

test("the source is live only once its backlog is in", async (t) => {
  const body = ReadableStream.from([1, 2, 3].map((seq) => Buffer.from(`id: ${seq}\ndata: {}\n\n`)));
  const endless = body.pipeThrough(new TransformStream(), { preventClose: true });
  const stream = () => ({ asResponse: async () => new Response(endless) });
  const told = [];
  const stop = new AbortController();
  t.after(() => stop.abort());
  const sink = { emit: () => told.push("event"), health: (state) => told.push(state) };
  kernelTelemetry({ browsers: { telemetry: { stream } } }, "id").start(sink, stop.signal);
  await until(() => told.includes("live"));
  assert.deepEqual(told, ["connecting", "event", "event", "event", "live"]);
});

test("a refused key and an unknown session end the source, each with its cause", async (t) => {
  const { server, listen } = await setUp(t);
  const refused = listen({ client: new Kernel({ ...server.clientOptions, apiKey: "wrong" }) });
  const unknown = listen({ id: "no-such-session" });
  await Promise.all([refused.done, unknown.done]);
  assert.deepEqual([refused.states.at(-1), unknown.states.at(-1)], ["ended", "ended"]);
  assert.match(refused.details[0], /401.*API key/);
  assert.match(unknown.details[0], /404.*session/);
  assert.equal(server.requests.length, 2);
});

test("stopping works before the stream opens, and drops the request", async (t) => {
  const { server, listen } = await setUp(t);
  let dropped = false;
  server.intercept.push((_, response) => response.on("close", () => (dropped = true)));
  const heard = listen();
  await until(() => server.requests.length === 1);
  heard.stop();
  await heard.done;
  await until(() => dropped);
  assert.deepEqual(heard.states, ["connecting"]);
});

test("a stream that the SDK routes to the browser's VM is read, resumed and closed", async (t) => {
  const { server, listen, start } = await setUp(t);
  const client = new Kernel(server.clientOptions);
  await client.browsers.create();
  start("first");
  const heard = listen({ client });
  await heard.count(1);
  server.drop("destroy");
  start("second");
  await heard.count(2);
  assert.equal(server.requests.at(-1).pathname, "/vm/telemetry/stream");
  assert.deepEqual(taskIds(heard), ["first", "second"]);
  heard.stop();
  await until(() => server.streams.size === 0);
});

for (const [what, issued] of Object.entries({ "a fresh one": "jwt-2", "the same one": "jwt-1" })) {
  test(`a stale VM token is no refused key: the stream goes on, while the API hands out ${what}`, async (t) => {
    const { server, listen, start } = await setUp(t);
    const client = new Kernel(server.clientOptions);
    await client.browsers.create();
    const heard = listen({ client });
    await heard.live();
    Object.assign(server.tokens, { issued, accepted: "jwt-2" });
    for (const [index, id] of ["first", "second"].entries()) {
      server.drop("end");
      start(id);
      await heard.count(index + 1);
      await until(() => client.browserRouteCache.get(server.sessionId)?.jwt === issued);
    }
    assert.deepEqual(taskIds(heard), ["first", "second"]);
    assert.doesNotMatch(heard.details.join(), /key/);
  });
}

test("a stale VM token and a revoked key end the source", async (t) => {
  const { server, listen } = await setUp(t);
  const client = new Kernel(server.clientOptions);
  await client.browsers.create();
  server.tokens.accepted = "jwt-2";
  client.apiKey = "revoked";
  const heard = listen({ client });
  await heard.done;
  assert.deepEqual(heard.details, ["HTTP 401: the API key was refused"]);
});

test("only the backlog is aged, and by the server's clock", async (t) => {
  const { listen, start } = await setUp(t, { clockSkewMs: -86_400_000 });
  start("old", { agoMs: 600_000 });
  const heard = listen();
  await heard.count(1);
  start("live");
  await heard.count(2);
  await sleep(2_100);
  start("live, from a VM whose clock runs behind", { agoMs: 600_000 });
  await heard.count(3);
  assert.ok(heard.ages[0] >= 599_000 && heard.ages[0] < 700_000, String(heard.ages[0]));
  assert.deepEqual(heard.ages.slice(1), [undefined, undefined]);
});

test("wrong arguments throw, naming the argument", () => {
  const client = new Kernel({ baseURL: "http://127.0.0.1:1", apiKey: "unused" });
  for (const make of [kernelTelemetry, kernelPage]) {
    assert.throws(() => make({}, "id"), /client takes an @onkernel\/sdk client/);
    assert.throws(() => make(client, { session_id: "id" }), /sessionId takes/);
  }
  assert.throws(() => kernelTelemetry(client, "id", { silenceMs: Number.NaN }), /"silenceMs" takes milliseconds/);
  assert.throws(() => kernelTelemetry(client, "id", { silence: 1 }), /unknown option "silence"/);
});
