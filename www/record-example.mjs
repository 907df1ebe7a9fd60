// Prints the trace viewer's example: a real gate on a fake clock. The solver fails, and a person takes over.
import FakeTimers from "@sinonjs/fake-timers";
import { createGate, humanHandoff } from "captcha-gate";

const clock = FakeTimers.install({
  now: Date.UTC(2026, 0, 1),
  toFake: ["setTimeout", "clearTimeout", "Date", "performance"],
});
const lines = [];
let widgets = [];
const gate = createGate({
  runId: "checkout",
  page: () => ({ widgets, url: "https://shop.example/checkout" }),
  policy: "callback",
  handler: humanHandoff({ notify() {} }),
  onTrace: (event) => lines.push(JSON.stringify(event)),
});

const task = { provider: "recaptcha", taskId: "t1", taskKind: "token" };
const show = (...now) => {
  widgets = now;
};

const story = [
  [0, () => gate.check({ action: "navigate" })],
  [6000, () => show("recaptcha")],
  [6000, () => gate.ingest({ type: "solve_started", ...task })],
  [7000, () => gate.check()],
  [24_000, () => gate.ingest({ type: "solve_finished", ...task, status: "failure", durationMs: 18_000 })],
  [46_900, () => show({ provider: "recaptcha", solved: true })],
  [49_000, () => gate.check()],
  [53_000, () => gate.close()],
];
for (const [at, happen] of story) setTimeout(happen, at);
await clock.runAllAsync();
clock.uninstall();
console.log(lines.join("\n"));
