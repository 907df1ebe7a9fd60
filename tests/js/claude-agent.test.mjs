// The hook is called here as the SDK's types describe; examples/claude-agent.ts checks it against those types.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gateHooks } from "captcha-gate/claude-agent";
import { toolGate } from "../support/tool-gate.mjs";

function preToolUse(hooks, verb, signal = new AbortController().signal) {
  const tool_name = verb.startsWith("mcp__") ? verb : `mcp__playwright__browser_${verb}`;
  const input = { hook_event_name: "PreToolUse", tool_name, tool_input: {} };
  return hooks.PreToolUse[0].hooks[0](input, "toolu_1", { signal });
}

const denial = (permissionDecisionReason) => ({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason },
});

test("an allowed call carries the news once, and never grants permission", async (t) => {
  const scene = toolGate(t);
  const hooks = gateHooks(scene.gate);
  scene.startSolve();
  const output = preToolUse(hooks, "click");
  await scene.held;
  scene.endSolve(true);
  assert.deepEqual(await output, {
    hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext: scene.verdicts[0].message },
  });
  assert.deepEqual(await preToolUse(hooks, "click"), {});
});

test("a block denies with the message, and looking stays allowed", async (t) => {
  const scene = toolGate(t);
  const hooks = gateHooks(scene.gate);
  scene.pastSolve(false);
  assert.deepEqual(await preToolUse(hooks, "click"), denial(scene.verdicts[0].message));
  assert.equal((await preToolUse(hooks, "snapshot")).hookSpecificOutput?.permissionDecision, undefined);
});

test("abort denies and stops the run", async (t) => {
  const scene = toolGate(t, { policy: "abort" });
  scene.widgets = ["hcaptcha"];
  const output = await preToolUse(gateHooks(scene.gate), "click");
  const { message } = scene.verdicts[0];
  assert.deepEqual(output, { ...denial(message), continue: false, stopReason: message });
});

test("cancellation ends the hold with a denial, since a throw would let the tool run", async (t) => {
  const scene = toolGate(t);
  const cancel = new AbortController();
  scene.startSolve();
  const output = preToolUse(gateHooks(scene.gate), "click", cancel.signal);
  await scene.held;
  cancel.abort();
  assert.equal((await output).hookSpecificOutput.permissionDecision, "deny");
  assert.deepEqual(scene.verdicts, []);
});

test("a classifier that throws denies, and its error goes to the operator alone", async (t) => {
  const output = await preToolUse(gateHooks(toolGate(t).gate, { tools: () => assert.fail("broken") }), "click");
  assert.equal(output.hookSpecificOutput.permissionDecision, "deny");
  assert.doesNotMatch(output.hookSpecificOutput.permissionDecisionReason, /broken/);
  assert.match(output.stopReason, /broken/);
});

test("a captcha stops only a browser's server, unless the user names others", async (t) => {
  const scene = toolGate(t);
  scene.pastSolve(false);
  async function denied(options, names) {
    const hooks = gateHooks(scene.gate, options);
    const found = [];
    for (const name of names) {
      const { hookSpecificOutput } = await preToolUse(hooks, `mcp__${name}`);
      if (hookSpecificOutput?.permissionDecision) found.push(name);
    }
    return found;
  }
  const others = ["slack__send_message", "board__drag", "chroma__add", "clickup__create", "ads__get_clicks"];
  const browsers = ["playwright__new_tool", "x__browser_click", "cdt__press_key", "cdt__new_tool", "bb__act"];
  assert.deepEqual(await denied({}, [...others, ...browsers]), browsers);
  assert.deepEqual(await denied({ matcher: "mcp__.*" }, others), others);
  const named = { tools: { mcp__chroma__add: "act" }, targets: { mcp__clickup__create: () => undefined } };
  assert.deepEqual(await denied(named, others), ["chroma__add", "clickup__create"]);
});

test("the default matcher takes MCP tools and leaves the built-in ones", (t) => {
  const matcher = new RegExp(gateHooks(toolGate(t).gate).PreToolUse[0].matcher);
  assert.deepEqual(
    ["mcp__playwright__browser_click", "Bash", "Read"].map((name) => matcher.test(name)),
    [true, false, false],
  );
});
