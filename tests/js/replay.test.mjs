import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { createGate } from "captcha-gate";
import { replay, report, simulate } from "captcha-gate/replay";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const FILE = path("../fixtures/trace-v1.jsonl");
const trace = readFileSync(FILE, "utf8");
const lines = trace.trimEnd().split("\n");
const cli = (args, input) =>
  spawnSync(process.execPath, [path("../../dist/cli/main.js"), "replay", ...args], { input, encoding: "utf8" });

test("the stored version 1 trace prints as a timeline", () => {
  const { status, stdout } = cli([FILE]);
  assert.equal(status, 0);
  for (const line of [
    /1\.00 s +solver +turnstile token task t0 started/,
    /1\.50 s +page +not clear \(turnstile widget\)/,
    /1\.50 s +call 2 +held 3\.40 s for a running solver/,
    /13\.40 s +handler +handler 1 asked/,
    /block \(captcha_still_waiting\) after 9\.00 s\n +told: Captcha gate: this action was not run/,
    /17\.90 s +call 6 +cancelled by the caller/,
    /Every verdict matches/,
  ]) {
    assert.match(stdout, line);
  }
});

test("a verdict that differs gives exit code 1", () => {
  const altered = cli(["-"], trace.replace('"decision":"block"', '"decision":"allow"'));
  const whatIf = cli([FILE, "--task-timeout-ms", "2000", "--policy", "wait"]);
  assert.deepEqual([altered.status, whatIf.status], [1, 1]);
  assert.match(whatIf.stdout, /DIFFERS from the recorded allow after 3\.40 s/);
});

test("an old trace whose verdict has been corrected shows both, and says why", () => {
  // A wall gives way to a form with a captcha, which used to hold the call until its timeout.
  const file = path("../fixtures/trace-v1-corrected.jsonl");
  const { status, stdout } = cli([file]);
  assert.equal(status, 1);
  assert.match(stdout, /call 1 +allow after 1\.54 s\n +would be told.*\n +DIFFERS from the recorded block .* 5\.02 s/);
  assert.match(stdout, /An older release recorded this trace/);
  assert.match(report(readFileSync(file, "utf8")).warnings[0], /counted by today's rules/);
});

test("a file as people save it gives the same result", () => {
  const expected = cli([FILE, "--json"]).stdout;
  const foreign = '{"v":1,"type":"step_start","run_id":"checkout","seq":1}\n[1]\n\n';
  for (const saved of [
    `\uFEFF${trace.replaceAll("\n", "\r\n")}`,
    lines.join(`\n${foreign}`),
    Buffer.from(`\uFEFF${trace}`, "utf16le"),
  ]) {
    assert.equal(cli(["-", "--json"], saved).stdout, expected);
  }
});

test("a wrong flag or run is named", () => {
  assert.match(cli([FILE, "--grace-ms", "soon"]).stderr, /--grace-ms takes a whole number/);
  assert.match(cli([FILE, "--run", "other"]).stderr, /no run "other"/);
});

test("gates that write to one file at once replay apart, on real timers", async () => {
  const events = [];
  const onTrace = (event) => events.push(JSON.stringify(event));
  const slowly = (report) => () => new Promise((resolve) => setTimeout(resolve, 7, report));
  const gates = [["altcha"], []].map((widgets) =>
    createGate({ runId: "same", onTrace, page: slowly({ widgets }), taskTimeoutMs: 40, pollMs: 5 }),
  );
  for (const gate of gates) gate.ingest({ type: "solve_started", taskId: "\u001b[2J" });
  const verdicts = await Promise.all(gates.map((gate) => gate.check()));
  assert.deepEqual(
    replay(events.join("\n")).runs.map(({ calls }) => calls[0].verdict),
    verdicts,
  );
  assert.ok(!cli(["-"], events.join("\n")).stdout.includes("\u001b"));
});

test("simulate sorts a timeline and names its calls", () => {
  const timeline = [
    { at: 500, call: "click" },
    { at: 0, page: "unreadable", event: { type: "solve_started" } },
  ];
  const [{ name, to, verdict }] = simulate(timeline, { taskTimeoutMs: 900 }).calls;
  assert.deepEqual([name, to, verdict.reasonCode], ["click", 900, "captcha_page_unknown"]);
});
