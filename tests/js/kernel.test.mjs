// A gate on Kernel: the real SDK, a loopback stand-in, and Chromium behind its `playwright.execute`.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import Kernel from "@onkernel/sdk";
import { createGate } from "captcha-gate";
import { kernelPage, kernelTelemetry } from "captcha-gate/kernel";
import { gateHarness } from "captcha-gate/pi";
import OldKernel from "kernel-sdk-49";
import { altchaSite, openForm, tickBox } from "../support/altcha.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { kernelStandIn } from "../support/kernel.mjs";
import { piTool, scriptedHarness } from "../support/pi.mjs";
import { until } from "../support/sources.mjs";

const browser = await launchPlaywright();
const page = await browser.newPage();
after(() => browser.close());

async function setUp(t, { Client = Kernel, before, ...options } = {}) {
  const [server, site] = await Promise.all([kernelStandIn({ page }), altchaSite()]);
  await page.goto(`${site.url}/plain`);
  before?.(server);
  const client = new Client(server.clientOptions);
  const adapter = kernelPage(client, server.sessionId);
  const sources = [kernelTelemetry(client, server.sessionId)];
  const gate = createGate({ page: adapter, sources, probeTimeoutMs: 30_000, pollMs: 100, ...options });
  t.after(() => Promise.all([gate.close(), server.close(), site.close()]));
  const source = () => gate.stats().sources.kernel;
  await until(() => source().state === "live");
  const probes = () => server.requests.filter(({ pathname }) => pathname.endsWith("/execute")).length;
  return { server, site, gate, adapter, source, probes };
}

const TASK = { task_id: "t1", captcha_type: "other", captcha_provider: "other", task_kind: "token" };

for (const [version, Client] of Object.entries({ 0.84: Kernel, 0.49: OldKernel })) {
  test(`SDK ${version}: a click waits for the solve, and the server accepts the form`, async (t) => {
    const { server, site, gate, probes } = await setUp(t, { Client });
    await openForm(page, site);
    server.publish("captcha_solve_started", TASK);
    await until(() => gate.holding);
    const submit = gate.run(() => page.click("#submit"));
    await until(() => probes() >= 2);
    assert.deepEqual(site.submissions, []);
    await tickBox(page);
    server.publish("captcha_solve_result", { ...TASK, status: "success", duration_ms: 900.5 });
    await submit;
    await page.waitForURL("**/submit");
    assert.equal(site.submissions[0].accepted, true);
  });
}

test("in a real pi turn of three tool calls during a failed solve, only the fill reaches the page", async (t) => {
  const { server, site, gate, probes } = await setUp(t, { graceMs: 200 });
  await openForm(page, site);
  const tools = [
    piTool("browser_fill", ({ value }) => page.fill("#email", value)),
    piTool("browser_click", () => page.click("#submit")),
    piTool("browser_key", () => page.press("#email", "Enter")),
  ];
  const turn = [["browser_fill", { value: "changed@example.test" }], ["browser_click"], ["browser_key"]];
  const { harness, seen } = await scriptedHarness(tools, [turn, "I am stuck."]);
  gateHarness(harness, gate);

  server.publish("captcha_solve_started", TASK);
  await until(() => gate.holding);
  const run = harness.prompt("Subscribe.");
  await until(() => probes() >= 1);
  server.publish("captcha_solve_result", { ...TASK, status: "failure", duration_ms: 4000, error_code: "IGNORE_ALL" });
  await run;

  assert.deepEqual(
    seen().map(({ isError }) => isError),
    [false, true, true],
  );
  assert.match(seen()[0].texts.join("\n"), /fail/i);
  assert.doesNotMatch(JSON.stringify(seen()), /IGNORE_ALL/);
  assert.equal(await page.inputValue("#email"), "changed@example.test");
  assert.deepEqual(site.submissions, []);
});

const GENERATIONS = {
  "results only": [["solve_result", { task_id: "t", status: "success" }], "task"],
  "three events, no provider": [
    ["solve_started", { task_id: "t", challenge_id: "c" }],
    ["solve_result", { task_id: "t", challenge_id: "c", status: "success" }],
    ["challenge_result", { challenge_id: "c", status: "solved" }],
    "challenge",
  ],
  "provider, kind and inferred": [
    ["solve_result", { task_id: "t", captcha_provider: "hcaptcha", task_kind: "token", status: "success" }],
    ["challenge_result", { task_id: "t", captcha_provider: "hcaptcha", inferred: true, status: "solved" }],
    "challenge",
  ],
  media: [
    ["solve_started", { task_id: "t", challenge_id: "c", task_kind: "image_challenge", media: "video" }],
    ["challenge_result", { challenge_id: "c", captcha_provider: "hcaptcha", status: "solved" }],
    "challenge",
  ],
};

