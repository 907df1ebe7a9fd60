import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, computerTool, handoff, RunState, run, setTracingDisabled, tool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { gateAgent, gateComputer, gateTools } from "captcha-gate/openai-agents";
import { z } from "zod";
import { toolGate } from "../support/tool-gate.mjs";

setTracingDisabled(true);

const toolOf = (name, execute, more) => tool({ name, description: name, parameters: z.object({}), execute, ...more });
const calls = (...names) => names.map((name, index) => functionCall(name, {}, { callId: `call${index}` }));
const computerClick = [
  { type: "computer_call", callId: "c", status: "completed", action: { type: "click", x: 1, y: 2, button: "left" } },
];

/** Starts the real loop on one turn of calls. `told` gives the outputs that the model then saw. */
function loop(tools, turn, options) {
  const model = new ScriptedModel([turn, [assistantMessage("done")]]);
  const running = run(new Agent({ name: "agent", model, tools }), "go", options);
  const input = () => running.then(() => model.lastCall.request.input);
  const told = async () =>
    (await input()).flatMap((item) => (item.type === "function_call_result" ? [item.output] : []));
  return { model, running, input, told };
}

const abortedByPolicy = (error) => (error.error ?? error).reasonCode === "captcha_policy_abort";

test("a held call resumes, and the model gets the news after the result", async (t) => {
  const scene = toolGate(t);
  const click = t.mock.fn(() => "clicked");
  scene.startSolve();
  const { told } = loop(gateTools([toolOf("click", click)], scene.gate), calls("click"));
  await scene.held;
  assert.equal(click.mock.callCount(), 0);
  scene.endSolve(true);
  assert.deepEqual(await told(), [{ type: "text", text: `clicked\n\n${scene.verdicts[0].message}` }]);
});

test("a block stops every act of a turn, and reaches the model word for word", async (t) => {
  const scene = toolGate(t);
  const click = t.mock.fn();
  scene.startSolve();
  const tools = gateTools([toolOf("click", click), toolOf("browser_snapshot", () => "the page")], scene.gate);
  const { told } = loop(tools, calls("click", "click", "browser_snapshot"));
  await scene.held;
  scene.endSolve(false);
  const [first, second, third] = (await told()).map(({ text }) => text);
  const { message } = scene.verdicts.find(({ decision }) => decision === "block");
  assert.deepEqual([first, second, click.mock.callCount()], [message, message, 0]);
  assert.match(third, /^the page/);
});

test("news leaves an image an image", async (t) => {
  const scene = toolGate(t);
  scene.pastSolve(true);
  const image = "data:image/png;base64,AAAA";
  const [parts] = await loop(
    gateTools([toolOf("shot", () => ({ type: "image", image }))], scene.gate),
    calls("shot"),
  ).told();
  assert.deepEqual(parts, [
    { type: "input_image", image },
    { type: "input_text", text: scene.verdicts[0].message },
  ]);
});

test("news leaves a tool with an output schema its JSON", async (t) => {
  const scene = toolGate(t);
  scene.pastSolve(true);
  const click = toolOf("click", () => ({ ok: true }), { outputSchema: z.object({ ok: z.boolean() }) });
  const [{ text }] = await loop(gateTools([click], scene.gate), calls("click")).told();
  assert.deepEqual(JSON.parse(text), { ok: true, captchaNotice: scene.verdicts[0].message });
});

test("news outlives a tool that throws", async (t) => {
  const scene = toolGate(t);
  scene.pastSolve(true);
  const click = toolOf("click", () => Promise.reject(new Error("no such button")));
  const [{ text }] = await loop(gateTools([click], scene.gate), calls("click")).told();
  assert.ok(text.endsWith(`\n\n${scene.verdicts[0].message}`));
});

/** An MCP server that adds the name of each tool that it runs to `ran`. */
const serverOf = (name, tools, ran) => ({
  name,
  listTools: async () => tools.map((name) => ({ name, inputSchema: { type: "object", properties: {} } })),
  callTool: async (tool) => ran.push(tool) && [{ type: "text", text: "ok" }],
});

for (const [how, reach] of Object.entries({
  itself: (browser, gate) => gateAgent(browser, gate),
  "a clone": (browser, gate) => gateAgent(browser, gate).clone({ instructions: "Browse." }),
  "a handoff": (browser, gate, first) => gateAgent(first([browser]), gate),
  "a handoff()": (browser, gate, first) => gateAgent(first([handoff(browser)]), gate),
})) {
  test(`gateAgent holds own tools and a browser's server, but no other server: ${how}`, async (t) => {
    const scene = toolGate(t);
    scene.pastSolve(false);
    const ran = [];
    const turn = calls("tap", "click", "new_tool", "take_snapshot", "send_message");
    const transfer = how.includes("handoff") ? [[functionCall("transfer_to_browser", {}, { callId: "go" })]] : [];
    const model = new ScriptedModel([...transfer, turn, [assistantMessage("done")]]);
    const mcpServers = [
      serverOf("a", ["click", "new_tool", "take_snapshot"], ran),
      serverOf("b", ["send_message"], ran),
    ];
    const browser = new Agent({ name: "browser", model, mcpServers, tools: [toolOf("tap", () => ran.push("tap"))] });
    function first(handoffs) {
      const agent = new Agent({ name: "first", model, handoffs });
      browser.handoffs.push(agent);
      return agent;
    }
    await run(reach(browser, scene.gate, first), "go");
    assert.deepEqual(ran.sort(), ["send_message", "take_snapshot"]);
  });
}

