// Claude Agent SDK, with @playwright/mcp on the browser that the gate reads.
import { query } from "@anthropic-ai/claude-agent-sdk";
import type { Gate } from "captcha-gate";
import { gateHooks } from "captcha-gate/claude-agent";

export function browse(gate: Gate, cdpEndpoint: string, prompt: string) {
  return query({
    prompt,
    options: {
      mcpServers: { playwright: { command: "npx", args: ["@playwright/mcp", "--cdp-endpoint", cdpEndpoint] } },
      allowedTools: ["mcp__playwright"],
      hooks: gateHooks(gate),
    },
  });
}
