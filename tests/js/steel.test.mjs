// The real Steel SDK against a loopback stand-in for its captcha status.
import assert from "node:assert/strict";
import { test } from "node:test";
import FakeTimers from "@sinonjs/fake-timers";
import { createGate } from "captcha-gate";
import { playwrightPage } from "captcha-gate/playwright";
import { steelTelemetry } from "captcha-gate/steel";
import Steel from "steel-sdk";
import { altchaSite, openForm, tickBox } from "../support/altcha.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { serve } from "../support/server.mjs";
import { record, until } from "../support/sources.mjs";

async function standIn(t, body = []) {
  const steel = { status: 200, body, polls: 0 };
  const server = await serve((request, response) => {
    const known = request.url === "/v1/sessions/s1/captchas/status" && request.headers["steel-api-key"] === "key";
    steel.polls++;
    response.writeHead(known ? steel.status : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(steel.body));
  });
  t.after(server.close);
  steel.client = new Steel({ baseURL: server.url, steelAPIKey: "key" });
  steel.source = steelTelemetry(steel.client, "s1", { pollMs: 5 });
  /** Serves `pages` until the source has read them at least twice. */
  steel.report = (...pages) => {
    const enough = steel.polls + 3;
    steel.body = pages;
    return until(() => steel.polls >= enough);
  };
  return steel;
}

const pageWith = (isSolvingCaptcha, ...tasks) => ({
  pageId: "p1",
  url: "https://x.test/?SECRET",
  isSolvingCaptcha,
  tasks,
});
const task = (status, more) => ({ id: "t1", type: "recaptchaV2", status, token: "SECRET", ...more });
const changes = (heard) => heard.events.filter((event) => event?.type !== "solve_progress");
const told = (heard) => changes(heard).map((event) => event && (event.status ?? "started"));

test("with Playwright: a failed solve blocks, and its retry holds until the page has its token", async (t) => {
  const [steel, site, browser] = await Promise.all([standIn(t), altchaSite(), launchPlaywright()]);
  const page = await browser.newPage();
  const patient = { taskTimeoutMs: 60_000, probeTimeoutMs: 30_000, graceMs: 100 };
  const gate = createGate({ page: playwrightPage(page), sources: [steel.source], ...patient });
  t.after(() => Promise.all([gate.close(), browser.close(), site.close()]));
  await openForm(page, site);

  for (const [end, decision] of [
    ["failed_to_solve", "block"],
    ["solved", "allow"],
  ]) {
    await steel.report(pageWith(true, task("solving", { type: "altcha" })));
    assert.equal(gate.holding, true);
    const verdict = gate.check();
    if (end === "solved") await tickBox(page);
    await steel.report(pageWith(false, task(end, { type: "altcha" })));
    assert.equal((await verdict).decision, decision);
  }
});

// Each report is [isSolvingCaptcha, ...task statuses].
const CHANGES = {
  "a solve": ["true detected", "true solving", "true validating", "false solved", "started success"],
  "a solve between two polls": ["false solved", "success"],
  "a retry under one id": ["true solving", "true validation_failed", "true solving", "started failure started"],
  "a captcha that nobody solves": ["false undetected", "false detected", "false failed_to_detect", ""],
  "a task that vanishes": ["true solving", "false", "started unknown"],
  "a solve with no task": ["true", "false", "started unknown"],
  "a status of tomorrow": ["true pondering", "false shrugged", "started unknown"],
};

for (const [name, script] of Object.entries(CHANGES)) {
  test(`tells ${name} once`, async (t) => {
    const steel = await standIn(t);
    const heard = record(t, steel.source);
    for (const report of script.slice(0, -1)) {
      const [solving, ...statuses] = report.split(" ");
      await steel.report(pageWith(solving === "true", ...statuses.map((status) => task(status))));
    }
    assert.equal(told(heard).join(" "), script.at(-1));
    const [first, second, third] = changes(heard);
    if (second) assert.equal(second.taskId, first.taskId);
    if (third) assert.notEqual(third.taskId, first.taskId);
    assert.doesNotMatch(JSON.stringify(heard.events), /SECRET/);
  });
}

test("a result from before the first poll comes with its age", async (t) => {
  const old = task("solved", { created: Date.now() - 605_000, totalDuration: 5_000 });
  const heard = record(t, (await standIn(t, [pageWith(false, old)])).source);
  await heard.count(1);
  assert.ok(heard.ages[0] >= 599_000 && heard.ages[0] < 700_000, String(heard.ages[0]));
  assert.equal(heard.events[0].durationMs, 5_000);
});

