// The facade and the driver, on the built package. The rules themselves are tested in tests/gate/.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { CaptchaError, createGate } from "captcha-gate";
import { withFakeTime } from "../support/timeline.mjs";

const START = { type: "solve_started", taskId: "t", provider: "hcaptcha" };
const FAILED = { type: "challenge_finished", challengeId: "c", provider: "hcaptcha", status: "failure" };
const unsolved = async () => ({ widgets: ["hcaptcha"], url: "https://shop.test/pay?cart=1" });
const timed = (name, body) => test(name, () => withFakeTime(body));

function source(name = "test") {
  return {
    name,
    start(sink, signal) {
      Object.assign(this, { sink, signal });
    },
  };
}

test("a wrong option throws a TypeError that names it", () => {
  for (const [options, words] of [
    [{ timeoutMs: Number.NaN }, /"timeoutMs" takes a finite number/],
    [{ timeoutMs: Number.POSITIVE_INFINITY }, /"timeoutMs"/],
    [{ pollMs: 5n }, /"pollMs"/],
    [{ timout: 1 }, /unknown option "timout"/],
    [{ policy: "callback" }, /"handler"/],
    [{ rules: [{ provider: "a", selector: [] }] }, /rules\[0\]: unknown option "selector"/],
    [{ restore: "{}" }, /"restore" takes the object/],
    ["fast", /must be an object/],
  ]) {
    assert.throws(() => createGate(options), { name: "TypeError", message: words });
  }
});

test("misuse of a call rejects", async () => {
  const gate = createGate();
  await assert.rejects(gate.check({ action: "click" }), /"action" takes one of "act", "navigate", "observe"/);
  await assert.rejects(gate.run("click"), /function/);
  assert.throws(() => gate.beginStep({ index: -1 }), /"index"/);
});

test("run gives the verdict to an allowed action, and throws for a blocked one", async () => {
  const gate = createGate({ page: unsolved });
  assert.match(await gate.run((verdict) => verdict.message), /unsolved/);
  gate.ingest(FAILED);
  const error = await gate.run(() => assert.fail("the action ran")).catch((thrown) => thrown);
  assert.ok(error instanceof CaptchaError);
  assert.deepEqual([error.reasonCode, error.message], ["captcha_not_cleared", error.verdict.message]);
});

test("idle verdicts share nothing", async () => {
  const gate = createGate();
  (await gate.check()).outcomes.push("mine");
  assert.deepEqual(await gate.check({}), { decision: "allow", heldMs: 0, page: "unchecked", outcomes: [] });
  assert.equal(gate.stats().calls, 2);
});

timed("a timer runs only while a call waits, and a signal keeps no listener", async (clock) => {
  const gate = createGate({ page: unsolved });
  const { signal } = new AbortController();
  gate.ingest(START);
  assert.equal(clock.countTimers(), 0);
  const calls = [gate.check({ signal }), gate.check()];
  await clock.tickAsync(19_999);
  assert.equal(clock.countTimers(), 2);
  await clock.tickAsync(1);
  const [first, second] = await Promise.all(calls);
  assert.deepEqual(first, second);
  assert.deepEqual([first.heldMs, clock.countTimers(), getEventListeners(signal, "abort")], [20_000, 0, []]);
});

timed("a jump of the wall clock and a delay past 2^31 change nothing", async (clock) => {
  const gate = createGate({ taskTimeoutMs: 2 ** 32, timeoutMs: 2 ** 33 });
  gate.ingest(START);
  const call = gate.check();
  await clock.tickAsync(10);
  clock.setSystemTime(Date.now() + 2 ** 34);
  await clock.tickAsync(2 ** 32);
  assert.equal((await call).heldMs, 2 ** 32);
});

timed("an aborted call rejects with the reason, and stops its probe", async (clock) => {
  let probe;
  const gate = createGate({ page: (signal) => new Promise(() => (probe = signal)) });
  const controller = new AbortController();
  const call = gate.check({ signal: controller.signal });
  await clock.tickAsync(10);
  controller.abort("enough");
  await assert.rejects(call, (reason) => reason === "enough");
  await assert.rejects(gate.check({ signal: controller.signal }), (reason) => reason === "enough");
  assert.deepEqual([probe.aborted, clock.countTimers()], [true, 0]);
});

test("a probe that throws or talks nonsense is an unknown page, with the cause in the stats", async () => {
  const throwing = () => assert.fail("no tab at https://shop.test/?key=1");
  for (const [page, cause] of [
    [throwing, /^no tab at \[removed\]$/],
    [() => "clear", /needs "widgets"/],
    [() => ({ probe: "1" }), /"probe" must be a whole number/],
  ]) {
    const gate = createGate({ page });
    assert.equal((await gate.check()).page, "unknown");
    assert.match(gate.stats().lastProbeError, cause);
  }
});

