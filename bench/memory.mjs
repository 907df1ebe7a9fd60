// Growth of the JavaScript heap and the wasm memory together. Wasm memory never shrinks, so each case has a process.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep, setImmediate as turn } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createGate } from "captcha-gate";
import { kernelEvent } from "./events.mjs";
import { printTable } from "./timing.mjs";

const page = async () => ({ widgets: [] });
const kept = [];

async function used() {
  for (let round = 0; round < 3; round++) {
    await turn();
    globalThis.gc();
  }
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

async function events(isEnd, callEvery) {
  const gate = createGate({ page });
  kept.push(gate);
  for (let index = 0; index < 1_000_000; index++) {
    gate.ingest(isEnd ? kernelEvent(index >> 1, isEnd(index)) : kernelEvent(index, false));
    if (index % callEvery === callEvery - 1) await gate.check();
  }
}

const isOdd = (index) => index % 2 === 1;
const CASES = {
  "1,000,000 events, no calls": () => events(isOdd, Infinity),
  "1,000,000 events, a call after every 10": () => events(isOdd, 10),
  "1,000,000 starts that never end": () => events(undefined, Infinity),
  "100,000 gates opened, used and closed": async () => {
    for (let index = 0; index < 100_000; index++) {
      const gate = createGate({ page });
      gate.ingest(kernelEvent(index, true));
      await gate.check();
      gate.close();
    }
  },
};

async function crowd() {
  const [GATES, HELD_MS] = [10_000, 3_500];
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
  const before = await used();
  const gates = Array.from({ length: GATES }, () => createGate({ page }));
  for (const gate of gates) await gate.check();
  const [each, idleTimers] = [((await used()) - before) / GATES, timers()];
  const calls = gates.map((gate) => gate.ingest(kernelEvent(1, false)) ?? gate.check());
  await sleep(HELD_MS);
  const probes = gates.reduce((sum, gate) => sum + gate.stats().probes - 1, 0);
  for (const gate of gates) gate.close();
  const [{ heldMs }] = await Promise.all(calls);
  printTable("10,000 gates at once", [
    ["KB each", "timers when idle", "probes each while held", "polls in that time, plus the first"],
    [(each / 1000).toFixed(1), idleTimers, (probes / GATES).toFixed(1), Math.floor(heldMs / 1000) + 1],
  ]);
}

await createGate({ page }).check();
const name = process.argv[2];
if (name) {
  const before = await used();
  await CASES[name]();
  console.log((((await used()) - before) / 1e6).toFixed(2));
} else {
  const measure = (name) => execFileSync(process.execPath, ["--expose-gc", fileURLToPath(import.meta.url), name]);
  const rows = Object.keys(CASES).map((name) => [name, String(measure(name)).trim()]);
  printTable("Growth of memory", [["after", "MB"], ...rows]);
  await crowd();
}
