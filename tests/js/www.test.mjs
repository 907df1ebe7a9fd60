// The playground, built as `npm run www` builds it, in Chromium.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { createGate } from "captcha-gate";
import { buildWww } from "../../scripts/build/www.mjs";
import { serveFolder } from "../../scripts/static-server.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { METER } from "../support/terminal.mjs";

const VIEWS = ["try", "scenarios", "trace", "detector"];
const timelines = JSON.parse(readFileSync(new URL("../fixtures/timelines.json", import.meta.url), "utf8"));
const folder = mkdtempSync(join(tmpdir(), "captcha-gate-www-"));
let site;
let browser;

before(async () => {
  await buildWww(join(folder, "playground"));
  site = await serveFolder(folder);
  browser = await launchPlaywright();
});

after(async () => {
  await browser.close();
  await site.close();
  rmSync(folder, { recursive: true });
});

/** Opens a view, served from a sub-folder. The test fails on any page error or outside request. */
async function open(t, view, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on(
    "request",
    (request) =>
      /^(blob:|data:)/.test(request.url()) || request.url().startsWith(site.url) || trouble.push(request.url()),
  );
  t.after(async () => {
    await page.close();
    assert.deepEqual(trouble, []);
  });
  await page.goto(`${site.url}/playground/#${view}`);
  return page;
}

const press = (page, name) => page.getByRole("button", { name }).click();
const decisions = (page, view) => page.locator(`#${view}-run .calls .decision`).allTextContents();
const shows = (page, selector, text) => page.locator(selector).getByText(text).first().waitFor();
const file = (text, encoding = "utf8") => ({
  name: "trace.jsonl",
  mimeType: "text/plain",
  buffer: Buffer.from(text, encoding),
});

async function drop(page, contentsByName) {
  const transferOf = (files) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of files) transfer.items.add(new File([Uint8Array.from(bytes)], name));
    return transfer;
  };
  const files = Object.entries(contentsByName).map(([name, contents]) => [name, [...Buffer.from(contents)]]);
  const dataTransfer = await page.evaluateHandle(transferOf, files);
  await page.dispatchEvent("body", "drop", { dataTransfer });
}

describe("Try it", () => {
  test("the agent is held until the visitor ticks the box, and its trace opens in the viewer", async (t) => {
    const page = await open(t, "try");
    const form = page.frameLocator("#site");
    await press(page, "Run the agent");
    await shows(page, "#try-status", "tick the box");
    assert.equal(await form.locator("#answer").textContent(), "", "the click has not reached the page");
    assert.equal(await form.getByLabel("Email").inputValue(), "agent@example.test");
    assert.equal(await page.locator("#steps li.held span").first().textContent(), "Click Subscribe");

    // Longer than the gate takes to believe that a captcha has gone.
    await page.getByRole("link", { name: "Detector" }).click();
    await page.waitForTimeout(2500);
    await page.getByRole("link", { name: "Try it" }).click();
    assert.match(await page.locator("#try-status").textContent(), /tick the box/, "another view releases nobody");

    await form.getByRole("checkbox").press("Space");
    await shows(page, "#try-status", "The site says: “Subscribed”");
    await shows(page, "#try-run .lanes", "allow");

    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save the trace").click()]);
    await page.locator("#trace-file").setInputFiles(await download.path());
    await shows(page, "#trace-run", "a handler");
    assert.deepEqual(await decisions(page, "trace"), await decisions(page, "try"));
  });

  test("without the gate, the site rejects the form", async (t) => {
    const page = await open(t, "try");
    await page.getByLabel("Use the gate").uncheck();
    await press(page, "Run the agent");
    await shows(page, "#try-status", "Rejected");
  });

  test("on a phone the agent is held too, and can be stopped", async (t) => {
    const page = await open(t, "try", { viewport: { width: 360, height: 640 } });
    await press(page, "Run the agent");
    await shows(page, "#try-status", "tick the box");
    await press(page, "Stop");
    await shows(page, "#try-status", "Stopped");
    assert.equal(await page.frameLocator("#site").locator("#answer").textContent(), "");
  });
});

