import { type Run, replay, report } from "captcha-gate/replay";
import { decodeText } from "../../pkg-template/detect/decode.js";
import { archiveFault, firstTimeIn } from "../../pkg-template/replay/lines.js";
import { byId, errorNotice, notice } from "./dom.js";
import { type Files, onChosenFiles } from "./files.js";
import { count, listed } from "./format.js";
import { reportTable } from "./report-table.js";
import { runView } from "./run-view.js";
import { whatIfFields } from "./what-if.js";

/** Recorded when the site is built. */
declare const EXAMPLE_TRACE: string;

const MAX_MB = 64;
const MAX_WARNINGS = 10;

const picker = byId<HTMLSelectElement>("trace-runs");
const deadlines = whatIfFields(byId("trace-options"), "Recorded", askWhatIf);
let text = "";
let runs: Run[] = [];

const runName = ({ runId, calls, startedAt }: Run, index: number) =>
  `${index + 1}. ${listed(", ", runId, count(calls.length, "call"), startedAt && new Date(startedAt).toLocaleString())}`;

function drawRun(): void {
  const run = runs[picker.selectedIndex];
  if (!run) return;
  byId("trace-options").hidden = run.recordedSettings === null;
  if (run.recordedSettings) deadlines.showPresent(run.recordedSettings);
  byId("trace-run").replaceChildren(runView(run));
}

function askWhatIf(): void {
  try {
    runs = replay(text, deadlines.read()).runs;
    drawRun();
  } catch (error) {
    byId("trace-run").replaceChildren(errorNotice(error));
  }
}

async function open(name: string, read: () => string | Promise<string>): Promise<void> {
  byId("trace-name").textContent = name;
  byId("drop").classList.add("opened");
  byId("trace-tools").hidden = true;
  for (const id of ["trace-notes", "trace-report", "trace-run"]) byId(id).replaceChildren();
  deadlines.clear();
  try {
    text = await read();
    const summary = report(text);
    const unlisted = summary.warnings.length - MAX_WARNINGS;
    const notes = [...summary.warnings.slice(0, MAX_WARNINGS), ...(unlisted > 0 ? ["There are more warnings."] : [])];
    byId("trace-notes").replaceChildren(...notes.map((warning) => notice("held", warning)));
    byId("trace-report").replaceChildren(reportTable(summary));
    runs = replay(text).runs;
    picker.replaceChildren();
    for (const [index, run] of runs.entries()) picker.add(new Option(runName(run, index)));
    byId("trace-tools").hidden = false;
    drawRun();
  } catch (error) {
    byId("trace-notes").replaceChildren(errorNotice(error));
  }
}

async function textOf(file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const fault = archiveFault(bytes);
  if (fault) throw new Error(`${file.name}: ${fault}`);
  return decodeText(bytes);
}

/** Several files are read as one, oldest first, so that a rotated trace joins up. */
export function openTraces(files: Files): Promise<void> {
  return open(files.length > 1 ? count(files.length, "file") : files[0].name, async () => {
    if (files.reduce((sum, { size }) => sum + size, 0) > MAX_MB * 2 ** 20) {
      throw new Error(
        `The viewer opens up to ${MAX_MB} MB. For more, use "captcha-gate replay" or "captcha-gate report".`,
      );
    }
    const texts = await Promise.all(files.map(textOf));
    texts.sort((one, other) => firstTimeIn(one).localeCompare(firstTimeIn(other)));
    return texts.map((each) => (each.endsWith("\n") ? each : `${each}\n`)).join("");
  });
}

export function startTraceViewer(): void {
  picker.onchange = drawRun;
  byId("trace-sample").onclick = () => open("An example trace", () => EXAMPLE_TRACE);
  onChosenFiles(byId("trace-file"), (files) => {
    location.hash = "trace";
    return openTraces(files);
  });
}
