import { parseArgs } from "node:util";
import { type Report, Tally } from "../replay/report.js";
import { duration, REPORT_COLUMNS, reportCells } from "../replay/words.js";
import { print, printable, readTraceFiles } from "./trace-files.js";

const HELP = `Usage: captcha-gate report FILE... [options]

Sums up traces: for each site and provider, the captchas met, who cleared them, the time lost and how they ended.
A FILE may be a folder of .jsonl files, or - for standard input. Exits with 2 if no run can be read.

  --json        print the table as JSON
  --run ID      only the runs with this id`;

function table({ runs, rows }: Report): string {
  const totals = `Runs: ${runs}. Captchas: ${rows.reduce((sum, row) => sum + row.captchas, 0)}.`;
  if (rows.length === 0) return totals;
  const cells = [REPORT_COLUMNS, ...rows.map((row) => reportCells(row).map(printable))];
  const widths = REPORT_COLUMNS.map((_, at) => cells.reduce((most, line) => Math.max(most, line[at]?.length ?? 0), 0));
  const lines = cells.map((line) =>
    line
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  const lostMs = rows.reduce((sum, row) => sum + row.timeLostMs, 0);
  return [...lines, "", `${totals} Time lost: ${duration(lostMs)}.`].join("\n");
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { run: { type: "string" }, json: { type: "boolean" }, help: { type: "boolean", short: "h" } },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (positionals.length === 0) throw new Error(`give one or more trace files\n\n${HELP}`);

  const tally = new Tally();
  const report = tally.finish(
    await readTraceFiles(positionals, { asRecorded: true, runId: values.run, onPart: tally.add }),
  );
  for (const warning of report.warnings) console.error(`captcha-gate report: warning: ${printable(warning)}`);
  await print([values.json ? JSON.stringify(report) : table(report), "\n"]);
  return 0;
}