test("a gated agent keeps its listeners, and its gate when a stored run is resumed", async (t) => {
  const scene = toolGate(t);
  const [click, started] = [t.mock.fn(), t.mock.fn()];
  const model = new ScriptedModel([calls("click"), [assistantMessage("done")]]);
  const original = new Agent({ name: "agent", model, tools: [toolOf("click", click, { needsApproval: true })] });
  original.on("agent_start", started);
  const agent = gateAgent(original, scene.gate);
  const state = await RunState.fromString(agent, (await run(agent, "go")).state.toString());
  state.approve(state.getInterruptions()[0]);
  scene.pastSolve(false);
  await run(agent, state);
  assert.deepEqual([started.mock.callCount(), click.mock.callCount(), scene.verdicts[0].decision], [1, 0, "block"]);
});

test("a tool that needs approval still stops for it", async (t) => {
  const click = toolOf("click", assert.fail, { needsApproval: async () => true });
  const { interruptions } = await loop(gateTools([click], toolGate(t).gate), calls("click")).running;
  assert.equal(interruptions.length, 1);
});

test("abort rejects the run before the model is asked again", async (t) => {
  const scene = toolGate(t, { policy: "abort" });
  scene.widgets = ["hcaptcha"];
  const { running, model } = loop(gateTools([toolOf("click", assert.fail)], scene.gate), calls("click"));
  await assert.rejects(running, abortedByPolicy);
  assert.equal(model.calls.length, 1);
});

test("cancelling the run ends the hold with no verdict", async (t) => {
  const scene = toolGate(t);
  const [cancel, click] = [new AbortController(), t.mock.fn()];
  scene.startSolve();
  const { running } = loop(gateTools([toolOf("click", click)], scene.gate), calls("click"), { signal: cancel.signal });
  await scene.held;
  cancel.abort(new Error("stop"));
  await assert.rejects(running, /stop/);
  assert.deepEqual([scene.verdicts, click.mock.callCount()], [[], 0]);
});

class Desk {
  environment = "browser";
  dimensions = [800, 600];
  #clicks = [];
  get clicks() {
    return this.#clicks;
  }
  screenshot() {
    return "AAAA";
  }
  click(x, y) {
    this.#clicks.push([x, y]);
  }
  doubleClick() {}
  drag() {}
  keypress() {}
  move() {}
  scroll() {}
  type() {}
  wait() {}
}

function computerLoop(scene) {
  const desk = new Desk();
  const { computer, callModelInputFilter } = gateComputer(desk, scene.gate);
  return { desk, ...loop([computerTool({ computer })], computerClick, { callModelInputFilter }) };
}

for (const solved of [true, false]) {
  test(`a computer's click is held, then ${solved ? "made" : "skipped"}, and the model is told`, async (t) => {
    const scene = toolGate(t);
    scene.startSolve();
    const { desk, input } = computerLoop(scene);
    await scene.held;
    scene.endSolve(solved);
    const notes = (await input()).slice(3).map(({ content }) => content);
    assert.equal(notes[0], scene.verdicts[0].message);
    assert.deepEqual(desk.clicks, solved ? [[1, 2]] : []);
  });
}

test("abort rejects a computer's run", async (t) => {
  const scene = toolGate(t, { policy: "abort" });
  scene.widgets = ["hcaptcha"];
  const { desk, running, model } = computerLoop(scene);
  await assert.rejects(running, abortedByPolicy);
  assert.deepEqual([desk.clicks, model.calls.length], [[], 1]);
});

test("after an abort a computer does nothing, also if the run lacks the filter", async (t) => {
  const scene = toolGate(t, { policy: "abort" });
  const desk = new Desk();
  const { computer } = gateComputer(desk, scene.gate);
  for (scene.widgets of [["hcaptcha"], []]) await computer.click(1, 2);
  assert.deepEqual(desk.clicks, []);
});

test("a computer tool is refused until its computer is gated", (t) => {
  const { gate } = toolGate(t);
  const tools = [computerTool({ computer: new Desk() })];
  assert.throws(() => gateTools(tools, gate), /gateComputer/);
  assert.throws(() => gateAgent(new Agent({ name: "agent", tools }), gate), /gateComputer/);
  const gated = computerTool({ computer: gateComputer(new Desk(), gate).computer });
  assert.deepEqual(gateTools([gated], gate), [gated]);
});
