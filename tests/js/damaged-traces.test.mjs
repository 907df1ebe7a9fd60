// One damaged run spoils no other.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { createGate } from "captcha-gate";
import { traceFile } from "captcha-gate/node";
import { replay, report } from "captcha-gate/replay";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const cli = (args, input) =>
  spawnSync(process.execPath, [MAIN, "replay", ...args], { input, encoding: "utf8", maxBuffer: 2 ** 28 });
const folder = mkdtempSync(join(tmpdir(), "traces-"));
after(() => rmSync(folder, { recursive: true }));

async function record(runId, calls = 3) {
  const lines = [];
  const gate = createGate({
    runId,
    page: () => ({ widgets: [] }),
    onTrace: (event) => lines.push(JSON.stringify(event)),
  });
  for (let call = 0; call < calls; call++) await gate.check();
  gate.close();
  return lines;
}

const [first, second] = [await record("first"), await record("second")];
const whole = replay([...first, ...second].join("\n")).runs;
const secondCall = first.findLastIndex((line) => line.includes('"call":{"call":2'));

for (const [damage, lines, warning, verdicts] of [
  ["a cut line", [...first.slice(0, secondCall), first[secondCall].slice(0, 40)], /^line \d+ is cut short/, 1],
  ["a missing line", first.toSpliced(secondCall + 1, 1), new RegExp(`^line ${secondCall + 2}: .*missing`), 3],
  ["a missing start", first.slice(secondCall), /^line 1: .*"start" event is missing/, 2],
  ["plain log lines", first.toSpliced(2, 0, "Listening", "on 3000"), /^lines 3-4: not JSON/, 3],
  ["doubled lines", first.toSpliced(4, 0, ...first.slice(0, 4)), /^line 5: .*doubled/, 3],
  ["an unknown input", first.with(secondCall, first[secondCall].replace('{"call":{', '{"x":{')), /can't be read/, 3],
  ["a call with a damaged type", first.with(secondCall, first[secondCall].replace('"input"', '"inptu"')), /"inptu"/, 3],
  [
    "verdicts of an unknown type",
    first.map((line) => line.replace('"type":"verdict"', '"type":"x"')),
    /"x" is unknown/,
    3,
  ],
  ["a start with a wrong option", first.with(0, first[0].replace('"wait"', '"x"')), /^line 1: .*"policy"/, 3],
]) {
  test(`${damage} gives one warning, and the next run is whole`, () => {
    const { runs, warnings } = replay([...lines, ...second].join("\n"));
    assert.equal(warnings.length, 1, warnings.join("\n"));
    assert.match(warnings[0], warning);
    assert.equal(runs[0].calls.filter(({ verdict }) => verdict?.decision === "allow").length, verdicts);
    assert.ok(runs[0].calls.every(({ differs }) => !differs));
    assert.deepEqual(runs[1], whole[1]);
  });
}

test("a run that begins on a cut line, or is in an array or behind a logger's prefix, is read", () => {
  const cut = replay(`${first.slice(0, 5).join("\n").slice(0, -9)}${second.join("\n")}`);
  assert.deepEqual([cut.runs[1], cut.warnings], [whole[1], ["line 5 is cut short, and was left out"]]);
  assert.deepEqual(replay(`[${second}]`).runs, [whole[1]]);
  assert.deepEqual(replay(`[\n${second.join(",\n")}\n]`).runs, [whole[1]]);
  assert.deepEqual(replay(second.map((line) => `12:00:01 INFO ${line}`).join("\n")).runs, [whole[1]]);
});

test("a run in a newer format is left out, and a copy of a run counts once", () => {
  const newer = replay([...first.map((line) => line.replace(/"v":\d+/, '"v":99')), ...second].join("\n"));
  assert.deepEqual(newer.runs, [whole[1]]);
  assert.match(newer.warnings.join("\n"), /^line 1: .*version 99.*upgrade captcha-gate$/);
  assert.deepEqual(replay([...first, ...second, ...first].join("\n")).runs, whole);
});

test("a what-if ends where lines are missing", () => {
  const [run] = replay(first.toSpliced(secondCall, 1).join("\n"), { graceMs: 1 }).runs;
  assert.deepEqual([run.calls.length, run.replayedUntil !== null], [1, true]);
});

test("a file that is rotated in mid-run joins up, and each half opens alone", async () => {
  const [file, rotated] = [join(folder, "run.jsonl"), join(folder, "run.jsonl.1")];
  const gate = createGate({ page: () => ({ widgets: [] }), onTrace: traceFile(file) });
  await gate.check();
  renameSync(file, rotated);
  await gate.check();
  gate.close();
  for (const files of [[file, rotated], [folder]]) {
    const { runs, warnings } = JSON.parse(cli([...files, "--json"]).stdout);
    assert.deepEqual([runs.length, runs[0].calls.length, warnings], [1, 2, []]);
  }
  const { status, stdout, stderr } = cli([file]);
  assert.equal(status, 0);
  assert.match(stderr, /warning: line 1: .*"start" event is missing/);
  assert.match(stdout, /call 2 +allow after/);
});

test("several files join up in any order, and a warning names its file", () => {
  const files = [
    { name: "page.html", text: "<p>Hello" },
    { name: "b.jsonl", text: first.slice(secondCall).join("\n") },
    {
      name: "a.jsonl",
      text: first
        .slice(0, secondCall)
        .join("\n")
        .replace(/"ts":"\d+/, '"ts":"2000'),
    },
  ];
  const { runs, warnings } = replay(files);
  assert.deepEqual(runs[0].calls, whole[0].calls);
  assert.deepEqual([runs.length, warnings.map((text) => text.split(":")[0])], [1, ["page.html", "page.html"]]);
  assert.deepEqual(report(files).warnings, warnings);
});

test("a file that is no trace is named for what it is", () => {
  for (const [bytes, words] of [
    [gzipSync(first.join("\n")), /compressed with gzip/],
    [Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13]), /binary file/],
    [JSON.stringify(JSON.parse(`[${first}]`), null, 2), /indented/],
    ["{}\n", /no captcha-gate events/],
    ["", /no captcha-gate events/],
  ]) {
    const { status, stderr } = cli(["-"], bytes);
    assert.equal(status, 2);
    assert.match(stderr, words);
  }
});