describe("Scenarios", () => {
  test("each one shows the decisions that its timeline expects", async (t) => {
    const page = await open(t, "scenarios");
    for (const { name, timeline, expect } of timelines) {
      await page.locator("#scenario").selectOption(name);
      const calls = timeline.filter(({ call }) => call).map(({ call }) => expect[call]?.decision);
      const shown = await decisions(page, "scenario");
      assert.deepEqual(
        shown,
        calls.map((decision, index) => decision ?? shown[index]),
        name,
      );
    }
  });

  test("losing, moving and resetting entries by keyboard changes the run", async (t) => {
    const page = await open(t, "scenarios");
    const run = () => page.locator("#scenario-run .calls").textContent();
    await page.locator("#scenario").selectOption("parallel-calls-one-failure");
    const atFirst = await run();

    for (const name of [/^Lose: Solve result/, /^Lose: Challenge result/]) {
      await page.getByRole("button", { name }).press("Enter");
    }
    assert.match(await run(), /held 19 s/);
    assert.match(await page.locator(":focus").getAttribute("aria-label"), /^Lose: Challenge result/);

    await page.getByText("What if").first().press("Enter");
    await page.locator("#scenario-options [name=taskTimeoutMs]").fill("6000");
    assert.match(await run(), /held 5 s/);
    await shows(page, "#scenario-options summary", "taskTimeoutMs 6000");

    await press(page, "Reset");
    assert.equal(await page.locator("#scenario-options [name=taskTimeoutMs]").inputValue(), "");
    assert.equal(await run(), atFirst);
    await page.getByRole("button", { name: /^Later: Solve started/ }).press("Enter");
    assert.notEqual(await run(), atFirst);
    await press(page, "Reset");
    await press(page, "Reverse the events");
    assert.deepEqual(await decisions(page, "scenario"), ["block", "block"]);
    assert.notEqual(await run(), atFirst);
  });

  test("the first click after typing a time counts, and the rows are then sorted", async (t) => {
    const page = await open(t, "scenarios");
    await page.locator("#scenario").selectOption("parallel-calls-one-failure");
    const lose = page.getByRole("button", { name: /^Lose: Solve result/ });
    await page.getByLabel(/^Seconds until Solve started/).fill("50");
    await lose.click({ delay: 100 });
    assert.equal(await lose.getAttribute("aria-pressed"), "true");
    assert.match(await page.locator("#entries li").last().textContent(), /^Solve started/);
  });

  test("another scenario has no deadlines left over, and Back brings it back whole", async (t) => {
    const page = await open(t, "scenarios");
    const shown = () => Promise.all([page.locator("#scenario").inputValue(), page.locator("#why").textContent()]);
    await page.locator("#scenario-options summary").click();
    await page.locator("#scenario-options [name=graceMs]").fill("1");
    await page.locator("#scenario").selectOption(timelines[3].name);
    assert.equal(await page.locator("#scenario-options [name=graceMs]").inputValue(), "");
    await page.goto(`${site.url}/playground/altcha-license.txt`);
    await page.goBack();
    assert.deepEqual(await shown(), [timelines[3].name, timelines[3].why]);
  });
});

