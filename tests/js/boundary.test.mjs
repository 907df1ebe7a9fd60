// Hostile values at the JavaScript boundary. Each is tried often enough to exhaust a stack that leaks.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createGate } from "captcha-gate";
import { replay, simulate } from "captcha-gate/replay";

const START = { type: "solve_started", taskId: "t" };
const cycle = { type: "captcha_solve_result" };
Object.assign(cycle, { data: cycle, event: cycle, widgets: [cycle], probe: 1, state: cycle });
const refuse = () => {
  throw cycle;
};
const throwing = new Proxy({}, { get: refuse, ownKeys: refuse, has: refuse, getPrototypeOf: refuse });
const revoked = Proxy.revocable([], {});
revoked.revoke();
const huge = "x".repeat(10_000_000);
const VALUES = [
  ...[undefined, null, true, Number.NaN, -Infinity, 1e308, 10n, Symbol("s"), "\ud800", huge, refuse],
  ...[cycle, throwing, revoked.proxy, new Array(2 ** 32 - 1), Object.create(null), new Map(), new Uint8Array(9)],
];
const withField = (base, keys) => keys.flatMap((key) => VALUES.map((value) => ({ ...base, [key]: value })));

async function assertHealthy() {
  const gate = createGate({ page: () => ({ widgets: ["altcha"] }), policy: "abort" });
  assert.equal((await gate.check()).reasonCode, "captcha_policy_abort");
}

test("ingest never throws, and counts each event once at most", async () => {
  const kernel = { type: "captcha_challenge_result", data: { status: "solved" } };
  const dataKeys = ["task_id", "challenge_id", "captcha_provider", "captcha_type", "status", "duration_ms", "inferred"];
  const events = [
    ...VALUES,
    ...withField(kernel, ["type", "ts", "data", "event"]),
    ...withField(kernel.data, dataKeys).map((data) => ({ ...kernel, data })),
    ...withField({ type: "solve_finished" }, ["taskId", "provider", "scope", "timeMs", "durationMs", "untrusted"]),
  ];
  const gate = createGate({ onTrace: JSON.stringify });
  for (const event of events) gate.ingest(event);
  const { outcomes, dropped } = gate.stats();
  const counts = [...Object.values(outcomes), dropped].flatMap(Object.values);
  assert.equal(
    counts.reduce((sum, count) => sum + count),
    events.length,
  );
  assert.doesNotMatch((await gate.check()).message, /xxx|NaN|\ud800/);
  for (let round = 0; round < 30_000; round++) gate.ingest(throwing);
  await assertHealthy();
});

test("no hostile report passes for a page with a token", async () => {
  const reports = [
    ...VALUES,
    ...withField({}, ["widgets", "probe"]),
    ...withField({ probe: 1 }, ["marks", "frames", "url"]),
  ];
  for (const report of [...reports, ...VALUES.map((value) => ({ widgets: [value] }))]) {
    const [probed, pushed] = [createGate({ page: () => report }), createGate()];
    pushed.observe(report);
    for (const gate of [probed, pushed]) {
      gate.ingest({ type: "challenge_finished", status: "failure" });
      assert.doesNotMatch((await gate.check()).message, /holds a token|xxx/);
    }
  }
  await assertHealthy();
});

test("hostile options, snapshots and timelines get a TypeError or are harmless", async () => {
  const saved = createGate().snapshot();
  const attempts = [
    ...[...VALUES, ...withField({}, ["page", "sources", "handler", "allowedHosts", "pollMs", "runId", "restore"])],
    ...withField(saved, ["version", "savedAt", "state"]).map((restore) => ({ restore })),
    ...withField(saved.state, Object.keys(saved.state)).map((state) => ({ restore: { ...saved, state } })),
  ].map((options) => () => createGate(options).close());
  for (const value of VALUES)
    attempts.push(
      () => simulate([value]),
      () => simulate([], value),
      () => replay([value]),
    );
  for (const attempt of attempts) {
    try {
      attempt();
    } catch (error) {
      if (error !== cycle) assert.match(`${error.name} ${error.message}`, /^TypeError (captcha-gate|replay): /);
    }
  }
  await assertHealthy();
});

test("a report that holds itself is a failed read", async () => {
  const facts = { probe: 1, others: [] };
  facts.others.push(facts, facts);
  const gate = createGate({ page: () => facts });
  for (let round = 0; round < 200; round++) gate.observe(facts);
  assert.equal((await gate.check()).page, "unknown");
  assert.match(gate.stats().lastProbeError, /is nested too deeply$/);
  await assertHealthy();
});

test("a number that JavaScript can't hold is thrown as an error, and never written as nothing", async () => {
  const restore = JSON.parse(readFileSync(new URL("../fixtures/snapshot-v1.json", import.meta.url), "utf8"));
  const error = { name: "RangeError", message: /^captcha-gate: .*9007199254740992/ };
  restore.state.stats.calls = Number.MAX_SAFE_INTEGER;
  const counted = createGate({ restore });
  await counted.check({ action: "observe" });
  assert.throws(() => counted.stats(), error);
  assert.throws(() => counted.snapshot(), error);

  restore.state.lastCall = Number.MAX_SAFE_INTEGER;
  const traced = createGate({ restore, onTrace() {} });
  await traced.check({ action: "observe" });
  await assert.rejects(traced.check({ action: "observe" }), error);
  await assertHealthy();
});

test("a handler may return or throw anything", async () => {
  for (const value of VALUES) {
    for (const handler of [() => Promise.reject(value), () => ({ action: value ?? 0 })]) {
      const verdict = await createGate({ page: () => ({ widgets: ["altcha"] }), handler }).check();
      assert.equal(verdict.reasonCode, "captcha_handler_error");
    }
  }
});

test("listeners, getters and probes may call back into the gate", async () => {
  const uses = [
    (gate) => gate.ingest(START),
    (gate) => gate.snapshot(),
    (gate) => gate.dismiss(),
    (gate) => gate.close(),
  ];
  for (const use of uses) {
    let gate;
    const callBack = () => gate && void use(gate);
    gate = createGate({ taskTimeoutMs: 1, onTrace: callBack, page: () => callBack() ?? { widgets: [] } });
    gate.ingest(Object.defineProperty({ ...START }, "provider", { get: callBack }));
    assert.equal((await gate.check()).decision, use === uses[3] ? "abort" : "allow");
  }
  await assertHealthy();
});

test("a gate may be closed by its own probe, handler or source", async () => {
  const page = () => ({ widgets: ["altcha"] });
  for (const wire of [(close) => ({ page: close }), (close) => ({ page, handler: close })]) {
    const gate = createGate(wire(() => gate.close()));
    assert.equal((await gate.check()).reasonCode, "captcha_gate_closed");
  }
  const start = (sink, signal) => signal.addEventListener("abort", () => sink.emit(START) ?? gate.close());
  const gate = createGate({ sources: [{ name: "echo", start }] });
  gate.close();
  assert.equal(gate.stats().sources.echo.events, 0);
});
