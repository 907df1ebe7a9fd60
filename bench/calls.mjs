// What a call and an event cost, and how soon an event becomes a verdict.
import { setTimeout as sleep } from "node:timers/promises";
import { createGate } from "captcha-gate";
import { kernelEvent, kernelFrame } from "./events.mjs";
import { median, printTable, timeInTurns } from "./timing.mjs";

const page = async () => ({ widgets: [] });

async function eventToVerdict() {
  const gate = createGate({ page });
  const [gated, polled] = [[], []];
  for (let task = 0; task < 40; task++) {
    let decidedAt;
    gate.ingest(kernelEvent(task, false));
    const verdict = gate.check().then(() => gated.push(performance.now() - decidedAt));
    const polling = (async () => {
      while (decidedAt === undefined) await sleep(250);
      polled.push(performance.now() - decidedAt);
    })();
    await sleep(3 + task * 6.25);
    const result = kernelEvent(task, true);
    decidedAt = performance.now();
    gate.ingest(result);
    await Promise.all([verdict, polling]);
  }
  printTable("Deciding event to verdict, median ms", [
    ["gate", "a 250 ms polling loop"],
    [median(gated).toFixed(2), median(polled).toFixed(0)],
  ]);
}

async function idleCheck() {
  const CALLS = 100_000;
  const gate = createGate({ page, look: "on-signal" });
  const options = { action: "act", signal: new AbortController().signal };
  const empty = async () => {};
  const repeat = (call) => async () => {
    for (let index = 0; index < CALLS; index++) await call();
  };
  const [base, ...times] = await timeInTurns([empty, () => gate.check(), () => gate.check(options)].map(repeat), 9);
  const row = (name, ms) => [name, ((ms * 1e6) / CALLS).toFixed(0), (ms / base).toFixed(1)];
  printTable('Idle check with look: "on-signal"', [
    ["", "ns", "ratio"],
    row("an awaited empty async function", base),
    row("check()", times[0]),
    row("check({ action, signal })", times[1]),
  ]);
}

async function ingest() {
  const [TASKS, ROUNDS, WARM_UP] = [500, 41, 40];
  const rows = [["open tasks", "JSON.parse, ns", "ingest, ns", "ratio"]];
  for (const open of [1, 100, 10_000]) {
    const frames = Array.from({ length: 2 * TASKS }, (_, index) => kernelFrame(open + (index >> 1), index % 2 === 1));
    const starts = Array.from({ length: open }, (_, task) => kernelEvent(task, false));
    let [gate, events] = [];
    const prepare = () => {
      gate?.close();
      gate = createGate({ page });
      for (const start of starts) gate.ingest(start);
    };
    const parse = () => {
      events = frames.map((frame) => JSON.parse(frame));
    };
    const feed = () => {
      for (const event of events) gate.ingest(event);
    };
    const [, parsed, fed] = await timeInTurns([prepare, parse, feed], ROUNDS, WARM_UP);
    const each = (ms) => ((ms * 1e6) / frames.length).toFixed(0);
    rows.push([open, each(parsed), each(fed), (fed / parsed).toFixed(2)]);
  }
  printTable("ingest beside JSON.parse of the same event", rows);
}

await idleCheck();
await ingest();
await eventToVerdict();