test("close is idempotent, stops sources and leaves the stats", async () => {
  const [one, broken] = [source(), { name: "test", start: () => Promise.reject(new Error("no key")) }];
  const gate = createGate({ page: unsolved, sources: [one, broken] });
  one.sink.emit(START);
  const call = gate.check();
  await new Promise(setImmediate);
  gate[Symbol.dispose]();
  gate.close();
  for (const verdict of [await call, await gate.check()]) assert.equal(verdict.reasonCode, "captcha_gate_closed");
  one.sink.emit(START);
  for (const method of ["ingest", "observe", "dismiss", "beginStep"]) gate[method]({});
  assert.deepEqual([one.signal.aborted, gate.holding, gate.pending], [true, false, false]);
  assert.deepEqual(gate.stats().sources, {
    test: { state: "ended", events: 1 },
    "test 2": { state: "ended", detail: "no key", events: 0 },
  });
  assert.throws(() => gate.snapshot(), /closed/);
});

timed("a handler gets its context, and its signal aborts even when no call waits", async (clock) => {
  const contexts = [];
  const meta = { tenant: 7 };
  const page = { probe: unsolved, screenshot: async () => Uint8Array.of(1) };
  const handler = (context) => void contexts.push(context);
  const gate = createGate({ page, handler, meta, runId: "r", liveSessionUrl: "https://live.test/", maxHoldMs: 50 });
  gate.beginStep({ id: "pay" });
  const call = gate.check();
  await clock.tickAsync(119_999);
  const [{ signal, screenshot, bringToFront, episodeId, captcha, ...context }] = contexts;
  const rest = JSON.parse(JSON.stringify(context));
  assert.deepEqual([(await call).reasonCode, signal.aborted], ["captcha_still_waiting", false]);
  assert.deepEqual(rest, {
    ...{ runId: "r", stepId: "pay", stepIndex: 1, url: "https://shop.test/pay?cart=1" },
    ...{ timeLeftMs: 120_000, liveSessionUrl: "https://live.test/", meta, restored: false },
    ...{ attempt: 1, maxAttempts: 3, address: "https://shop.test/pay" },
  });
  assert.deepEqual(
    [captcha.provider, await screenshot(), await bringToFront()],
    ["hcaptcha", Uint8Array.of(1), undefined],
  );
  await clock.tickAsync(1);
  assert.deepEqual([signal.reason, contexts.length, clock.countTimers()], ["timeout", 1, 0]);
  assert.match(episodeId, /^[0-9a-f]{31}-1$/);
});

test("a handler at work does not keep Node alive", () => {
  const program = `import { createGate } from "captcha-gate";
    const gate = createGate({ page: () => ({ widgets: ["altcha"] }), handler() {}, timeoutMs: 1e9, maxHoldMs: 1 });
    console.log((await gate.check()).reasonCode)`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", program], { timeout: 120_000 });
  assert.equal(String(output).trim(), "captcha_still_waiting");
});

test("after a new session the gate follows the new page and sources", async () => {
  const [old, fresh] = [source("old"), source("new")];
  const gate = createGate({
    page: unsolved,
    sources: [old],
    handler: () => ({ action: "retry_new_session" }),
    resetSession: async () => ({ page: () => ({ widgets: [] }), sources: [fresh] }),
  });
  old.sink.emit(FAILED);
  assert.equal((await gate.check()).reasonCode, "captcha_retry_new_session");
  old.sink.emit(START);
  assert.deepEqual([old.signal.aborted, gate.holding, (await gate.check()).page], [true, false, "clear"]);
  fresh.sink.emit(START);
  assert.deepEqual([gate.holding, gate.stats().sources], [true, { new: { state: "live", events: 1 } }]);
});

test("trace events are plain JSON, and a listener that fails changes no verdict", async () => {
  const events = [];
  for (const onTrace of [(event) => events.push(event), () => assert.fail(), () => Promise.reject(new Error())]) {
    const handler = () => assert.fail("the queue is down");
    const verdict = await createGate({ page: unsolved, handler, onTrace }).check();
    assert.equal(verdict.reasonCode, "captcha_handler_error");
    assert.doesNotMatch(verdict.message, /queue/);
  }
  assert.deepEqual(JSON.parse(JSON.stringify(events)), events);
  assert.match(JSON.stringify(events), /the queue is down/);
  assert.ok(events.every((event) => new Date(event.ts).toISOString() === event.ts));
});

test("a failed handler's error is the cause of a CaptchaError, and no part of its message or verdict", async () => {
  const gate = createGate({ page: unsolved, handler: () => assert.fail("the queue is down") });
  const error = await gate.run(assert.fail).catch((error) => error);
  assert.match(error.cause.message, /the queue is down/);
  assert.doesNotMatch(error.message + JSON.stringify(error.verdict), /queue/);
});

timed("a snapshot goes through JSON, and the time away counts", async (clock) => {
  const gate = createGate();
  gate.ingest(START);
  const saved = JSON.stringify(gate.snapshot());
  await clock.tickAsync(15_000);
  const call = createGate({ restore: JSON.parse(saved) }).check();
  await clock.tickAsync(5_000);
  assert.equal((await call).heldMs, 5_000);
});
