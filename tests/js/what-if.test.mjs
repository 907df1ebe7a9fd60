// Replay and what-if on traces from a real browser and a real clock, whose timers and probes are never on time.
import assert from "node:assert/strict";
import { before, test } from "node:test";
import { createGate, humanHandoff } from "captcha-gate";
import { playwrightPage } from "captcha-gate/playwright";
import { replay, report } from "captcha-gate/replay";
import { launchPlaywright } from "../support/browser.mjs";
import { JOBS, recordJobs } from "../support/recordings.mjs";

let traces;
before(async () => {
  const browser = await launchPlaywright();
  try {
    traces = await recordJobs(browser, { createGate, humanHandoff, playwrightPage });
  } finally {
    await browser.close();
  }
});

const runOf = (job, overrides) => replay(traces[job], overrides).runs[0];
const lanes = ({ tasks, pages, handoffs, episodes, calls }) => ({ tasks, pages, handoffs, episodes, calls });

/** The deadline that each job does reach. */
const REACHED = { gaveUp: "timeoutMs", stillWaiting: "maxHoldMs", hungPage: "probeTimeoutMs" };
const FAR_DEADLINES = [
  { taskTimeoutMs: 900_000 },
  { timeoutMs: 900_000 },
  { timeoutMs: 110_000 },
  { maxHoldMs: 100_000 },
  { probeTimeoutMs: 900_000 },
  { maxHandoffsPerHour: 50 },
  { maxRetriesNewSession: 5 },
];

for (const job of Object.keys(JOBS)) {
  test(`${job}: every verdict replays to the millisecond`, () => {
    const { calls } = runOf(job);
    assert.ok(calls.length > 0);
    for (const { verdict, recorded, differs, doubt } of calls) {
      assert.deepEqual([verdict.heldMs, verdict.message ?? null], [recorded.heldMs, recorded.message]);
      assert.deepEqual([differs, doubt], [false, null]);
    }
  });

  test(`${job}: a change that touches no decision changes nothing`, () => {
    const untouched = FAR_DEADLINES.filter((change) => !(REACHED[job] in change));
    for (const change of [...untouched, Object.assign({}, ...untouched)]) {
      const run = runOf(job, change);
      assert.deepEqual(lanes(run), lanes(runOf(job)), JSON.stringify(change));
      assert.deepEqual(
        run.whatIf,
        Object.keys(change).map((option) => ({ option, effect: "none" })),
      );
    }
  });
}

test("a longer timeout doesn't clear a captcha that nobody solved", () => {
  const [held, next] = runOf("gaveUp", { timeoutMs: 60_000 }).calls;
  assert.deepEqual([held.verdict.reasonCode, held.differs, held.doubt], ["captcha_wait_timeout", true, "held_longer"]);
  assert.ok(held.verdict.heldMs >= 60_000);
  assert.equal(next.doubt, "after_change");
});

test("a person who would not have been asked clears nothing", () => {
  const [held] = runOf("person", { policy: "wait" }).calls;
  assert.deepEqual([held.verdict, held.doubt], [null, "page_needed"]);
});

test("a page that hung can't tell what a longer probe would have found", () => {
  const { calls, whatIf } = runOf("hungPage", { probeTimeoutMs: 30_000 });
  assert.deepEqual([calls[0].verdict, calls[0].doubt, whatIf[0].effect], [null, "page_needed", "unknown"]);
});

test("the lanes tell each job as it went", () => {
  const endings = (job) => runOf(job).episodes.map(({ host, end, clearedBy }) => [host, end, clearedBy]);
  assert.deepEqual(endings("solver"), [["127.0.0.1", "cleared", "solver"]]);
  assert.deepEqual(endings("person"), [["127.0.0.1", "cleared", "person"]]);
  assert.deepEqual(report(traces.gaveUp).rows[0].ended, { captcha_wait_timeout: 1 });
  assert.equal(runOf("solver").tasks.length, 1, "the doubled start is one task");
  assert.equal(runOf("hungPage").pages.at(-1).state, "unknown");
  const { calls, episodes } = runOf("stillWaiting");
  assert.equal(episodes[0].timeLostMs, calls.at(-1).to - calls[0].from);
});