test("a 500 or a wrong body makes it deaf without ending a solve, and a 404 ends it", async (t) => {
  const solving = pageWith(true, task("solving"));
  const steel = await standIn(t, [solving]);
  const heard = record(t, steel.source);
  for (const fault of [{ status: 500 }, { body: { error: "?" } }]) {
    await heard.live();
    Object.assign(steel, fault);
    await until(() => heard.states.at(-1) === "deaf");
    Object.assign(steel, { status: 200, body: [solving] });
  }
  await steel.report(solving, { tasks: "none" }, { tasks: [{ status: "undetected" }] });
  assert.deepEqual(told(heard).filter(Boolean), ["started"]);
  steel.status = 404;
  await heard.done;
  assert.equal(heard.states.at(-1), "ended");
});

/** The real SDK with its defaults, on a fake clock, and with a function for the network. */
function onFakeClock(t, answer) {
  const clock = FakeTimers.install({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  t.after(() => clock.uninstall());
  const times = [];
  async function fetch() {
    times.push(clock.now);
    return answer();
  }
  const source = steelTelemetry(new Steel({ baseURL: "http://127.0.0.1:1", steelAPIKey: "key", fetch }), "s1");
  const heard = record(t, source);
  async function pass(seconds, eachTick) {
    for (let tick = 0; tick < seconds * 10; tick++) {
      eachTick?.();
      await new Promise(setImmediate);
      await clock.tickAsync(100);
    }
  }
  const busiestMinute = () =>
    Math.max(...times.map((from) => times.filter((at) => at >= from && at <= from + 60_000).length));
  return { source, heard, times, pass, busiestMinute };
}

const IDLE_ANSWERS = {
  "no captcha": () => Response.json([]),
  "a captcha that nobody solves": () => Response.json([pageWith(false, task("detected"))]),
  "an outage": () => Response.json({}, { status: 503 }),
};

for (const [name, answer] of Object.entries(IDLE_ANSWERS)) {
  test(`with ${name} and no calls, it asks at most six times a minute`, async (t) => {
    const { pass, busiestMinute, times } = onFakeClock(t, answer);
    await pass(130);
    assert.ok(busiestMinute() <= 6 && times.length >= 8, String(times));
  });
}

test("a running solve and constant refreshes stay under 50 requests a minute; a stuck solve goes idle", async (t) => {
  const { source, pass, busiestMinute, times } = onFakeClock(t, () => Response.json([pageWith(true, task("solving"))]));
  await pass(60);
  assert.ok(times.length >= 30, String(times.length));
  await pass(70, () => source.refresh());
  assert.ok(busiestMinute() < 50, String(busiestMinute()));
  await pass(190);
  times.length = 0;
  await pass(60);
  assert.ok(times.length <= 6, String(times.length));
});

test("after a 429, not even a call asks before Retry-After", async (t) => {
  const refusal = () => Response.json({}, { status: 429, headers: { "retry-after": "30" } });
  const { source, pass, times } = onFakeClock(t, refusal);
  await pass(35, () => source.refresh());
  assert.equal(times.length, 2);
  assert.ok(times[1] - times[0] >= 30_000);
});

test("a call sees a solve that began since the last poll", async (t) => {
  const steel = await standIn(t);
  const gate = createGate({ sources: [steelTelemetry(steel.client, "s1", { pollMs: 60_000 })] });
  t.after(() => gate.close());
  await until(() => gate.stats().sources.steel.state === "live");
  steel.body = [pageWith(true, task("solving"))];
  assert.equal((await gate.check({ maxHoldMs: 2_500 })).reasonCode, "captcha_still_waiting");
  assert.equal(steel.polls, 2);
});

test("while Steel says that it is solving, the hold outlasts taskTimeoutMs", async (t) => {
  const steel = await standIn(t, [pageWith(true, task("solving"))]);
  const gate = createGate({ sources: [steel.source], taskTimeoutMs: 1_500 });
  t.after(() => gate.close());
  assert.equal((await gate.check({ maxHoldMs: 2_500 })).reasonCode, "captcha_still_waiting");
  await steel.report(pageWith(false, task("solved")));
  assert.equal((await gate.check()).status, "success");
});

test("wrong arguments throw, naming the argument", async (t) => {
  const { client } = await standIn(t);
  assert.throws(() => steelTelemetry({}, "s1"), /client takes a steel-sdk client/);
  assert.throws(() => steelTelemetry(client, ""), /sessionId takes/);
  assert.throws(() => steelTelemetry(client, "s1", { pollMs: 0 }), /"pollMs" takes milliseconds/);
});
