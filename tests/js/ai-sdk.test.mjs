import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gateTools, stopOnAbort, visionJudge } from "captcha-gate/ai-sdk";
import { z } from "zod";
import { toolGate } from "../support/tool-gate.mjs";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const finish = (unified) => ({ finishReason: { unified }, usage, warnings: [] });
const says = (text) => ({ content: [{ type: "text", text }], ...finish("stop") });
const calls = (...names) => ({
  content: names.map((toolName, index) => ({ type: "tool-call", toolCallId: `call${index}`, toolName, input: "{}" })),
  ...finish("tool-calls"),
});
const toolOutputs = ({ prompt }) => prompt.at(-1).content.map(({ output }) => output);

for (const [version, name, mock] of [
  [7, "ai", "MockLanguageModelV4"],
  [6, "ai-6", "MockLanguageModelV3"],
]) {
  const { generateText, streamText, stepCountIs, tool } = await import(name);
  const Model = (await import(`${name}/test`))[mock];
  const toolOf = (execute, more) => tool({ inputSchema: z.object({}), execute, ...more });

  /** Runs the real loop over `turns`, and gives the tool results that the model saw last. */
  async function loop(tools, turns, options) {
    const script = [...turns, says("done")];
    const model = new Model({ doGenerate: async () => script.shift() });
    const stopWhen = [stepCountIs(9), stopOnAbort];
    const result = await generateText({ model, tools, stopWhen, prompt: "go", ...options });
    const asked = model.doGenerateCalls;
    return { result, asked, told: asked.length > 1 ? toolOutputs(asked.at(-1)) : [] };
  }

  describe(`AI SDK ${version}`, () => {
    test("a held call resumes, the model gets the news, and the tool's output stays as it is", async (t) => {
      const scene = toolGate(t);
      const click = t.mock.fn(() => ({ clicked: true }));
      scene.startSolve();
      const running = loop(gateTools({ click: toolOf(click) }, scene.gate), [calls("click")]);
      await scene.held;
      assert.equal(click.mock.callCount(), 0);
      scene.endSolve(true);
      const { told, result } = await running;
      assert.deepEqual(told, [{ type: "text", value: `{"clicked":true}\n\n${scene.verdicts[0].message}` }]);
      assert.deepEqual(result.steps[0].toolResults[0].output, { clicked: true });
    });

    test("a block stops every act of a step, reaches the model past toModelOutput, and lets it look", async (t) => {
      const scene = toolGate(t);
      const click = t.mock.fn();
      const tools = {
        click: toolOf(click, { toModelOutput: () => ({ type: "text", value: "clicked" }) }),
        browser_snapshot: toolOf(() => "the page"),
        weather: toolOf(() => ({ sunny: true })),
      };
      scene.startSolve();
      const gated = gateTools(tools, scene.gate, { tools: { weather: false } });
      const running = loop(gated, [calls("click", "click", "browser_snapshot", "weather")]);
      await scene.held;
      scene.endSolve(false);
      const { told } = await running;
      const { message } = scene.verdicts.find(({ decision }) => decision === "block");
      assert.equal(click.mock.callCount(), 0);
      for (const { type, value } of told.slice(0, 2)) assert.ok(type === "error-text" && value.endsWith(message));
      assert.match(told[2].value, /^the page/);
      assert.deepEqual(told[3], { type: "json", value: { sunny: true } });
    });

    test("news joins a tool's own content, and is not repeated for a reused call id", async (t) => {
      const scene = toolGate(t);
      const own = { type: "text", text: "own" };
      const click = toolOf(() => 1, { toModelOutput: () => ({ type: "content", value: [own] }) });
      const tools = gateTools({ click }, scene.gate);
      scene.pastSolve(true);
      const texts = async () => (await loop(tools, [calls("click")])).told[0].value.map(({ text }) => text);
      assert.deepEqual(await texts(), ["own", scene.verdicts[0].message]);
      assert.deepEqual(await texts(), ["own"]);
    });

    test("news outlives a tool that throws", async (t) => {
      const scene = toolGate(t);
      scene.pastSolve(true);
      const click = toolOf(() => Promise.reject(new Error("no such button")));
      const { told } = await loop(gateTools({ click }, scene.gate), [calls("click")]);
      assert.ok(told[0].value.endsWith(`no such button\n\n${scene.verdicts[0].message}`));
    });

    test("a streaming tool still streams in streamText, and a plain one doesn't start to", async (t) => {
      const { gate } = toolGate(t);
      const parts = [...calls("steps", "plain").content, { type: "finish", ...finish("tool-calls") }];
      const model = new Model({ doStream: async () => ({ stream: ReadableStream.from(parts) }) });
      const steps = toolOf(async function* () {
        yield* ["half", "all"];
      });
      const tools = gateTools({ steps, plain: toolOf(() => "once") }, gate);
      const seen = { steps: [], plain: [] };
      for await (const part of streamText({ model, tools, prompt: "go" }).fullStream) {
        if (part.type === "tool-result") seen[part.toolName].push(part.output);
      }
      assert.deepEqual(seen, { steps: ["half", "all", "all"], plain: ["once"] });
    });

    test("abort ends the run before the model is asked again", async (t) => {
      const scene = toolGate(t, { policy: "abort" });
      scene.widgets = ["hcaptcha"];
      const tools = gateTools({ click: toolOf(assert.fail) }, scene.gate);
      const { asked, result } = await loop(tools, [calls("click"), calls("click")]);
      assert.equal(asked.length, 1);
      assert.equal(result.content.at(-1).error.reasonCode, "captcha_policy_abort");
    });

    test("without stopOnAbort, no browser tool runs for the rest of an aborted run, and the next run is free", async (t) => {
      const scene = toolGate(t, { policy: "abort" });
      scene.widgets = ["hcaptcha"];
      const ran = [];
      const names = ["click", "browser_navigate", "browser_snapshot", "email"];
      const own = names.map((name) => [name, toolOf(() => ran.push(name))]);
      const tools = gateTools(Object.fromEntries(own), scene.gate, { tools: { email: false } });
      const options = {
        prompt: undefined,
        messages: [{ role: "user", content: "go" }],
        stopWhen: stepCountIs(9),
        onStepFinish: () => void scene.widgets.pop(),
      };
      const { told } = await loop(tools, [calls("click"), calls(...names)], options);
      assert.deepEqual(ran.splice(0), ["email"]);
      for (const { value } of told.slice(0, 3)) assert.match(value, /Stop, and tell the user/);

      await loop(tools, [calls("click"), calls("click")], options);
      assert.deepEqual(ran, ["click", "click"]);
    });

    test("cancelling the run ends the hold with no verdict", async (t) => {
      const scene = toolGate(t);
      const [cancel, click] = [new AbortController(), t.mock.fn()];
      scene.startSolve();
      const tools = gateTools({ click: toolOf(click) }, scene.gate);
      const running = loop(tools, [calls("click")], { abortSignal: cancel.signal });
      await scene.held;
      cancel.abort(new Error("stop"));
      await assert.rejects(running, /stop/);
      assert.deepEqual([scene.verdicts, click.mock.callCount()], [[], 0]);
    });

    test("the vision judge sends the PNG, and takes only a plain answer", async () => {
      const png = Uint8Array.of(137, 80, 78, 71, 13, 10, 26, 10);
      const { signal } = new AbortController();
      const answers = {
        GONE: "gone",
        " **Showing.**\n": "showing",
        "not gone": "unsure",
        "GONE?": "unsure",
        "": "unsure",
      };
      for (const [answer, sight] of Object.entries(answers)) {
        const model = new Model({ doGenerate: says(answer) });
        assert.equal(await visionJudge(generateText, model)(png, signal), sight, answer);
        const { mediaType, data } = model.doGenerateCalls[0].prompt[0].content[1];
        assert.deepEqual([mediaType, data.data ?? data], ["image/png", png]);
      }
    });
  });
}

test("wrong arguments throw at set-up", (t) => {
  const { gate } = toolGate(t);
  assert.throws(() => gateTools(gate, {}), /expected a gate/);
  assert.throws(() => gateTools([], gate), /object of AI SDK tools/);
  assert.throws(() => gateTools({}, gate, { classes: {} }), /unknown option "classes"/);
  assert.throws(() => gateTools({}, gate, { tools: { click: "poke" } }), /"click"/);
  assert.throws(() => visionJudge("a model"), /generateText/);
});
