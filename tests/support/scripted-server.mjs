// An MCP server with no browser, written against the wire. It tells the client every line that it gets.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const say = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (words) => ({ content: [{ type: "text", text: words }] });

const TOOLS = {
  exact: (id) => console.log(`{"jsonrpc":"2.0", "id":${id},"result":{"content":[],"order":12345678901234567890}}`),
  slow: (_, { _meta }) => say({ method: "notifications/progress", params: { ..._meta, progress: 1, total: 4 } }),
  broken: (id) => say({ id, error: { code: -32000, message: "out of order", data: 7 } }),
  ask: (id) => say({ id: `sample-${id}`, method: "sampling/createMessage", params: {} }),
  browser_navigate: (id) => say({ id, result: text("Navigated") }),
  die() {
    const child = spawn(process.execPath, ["--eval", "setInterval(() => {}, 1000)"], { stdio: "ignore" });
    say({ method: "child", params: { pid: child.pid } });
    process.exit(3);
  },
};

console.log("Scripted server, ready");
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  say({ method: "heard", params: { line } });
  if (method === "tools/call") TOOLS[params.name](id, params);
  else if (method === "tools/list" && params?.cursor) say({ id, result: { tools: [{ name: "slow" }] } });
  else if (method === "tools/list") say({ id, result: { tools: [{ name: "exact" }], nextCursor: "2" } });
  else if (method && id !== undefined) say({ id, result: { echo: method, args: process.argv.slice(2) } });
}
