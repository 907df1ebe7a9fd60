import { parseArgs } from "node:util";
import type { Run } from "../generated/Run.js";
import { LANES } from "../replay/reader.js";
import { OPTION_MEANINGS } from "../replay/words.js";
import { Timeline } from "./timeline.js";
import { print, printable, readTraceFiles } from "./trace-files.js";

/** The output is kept until the end, so that runs come in the order of their starts. */
const MAX_ENTRIES = 1_000_000;

const CHOICES: Partial<Record<string, string>> = { policy: "wait|abort|callback", look: "always|on-signal" };
const flagOf = (option: string) => option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

const HELP = `Usage: captcha-gate replay FILE... [options]

Runs a recorded trace through the gate and prints what happened. Give all the files of a rotated trace, in any order.
A FILE may be a folder of .jsonl files, or - for standard input.
Exits with 1 if a verdict differs from the recorded one, and with 2 if no run can be read.

  --json        print the lanes as JSON
  --run ID      only the runs with this id

What if the gate had had other options?

${Object.entries(OPTION_MEANINGS)
  .map(([option, meaning]) => `  --${flagOf(option)} ${CHOICES[option] ?? "N"}\n      ${meaning}`)
  .join("\n")}`;

/** Collects a run's parts as text, which takes a fraction of their memory as objects. */
class JsonRun {
  readonly #lanes = new Map(LANES.map((lane) => [lane, [] as Buffer[]]));
  #fields = "";

  add(part: Run): void {
    for (const [lane, pieces] of this.#lanes) {
      const items = JSON.stringify(part[lane]).slice(1, -1);
      if (items) pieces.push(Buffer.from(pieces.length > 0 ? `,${items}` : items));
    }
    const { tasks, pages, handoffs, episodes, forms, calls, ...fields } = part;
    this.#fields = JSON.stringify(fields).slice(0, -1);
  }

  *output(): Iterable<string | Buffer> {
    yield this.#fields;
    for (const [lane, pieces] of this.#lanes) yield* [`,"${lane}":[`, ...pieces, "]"];
    yield "}";
  }
}

function overridesIn(flags: Record<string, unknown>): Record<string, unknown> {
  const overrides: Record<string, unknown> = {};
  for (const option of Object.keys(OPTION_MEANINGS)) {
    const value = flags[flagOf(option)];
    if (value === undefined) continue;
    if (CHOICES[option]) overrides[option] = value;
    else if (/^\d+$/.test(String(value))) overrides[option] = Number(value);
    else throw new Error(`--${flagOf(option)} takes a whole number, not "${value}"`);
  }
  return overrides;
}

function* joined(runs: (JsonRun | Timeline)[], opening: string, between: string, closing: string) {
  yield opening;
  for (const [index, run] of runs.filter(Boolean).entries()) {
    if (index > 0) yield between;
    yield* run.output();
  }
  yield closing;
}

export async function run(args: string[]): Promise<number> {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      ...Object.fromEntries(Object.keys(OPTION_MEANINGS).map((option) => [flagOf(option), text])),
      run: text,
      json: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (positionals.length === 0) throw new Error(`give a trace file\n\n${HELP}`);

  const runs: (JsonRun | Timeline)[] = [];
  let entries = 0;
  let differs = false;
  function onPart(part: Run, index: number): void {
    entries += LANES.reduce((sum, lane) => sum + part[lane].length, 1);
    if (entries > MAX_ENTRIES) {
      throw new Error(
        `the timeline has over ${MAX_ENTRIES} entries; pick one run with --run, or use captcha-gate report`,
      );
    }
    differs ||= part.calls.some((call) => call.differs);
    runs[index] ??= values.json ? new JsonRun() : new Timeline();
    runs[index].add(part);
  }
  const warnings = await readTraceFiles(positionals, { overrides: overridesIn(values), runId: values.run, onPart });

  for (const warning of warnings) console.error(`captcha-gate replay: warning: ${printable(warning)}`);
  if (values.json) await print(joined(runs, '{"runs":[', ",", `],"warnings":${JSON.stringify(warnings)}}\n`));
  else await print(joined(runs, "", "\n", ""));
  return differs ? 1 : 0;
}
