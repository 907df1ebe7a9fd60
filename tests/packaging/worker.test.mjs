// examples/worker on local workerd, from the packed tarball.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { root } from "../../scripts/shell.mjs";
import { serve } from "../support/server.mjs";
import { buildWorker } from "../support/workerd.mjs";
import { tarballProject } from "./project.mjs";

const API_TOKEN = "test-token";
const HANDOFF_SECRET = `whsec_${btoa("a secret for this test only")}`;
const SESSIONS = 200;
const wrangler = JSON.parse(readFileSync(join(root, "examples/worker/wrangler.json"), "utf8"));

let project;
before(async () => {
  project = await tarballProject();
  cpSync(join(root, "examples/worker"), project.path("example"), { recursive: true });
});
after(() => project.remove());

async function deploy(t, variables = { API_TOKEN }, entry = `example/${wrangler.main}`) {
  const [{ name, class_name }] = wrangler.durable_objects.bindings;
  const bindings = Object.entries(variables).map(([key, value]) => `(name = "${key}", text = "${value}")`);
  const start = await buildWorker(
    project,
    entry,
    `compatibilityDate = "${wrangler.compatibility_date}",
     durableObjectNamespaces = [(className = "${class_name}", uniqueKey = "sessions", enableSql = true)],
     durableObjectStorage = (localDisk = "storage"),
     bindings = [(name = "${name}", durableObjectNamespace = "${class_name}"), ${bindings}]`,
  );
  let worker = await start();
  t.after(() => worker.kill());

  async function request(method, path, body, token = API_TOKEN) {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    const sent = typeof body === "object" ? JSON.stringify(body) : body;
    const response = await fetch(`${worker.url}/sessions/${path}`, { method, headers, body: sent });
    return { status: response.status, body: response.status === 204 ? undefined : await response.json() };
  }
  async function ok(...args) {
    const { status, body } = await request(...args);
    assert.ok(status < 300, `${status}: ${body?.error}`);
    return body;
  }
  return {
    request,
    session: (id) => ({
      events: (...events) => ok("POST", `${id}/events`, events),
      page: (...widgets) => ok("POST", `${id}/page`, { widgets }),
      check: (options) => ok("POST", `${id}/check`, options),
      status: () => ok("GET", id),
      end: () => ok("DELETE", id),
    }),
    async restart() {
      await worker.kill();
      worker = await start();
    },
  };
}

async function until(condition) {
  while (!(await condition())) await pause(100);
}

const ids = { taskId: "t1", challengeId: "c1", provider: "recaptcha" };
const started = { type: "solve_started", ...ids };
const ended = (won, durationMs) => [
  { type: "solve_finished", status: won ? "success" : "failure", ...ids },
  { type: "challenge_finished", status: won ? "solved" : "failure", durationMs, ...ids },
];
const waiting = (session) => until(async () => (await session.status()).stats.calls > 0);

test(`${SESSIONS} sessions at once keep their holds and outcomes through a crash`, async (t) => {
  // Deadlines that no slow machine reaches.
  const GATE_OPTIONS = JSON.stringify({ taskTimeoutMs: 600_000, timeoutMs: 600_000, maxHoldMs: 600_000 });
  const worker = await deploy(t, { API_TOKEN, GATE_OPTIONS: GATE_OPTIONS.replaceAll('"', '\\"') });
  const sessions = Array.from({ length: SESSIONS }, (_, n) => worker.session(`crowd-${n}`));
  const each = (step) => Promise.all(sessions.map(step));

  await each((session) => session.page("recaptcha").then(() => session.events(started)));
  const cut = Promise.allSettled(sessions.map((session) => session.check()));
  await each(waiting);
  await worker.restart();
  assert.deepEqual(new Set((await cut).map(({ status }) => status)), new Set(["rejected"]), "every call was held");

  const stillHeld = await each(async (session) => (await session.check({ maxHoldMs: 20 })).reasonCode);
  assert.deepEqual(new Set(stillHeld), new Set(["captcha_still_waiting"]));

  const told = await each(async (session, n) => {
    const { calls } = (await session.status()).stats;
    const held = session.check();
    await until(async () => (await session.status()).stats.calls > calls);
    if (n % 2 === 1) return session.events(...ended(false, 1000 + n)).then(() => held);
    // The page clears first, and the result follows for the next call.
    await session.page();
    assert.equal((await held).decision, "allow");
    await session.events(...ended(true, 1000 + n));
    return session.check();
  });
  // The duration shows that no session got another's verdict, and the join that its task was remembered.
  assert.deepEqual(
    told.map(({ decision, joined, durationMs }) => ({ decision, joined, durationMs })),
    sessions.map((_, n) => ({ decision: n % 2 === 1 ? "block" : "allow", joined: true, durationMs: 1000 + n })),
  );
});