describe("Trace viewer", () => {
  /** A trace of one run whose only call is aborted by policy. */
  async function recorded(runId) {
    const lines = [];
    const onTrace = (event) => lines.push(JSON.stringify(event));
    const gate = createGate({ runId, policy: "abort", page: () => ({ widgets: ["hcaptcha"] }), onTrace });
    await gate.check();
    gate.close();
    return lines;
  }

  test("the example has the lanes and the report, and answers a what-if", async (t) => {
    const page = await open(t, "trace");
    await press(page, "Open an example");
    for (const name of ["Captcha", "Tasks", "Page", "Calls"])
      await page.getByRole("group", { name }).getByTitle(/./).first().waitFor();
    assert.ok(!(await decisions(page, "trace")).includes("block"));
    const cells = await page.locator("#trace-report tbody td").allTextContents();
    assert.deepEqual(cells.slice(0, 4), ["shop.example", "recaptcha", "1", "person 1"]);
    await page.locator("#trace-options summary").click();
    await page.locator("#trace-options [name=timeoutMs]").fill("30000");
    assert.ok((await decisions(page, "trace")).includes("block"));
    await shows(page, "#trace-run", "recorded: allow");
  });

  test("a dropped file may have several runs and a cut last line, and its text stays text", async (t) => {
    const page = await open(t, "detector");
    const runId = "<img src=x>";
    const lines = [...(await recorded("first")), ...(await recorded(runId))];
    await drop(page, { "dropped.jsonl": `\uFEFF${lines.join("\r\n")}\r\n${lines[0].slice(0, 40)}` });
    await shows(page, "#trace-notes", `line ${lines.length + 1}`);
    await page.locator("#trace-runs").selectOption({ index: 1 });
    assert.deepEqual(await decisions(page, "trace"), ["abort"]);
    assert.equal(await page.locator("main img").count(), 0);
  });

  test("other files hide no run, and a what-if is always that of the fields on screen", async (t) => {
    const page = await open(t, "trace");
    const [first, second] = [(await recorded("first")).join("\n"), (await recorded("second")).join("\n")];
    await drop(page, { "a.html": "<p>Hi", "b.jsonl.gz": gzipSync(first), "c.jsonl": first, "d.jsonl": `x\n${second}` });
    for (const text of ["a.html: it holds no", "b.jsonl.gz: it is compressed", "d.jsonl: line 1"]) {
      await shows(page, "#trace-notes", text);
    }
    await page.locator("#trace-options summary").click();
    const graceMs = page.locator("#trace-options [name=graceMs]");
    await graceMs.fill("5");
    await shows(page, "#trace-run", "graceMs 5, recorded 8000");
    await graceMs.fill("-5");
    await page.locator("#trace-runs").selectOption({ index: 1 });
    assert.match(await page.locator("#trace-run").textContent(), /^[^.]*"graceMs" takes/);
    await graceMs.clear();
    await graceMs.press("e");
    await shows(page, "#trace-run", "graceMs takes a number");
  });

  test("in a long run, routine calls are folded and the aborted one stands out", async (t) => {
    const lines = [];
    let widgets = [];
    const gate = createGate({
      policy: "abort",
      page: () => ({ widgets }),
      onTrace: (event) => lines.push(JSON.stringify(event)),
    });
    for (let call = 0; call < 300; call++) await gate.check();
    widgets = ["hcaptcha"];
    await gate.check();
    gate.close();

    const page = await open(t, "trace");
    await page.locator("#trace-file").setInputFiles(file(lines.join("\n")));
    await page.getByTitle("300 calls allowed at once").waitFor();
    await press(page, "Zoom in");
    await page.getByTitle("call 301: abort").press("Enter");
    assert.match(await page.locator(":focus").textContent(), /^Call 301abort/);
    assert.deepEqual(await decisions(page, "trace"), ["abort"]);
  });

  test("UTF-16 opens, and damage or another kind of file is named", async (t) => {
    const page = await open(t, "trace");
    const lines = await recorded("run");
    await page.locator("#trace-file").setInputFiles(file(`\uFEFF${lines.join("\n")}`, "utf16le"));
    await shows(page, "#trace-run .calls", "abort");
    await page.locator("#trace-file").setInputFiles(file(lines.with(1, "{damaged").join("\n")));
    await shows(page, "#trace-notes .held", "line 2");
    await shows(page, "#trace-run", "The rest is shown as recorded");
    assert.deepEqual(await decisions(page, "trace"), ["abort"]);
    await page.locator("#trace-file").setInputFiles(file(gzipSync(lines.join("\n"))));
    await shows(page, "#trace-notes .bad", "compressed with gzip");
    assert.equal(await page.locator("#trace-run *").count(), 0);
    await page.locator("#trace-file").setInputFiles(file('{"other":"tool"}\n'));
    await shows(page, "#trace-notes .bad", /captcha-gate/);
  });
});

