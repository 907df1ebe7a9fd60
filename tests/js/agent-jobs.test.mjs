// The jobs of agent-jobs.mjs through the real loops of pi, the AI SDK and OpenAI Agents, with scripted models.
import { AgentHarness, InMemorySessionRepo } from "@earendil-works/pi-agent-core";
import * as piAi from "@earendil-works/pi-ai";
import * as openai from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
import * as ai from "ai";
import { MockLanguageModelV4 } from "ai/test";
import * as aiAdapter from "captcha-gate/ai-sdk";
import * as openaiAdapter from "captcha-gate/openai-agents";
import { gateAgent, gateHarness } from "captcha-gate/pi";
import { Agent } from "pi-agent-core-1";
import * as piAi1 from "pi-ai-1";
import { describeAgentJobs, TOOL_NAMES } from "../support/agent-jobs.mjs";
import { textOf } from "../support/mcp-client.mjs";
import { piTool } from "../support/pi.mjs";

openai.setTracingDisabled(true);

const MAX_TURNS = 10;
const ANY_INPUT = { type: "object", properties: {}, additionalProperties: true };

function piParts(pi, { callTool, nextCall }) {
  const faux = pi.fauxProvider();
  const models = pi.createModels();
  models.setProvider(faux.provider);
  function respond({ messages }, { signal } = {}) {
    // A real provider sends no request once the run is aborted.
    if (signal?.aborted) return pi.fauxAssistantMessage("");
    const last = messages.at(-1);
    const call = nextCall(last.role === "toolResult" ? textOf(last) : undefined);
    if (!call) return pi.fauxAssistantMessage("Done.");
    return pi.fauxAssistantMessage([pi.fauxToolCall(...call)], { stopReason: "toolUse" });
  }
  faux.setResponses(Array(MAX_TURNS).fill(respond));
  const tools = TOOL_NAMES.map((name) => piTool(name, async (input) => textOf(await callTool(name, input))));
  return { models, model: faux.getModel(), tools };
}

describeAgentJobs("pi's AgentHarness 0.83", async (job) => {
  const session = await new InMemorySessionRepo().create();
  const harness = new AgentHarness({ session, ...piParts(piAi, job), systemPrompt: "Use the tools." });
  gateHarness(harness, job.gate, job.options);
  await harness.prompt("Go.");
});

describeAgentJobs("pi's Agent 1.x", async (job) => {
  const { models, model, tools } = piParts(piAi1, job);
  const agent = new Agent({
    streamFn: (...request) => models.streamSimple(...request),
    initialState: { model, tools },
  });
  gateAgent(agent, job.gate, job.options);
  await agent.prompt("Go.");
});

describeAgentJobs("AI SDK 7", async ({ gate, callTool, nextCall, options }) => {
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  async function doGenerate({ prompt }) {
    const output = prompt.at(-1).content[0].output?.value;
    const call = nextCall(Array.isArray(output) ? textOf({ content: output }) : output);
    const content = call
      ? { type: "tool-call", toolCallId: `call${prompt.length}`, toolName: call[0], input: JSON.stringify(call[1]) }
      : { type: "text", text: "Done." };
    return { content: [content], finishReason: { unified: call ? "tool-calls" : "stop" }, usage, warnings: [] };
  }
  const toolOf = (name) =>
    ai.tool({
      inputSchema: ai.jsonSchema(ANY_INPUT),
      execute: (input) => callTool(name, input),
      toModelOutput: ({ output }) => ({ type: "content", value: output.content }),
    });
  const tools = Object.fromEntries(TOOL_NAMES.map((name) => [name, toolOf(name)]));
  await ai.generateText({
    model: new MockLanguageModelV4({ doGenerate }),
    tools: aiAdapter.gateTools(tools, gate, options),
    stopWhen: [ai.stepCountIs(MAX_TURNS), aiAdapter.stopOnAbort],
    prompt: "Go.",
  });
});

describeAgentJobs("OpenAI Agents", async ({ gate, callTool, nextCall, options }) => {
  const respond = modelResponder(({ index, request }) => {
    const { output } = request.input.at(-1);
    const call = nextCall(output && textOf({ content: [output].flat() }));
    return [call ? functionCall(...call, { callId: `call${index}` }) : assistantMessage("Done.")];
  });
  const server = {
    name: "browser",
    listTools: async () => TOOL_NAMES.map((name) => ({ name, inputSchema: ANY_INPUT })),
    callTool: async (name, input) => (await callTool(name, input)).content,
  };
  const tools = openaiAdapter.gateTools(await openai.getAllMcpTools([server]), gate, options);
  const agent = new openai.Agent({ name: "agent", model: new ScriptedModel(Array(MAX_TURNS).fill(respond)), tools });
  await openai.run(agent, "Go.", { maxTurns: MAX_TURNS }).catch((error) => {
    if (error.error?.reasonCode !== "captcha_policy_abort") throw error;
  });
});
