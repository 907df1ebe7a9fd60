// What the adapters tell the gate about each known tool. The AI SDK's adapter stands for all of them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { createConnection } from "@playwright/mcp";
import { gateTools } from "captcha-gate/ai-sdk";

const ALLOW = { decision: "allow", heldMs: 0, page: "clear", outcomes: [] };

/** Calls one tool, and gives the options of each check and the order of events. */
async function callTool(name, input = {}, { verdicts = [], ...options } = {}) {
  const [checks, order] = [[], []];
  const gate = {
    async check(asked) {
      checks.push(asked);
      order.push("check");
      return verdicts.shift() ?? ALLOW;
    },
    checkAfter: async () => order.push("after") && ALLOW,
  };
  const tools = gateTools({ [name]: { execute: () => order.push("tool") } }, gate, options);
  const error = await tools[name].execute(input, { toolCallId: "call" }).then(
    () => undefined,
    (thrown) => thrown,
  );
  return { checks, order, error };
}

/** A tool that switches tabs leaves its page as it is, so only the check after it tells it from one that looks. */
async function classOf(name, input) {
  const { checks, order } = await callTool(name, input);
  return checks[0].action === "observe" && order.includes("after") ? "navigate" : checks[0].action;
}
const targetsOf = async (...call) => (await callTool(...call)).checks.map(({ target }) => target);

async function assertClasses(expected, namespace = "") {
  for (const [action, names] of Object.entries(expected)) {
    for (const name of names.split(" ")) assert.equal(await classOf(namespace + name), action, namespace + name);
  }
}

test("every tool of the real @playwright/mcp has the class that its own list implies", async (t) => {
  const capabilities = ["config", "network", "pdf", "storage", "testing", "vision", "devtools"];
  const server = await createConnection({ capabilities });
  const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "test", version: "1" });
  await Promise.all([server.connect(serverEnd), client.connect(clientEnd)]);
  t.after(() => client.close());
  const { tools } = await client.listTools();
  assert.ok(tools.length > 60);

  const leaving = ["navigate", "navigate_back", "handle_dialog", "close", "tabs"];
  const aimless = ["evaluate", "run_code_unsafe", "resume", "mouse_down", "mouse_up"];
  const samples = { action: "new", target: "e1", startTarget: "e1", key: "a", x: 1, y: 2, startX: 1, startY: 2 };
  for (const { name, annotations, inputSchema } of tools) {
    const verb = name.replace("browser_", "");
    // Only the fields that the real tool has, so that a renamed one shows as a lost target.
    const input = Object.fromEntries(Object.entries(samples).filter(([field]) => field in inputSchema.properties));
    const [action, [target]] = [await classOf(name, input), await targetsOf(name, input)];
    if (annotations.readOnlyHint || verb === "mouse_wheel") assert.equal(action, "observe", name);
    else if (leaving.includes(verb)) assert.equal(action, "navigate", name);
    else {
      assert.deepEqual([action, target === undefined], ["act", aimless.includes(verb)], name);
      const namesPlace = ["target", "startTarget", "x", "startX"].some((field) => field in input);
      if (target) assert.equal("element" in target, namesPlace, name);
    }
  }
});

test("each toolset is known under any namespace", async () => {
  const namespaces = ["", "mcp__browser__", "mcp__computer__", "mcp__my-server__", "page_", "browser_", "web.", "a/b:"];
  for (const namespace of namespaces) {
    const expected = {
      observe:
        "browser_snapshot browser_take_screenshot computer_screenshot take_snapshot take_screenshot list_pages wait_for " +
        "list_console_messages observe extract browserbase_stagehand_extract browserbase_screenshot ariaTree screenshot",
      navigate:
        "browser_navigate browser_close computer_goto navigate_page new_page select_page close_page handle_dialog " +
        "navigate browserbase_stagehand_navigate browserbase_session_create goto navback go_back",
      act: "browser_click computer_click click fill evaluate_script act browserbase_stagehand_act fillForm mystery",
    };
    await assertClasses(expected, namespace);
  }
  await assertClasses({ navigate: "start end mcp__bb__start browserbase_end", observe: "done think" });
});

