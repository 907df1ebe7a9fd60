// `npm run bench`, or `npm run bench -- calls memory` for some of it. Each part gets a process of its own.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";

const PARTS = [
  "calls",
  "memory",
  "start",
  "release",
  "probe",
  "cost",
  "detection",
  "desk",
  "desk-load",
  "exec",
  "jobs",
  "apps",
  "replay",
];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : PARTS;
const unknown = chosen.find((part) => !PARTS.includes(part));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". They are: ${PARTS.join(", ")}`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const part of chosen) {
  const file = fileURLToPath(new URL(`${part}.mjs`, import.meta.url));
  execFileSync(process.execPath, ["--expose-gc", file], { stdio: "inherit" });
}
