// The adapters around the real chrome-devtools-mcp, in a process of its own. The AI SDK's stands for all of them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { createGate, humanHandoff } from "captcha-gate";
import { gateTools } from "captcha-gate/ai-sdk";
import { playwrightPage } from "captcha-gate/playwright";
import { chromium } from "playwright-core";
import { openSite } from "../jobs/site.mjs";
import { altcha } from "../jobs/widgets/index.mjs";
import { executablePath } from "../support/browser.mjs";
import { DEVTOOLS, QUIET } from "../support/browser-tools.mjs";
import { connect, debuggable, endpointOf, tempFolder, textOf } from "../support/mcp-client.mjs";

const profile = join(tempFolder(), "profile");
const context = await chromium.launchPersistentContext(profile, { executablePath, args: debuggable });
const [page] = context.pages();

const { client } = await connect({ after }, ["--browser-url", endpointOf(profile)], {
  command: DEVTOOLS.slice(1),
  env: QUIET,
});
after(() => context.close());
const { tools: listed } = await client.listTools();

/** Gives `call(name, input)`, which runs a tool through the gate under the name that a client would give it. */
function gated(gate, run) {
  const entries = listed.map(({ name }) => [`mcp__chrome__${name}`, { execute: (input) => run(name, input) }]);
  const tools = gateTools(Object.fromEntries(entries), gate);
  return (name, input = {}) => tools[`mcp__chrome__${name}`].execute(input, { toolCallId: name });
}

test("of its real list, only the tools that can change a page act", async () => {
  const names = { act: [], navigate: [], observe: [] };
  for (const { name } of listed) {
    const check = async ({ action }) => names[action].push(name) && { decision: "allow" };
    await gated({ check, checkAfter: async () => ({ decision: "allow" }) }, () => {})(name);
  }
  const acting =
    "click drag emulate evaluate_script fill fill_form hover press_key resize_page set_logpoints type_text upload_file";
  assert.deepEqual(names.act.sort(), acting.split(" "));
  assert.ok(names.navigate.includes("navigate_page"));
  // These leave the tab's page as it is, so they must not end a wait for a person there.
  for (const name of ["new_page", "handle_dialog"]) assert.ok(names.observe.includes(name), name);
  for (const name of ["take_snapshot", "take_screenshot", "list_pages"]) assert.ok(names.observe.includes(name), name);
});

test("a link that opens a pop-up asks nobody, and sending the form in the first tab asks once", async (t) => {
  const widget = altcha();
  const site = await openSite();
  const form = site.form("contact", { widget });
  const terms = `<a target="_blank" href="/terms">Terms</a><p>${"Write to us, and we answer. ".repeat(60)}</p>`;
  site.page("/", "Contact us", () => terms + form());
  site.page("/terms", "Our terms");
  let asked = 0;
  const notify = ({ type }) => type === "needed" && ++asked && widget.solve(page);
  const handler = humanHandoff({ notify });
  const gate = createGate({ page: playwrightPage(page), policy: "callback", handler, probeTimeoutMs: 30_000 });
  t.after(() => Promise.all([gate.close(), site.close()]));
  const call = gated(gate, (name, input) => client.callTool({ name, arguments: input }));

  const pageId = Number(/^(\d+):/m.exec(textOf(await call("list_pages")))[1]);
  await call("navigate_page", { pageId, url: site.url });
  const snapshot = textOf(await call("take_snapshot", { pageId }));
  const uidOf = (element) => new RegExp(`uid=(\\S+) ${element}`).exec(snapshot)[1];
  await Promise.all([context.waitForEvent("page"), call("click", { pageId, uid: uidOf('link "Terms"') })]);
  await call("fill", { pageId, uid: uidOf('textbox "Email'), value: "a@example.test" });
  assert.equal(asked, 0);
  await call("click", { pageId, uid: uidOf('button "Send"') });
  await site.logged(1);
  assert.deepEqual([asked, site.log], [1, ["contact email=a@example.test"]]);
});
