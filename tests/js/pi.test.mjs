// Real pi loops with a scripted model, and a real gate whose page is a function.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent as OldAgent } from "@earendil-works/pi-agent-core";
import { createGate } from "captcha-gate";
import { captchaInstruction, gateAgent, gateHarness } from "captcha-gate/pi";
import { Agent } from "pi-agent-core-1";
import * as piAi1 from "pi-ai-1";
import { piTool, scriptedHarness, scriptedModel } from "../support/pi.mjs";
import { until } from "../support/sources.mjs";

async function harnessRunner(tools, turns) {
  const { harness, ...rest } = await scriptedHarness(tools, turns);
  return { runner: harness, ...rest, attach: gateHarness };
}

const agentRunner = (Class, ai) => (tools, turns) => {
  const { models, model, seen } = scriptedModel(turns, ai);
  const streamFn = (...request) => models.streamSimple(...request);
  return { runner: new Class({ streamFn, initialState: { model, tools } }), seen, attach: gateAgent };
};

const RUNNERS = {
  "AgentHarness 0.83": harnessRunner,
  "Agent 0.83": agentRunner(OldAgent),
  "Agent 1.x": agentRunner(Agent, piAi1),
};

async function setUp(t, makeRunner, turns, { tools, executionMode = "sequential", ...options } = {}) {
  const [ran, classes, verdicts, page] = [[], [], [], { widgets: [] }];
  const gate = createGate({ page: () => page, graceMs: 20, taskTimeoutMs: 60_000, ...options });
  t.after(() => gate.close());
  const names = new Set(turns.flat().map(([name]) => name));
  const run = (name) => (input) => {
    ran.push(name);
    if (input.fail) throw new Error("no such element");
  };
  const agentTools = [...names].map((name) => ({ ...piTool(name, run(name)), executionMode }));
  const { attach, ...made } = await makeRunner(agentTools, [...turns, "Done."]);
  const watched = {
    async check(asked) {
      classes.push(asked.action);
      verdicts.push(await gate.check(asked));
      return verdicts.at(-1);
    },
    checkAfter: (asked) => gate.checkAfter(asked),
  };
  const start = () => {
    page.widgets = ["hcaptcha"];
    gate.ingest({ type: "solve_started", taskId: "t", challengeId: "c", provider: "hcaptcha" });
  };
  const finish = (status) => {
    if (status === "solved") page.widgets = [];
    gate.ingest({ type: "solve_finished", taskId: "t", status: status === "solved" ? "success" : status });
    gate.ingest({ type: "challenge_finished", challengeId: "c", provider: "hcaptcha", status });
  };
  return {
    ...made,
    gate,
    ran,
    classes,
    verdicts,
    start,
    finish,
    attach: () => attach(made.runner, watched, { tools }),
  };
}

const CLICK = ["browser_click"];

