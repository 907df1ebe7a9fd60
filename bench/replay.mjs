// Time and peak memory of `replay` and `report` on large traces, against only parsing the same lines.
import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createGate } from "captcha-gate";
import { printTable } from "./timing.mjs";

const MEGABYTES = Number(process.env.TRACE_MB ?? 200);
const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const TELL_PEAK = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';
const PARSE = `const input = require("fs").createReadStream(process.argv[1]);
  require("readline").createInterface({ input }).on("line", JSON.parse)`;

/** Every tenth call meets a captcha, which a solver clears. */
async function record(file, callsPerRun) {
  const descriptor = openSync(file, "w");
  let bytes = 0;
  const onTrace = (event) => {
    bytes += writeSync(descriptor, `${JSON.stringify(event)}\n`);
  };
  const hasRoom = () => bytes < MEGABYTES * 1e6;
  while (hasRoom()) {
    let widgets = [];
    const gate = createGate({ page: () => ({ widgets, url: "https://shop.example/" }), onTrace });
    for (let call = 0; call < callsPerRun && hasRoom(); call++) {
      const task = call % 10 === 5 && { provider: "hcaptcha", taskId: `t${call}`, taskKind: "token" };
      if (task) gate.ingest({ type: "solve_started", ...task });
      const verdict = gate.check();
      widgets = task ? [{ provider: "hcaptcha", solved: true }] : [];
      if (task) gate.ingest({ type: "solve_finished", ...task, status: "success" });
      await verdict;
    }
    gate.close();
  }
  closeSync(descriptor);
}

function measure(...args) {
  const began = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ["--import", TELL_PEAK, ...args], {
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(stderr);
  return { ms: performance.now() - began, megabytes: Math.round(Number(stderr.trim().split("\n").at(-1)) / 1024) };
}

const folder = mkdtempSync(join(tmpdir(), "captcha-gate-bench-"));
const file = join(folder, "trace.jsonl");
const rows = [];
try {
  for (const [shape, callsPerRun] of [
    ["runs of 50 calls", 50],
    ["one run", Infinity],
  ]) {
    await record(file, callsPerRun);
    const parsing = measure("-e", PARSE, file);
    rows.push([shape, "only JSON.parse", "1.0", parsing.megabytes]);
    for (const command of [["report"], ["replay"], ["replay", "--json"], ["replay", "--timeout-ms", "500000"]]) {
      const { ms, megabytes } = measure(MAIN, ...command, file);
      rows.push([shape, command.join(" "), (ms / parsing.ms).toFixed(1), megabytes]);
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
printTable(`A trace of ${MEGABYTES} MB`, [["trace", "command", "time, as a ratio", "peak MB"], ...rows]);