describe("Detector", () => {
  test("each example is of its kind", async (t) => {
    const page = await open(t, "detector");
    const kinds = {
      Wall: "challenge",
      Refusal: "blocked",
      "Form widget": "widget",
      "Passive check": "passive",
      Article: "none",
    };
    for (const [name, kind] of Object.entries(kinds)) {
      await press(page, name);
      assert.equal(await page.locator("#detection .kind").textContent(), kind, name);
    }
  });

  test("pasted HTML gives evidence, and is never rendered or run", async (t) => {
    const page = await open(t, "detector");
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    const active = `<b id="pasted"></b><img src="${site.url}/seen" onerror="window.ran=1"><script>window.ran=1</script>`;
    await page
      .locator("#html")
      .fill(`${active}<form><input name="q"><div class="g-recaptcha" data-sitekey="k"></div></form>`);
    await shows(page, "#detection code", "g-recaptcha");
    assert.equal(await page.locator("#headers").inputValue(), "", "the example's header went with the example");
    assert.deepEqual([await page.locator("#pasted").count(), await page.evaluate("window.ran")], [0, undefined]);
    assert.ok(!requests.includes(`${site.url}/seen`));
    await page.locator("#headers").fill("not a header");
    await shows(page, "#detection", "name: value");
  });

  test("any change to an example's HTML drops its status and headers, but not the visitor's", async (t) => {
    const page = await open(t, "detector");
    await page.locator("#html").press("End");
    await page.keyboard.type("x");
    await shows(page, "#detection .read", "no status, 0 headers");
    await page.locator("#status").fill("429");
    await page.locator("#html").fill("<p>Mine</p>");
    await shows(page, "#detection .read", "status 429");
  });

  test("it takes a response as curl and browsers give it", async (t) => {
    const page = await open(t, "detector");
    const header = { name: "cf-mitigated", value: "challenge" };
    const content = { mimeType: "text/html", text: "<p>Wait</p>" };
    const entry = { request: { url: "https://shop.example/" }, response: { status: 403, headers: [header], content } };
    for (const [field, text] of [
      ["headers", "HTTP/1.1 403 Forbidden\r\ncf-mitigated: challenge\r\n"],
      ["headers", ":status: 403\ncf-mitigated: challenge"],
      ["headers", "Request URL:\nhttps://shop.example/\nStatus Code:\n403 Forbidden\ncf-mitigated:\nchallenge"],
      ["headers", "Request Method\nGET\nStatus Code\n403 Forbidden\ncf-mitigated\nchallenge"],
      ["html", "HTTP/2 302\nlocation: /a\nx: y\n\nHTTP/2 403\ncf-mitigated: challenge\n\n<p>Wait</p>"],
      ["html", "* Trying\n> GET / HTTP/2\n> \n< HTTP/2 403\n< cf-mitigated: challenge\n< \n<p>Wait</p>"],
      [
        "html",
        `ada@host:~$ curl -i \\\n> https://shop.example/\n${METER}HTTP/2 403\ncf-mitigated: challenge\n\n<p>Wait`,
      ],
      ["headers", `PS C:\\> curl.exe -I shop.example\n${METER}\nHTTP/2 403\ncf-mitigated: challenge\n\nPS C:\\> `],
      ["html", JSON.stringify({ log: { entries: [entry] } })],
    ]) {
      for (const id of ["html", "headers"]) await page.locator(`#${id}`).fill(id === field ? text : "");
      assert.match(await page.locator("#detection").textContent(), /^challenge.*status 403, 1 header,/s, text);
    }
  });

  test("a dropped page is read in its own charset, and the threshold decides what counts", async (t) => {
    const page = await open(t, "trace");
    const html = '<meta charset="windows-1252"><p>Café</p><form><input name="q"><div class="h-captcha"></div></form>';
    await drop(page, { "saved.html": Buffer.from(html, "latin1") });
    await shows(page, "#detection .read", "no status, 0 headers");
    assert.equal(await page.locator("#html").inputValue(), html);
    assert.equal(await page.locator("#detection .kind").textContent(), "widget");
    await page.getByRole("slider").fill("1");
    await shows(page, "#detection", "under the threshold of 1.00");
    assert.equal(await page.locator("#detection .pill").textContent(), "not detected");
  });
});

test("every view is reached by keyboard, and fits a phone", async (t) => {
  const page = await open(t, "trace", { viewport: { width: 340, height: 640 } });
  await press(page, "Open an example");
  await page.locator(".brand").focus();
  for (const view of VIEWS) {
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await page.locator(`[data-view=${view}]`).waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340, view);
    const small = await page
      .locator("button:not(.bar), .button, select, summary, nav a, input[type=number]")
      .filter({ visible: true })
      .evaluateAll((all) =>
        all.filter((one) => Math.min(one.offsetWidth, one.offsetHeight) < 44).map((one) => one.outerHTML),
      );
    assert.deepEqual(small, [], view);
    await page.locator("nav [aria-current]").focus();
  }
});

test("the theme follows the system, until the visitor chooses", async (t) => {
  const page = await open(t, "try", { colorScheme: "dark" });
  const isDark = (body) =>
    body.evaluate((element) => Number(/\d+/.exec(getComputedStyle(element).backgroundColor)) < 128);
  const both = () => Promise.all([page.locator("body"), page.frameLocator("#site").locator("body")].map(isDark));
  assert.deepEqual(await both(), [true, true]);
  await press(page, "Dark theme");
  await page.reload();
  assert.deepEqual(await both(), [false, false]);
});