for (const [name, makeRunner] of Object.entries(RUNNERS)) {
  describe(name, () => {
    for (const executionMode of ["sequential", "parallel"]) {
      test(`a failed solve stops all three ${executionMode} calls of a turn, and leaves a way out`, async (t) => {
        const wayOut = [["browser_screenshot"], ["browser_navigate"]];
        const s = await setUp(t, makeRunner, [[CLICK, CLICK, ["browser_key"]], wayOut], { executionMode });
        s.attach();
        s.start();
        const run = s.runner.prompt("Go.");
        await until(() => s.classes.length === 1);
        s.finish("failure");
        await run;
        assert.deepEqual(s.ran, ["browser_screenshot", "browser_navigate"]);
        for (const [index, { isError, texts }] of s.seen().slice(0, 3).entries()) {
          assert.deepEqual({ isError, texts }, { isError: true, texts: [s.verdicts[index].message] });
        }
      });
    }

    test("each call of a parallel turn is checked after the one before it has run", async (t) => {
      const s = await setUp(t, makeRunner, [[CLICK, CLICK]], { executionMode: "parallel" });
      const ranAtCheck = [];
      const check = s.gate.check.bind(s.gate);
      t.mock.method(s.gate, "check", (options) => ranAtCheck.push(s.ran.length) && check(options));
      s.attach();
      await s.runner.prompt("Go.");
      assert.deepEqual(ranAtCheck, [0, 1]);
    });

    for (const [input, isError, own] of [
      [{}, false, "ok"],
      [{ fail: true }, true, "no such element"],
    ]) {
      test(`news follows the result "${own}" of a held call, once`, async (t) => {
        const s = await setUp(t, makeRunner, [[["browser_click", input], CLICK]]);
        s.attach();
        s.start();
        const run = s.runner.prompt("Go.");
        await until(() => s.classes.length === 1);
        assert.deepEqual(s.ran, []);
        s.finish("solved");
        await run;
        assert.deepEqual(s.seen(), [
          { toolName: "browser_click", isError, texts: [own, s.verdicts[0].message] },
          { toolName: "browser_click", isError: false, texts: ["ok"] },
        ]);
      });
    }

    test("aborting the agent ends a hold that would last a minute", { timeout: 30_000 }, async (t) => {
      const s = await setUp(t, makeRunner, [[CLICK]]);
      s.attach();
      s.start();
      const run = s.runner.prompt("Go.");
      await until(() => s.classes.length === 1);
      await Promise.all([s.runner.abort(), run]);
      assert.deepEqual([s.ran, s.verdicts, s.gate.holding], [[], [], true]);
    });

    test("an abort verdict stops the run", async (t) => {
      const s = await setUp(t, makeRunner, [[CLICK, CLICK], [["browser_navigate"]]], { policy: "abort" });
      s.attach();
      s.start();
      const messages = [];
      s.runner.subscribe(({ type, message }) => void (type === "message_end" && messages.push(message)));
      await s.runner.prompt("Go.");
      assert.deepEqual([s.ran, s.classes, messages.at(-1).stopReason], [[], ["act"], "aborted"]);
      assert.equal(messages.find(({ role }) => role === "toolResult").content[0].text, s.verdicts[0].message);
    });

    test("the user's classes win, an exempt tool is not checked, and the gate comes off", async (t) => {
      const tools = { browser_hover: "observe", lookup: false };
      const s = await setUp(t, makeRunner, [[["browser_hover"], ["lookup"], ["mystery"]]], { tools });
      s.attach()();
      s.attach();
      await s.runner.prompt("Go.");
      assert.deepEqual(s.classes, ["observe", "act"]);
      assert.equal(s.ran.length, 3);
    });
  });
}

describe("beside other handlers", () => {
  async function afterSolve(t, status, makeRunner = harnessRunner) {
    const s = await setUp(t, makeRunner, [[CLICK]]);
    s.start();
    s.finish(status);
    return s;
  }

  test("a later handler's {} doesn't cancel a block", async (t) => {
    const s = await afterSolve(t, "failure");
    s.attach();
    s.runner.on("tool_call", () => ({}));
    await s.runner.prompt("Go.");
    assert.deepEqual([s.ran, s.seen()[0].texts], [[], [s.verdicts[0].message]]);
  });

  for (const order of ["before", "after"]) {
    for (const [hook, answer, own] of [
      ["tool_call", { block: true, reason: "not now" }, "not now"],
      ["tool_result", { isError: true }, "ok"],
      ["tool_result", { isError: true, content: [{ type: "text", text: "replaced" }] }, "replaced"],
    ]) {
      test(`a ${hook} handler added ${order} the gate keeps its "${own}", and the news is told and stored`, async (t) => {
        const s = await afterSolve(t, "solved");
        const steps = [() => s.runner.on(hook, () => answer), s.attach];
        for (const step of order === "before" ? steps : steps.reverse()) step();
        await s.runner.prompt("Go.");
        assert.deepEqual(s.seen(), [{ toolName: "browser_click", isError: true, texts: [own, s.verdicts[0].message] }]);
        const { messages } = await s.session.buildContext();
        assert.equal(messages.find(({ role }) => role === "toolResult").content[1].text, s.verdicts[0].message);
      });
    }
  }

  test("news for a call that another tool made goes with the next result", async (t) => {
    const s = await setUp(t, RUNNERS["Agent 1.x"], [[["macro"]], [["macro"]]], { tools: { macro: false } });
    s.start();
    s.finish("solved");
    s.attach();
    const nested = { toolCall: { id: "nested", name: "browser_click" }, args: {} };
    s.runner.state.tools = [piTool("macro", () => s.runner.beforeToolCall(nested))];
    await s.runner.prompt("Go.");
    assert.deepEqual(s.seen()[1].texts, ["ok", s.verdicts[0].message]);
  });

  test("an Agent's own hook goes first, and its block leaves the news for later", async (t) => {
    const s = await afterSolve(t, "solved", RUNNERS["Agent 1.x"]);
    s.runner.beforeToolCall = async () => ({ block: true, reason: "not now" });
    s.attach();
    await s.runner.prompt("Go.");
    assert.deepEqual([s.seen()[0].texts, s.gate.pending], [["not now"], true]);
  });
});