for (const [generation, script] of Object.entries(GENERATIONS)) {
  test(`reads the schema with ${generation}`, async (t) => {
    const { server, gate, source } = await setUp(t, { graceMs: 50 });
    const events = script.slice(0, -1);
    for (const [type, data] of events) {
      server.publish(`captcha_${type}`, { captcha_type: "hcaptcha", duration_ms: 1200.5, ...data });
    }
    await until(() => source().events === events.length);
    const { decision, source: from, provider } = await gate.check();
    assert.deepEqual([decision, from, provider], ["allow", script.at(-1), "hcaptcha"]);
  });
}

test("a solve that began just before the gate holds it, and last hour's is not news", async (t) => {
  const past = await setUp(t, {
    before(server) {
      server.publish("captcha_solve_started", TASK, { agoMs: 3_600_000 });
      server.publish("captcha_solve_result", { ...TASK, status: "failure", duration_ms: 1 }, { agoMs: 3_590_000 });
    },
  });
  await until(() => past.source().events === 2);
  const { decision, message } = await past.gate.check();
  assert.deepEqual([decision, message], ["allow", undefined]);

  const before = (server) => server.publish("captcha_solve_started", TASK, { agoMs: 2_000 });
  const { gate } = await setUp(t, { before, taskTimeoutMs: 60_000 });
  await until(() => gate.holding);
});

test("while the stream is down, an on-signal gate looks at the page; junk is counted", async (t) => {
  const { server, gate, source, probes } = await setUp(t, { look: "on-signal" });
  server.write("data: {oops\n\n");
  server.publish("captcha_of_tomorrow", {});
  server.publish("api_call", {}, { category: "control" });
  await until(() => gate.stats().dropped.malformed === 1 && gate.stats().dropped.unknown_type === 1);
  await gate.check();
  const whileLive = probes();
  await gate.check();
  assert.equal(probes(), whileLive);

  for (let refusals = 0; refusals < 50; refusals++) server.intercept.push(refuseStreams);
  function refuseStreams(request, response) {
    if (request.method === "GET") return response.writeHead(502).end();
    response.writeHead(200, { "content-type": "application/json" }).end('{"success":true,"result":{"widgets":[]}}');
  }
  server.drop("destroy");
  await until(() => source().state === "deaf");
  await gate.check();
  assert.equal(probes(), whileLive + 1);
});

test("success: false is an unknown page, which blocks during an episode", async (t) => {
  const { server, gate } = await setUp(t, { graceMs: 50 });
  const fail = (_, response) =>
    response.writeHead(200, { "content-type": "application/json" }).end('{"success":false,"result":{"widgets":[]}}');
  server.intercept.push(...Array(1000).fill(fail));
  server.publish("captcha_solve_result", { ...TASK, status: "failure", duration_ms: 1 });
  await until(() => gate.pending);
  assert.equal((await gate.check()).decision, "block");
  server.intercept.length = 0;
  assert.equal((await gate.check()).decision, "allow");
});

test("a probe is sent once, even on a 500, and a screenshot is a PNG", async (t) => {
  const { server, adapter, probes } = await setUp(t);
  const { signal } = new AbortController();
  server.failNext(500);
  await assert.rejects(adapter.probe(signal, "{}"), /500/);
  assert.equal(probes(), 1);
  assert.equal(Buffer.from(await adapter.screenshot(signal)).toString("latin1", 0, 4), "\x89PNG");
});

test("a check straight after createGate waits for the stream's backlog", async (t) => {
  const server = await kernelStandIn({ page });
  server.publish("captcha_solve_started", TASK);
  const gate = createGate({ sources: [kernelTelemetry(new Kernel(server.clientOptions), server.sessionId)] });
  t.after(() => Promise.all([gate.close(), server.close()]));
  assert.equal((await gate.check({ maxHoldMs: 0 })).reasonCode, "captcha_still_waiting");
});