test("an outcome that nobody has heard outlives a crash, and is told once", async (t) => {
  const worker = await deploy(t);
  const session = worker.session("untold");
  await session.events(started, ...ended(true, 4000));
  await session.page();
  await worker.restart();
  const { decision, status, message } = await session.check();
  assert.deepEqual({ decision, status }, { decision: "allow", status: "solved" });
  assert.ok(message);
  await worker.restart();
  assert.equal((await session.check()).message, undefined);
});

test("nobody is asked twice across a crash", async (t) => {
  const asked = [];
  const hook = await serve(async (request, response) => {
    asked.push(new Webhook(HANDOFF_SECRET).verify(await text(request), request.headers).data.runId);
    response.end();
  });
  t.after(hook.close);
  const worker = await deploy(t, { API_TOKEN, HANDOFF_URL: hook.url, HANDOFF_SECRET });
  const session = worker.session("handoff");

  await session.page("hcaptcha");
  const cut = assert.rejects(session.check());
  await until(() => asked.length > 0);
  await worker.restart();
  await cut;

  assert.equal((await session.check({ maxHoldMs: 300 })).reasonCode, "captcha_still_waiting");
  // A webhook for another session, begun later, shows that a second one would have arrived by now.
  const witness = worker.session("witness");
  await witness.page("hcaptcha");
  await witness.check({ maxHoldMs: 20 });
  await until(() => asked.includes("witness"));
  await session.page();
  assert.equal((await session.check()).decision, "allow");
  assert.deepEqual(asked, ["handoff", "witness"]);
});

test("ending a session aborts its waiting call and forgets its state", async (t) => {
  const worker = await deploy(t);
  const session = worker.session("ended");
  await session.events(started);
  const verdict = session.check();
  await waiting(session);
  await session.end();
  assert.equal((await verdict).decision, "abort");
  await worker.restart();
  assert.equal((await session.status()).holding, false);
});

test("a damaged or newer snapshot gets a clear error until the session is deleted", async (t) => {
  writeFileSync(
    project.path("damaging.ts"),
    `import { createGate } from "captcha-gate";
     import { GateSession as Real } from "./example/worker.js";
     export { default } from "./example/worker.js";
     export class GateSession extends Real {
       constructor(ctx, env) {
         super(ctx, env);
         const snapshot = { ...createGate().snapshot(), version: 999 };
         ctx.storage.kv.put("snapshot", ctx.id.name === "newer" ? snapshot : { version: 1 });
       }
     }`,
  );
  const worker = await deploy(t, { API_TOKEN }, "damaging.ts");
  for (const [id, cause] of Object.entries({ newer: /999/, damaged: /snapshot/ })) {
    const { status, body } = await worker.request("POST", `${id}/check`);
    assert.equal(status, 500);
    assert.match(body.error, cause);
    await worker.session(id).end();
    assert.equal((await worker.session(id).check()).decision, "allow");
  }
});

describe("requests", () => {
  test("every route needs the token", async (t) => {
    const { request, session } = await deploy(t);
    const routes = [
      ["POST", "a/events", started],
      ["POST", "a/page", {}],
      ["POST", "a/check", {}],
      ["GET", "a"],
      ["DELETE", "a"],
    ];
    for (const [method, path, body] of routes) {
      for (const token of ["", "wrong"]) assert.equal((await request(method, path, body, token)).status, 401);
    }
    assert.equal((await session("a").status()).holding, false);
  });

  test("with no token set, nobody gets in", async (t) => {
    const { request } = await deploy(t, {});
    const expected = { status: 500, body: { error: "the secret API_TOKEN is not set" } };
    assert.deepEqual(await request("GET", "a", undefined, "undefined"), expected);
  });

  test("bad input is named, and junk events are counted", async (t) => {
    const { request, session } = await deploy(t);
    const refused = async (path, body, status, cause) => {
      const response = await request("POST", path, body);
      assert.equal(response.status, status);
      assert.match(response.body.error, cause);
    };
    await refused("b/events", "{", 400, /not JSON/);
    await refused("b/check", { action: "fly" }, 400, /"action"/);
    await refused("b/solve", {}, 404, /no such route/);
    await session("b").events(42);
    assert.equal((await session("b").status()).stats.dropped.malformed, 1);
    await refused("b/events", JSON.stringify("x".repeat(1 << 20)), 413, /over/);
  });
});
