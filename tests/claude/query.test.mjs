// The hooks in real queries. `npm test` leaves these out for the size of the SDK's engine: run `npm run test:claude`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { describeAgentJobs, TOOL_NAMES } from "../support/agent-jobs.mjs";
import { toolGate } from "../support/tool-gate.mjs";
import { runQuery } from "./run-query.mjs";

describeAgentJobs("Claude Agent SDK", (job) => runQuery({ ...job, toolNames: TOOL_NAMES }));

/** Calls each tool in turn, on a page that the test sets by hand. */
async function callInTurn(t, { gate }, names, { answer = () => ({}), ...more } = {}) {
  const [ran, seen, left] = [[], [], [...names]];
  async function callTool(name) {
    ran.push(name);
    return { content: [{ type: "text", text: `${name} ran` }], ...answer() };
  }
  function nextCall(result) {
    if (result !== undefined) seen.push(result);
    return left.length > 0 ? [left.shift(), {}] : undefined;
  }
  await runQuery({ t, gate, toolNames: TOOL_NAMES, callTool, nextCall, ...more });
  return { ran, seen };
}

test("a held call resumes after a solve, and the model gets its result and the news, once", async (t) => {
  const scene = toolGate(t, { taskTimeoutMs: 120_000 });
  scene.startSolve();
  const running = callInTurn(t, scene, ["browser_click"]);
  await scene.held;
  scene.endSolve(true);
  const { seen } = await running;
  assert.match(seen[0], /browser_click ran/);
  assert.equal(seen[0].split(scene.verdicts[0].message).length, 2);
});

test("a block keeps the tool from running, reaches the model, and lets it look", async (t) => {
  const scene = toolGate(t);
  scene.pastSolve(false);
  const { ran, seen } = await callInTurn(t, scene, ["browser_click", "browser_snapshot"]);
  assert.deepEqual(ran, ["browser_snapshot"]);
  assert.ok(seen[0].includes(scene.verdicts[0].message), seen[0]);
});

test("abort ends the query before the tool runs or the model is asked again", async (t) => {
  const scene = toolGate(t, { policy: "abort" });
  scene.widgets = ["hcaptcha"];
  assert.deepEqual(await callInTurn(t, scene, ["browser_click", "browser_snapshot"]), { ran: [], seen: [] });
});

test("an allowed call still needs the user's permission", async (t) => {
  const canUseTool = async () => ({ behavior: "deny", message: "not this one" });
  const queryOptions = { allowedTools: [], canUseTool };
  const { ran, seen } = await callInTurn(t, toolGate(t), ["browser_click"], { queryOptions });
  assert.deepEqual(ran, []);
  assert.match(seen[0], /not this one/);
});

test("a solve that a failing tool set off is told with its error", async (t) => {
  const scene = toolGate(t);
  function answer() {
    scene.pastSolve(true);
    return { isError: true };
  }
  const { seen } = await callInTurn(t, scene, ["browser_click"], { answer });
  assert.ok(seen[0].includes(scene.verdicts.at(-1).message), seen[0]);
  assert.match(seen[0], /browser_click ran/);
});