test("a name that only ends like a known one acts", async () => {
  const names =
    "click_and_wait submit_then_take_screenshot click_scroll mark_done checkout_start webmcp_browser_snapshot resnapshot search find";
  await assertClasses({ act: `${names} constructor __proto_ ${"a_".repeat(5000)}wait` });
});

test("targets come from each toolset's own input", async () => {
  const [point, fill] = [{ x: 3, y: 4 }, { gesture: "fill" }];
  const enter = { focused: true, key: "Enter" };
  const steps = (...actions) => ({ actions });
  const table = [
    ["browser_click", { target: "f1e2" }, { element: "aria-ref=f1e2" }],
    ["browser_click", { target: "#send" }, { element: "#send" }],
    ["browser_type", { target: "#q", text: "x" }, { element: "#q", ...fill }],
    ["browser_type", { target: "#q", text: "x", submit: true }, { element: "#q", key: "Enter" }],
    ["browser_press_key", { key: "PageDown" }, { focused: true, key: "PageDown" }],
    ["browser_mouse_click_xy", point, { element: point }],
    ["browser_evaluate", { target: "#q" }, undefined],
    ["browser_click", { ref: "e1", ...point }, undefined],
    ["browser_click", point, { element: point }],
    ["browser_hover", { ref: "e1" }, { gesture: "hover" }],
    ["browser_fill", { ref: "e1" }, fill],
    ["browser_type", { text: "x" }, { focused: true, ...fill }],
    ["browser_type", { text: "x\n" }, enter],
    ["browser_type", { text: "x\ty\n" }, undefined],
    ["browser_type", { ref: "e1", text: "x", submit: true }, undefined],
    ["browser_key", { text: "Return" }, enter],
    ["browser_key", { text: "Tab Return" }, undefined],
    ["browser", { action: "left_click", target: { type: "coordinate", ...point } }, { element: point }],
    ["browser_act", { steps: [{ type: "fill", ref: "e1" }, { type: "type" }] }, fill],
    ["browser_batch", steps({ action: "fill", ref: "e1" }, { action: "key", text: "Enter" }), undefined],
    ["browser_batch", steps({ action: "scroll" }, { action: "click", ...point }), undefined],
    ["computer_click", point, undefined],
    ["computer", { action: { type: "keypress", keys: ["CTRL", "ENTER"] } }, { focused: true, key: "CTRL+Enter" }],
    ["type", { text: "x", press_enter: true }, enter],
    ["type", { text: "x", coordinates: [3, 4] }, fill],
    ["keys", { method: "press", value: "Enter" }, enter],
    ["mcp__chrome__click_at", point, { element: point }],
    ["mcp__chrome__fill", { uid: "1_2" }, fill],
    ["mcp__chrome__type_text", { text: "x", submitKey: "Enter" }, enter],
  ];
  for (const [name, input, expected] of table) {
    assert.deepEqual(await targetsOf(name, input), [expected], `${name} ${JSON.stringify(input)}`);
  }
});

test("input of any shape gives a target or none, and never throws", async () => {
  const junk = [null, 7, "text", [], [null], {}, { x: "1" }, true];
  for (const name of ["browser_click", "browser_fill_form", "browser_press_key", "browser_tabs", "computer", "keys"]) {
    const fields = "target fields key keys x action actions method".split(" ");
    for (const input of [...junk, ...junk.map((value) => Object.fromEntries(fields.map((key) => [key, value])))]) {
      const { error, order } = await callTool(name, input);
      assert.deepEqual([error, order.includes("tool")], [undefined, true], `${name} ${JSON.stringify(input)}`);
    }
  }
});