test("built-in classes cover browser-loop's tools, its batches and namespaces", async (t) => {
  const batch = (...verbs) => ({ actions: verbs.map((action) => ({ action })) });
  const table = [
    ...["click", "hover", "drag", "fill", "type", "key", "evaluate", "act", "repl"].map((v) => [`browser_${v}`, "act"]),
    ...["snapshot", "text", "find", "scroll", "scroll_to", "list_tabs", "screenshot", "wait_for"].map((verb) => [
      `browser_${verb}`,
      "observe",
    ]),
    ["browser_navigate", "navigate"],
    // A new tab leaves the present page as it is.
    ["browser_new_tab", "observe"],
    ["playwright_execute", "act"],
    ["computer_goto", "navigate"],
    ["page_browser_snapshot", "observe"],
    ["mcp__playwright__browser_tabs", "observe", { action: "list" }],
    ["browser_tabs", "observe", { action: "new" }],
    ["browser_tabs", "act", { action: "constructor" }],
    ["browser_batch", "observe", batch("snapshot", "text")],
    ["browser_batch", "navigate", batch("navigate", "snapshot")],
    ["browser_batch", "act", batch("navigate", "click")],
    ["browser_batch", "act", batch()],
    ["computer", "observe", { action: "screenshot" }],
    ["computer", "act", { action: { type: "click" } }],
    ["computer", "act", { actions: [{ type: "click", action: "screenshot" }] }],
    ["browser", "observe", { action: "read_page" }],
    ["go_back", "navigate"],
    ["find", "act"],
    ["toString", "act"],
  ];
  const s = await setUp(t, harnessRunner, [table.map(([name, , input]) => [name, input])], { tools: {} });
  s.attach();
  await s.runner.prompt("Go.");
  assert.deepEqual(
    table.map(([name], index) => [name, s.classes[index]]),
    table.map(([name, expected]) => [name, expected]),
  );
});

test("wrong arguments throw at set-up, and the instruction is one line", async (t) => {
  const { runner: harness, gate } = await setUp(t, harnessRunner, []);
  const { runner: agent } = RUNNERS["Agent 1.x"]([], []);
  assert.throws(() => gateHarness(agent, gate), /use gateAgent/);
  assert.throws(() => gateAgent(harness, gate), /use gateHarness/);
  assert.throws(() => gateHarness(harness, {}), /expected a gate/);
  assert.throws(() => gateHarness(harness, gate, { tool: {} }), /unknown option "tool"/);
  assert.throws(() => gateHarness(harness, gate, { tools: ["x"] }), /option "tools" takes/);
  assert.throws(() => gateHarness(harness, gate, { tools: { x: "read" } }), /must class "x"/);
  assert.match(captchaInstruction, /^.*captcha.*$/);
});
