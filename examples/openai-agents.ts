// OpenAI Agents SDK: an MCP server's browser tools, and the computer tool.
import { Agent, type Computer, computerTool, type MCPServer, run } from "@openai/agents";
import type { Gate } from "captcha-gate";
import { gateAgent, gateComputer } from "captcha-gate/openai-agents";

export async function browse(server: MCPServer, gate: Gate, prompt: string) {
  const agent = new Agent({ name: "browser", mcpServers: [server] });
  const { finalOutput } = await run(gateAgent(agent, gate), prompt);
  return finalOutput;
}

export async function operate(desktop: Computer, gate: Gate, prompt: string, signal: AbortSignal) {
  const { computer, callModelInputFilter } = gateComputer(desktop, gate, { signal });
  const agent = new Agent({ name: "operator", tools: [computerTool({ computer })] });
  const { finalOutput } = await run(agent, prompt, { callModelInputFilter, signal });
  return finalOutput;
}
