// Snapshots through JSON, on the built package. What they keep is tested in tests/gate/snapshots.rs.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createGate } from "captcha-gate";
import { withFakeTime } from "../support/timeline.mjs";

const timed = (name, body) => test(name, () => withFakeTime(body));
const stored = (version) =>
  JSON.parse(readFileSync(new URL(`../fixtures/snapshot-v${version}.json`, import.meta.url), "utf8"));
const throughJson = (gate) => JSON.parse(JSON.stringify(gate.snapshot()));

for (const version of [1, 2]) {
  timed(`a stored version ${version} snapshot goes on with its handoff, also when saved again`, async (clock) => {
    clock.setSystemTime(stored(version).savedAt);
    for (const restore of [stored(version), throughJson(createGate({ restore: stored(version) }))]) {
      const asked = [];
      const page = () => ({ widgets: ["hcaptcha"], url: "https://shop.example/checkout" });
      const gate = createGate({ restore, page, handler: (context) => void asked.push(context), maxHoldMs: 0 });
      assert.deepEqual(gate.stats(), { ...stored(version).state.stats, sources: {} });
      assert.deepEqual([gate.holding, gate.pending], [true, true]);
      const call = gate.check();
      await clock.tickAsync(1);
      const { reasonCode, status } = await call;
      assert.deepEqual([reasonCode, status, asked], ["captcha_still_waiting", "failure", []]);
      gate.close();
    }
  });
}

test("a handoff with the longest timeout is saved whole", async () => {
  const options = { page: () => ({ widgets: ["altcha"] }), handler() {}, timeoutMs: Number.MAX_SAFE_INTEGER };
  const gate = createGate(options);
  await gate.check({ maxHoldMs: 5 });
  const restored = createGate({ ...options, restore: throughJson(gate) });
  assert.equal(restored.holding, true);
  gate.close();
  restored.close();
});

test("a snapshot at the gate's limits fits in 2 MB, and opens", async () => {
  const long = (text) => `${text}`.padEnd(64, "x");
  const widgets = Array.from({ length: 8 }, (_, index) => long(index));
  for (const finished of [0, 11_999]) {
    const page = { probe: (_signal, _plan, { tab }) => ({ widgets, tab, url: `https://shop.test/${long(tab)}` }) };
    const gate = createGate({ page, handler() {}, maxHoldMs: 0, taskTimeoutMs: 1e9 });
    await Promise.all(Array.from({ length: 64 }, (_, tab) => gate.check({ tab: long(tab) })));
    for (let index = 0; index < 12_000; index++) {
      const task = { taskId: `t${index}`, challengeId: `c${index}`, scope: `s${index}`, timeMs: Date.now() };
      const labels = { provider: long(`p${index}`), taskKind: long(`k${index}`) };
      gate.ingest({ type: "solve_started", ...task, ...labels });
      if (index > 0 && index <= finished) {
        gate.ingest({ type: "solve_finished", ...task, ...labels, status: long(index), durationMs: index / 7 });
      }
    }
    const text = JSON.stringify(gate.snapshot());
    gate.close();
    assert.ok(text.length < 2_000_000, `${text.length} bytes`);
    assert.equal(createGate({ restore: JSON.parse(text) }).holding, true);
  }
});
