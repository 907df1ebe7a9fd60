// The real MCP client talks to `captcha-gate mcp`, which drives Chromium. The test plays the person over CDP.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { html, openSite } from "../jobs/site.mjs";
import { altcha } from "../jobs/widgets/index.mjs";
import { executablePath } from "../support/browser.mjs";
import { connect, debuggable, endpointOf, launch, tempFolder, textOf } from "../support/mcp-client.mjs";

const SEND = { target: "#contact-send" };
const refOf = (snapshot, element) => new RegExp(`${element}.*?\\[ref=(\\w+)\\]`).exec(textOf(snapshot))[1];
const timesAsked = ({ stderr }) => stderr.split("needs you").length - 1;

function assertRan(result) {
  assert.ok(!result.isError, textOf(result));
  return textOf(result);
}

function assertRefused(result, pattern) {
  assert.ok(result.isError, textOf(result));
  assert.match(textOf(result), pattern);
}

async function startSite(t) {
  const widget = altcha();
  const site = await openSite();
  t.after(site.close);
  const form = site.form("contact", { widget });
  const links = `<a id="about" href="/about">About</a> <a id="terms" target="_blank" href="/about">Terms</a>`;
  site.page("/form", "Contact us", () => `<p>${links}</p><p>${"Write to us, and we answer. ".repeat(60)}</p>${form()}`);
  site.page("/about", "About us");
  site.wall("/report", { widget, body: '<button id="go">Go on</button>' });
  site.page("/report", "Annual report", `<button id="go" onclick="fetch('/note/deleted')">Delete</button>`);
  site.app.get("/busy", (_, response) => response.status(429).set("retry-after", "30").send(html("Too many requests")));
  return { site, widget, formUrl: `${site.url}/form`, wallUrl: `${site.url}/report` };
}