test("a long run, which is read in parts, loses no call", async () => {
  const text = (await record("long", 2_000)).join("\n");
  const file = join(folder, "long.txt");
  writeFileSync(file, text);
  const result = replay(text, { timeoutMs: 1_000_000 });
  assert.deepEqual(
    result.runs[0].calls.map(({ call, recorded }) => [call, recorded.decision]),
    Array.from({ length: 2_000 }, (_, index) => [index + 1, "allow"]),
  );
  assert.deepEqual(JSON.parse(cli([file, "--json", "--timeout-ms", "1000000"]).stdout), result);
});

test("more gates than are kept open at once lose no run", async () => {
  const unclosed = second.slice(0, -1).join("\n");
  const copies = Array.from({ length: 1_100 }, (_, index) => unclosed.replaceAll('"gate_id":"', `"gate_id":"${index}`));
  const { runs, warnings } = replay(copies.join("\n"));
  assert.deepEqual([runs.filter(({ calls }) => calls.length === 3).length, warnings], [1_100, []]);
});

test("no wrong value or order of lines spoils the next run", () => {
  const stored = ["trace-v1.jsonl", "trace-v2.jsonl", "trace-v3.jsonl"].map((name) =>
    readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8")
      .trimEnd()
      .split("\n"),
  );
  const values = ["0", "1", "7", "-1", "1.5", "9007199254740991", "-9007199254740991", "1e300", "null", '"x"', "[]"];
  const changes = [undefined, { pollMs: 300, timeoutMs: 200_000 }, { policy: "wait", taskTimeoutMs: 1 }];
  let seed = 1;
  function below(limit) {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  }
  for (let round = 0; round < Number(process.env.ROUNDS ?? 150); round++) {
    const lines = [...stored[round % 2]];
    for (let edit = 0; edit < 4; edit++) {
      const at = below(lines.length);
      lines[at] = lines[at].replace(/(?<=:)\d+/g, (number) => (below(5) ? number : values[below(values.length)]));
    }
    lines.splice(below(lines.length), below(2), ...(below(2) ? [lines[below(lines.length)]] : []));
    const { runs } = replay([...lines, ...second].join("\n"), changes[round % 3]);
    assert.deepEqual(runs.at(-1).calls, whole[1].calls, `round ${round}`);
  }
});
