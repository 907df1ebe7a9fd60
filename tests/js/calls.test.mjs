// How targets, tabs and a person's answers cross the facade. The rules themselves are tested in tests/gate/.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createGate } from "captcha-gate";

/** An adapter whose tabs are objects with an id and a list of widgets. The first is the agent's. */
function adapterFor(...tabs) {
  const log = { requests: [], restored: [], shown: [] };
  const adapter = {
    tabOf: (owner = tabs[0]) => owner.id,
    probe(_signal, _plan, request) {
      log.requests.push(request);
      return { tab: request.tab, widgets: tabs.find(({ id }) => id === request.tab).widgets };
    },
    restoreTarget: async (target, tab) => void log.restored.push([target, tab]),
    bringToFront: async (tab) => void log.shown.push(`front ${tab}`),
    showCaptcha: async (_plan, tab) => log.shown.push(`captcha ${tab}`) && {},
  };
  return { adapter, log };
}

/** A gate whose one call waits for a person, and that person's context. */
async function handedOff(t, page, call, options) {
  let asked;
  const context = new Promise((resolve) => {
    asked = resolve;
  });
  const gate = createGate({ page, handler: (given) => void asked(given), pollMs: 10, ...options });
  t.after(() => gate.close());
  return { gate, verdict: call(gate), context: await context };
}

test("the adapter gets each call's tab, and its target in one form", async () => {
  const tabs = ["a", "b"].map((id) => ({ id, widgets: [] }));
  const { adapter, log } = adapterFor(...tabs);
  const gate = createGate({ page: adapter });
  const locator = { id: "b", click() {} };
  await gate.check({ target: "#send" });
  await gate.check({ target: locator });
  await gate.run(() => {}, { target: { key: "Enter" }, tab: tabs[1] });
  await gate.checkAfter({ tab: {} });
  const requests = log.requests.map(({ tab, targets }) => ({ tab, targets }));
  assert.deepEqual(requests, [
    { tab: "a", targets: [{ element: "#send" }] },
    { tab: "b", targets: [{ element: locator }] },
    { tab: "b", targets: [{ focused: true, key: "Enter", gesture: undefined }] },
    { tab: "a", targets: [] },
  ]);
  assert.deepEqual(log.restored, []);
});

test("a wrong target, tab or caller is named", async () => {
  const gate = createGate();
  for (const [name, value] of [
    ["target", 7],
    ["target", { selector: "a" }],
    ["target", { x: 1 }],
    ["tab", 7],
    ["tab", "x".repeat(300)],
    ["caller", "robot"],
  ]) {
    await assert.rejects(gate.check({ [name]: value }), { name: "TypeError", message: new RegExp(`"${name}"`) });
  }
  await assert.rejects(gate.checkAfter({ action: "act" }), /unknown option "action"/);
  await assert.rejects(gate.requestHelp({ target: "a" }), /unknown option "target"/);
});

test("a held key is restored to its field, also across a repeated call", async (t) => {
  const tab = { id: "a", widgets: ["altcha"] };
  const { adapter, log } = adapterFor(tab);
  const press = (gate) => gate.check({ target: { key: "Enter" }, maxHoldMs: 30 });
  const { gate, verdict, context } = await handedOff(t, adapter, press);
  await context.bringToFront();
  assert.equal((await verdict).reasonCode, "captcha_still_waiting");
  tab.widgets = [{ provider: "altcha", solved: true }];
  assert.equal((await press(gate)).decision, "allow");
  const [first] = log.requests[0].targets;
  assert.ok(log.restored.length === 1 && log.restored[0][0] === first);
  assert.deepEqual([context.tab, log.shown], ["a", ["front a", "captcha a"]]);
});

test("done says whether the page agrees", async (t) => {
  let widgets = ["altcha"];
  const { verdict, context } = await handedOff(
    t,
    () => ({ widgets }),
    (gate) => gate.check(),
  );
  assert.deepEqual(await Promise.all([context.done(), context.done()]), [false, false]);
  widgets = [{ provider: "altcha", solved: true }];
  assert.deepEqual([await context.done(), (await verdict).decision, await context.done()], [true, "allow", true]);
});

test("a handler that has returned can still decline or fail", async (t) => {
  for (const [end, reasonCode, reason] of [
    [(context) => context.decline(), "captcha_declined", "declined"],
    [(context) => context.fail(new Error("no desk")), "captcha_handler_error", "failed"],
  ]) {
    const { verdict, context } = await handedOff(t, undefined, (gate) => gate.requestHelp());
    await sleep(1);
    end(context);
    assert.deepEqual([(await verdict).reasonCode, context.signal.reason], [reasonCode, reason]);
    assert.deepEqual([await context.done(), context.working()], [false, 0]);
  }
});

test("a person at work gets at least a minute", async (t) => {
  const { context } = await handedOff(t, undefined, (gate) => gate.requestHelp(), { timeoutMs: 30_000 });
  assert.equal(context.working(), 60_000);
});

test("a source that polls is asked before the call is ruled on, and may throw", async () => {
  let sink;
  const event = { type: "challenge_finished", challengeId: "c", status: "failure" };
  const polled = {
    name: "polled",
    start: (given) => {
      sink = given;
    },
    refresh: () => sleep(20).then(() => sink.emit(event)),
  };
  const broken = { name: "broken", start() {}, refresh: () => assert.fail("down") };
  assert.equal((await createGate({ sources: [polled, broken] }).check()).status, "failure");
});
