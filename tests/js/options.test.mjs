// A wrong option is named, with what it takes, and its value is never quoted.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createGate } from "captcha-gate";
import { replay, simulate } from "captcha-gate/replay";

const start = () => {};
const WRONG = {
  look: ["never", 1],
  policy: ["solve"],
  taskTimeoutMs: [-1, "20", 1e300],
  graceMs: [true],
  timeoutMs: [{}],
  maxHoldMs: [-0.5],
  pollMs: [0],
  probeTimeoutMs: [0, 1e300],
  minConfidence: [1.1, -0.1],
  maxRetriesNewSession: [1.5, -1, 100_001],
  maxHandoffsPerHour: ["3"],
  allowedHosts: ["a.test", ["https://a.test"], ["a.test:80"], ["*"], [""], ["[::1"]],
  page: [{}, "page"],
  sources: [{}, [{ name: "s" }], [{ start }], Array(33).fill({ name: "s", start })],
  handler: [{}, [], ["abort"], ["abort", start], [start, "wait"], Array(17).fill(start)],
  resetSession: [1],
  onTrace: ["file.jsonl"],
  runId: [1, "x".repeat(8193)],
  liveSessionUrl: [1],
  meta: ["text", []],
};

test("each wrong option of a gate is named, and null counts as not given", () => {
  for (const [name, values] of Object.entries(WRONG)) {
    const error = { name: "TypeError", message: new RegExp(`^captcha-gate: option "${name}" takes `) };
    for (const value of values) assert.throws(() => createGate({ [name]: value }), error);
    createGate({ [name]: null }).close();
  }
});

test("calls, steps and what-ifs are checked too", async () => {
  const gate = createGate();
  for (const wrong of [{ action: "click" }, { signal: {} }, { timeout: 1 }, { tab: 1 }, { caller: "me" }, "act"]) {
    await assert.rejects(gate.check(wrong), TypeError);
  }
  for (const wrong of [{ index: 0.5 }, { index: -1 }, { name: "pay" }]) {
    assert.throws(() => gate.beginStep(wrong), TypeError);
  }
  assert.throws(() => replay("", { page: 1 }), /unknown option "page"/);
  assert.throws(() => simulate([], { pollMs: 0 }), /option "pollMs" takes/);
});

test("an error in data names the field, and never quotes its value", () => {
  const gate = createGate();
  for (const [fields, words] of [
    [{ url: ["secret"] }, '"url" must be a string'],
    [{ probe: "secret, expected" }, '"probe" must be a whole number within its range'],
    [{ url: { secret: [1] } }, '"url" must be a string'],
    [{ marks: {} }, '"marks" must be a list'],
    [{ marks: [{}, { path: [0.5] }] }, '"marks[1].path[0]" must be a whole number within its range'],
    [{ marks: Array(100).fill({ path: Array(10_000).fill(1) }) }, "it is too large"],
  ]) {
    gate.observe({ probe: 1, ...fields });
    assert.equal(gate.stats().lastProbeError, words);
  }
  const restore = gate.snapshot();
  assert.throws(() => createGate({ restore: { ...restore, state: { ...restore.state, now: null } } }), {
    message: /"state.now" is missing$/,
  });
});

test("a wrong value anywhere in a snapshot is named by its path", () => {
  const restore = JSON.parse(readFileSync(new URL("../fixtures/snapshot-v3.json", import.meta.url), "utf8"));
  function damageEach(parent, path) {
    for (const [key, value] of Object.entries(parent)) {
      const inner = Array.isArray(parent) ? `${path}[${key}]` : `${path}.${key}`;
      if (typeof value === "object" && value !== null) damageEach(value, inner);
      else {
        parent[key] = typeof value === "boolean" ? "secret" : Symbol("secret");
        assert.throws(
          () => createGate({ restore }),
          ({ message }) => message.includes(`damaged: "${inner}" `) && !message.includes("secret"),
          inner,
        );
        parent[key] = value;
      }
    }
  }
  damageEach(restore.state, "state");
});

test("a resolution with an unknown field is the handler's error", async () => {
  const gate = createGate({ page: () => ({ widgets: ["altcha"] }), handler: () => ({ timeout: 5 }) });
  assert.equal((await gate.check()).reasonCode, "captcha_handler_error");
  assert.match(gate.stats().lastHandlerError, /no valid resolution: unknown option "timeout"/);
});

test("a report or a resolution may be an instance of a class", async () => {
  class Report {
    get widgets() {
      return ["altcha"];
    }
  }
  class Resolution {
    get action() {
      return "abort";
    }
  }
  const verdict = await createGate({ page: () => new Report(), handler: () => new Resolution() }).check();
  assert.equal(verdict.decision, "abort");
  assert.notEqual(verdict.reasonCode, "captcha_handler_error");
});
