// The lanes and the report, on gates with a fake clock.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { createGate, humanHandoff } from "captcha-gate";
import { replay, report } from "captcha-gate/replay";
import { withFakeTime } from "../support/timeline.mjs";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const cli = (args, input) => spawnSync(process.execPath, [MAIN, ...args, "-"], { input, encoding: "utf8" });

const SHOP = "https://shop.example/checkout";
const unsolved = { url: SHOP, widgets: ["hcaptcha"] };
const solved = { url: SHOP, widgets: [{ provider: "hcaptcha", solved: true }] };
const task = { provider: "hcaptcha", taskId: "t1", taskKind: "token" };
const person = () => ({ policy: "callback", handler: humanHandoff({ notify() {} }) });

/** Each step is `[at, what]`, where `what` is a page, an event, "help" or a call's options. */
function record(options, steps) {
  return withFakeTime(async (clock) => {
    let trace = "";
    let page;
    const onTrace = (event) => {
      trace += `${JSON.stringify(event)}\n`;
    };
    const gate = createGate({ page: async () => page, onTrace, ...options });
    for (const [at, what] of steps) {
      await clock.tickAsync(at - performance.now());
      if (what.widgets) page = what;
      else if (what.type) gate.ingest(what);
      else if (what === "help") gate.requestHelp();
      else gate.check(what);
    }
    await clock.tickAsync(200_000);
    gate.close();
    return trace;
  });
}

const bySolver = await record({}, [
  [0, unsolved],
  [0, { type: "solve_started", ...task }],
  [1_000, {}],
  [2_000, {}],
  [4_500, solved],
  [4_500, { type: "solve_finished", ...task, status: "success" }],
]);

const byPerson = await record({ ...person(), maxHoldMs: 5_000 }, [
  [0, unsolved],
  [0, {}],
  [15_000, {}],
  [22_500, solved],
  [30_000, {}],
]);

const timedOut = await record({ ...person(), timeoutMs: 9_000 }, [
  [0, { url: "https://bank.example/", widgets: ["turnstile"] }],
  [0, {}],
  [60_000, { url: "https://news.example/", widgets: [] }],
  [60_000, { action: "navigate" }],
  [61_000, {}],
]);

const all = bySolver + byPerson + timedOut;

test("a captcha that spans restores counts once, in whichever order the runs are read", async () => {
  const traces = await withFakeTime(async (clock) => {
    const runs = [];
    let restore;
    for (const page of [unsolved, unsolved, solved]) {
      const lines = [];
      const onTrace = (event) => lines.push(`${JSON.stringify(event)}\n`);
      const gate = createGate({ page: async () => page, ...person(), maxHoldMs: 5_000, restore, onTrace });
      gate.check();
      await clock.tickAsync(5_000);
      restore = gate.snapshot();
      gate.close();
      runs.push(lines.join(""));
    }
    return runs;
  });
  for (const runs of [traces, traces.toReversed()]) {
    const [{ captchas, ended, timeLostMs }, ...others] = report(runs.join("")).rows;
    assert.deepEqual([captchas, ended, timeLostMs, others], [1, { cleared: 1 }, 10_000, []]);
  }
});

test("parallel calls count once", () => {
  assert.equal(report(bySolver).rows[0].timeLostMs, 3_500);
});

test("a wait that the trace ends in counts up to there", () => {
  const cut = bySolver.split("\n").filter((line) => line && JSON.parse(line).t <= 3_000);
  const [{ timeLostMs, ended }] = report(cut.join("\n")).rows;
  assert.deepEqual([timeLostMs, ended], [2_000, { open: 1 }]);
});

test("replay and report agree wherever a trace is cut off", () => {
  for (const lines of [bySolver, byPerson, timedOut].map((trace) => trace.split("\n"))) {
    for (let kept = 1; kept < lines.length; kept++) {
      const cut = lines.slice(0, kept).join("\n");
      const replayed = replay(cut).runs[0].episodes.map(({ clearedBy, timeLostMs }) => [clearedBy, timeLostMs]);
      const reported = report(cut).rows.map((row) => [Object.keys(row.clearedBy)[0] ?? null, row.timeLostMs]);
      assert.deepEqual(replayed, reported, `after line ${kept}`);
    }
  }
});

test("a solve that comes after the wait has failed is not counted as cleared", async () => {
  const late = [
    [20_000, solved],
    [20_000, { type: "solve_finished", ...task, status: "success" }],
    [21_000, {}],
  ];
  for (const [options, ended] of [
    [person(), { captcha_wait_timeout: 1 }],
    [{ ...person(), maxHoldMs: 1_000 }, { timeout: 1 }],
  ]) {
    const { rows } = report(await record({ ...options, timeoutMs: 9_000 }, [[0, unsolved], [0, {}], ...late]));
    assert.deepEqual([rows[0].clearedBy, rows[0].ended], [{}, ended]);
  }
});

