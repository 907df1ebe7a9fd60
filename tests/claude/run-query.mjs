// Runs a real query of the Claude Agent SDK against a scripted model on loopback.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { gateHooks } from "captcha-gate/claude-agent";
import { z } from "zod";
import { cached, npm } from "../../scripts/setup/installers.mjs";
import { tempFolder } from "../support/mcp-client.mjs";
import { serve } from "../support/server.mjs";

/** The SDK's engine is over 300 MB, so package.json leaves it out, and it is installed into the tools' cache. */
function installEngine() {
  const { devDependencies } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  const version = devDependencies["@anthropic-ai/claude-agent-sdk"];
  const name = `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}`;
  const folder = `claude-agent-sdk-${version}`;
  const program = cached(folder, "node_modules", name, "claude");
  if (!existsSync(program)) npm(folder, `${name}@${version}`).install();
  return program;
}

const pathToClaudeCodeExecutable = installEngine();
const INPUT = Object.fromEntries(["url", "target", "text", "css"].map((name) => [name, z.string().optional()]));

const textIn = (content) =>
  typeof content === "string" ? content : content.map((part) => part.text ?? textIn(part.content ?? "")).join("\n");

/** One assistant message, as the Messages API streams it. */
function streamOf(call, turn) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${turn}`, type: "message", role: "assistant", model: "scripted", content: [], usage };
  const block = call
    ? { type: "tool_use", id: `toolu_${turn}`, name: `mcp__browser__${call[0]}`, input: {} }
    : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call[1]) }
    : { type: "text_delta", text: "Done." };
  const events = [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}

/** The model asks `nextCall(text)` for each turn, where `text` is all that it was sent since its last one. */
export async function runQuery({ t, gate, toolNames, callTool, nextCall, options, queryOptions }) {
  const faults = [];
  const api = await serve(async (request, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(request.url)) return response.writeHead(404).end();
    const { messages } = await json(request);
    const lastTurn = messages.findLastIndex(({ role }) => role === "assistant");
    const sent = messages.slice(lastTurn + 1).map(({ content }) => textIn(content));
    let call;
    try {
      call = nextCall(lastTurn < 0 ? undefined : sent.join("\n"));
    } catch (error) {
      faults.push(error);
    }
    response.writeHead(200, { "content-type": "text/event-stream" }).end(streamOf(call, messages.length));
  });
  // This server is also the engine's proxy, so a request for any other host ends here and fails the test.
  api.server.on("connect", (request, socket) => {
    faults.push(`a request for ${request.url}`);
    socket.destroy();
  });
  t.after(api.close);

  const home = tempFolder();
  const env = {
    HOME: home,
    CLAUDE_CONFIG_DIR: home,
    TMPDIR: home,
    PATH: process.env.PATH,
    ANTHROPIC_BASE_URL: api.url,
    ANTHROPIC_API_KEY: "scripted",
    HTTPS_PROXY: api.url,
    HTTP_PROXY: api.url,
    NO_PROXY: "127.0.0.1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_GROWTHBOOK: "1",
    DISABLE_TELEMETRY: "1",
  };
  const tools = toolNames.map((name) => tool(name, name, INPUT, (input) => callTool(name, input)));
  const messages = query({
    prompt: "Go.",
    options: {
      pathToClaudeCodeExecutable,
      env,
      cwd: home,
      settingSources: [],
      persistSession: false,
      tools: [],
      mcpServers: { browser: createSdkMcpServer({ name: "browser", tools }) },
      allowedTools: ["mcp__browser"],
      hooks: gateHooks(gate, options),
      ...queryOptions,
    },
  });
  for await (const _ of messages);
  assert.deepEqual(faults, []);
}