test("each field of a form is checked, and one refusal stops the call", async () => {
  const input = { fields: [{ target: "#email" }, { target: "#robot" }] };
  const verdicts = [ALLOW, { ...ALLOW, decision: "block", message: "Not that one." }];
  const { checks, order, error } = await callTool("browser_fill_form", input, { verdicts });
  assert.deepEqual(
    checks.map(({ target }) => target.element),
    ["#email", "#robot"],
  );
  assert.deepEqual([order.includes("tool"), error.verdict.message], [false, "Not that one."]);
});

test("a user's targets win, and undefined keeps the built-in one", async () => {
  const byName = { targets: { tap: ({ css }) => css } };
  assert.deepEqual(await targetsOf("tap", { css: "#a" }, byName), ["#a"]);
  const asFunction = { targets: async (_name, { css }) => css };
  assert.deepEqual(await targetsOf("browser_click", { css: "#a", target: "#b" }, asFunction), ["#a"]);
  assert.deepEqual(await targetsOf("browser_click", { target: "#b" }, asFunction), [{ element: "#b" }]);
  await assert.rejects(callTool("tap", {}, { targets: { tap: "css" } }), /option "targets" takes/);
});

test("acts and navigations are checked afterwards too, as a model's", async () => {
  for (const name of ["browser_click", "browser_navigate"]) {
    const { order, checks } = await callTool(name);
    assert.deepEqual([order, checks[0].caller], [["check", "tool", "after"], "model"]);
  }
  for (const name of ["browser_snapshot", "browser_close"]) {
    assert.deepEqual((await callTool(name)).order, ["check", "tool"]);
  }
});

test("going to another tab, or answering a dialog, doesn't give up the present page", async () => {
  const calls = [
    ["browser_tabs", { action: "new" }],
    ["select_page"],
    ["browser_switch_tab"],
    ["browser_handle_dialog"],
  ];
  for (const call of calls) {
    const { order, checks } = await callTool(...call);
    assert.deepEqual([order, checks[0].action], [["check", "tool", "after"], "observe"]);
  }
  const batch = { actions: [{ action: "new_tab" }, { action: "navigate" }] };
  assert.equal((await callTool("browser_batch", batch)).checks[0].action, "navigate");
});

test("a ref is forgotten once the server reports another page", async () => {
  const targets = [];
  const gate = { check: async ({ target }) => targets.push(target) && ALLOW, checkAfter: async () => ALLOW };
  const pageAt = (path) => `### Page\n- Page URL: https://example.test/${path}\n`;
  const { browser_snapshot, browser_click } = gateTools(
    {
      browser_snapshot: { execute: () => `${pageAt("a")}### Snapshot\n- link "Next" [ref=e5]` },
      browser_click: { execute: () => pageAt("b") },
    },
    gate,
  );
  for (const tool of [browser_snapshot, browser_click, browser_click]) await tool.execute({ target: "e5" }, {});
  assert.deepEqual(targets.slice(1), [{ element: 'role=link[name="Next"s]' }, { element: "aria-ref=e5" }]);
});

test("a ref of the top document is known by its role and name, and one in a frame is not", async () => {
  const targets = [];
  const gate = { check: async ({ target }) => targets.push(target) && ALLOW, checkAfter: async () => ALLOW };
  const snapshot = '- link "Next" [ref=f4e2]\n- iframe [ref=f4e3]:\n  - button "Send" [ref=f5e2]';
  const tools = gateTools({ browser_snapshot: { execute: () => snapshot }, browser_click: { execute() {} } }, gate);
  await tools.browser_snapshot.execute({}, {});
  for (const target of ["f4e2", "f5e2"]) await tools.browser_click.execute({ target }, {});
  assert.deepEqual(targets.slice(1), [{ element: 'role=link[name="Next"s]' }, { element: "aria-ref=f5e2" }]);
});

test("a gate that has only check is refused", () => {
  assert.throws(() => gateTools({}, { check: async () => ALLOW }), /expected a gate from createGate/);
});
