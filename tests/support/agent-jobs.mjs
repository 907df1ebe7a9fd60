// Whole jobs for every agent framework. The tools are the real @playwright/mcp, in a process of its own, and the
// gate reads the same Chromium over another connection. The site's server judges each job.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { createGate, humanHandoff } from "captcha-gate";
import { playwrightPage } from "captcha-gate/playwright";
import { chromium } from "playwright-core";
import { html, openSite } from "../jobs/site.mjs";
import { altcha } from "../jobs/widgets/index.mjs";
import { executablePath } from "./browser.mjs";
import { connect, debuggable, endpointOf, PLAIN, tempFolder } from "./mcp-client.mjs";

export const TOOL_NAMES = ["browser_navigate", "browser_snapshot", "browser_click", "browser_type", "tap"];

const profile = join(tempFolder(), "profile");
const context = await chromium.launchPersistentContext(profile, { executablePath, args: debuggable });
const [page] = context.pages();
const flags = ["--cdp-endpoint", endpointOf(profile)];
const { client } = await connect({ after }, flags, { command: PLAIN, env: { PLAYWRIGHT_MCP_TIMEOUT_SETTLE: "50" } });
after(() => context.close());

/** `tap` stands for a user's own tool, which the gate doesn't know. */
function callTool(name, input) {
  if (name === "tap") return client.callTool({ name: "browser_click", arguments: { target: input.css } });
  return client.callTool({ name, arguments: input });
}

const refOf = (snapshot, element) => new RegExp(`${element}.*?\\[ref=(\\w+)\\]`).exec(snapshot)[1];

async function setUp(t, runAgent, gateOptions = {}) {
  const widget = altcha();
  const site = await openSite();
  site.wall("/report", { widget });
  site.page("/report", "Annual report");
  site.page("/about", "About us");
  site.app.get("/busy", (_, response) => response.status(429).set("retry-after", "30").send(html("Too many requests")));
  const newsletter = site.form("newsletter", { widget });
  const links = ["about", "report", "busy"].map((name) => `<p><a id="${name}" href="/${name}">${name}</a></p>`);
  const popUp = '<p><a id="terms" target="_blank" href="/about">terms</a></p>';
  const article = `<p>${"An ordinary article about the weather. ".repeat(40)}</p>`;
  site.page("/", "Home", () => links.join("") + popUp + article + newsletter());

  const job = { site, asked: 0 };
  async function notify({ type }) {
    if (type !== "needed") return;
    job.asked++;
    await widget.solve(page);
  }
  const options = { policy: "callback", handler: humanHandoff({ notify }), probeTimeoutMs: 30_000, ...gateOptions };
  const gate = createGate({ page: playwrightPage(page), ...options });
  t.after(async () => {
    gate.close();
    await Promise.all(context.pages().map((tab) => (tab === page ? tab.goto("about:blank") : tab.close())));
    await site.close();
  });

  /** The model is a generator: it yields `[tool, input]`, and gets the text that the framework showed it. */
  job.run = async (model, adapterOptions) => {
    const seen = [];
    const script = model();
    function nextCall(result) {
      if (result !== undefined) seen.push(result);
      return script.next(result).value;
    }
    await runAgent({ t, gate, callTool, nextCall, options: adapterOptions });
    return seen;
  };
  return job;
}

/**
 * `runAgent({ t, gate, callTool, nextCall, options })` runs the framework's own loop with the gate on it. Its model
 * asks `nextCall(lastResultText)` for each turn, and stops when that gives nothing.
 */
export function describeAgentJobs(name, runAgent) {
  describe(name, () => {
    test("a link beside a form's captcha asks nobody, and sending the form asks once", async (t) => {
      const job = await setUp(t, runAgent);
      const seen = await job.run(function* () {
        yield ["browser_navigate", { url: job.site.url }];
        yield ["browser_click", { target: refOf(yield ["browser_snapshot", {}], 'link "about"') }];
        yield ["browser_navigate", { url: job.site.url }];
        const snapshot = yield ["browser_snapshot", {}];
        yield ["browser_type", { target: refOf(snapshot, 'textbox "Email"'), text: "a@example.test" }];
        job.askedBeforeSending = job.asked;
        yield ["browser_click", { target: refOf(snapshot, 'button "Send"') }];
      });
      assert.match(seen[2], /About us/);
      assert.deepEqual([job.askedBeforeSending, job.asked], [0, 1]);
      assert.deepEqual(job.site.log, ["newsletter email=a@example.test"]);
    });

    test("after a pop-up, the gate reads the tab that the tools stay on", async (t) => {
      const job = await setUp(t, runAgent);
      await job.run(function* () {
        yield ["browser_navigate", { url: job.site.url }];
        yield ["browser_click", { target: "#terms" }];
        yield ["browser_click", { target: "#newsletter-send" }];
      });
      assert.deepEqual([context.pages().length, job.asked, job.site.log], [2, 1, ["newsletter email="]]);
    });

    test("a wall behind a navigation is handed off in that call, and its content is left out", async (t) => {
      const job = await setUp(t, runAgent);
      const [navigation, snapshot] = await job.run(function* () {
        yield ["browser_navigate", { url: `${job.site.url}/report` }];
        job.askedByThen = job.asked;
        yield ["browser_snapshot", {}];
      });
      assert.doesNotMatch(navigation, /Just a moment/);
      assert.match(navigation, /left out.*captcha/s);
      assert.match(snapshot, /Annual report/);
      assert.deepEqual([job.askedByThen, job.asked], [1, 1]);
    });

    test("a user's own tool has a target, and a rate limit that it leads to is told with its result", async (t) => {
      const job = await setUp(t, runAgent);
      const [, tap] = await job.run(
        function* () {
          yield ["browser_navigate", { url: job.site.url }];
          yield ["tap", { css: "#busy" }];
        },
        { targets: (tool, input) => (tool.endsWith("tap") ? input.css : undefined) },
      );
      assert.match(tap, /Page URL.*\/busy.*\b30\b/s);
      assert.equal(job.asked, 0);
    });

    test("with the policy abort, a wall behind a navigation ends the run", async (t) => {
      const job = await setUp(t, runAgent, { policy: "abort", handler: undefined });
      const seen = await job.run(function* () {
        yield ["browser_navigate", { url: `${job.site.url}/report` }];
        yield ["browser_navigate", { url: `${job.site.url}/about` }];
      });
      assert.deepEqual([seen, page.url()], [[], `${job.site.url}/report`]);
    });
  });
}
