// detect beside is-antibot on the saved pages: what each finds, and how fast.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { detect } from "captcha-gate";
import { isWall, noSavedPages, savedPages } from "../tests/support/saved-pages.mjs";
import { printTable, timeInTurns } from "./timing.mjs";

const PEER = "is-antibot@2.5.15";
const KINDS = ["challenge", "blocked", "widget", "passive", "none"];

/** It brings some ninety packages, so it is no dev dependency. Detection needs none of their install scripts. */
function loadPeer() {
  const folder = join(import.meta.dirname, "../build/peer");
  if (!existsSync(join(folder, "node_modules/is-antibot"))) {
    console.log(`Installing ${PEER} in build/peer`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), '{ "private": true }');
    execSync(`npm install --prefix . --ignore-scripts --no-audit --loglevel=error ${PEER}`, {
      cwd: folder,
      stdio: "inherit",
    });
  }
  return createRequire(join(folder, "package.json"))("is-antibot");
}

function printAccuracy(pages, isAntibot) {
  const results = pages.map((page) => ({ ...page, ours: detect(page.input), flagged: isAntibot(page.input).detected }));
  const count = (some, test) => some.filter(test).length;
  printTable("Label of each saved page, by what detect calls it", [
    ["label", "pages", ...KINDS, "right provider", "is-antibot flags"],
    ...KINDS.map((label) => {
      const row = results.filter(({ kind }) => kind === label);
      const called = KINDS.map((kind) => count(row, ({ ours }) => ours.kind === kind));
      const named = count(row, ({ ours, provider }) => ours.provider === provider);
      return [label, row.length, ...called, named, count(row, ({ flagged }) => flagged)];
    }),
  ]);
  const shares = (test) =>
    [true, false].map((wall) => {
      const some = results.filter(({ kind }) => isWall(kind) === wall);
      return `${count(some, test)} of ${some.length}`;
    });
  printTable("Walls and refusals", [
    ["", "found", "false alarms"],
    ["detect", ...shares(({ ours }) => isWall(ours.kind))],
    [PEER, ...shares(({ flagged }) => flagged)],
  ]);
}

const overAll = (judge, inputs) => () => inputs.map((input) => judge(input));
const megabytes = (inputs) => inputs.reduce((sum, { html }) => sum + Buffer.byteLength(html), 0) / 1e6;

async function printSpeed(pages, isAntibot) {
  const inputs = pages.map(({ input }) => input);
  const [ours, theirs] = await timeInTurns([overAll(detect, inputs), overAll(isAntibot, inputs)], 7);
  printTable(`All ${inputs.length} pages, ${megabytes(inputs).toFixed(1)} MB`, [
    ["detect, ms", "is-antibot, ms", "times as fast"],
    [ours.toFixed(0), theirs.toFixed(0), (theirs / ours).toFixed(2)],
  ]);

  const once = inputs.filter((input) => megabytes([input]) < 0.4);
  const tenfold = once.map((input) => ({ ...input, html: input.html.repeat(10) }));
  const [small, large] = await timeInTurns([overAll(detect, once), overAll(detect, tenfold)], 3, 1);
  printTable(`The ${once.length} pages that stay under the size limit at 10 times their size`, [
    ["once, ms", "10 times, ms", "ratio"],
    [small.toFixed(0), large.toFixed(0), (large / small).toFixed(1)],
  ]);
}

if (noSavedPages) {
  console.log(`Detection: skipped, ${noSavedPages}`);
} else {
  const [pages, isAntibot] = [savedPages(), loadPeer()];
  printAccuracy(pages, isAntibot);
  await printSpeed(pages, isAntibot);
}