test("on a browser of its own", async (t) => {
  const server = await launch(t, ["--caps", "vision", "--trace", "trace.jsonl"]);
  const { call, askingCall, tab } = server;

  async function openForm(t) {
    const scene = await startSite(t);
    assertRan(await call("navigate", { url: scene.formUrl }));
    const page = await tab(scene.formUrl);
    await page.waitForSelector("altcha-widget input");
    return { ...scene, page };
  }
  async function middleOf(page, selector) {
    const { x, y, width, height } = await page.locator(selector).boundingBox();
    return { x: x + width / 2, y: y + height / 2 };
  }

  /** Each gives the calls that click `selector`, or that do the same by keyboard. */
  const WAYS = {
    "a ref": async (_page, _selector, name) => [["click", { target: refOf(await call("snapshot"), `"${name}"`) }]],
    "a locator": (_page, _selector, name) => [["click", { target: `getByText('${name}', { exact: true })` }]],
    "a point": async (page, selector) => [["mouse_click_xy", await middleOf(page, selector)]],
    "the mouse's place": async (page, selector) => [
      ["mouse_move_xy", await middleOf(page, selector)],
      ["mouse_down"],
      ["mouse_up"],
    ],
    "the focus": (page, selector) => page.focus(selector).then(() => [["press_key", { key: "Enter" }]]),
  };
  for (const [way, callsFor] of Object.entries(WAYS)) {
    await t.test(`by ${way}, a link beside a captcha asks nobody, and sending the form asks once`, async (t) => {
      const askedBefore = timesAsked(server);
      const beside = await openForm(t);
      for (const step of await callsFor(beside.page, "#about", "About")) assertRan(await call(...step));
      await beside.page.waitForURL("**/about");

      const { site, widget, page } = await openForm(t);
      assertRan(await call("type", { target: "#email", text: "a@example.test" }));
      assert.equal(timesAsked(server), askedBefore);
      const steps = await callsFor(page, SEND.target, "Send");
      const solved = server.printed(/needs you/, server.stderr.length).then(() => widget.solve(page));
      for (const step of steps) assertRan(await call(...step));
      await Promise.all([solved, site.logged(1)]);
      assert.deepEqual([site.log, timesAsked(server)], [["contact email=a@example.test"], askedBefore + 1]);
    });
  }

  await t.test("a held call reports progress, reading goes on, and a cancelled call never runs", async (t) => {
    const { site, widget, page } = await openForm(t);
    const cancel = new AbortController();
    const cancelled = await askingCall(
      "type",
      { target: "#email", text: "x", submit: true },
      { signal: cancel.signal },
    );
    let click;
    await new Promise((onprogress) => (click = call("click", SEND, { onprogress })));
    cancel.abort();
    await assert.rejects(cancelled.result);
    assert.match(assertRan(await call("snapshot")), /Contact us/);

    await widget.solve(page);
    const told = assertRan(await click);
    await site.logged(1);
    assert.deepEqual(site.log, ["contact email="]);
    const events = readFileSync(join(server.folder, "trace.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
    const { verdict } = events.findLast(({ type, data }) => type === "verdict" && data.verdict.message).data;
    assert.ok(told.includes(verdict.message), told);
  });

  await t.test("a navigation to a wall gives the page behind it", async (t) => {
    const { widget, wallUrl } = await startSite(t);
    const { result } = await askingCall("navigate", { url: wallUrl });
    await widget.solve(await tab(wallUrl));
    const told = assertRan(await result);
    assert.match(told, /heading "Annual report"/);
    assert.doesNotMatch(told, /Just a moment|HTTP status: 403/);
  });

  await t.test("a snapshot of a wall that the page went to by itself names the tool that asks", async (t) => {
    const { site, widget, wallUrl } = await startSite(t);
    await call("navigate", { url: `${site.url}/about` });
    const page = await tab(`${site.url}/about`);
    await page.goto(wallUrl);
    await page.waitForSelector("altcha-widget input");
    // A reading tool doesn't wait for a slow probe, whose news then comes with a later one.
    let told = "";
    while (!told.includes("Captcha gate")) told = assertRan(await call("snapshot"));
    assert.match(told, /browser_request_help asks a person/);
    const { result } = await askingCall("request_help");
    await widget.solve(page);
    assert.match(assertRan(await result), /heading "Annual report"/);
  });

  await t.test("a rate limit is told with the navigation's result, and nobody is asked", async (t) => {
    const [{ site }, askedBefore] = [await startSite(t), timesAsked(server)];
    const result = await call("navigate", { url: `${site.url}/busy` });
    assert.match(assertRan(result), /Too many requests/);
    assert.match(result.content.at(-1).text, /\b30\b/);
    assert.equal(timesAsked(server), askedBefore);
  });

  await t.test("a script keeps its result when it sends the tab elsewhere", async (t) => {
    const { site } = await startSite(t);
    await call("navigate", { url: `${site.url}/about` });
    const script = "() => { setTimeout(() => (location = '/busy'), 20); return 6 * 7 + ' found' }";
    assert.match(assertRan(await call("evaluate", { function: script })), /42 found/);
  });

  await t.test("after browser_close the next call opens a new browser", async (t) => {
    const { site } = await startSite(t);
    await call("close");
    assert.match(assertRan(await call("navigate", { url: `${site.url}/about` })), /About us/);
  });
});

test("on --cdp-endpoint, with short holds", async (t) => {
  const profile = join(tempFolder(), "profile");
  const context = await chromium.launchPersistentContext(profile, { executablePath, args: debuggable });
  t.after(() => context.close());
  const [page] = context.pages();
  const { site, widget, formUrl, wallUrl } = await startSite(t);
  await page.goto(formUrl);
  await page.waitForSelector("altcha-widget input");
  const env = { DISPLAY: ":none", PLAYWRIGHT_MCP_TIMEOUT_SETTLE: "50" };
  const server = await connect(t, ["--cdp-endpoint", endpointOf(profile), "--max-hold-ms", "1500"], { env });
  const { call } = server;

  /** As a model would, it repeats a call that is told to keep waiting. */
  async function patiently(verb, input) {
    const result = await call(verb, input);
    return result.isError && /keeps waiting/.test(textOf(result)) ? patiently(verb, input) : result;
  }

  await t.test("the very first call is gated, and a browser with no window gets a desk", async () => {
    assertRefused(await call("click", SEND), /browser_request_help/);
    await server.printed(/Live view: http/);
    assert.deepEqual(site.log, []);
  });

  await t.test("work in another tab goes on, and so does the wait in the first", async () => {
    assertRan(await call("tabs", { action: "new", url: `${site.url}/about` }));
    assert.match(assertRan(await patiently("evaluate", { function: "() => document.title" })), /About us/);
    assertRan(await call("tabs", { action: "select", index: 0 }));
    assertRefused(await call("request_help"), /browser_request_help/);
    assert.equal(timesAsked(server), 1);
    assert.doesNotMatch(server.stderr, /has ended/);
  });

  await t.test("the tool to keep waiting ends when the person is done, and the form is sent", async () => {
    const waiting = patiently("request_help");
    await widget.solve(page);
    assert.match(assertRan(await waiting), /Contact us/);
    assertRan(await patiently("click", SEND));
    await site.logged(1);
    assert.deepEqual([site.log.splice(0), timesAsked(server)], [["contact email="], 1]);
  });

  await t.test("a click that was meant for a wall doesn't land on the page behind it", async () => {
    const asked = server.printed(/needs you/, server.stderr.length);
    assert.match(assertRan(await call("navigate", { url: wallUrl })), /browser_request_help/);
    await asked;
    assertRefused(await call("click", { target: "#go" }), /browser_request_help/);
    const click = patiently("click", { target: "#go" });
    await widget.solve(page);
    assertRefused(await click, /heading "Annual report"/);
    assert.deepEqual(site.log, []);
  });

  await server.client.close();
  assert.equal(await page.title(), "Annual report", "the attached browser outlives the server");
});
