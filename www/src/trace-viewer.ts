import { type Run, replay, report, type Traces } from "captcha-gate/replay";
import { decodeText } from "../../pkg-template/detect/decode.js";
import { archiveFault } from "../../pkg-template/replay/lines.js";
import { handlerTimeoutText } from "../../pkg-template/replay/words.js";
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
const deadlines = whatIfFields(byId("trace-options"), "Recorded", drawRun);
let traces: Traces = "";
/** As recorded. */
let runs: Run[] = [];
/** Counts what has been opened, so that a slow file can't replace a later one. */
let openings = 0;

interface Opened {
  traces: Traces;
  /** About the files that were left out. */
  faults?: string[];
}

const runName = ({ runId, calls, startedAt }: Run, index: number) =>
  `${index + 1}. ${listed(", ", runId, count(calls.length, "call"), startedAt && new Date(startedAt).toLocaleString())}`;

/** A what-if is worked out anew each time, so it is always that of the fields and the run on screen. */
function drawRun(): void {
  const recorded = runs[picker.selectedIndex];
  if (!recorded) return;
  const { recordedSettings } = recorded;
  byId("trace-options").hidden = recordedSettings === null;
  if (recordedSettings) deadlines.showPresent(recordedSettings, handlerTimeoutText(recorded));
  try {
    const changes = recordedSettings && deadlines.read();
    const run = changes ? replay(traces, changes).runs[picker.selectedIndex] : undefined;
    byId("trace-run").replaceChildren(runView(run ?? recorded));
  } catch (error) {
    byId("trace-run").replaceChildren(errorNotice(error));
  }
}

function show({ faults = [], ...opened }: Opened): void {
  traces = opened.traces;
  const notes = (warnings: string[]) => warnings.map((warning) => notice("held", warning));
  byId("trace-notes").replaceChildren(...notes(faults));
  const summary = report(traces);
  const more = summary.warnings.length > MAX_WARNINGS ? ["There are more warnings."] : [];
  byId("trace-notes").append(...notes([...summary.warnings.slice(0, MAX_WARNINGS), ...more]));
  byId("trace-report").replaceChildren(reportTable(summary));
  runs = replay(traces).runs;
  picker.replaceChildren();
  for (const [index, run] of runs.entries()) picker.add(new Option(runName(run, index)));
  byId("trace-tools").hidden = false;
  drawRun();
}

async function open(name: string, read: () => Opened | Promise<Opened>): Promise<void> {
  const opening = ++openings;
  byId("trace-name").textContent = name;
  byId("drop").classList.add("opened");
  byId("trace-tools").hidden = true;
  for (const id of ["trace-notes", "trace-report", "trace-run"]) byId(id).replaceChildren();
  deadlines.clear();
  try {
    const opened = await read();
    if (opening === openings) show(opened);
  } catch (error) {
    if (opening === openings) byId("trace-notes").append(errorNotice(error));
  }
}

async function readFiles(files: Files): Promise<Opened> {
  if (files.reduce((sum, { size }) => sum + size, 0) > MAX_MB * 2 ** 20) {
    throw new Error(
      `The viewer opens up to ${MAX_MB} MB. For more, use "captcha-gate replay" or "captcha-gate report".`,
    );
  }
  const readable: { name: string; text: string }[] = [];
  const faults: string[] = [];
  for (const file of files) {
    // A dropped folder is a file that can't be read.
    const bytes = await file.arrayBuffer().then(
      (buffer) => new Uint8Array(buffer),
      () => undefined,
    );
    const fault = bytes ? archiveFault(bytes) : "it can't be read";
    if (bytes && !fault) readable.push({ name: file.name, text: decodeText(bytes) });
    else faults.push(`${file.name}: ${fault}`);
  }
  const [first] = readable;
  if (!first) throw new Error(faults.join("\n"));
  return { traces: files.length > 1 ? readable : first.text, faults };
}

export function openTraces(files: Files): Promise<void> {
  return open(files.length > 1 ? count(files.length, "file") : files[0].name, () => readFiles(files));
}

export function startTraceViewer(): void {
  picker.onchange = drawRun;
  byId("trace-sample").onclick = () => open("An example trace", () => ({ traces: EXAMPLE_TRACE }));
  onChosenFiles(byId("trace-file"), (files) => {
    location.hash = "trace";
    return openTraces(files);
  });
}
