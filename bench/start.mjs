// The size of the wasm, and the time from import to the first gate in a new process.
import { execFileSync } from "node:child_process";
import { gzippedKb, MODULES } from "../scripts/build/core.mjs";
import { median, printTable } from "./timing.mjs";

printTable("Size of the wasm", [
  ["module", "KB gzipped"],
  ...Object.keys(MODULES).map((name) => [name, gzippedKb(name).toFixed(1)]),
]);

// A program in a file has started Node's module loader before its first import; one given with -e has not.
const PROGRAM = `await import("./bench/events.mjs");
  const times = [performance.now()];
  const { createGate } = await import("captcha-gate");
  times.push(performance.now());
  createGate();
  times.push(performance.now());
  console.log(JSON.stringify([times[0], times[1] - times[0], times[2] - times[1], times[2] - times[0]]))`;
const runs = Array.from({ length: 15 }, () =>
  JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", PROGRAM])),
);
printTable("Start, median ms of 15 processes", [
  ["Node itself", "import", "first createGate", "both"],
  [0, 1, 2, 3].map((column) => median(runs.map((run) => run[column])).toFixed(1)),
]);