test("a captcha that is cleared when the agent has asked again counts as cleared", async () => {
  const trace = await record({ ...person(), timeoutMs: 9_000 }, [
    [0, unsolved],
    [0, {}],
    [10_000, "help"],
    [12_000, solved],
  ]);
  assert.deepEqual(report(trace).rows[0].clearedBy, { person: 1 });
});

test('the time between answers of "still waiting" is lost too', () => {
  assert.equal(report(byPerson).rows[0].timeLostMs, 30_000);
});

test("each site and provider has a row, the costliest first", () => {
  assert.deepEqual(report(all), {
    runs: 3,
    warnings: [],
    rows: [
      {
        site: "shop.example",
        provider: "hcaptcha",
        captchas: 2,
        clearedBy: { solver: 1, person: 1 },
        ended: { cleared: 2 },
        timeLostMs: 33_500,
        longestMs: 30_000,
        attempts: 0,
        forms: {},
      },
      {
        site: "bank.example",
        provider: "turnstile",
        captchas: 1,
        clearedBy: {},
        ended: { captcha_wait_timeout: 1 },
        timeLostMs: 9_000,
        longestMs: 9_000,
        attempts: 0,
        forms: {},
      },
    ],
  });
});

test("the command prints the table, or the same data as JSON", () => {
  const { status, stdout } = cli(["report"], all);
  assert.equal(status, 0);
  assert.match(stdout, /shop\.example +hcaptcha +2 +solver 1, person 1 +33\.5 s +30 s +cleared 2\n/);
  assert.match(stdout, /bank\.example +turnstile +1 +- +9 s +9 s +wait timeout 1\n/);
  assert.deepEqual(JSON.parse(cli(["report", "--json"], all).stdout), report(all));
});

test("a replay's lanes are those that the gate recorded", () => {
  const lanes = ({ tasks, pages, handoffs, episodes }) => ({ tasks, pages, handoffs, episodes });
  for (const trace of [bySolver, byPerson, timedOut]) {
    const withoutStart = trace.slice(trace.indexOf("\n") + 1);
    assert.deepEqual(lanes(replay(withoutStart).runs[0]), lanes(replay(trace).runs[0]));
  }
});

test("a trace of format 1 is counted by today's rules", () => {
  const file = fileURLToPath(new URL("../fixtures/trace-v1.jsonl", import.meta.url));
  const { rows } = JSON.parse(spawnSync(process.execPath, [MAIN, "report", "--json", file]).stdout);
  const { site, clearedBy, timeLostMs } = rows.find(({ provider }) => provider === "turnstile");
  assert.deepEqual([site, clearedBy, timeLostMs], ["shop.example", { solver: 1 }, 3_400]);
});

test("a doubled start is one task, and a call waits for the task of its own tab", async () => {
  const trace = await record({}, [
    [0, { ...unsolved, tab: "mine" }],
    [0, { type: "solve_started", ...task, taskId: "here", tab: "mine" }],
    [10, { type: "solve_started", ...task, taskId: "here", tab: "mine" }],
    [20, { type: "solve_started", ...task, taskId: "elsewhere", tab: "other" }],
    [1_000, { tab: "mine" }],
  ]);
  const [{ tasks, calls }] = replay(trace).runs;
  assert.deepEqual(
    tasks.map(({ id, tab }) => [id, tab]),
    [
      ["here", "mine"],
      ["elsewhere", "other"],
    ],
  );
  assert.deepEqual([...new Set(calls[0].holds.map(({ taskId }) => taskId))], ["here"]);
});

test("a page that can't show the captcha is not called clear", async () => {
  const trace = await record({}, [
    [0, { widgets: [], blindTo: ["hcaptcha"] }],
    [0, { type: "solve_started", ...task }],
    [1_000, {}],
  ]);
  assert.equal(replay(trace).runs[0].pages[0].blind, true);
  assert.match(cli(["replay"], trace).stdout, /1\.00 s +page +can't show this captcha/);
});

test("a call that a hung page stalled is not allowed at once", async () => {
  const trace = await record({ page: () => new Promise(() => {}) }, [[0, {}]]);
  assert.match(
    cli(["replay"], trace).stdout,
    /waited 5\.00 s for the page to be read[\s\S]*Waited only for a slow page: 1/,
  );
});

test("a what-if's timeoutMs replaces a live view's default, and not a handler's own", async () => {
  const view = { open: () => ({ url: "http://127.0.0.1/view" }) };
  const [reasons, recorded] = [[], []];
  for (const own of [{}, { timeoutMs: 60_000 }]) {
    const trace = await record({ policy: "callback", handler: humanHandoff({ view, notify() {}, ...own }) }, [
      [0, unsolved],
      [0, {}],
      [17_000, solved],
    ]);
    reasons.push(replay(trace, { timeoutMs: 5_000 }).runs[0].calls[0].verdict.reasonCode);
    const [{ recordedSettings, handlerTimeoutMs }] = replay(trace).runs;
    recorded.push([recordedSettings.timeoutMs, handlerTimeoutMs]);
  }
  assert.deepEqual(recorded, [
    [600_000, null],
    [120_000, 60_000],
  ]);
  assert.deepEqual(reasons, ["captcha_wait_timeout", undefined]);
});
