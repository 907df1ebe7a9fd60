import { replay } from "captcha-gate/replay";
import { decodeText } from "../../pkg-template/detect/decode.js";
import { byId, errorNotice, notice } from "./dom.js";
import { onChosenFiles } from "./files.js";
import { count, listed } from "./format.js";
import { runView } from "./run-view.js";
import { whatIfFields } from "./what-if.js";

/** Recorded when the site is built. */
declare const EXAMPLE_TRACE: string;

const MAX_FILE_MB = 64;
const MAX_WARNINGS = 10;

export function startTraceViewer(): (file: File) => void {
  const drop = byId("drop");
  const picker = byId<HTMLSelectElement>("trace-runs");
  const input = byId<HTMLInputElement>("trace-file");
  const overrides = whatIfFields(byId("trace-options"), "Recorded", draw);
  let text = "";

  function refuse(error: unknown): void {
    byId("trace-notes").replaceChildren(errorNotice(error));
    byId("trace-run").replaceChildren();
  }

  function draw(): void {
    try {
      const { runs, warnings } = replay(text, overrides.read());
      const chosen = Math.max(picker.selectedIndex, 0);
      const run = runs[chosen];
      if (!run) throw new Error("This file has no run of captcha-gate.");
      const names = runs.map(
        ({ runId, calls, startedAt }, index) =>
          `${index + 1}. ${listed(", ", runId, count(calls.length, "call"), startedAt && new Date(startedAt).toLocaleString())}`,
      );
      picker.replaceChildren(...names.map((name) => new Option(name)));
      picker.selectedIndex = chosen;
      byId("trace-tools").hidden = false;
      byId("trace-notes").replaceChildren(...warnings.slice(0, MAX_WARNINGS).map((warning) => notice("held", warning)));
      byId("trace-run").replaceChildren(runView(run));
    } catch (error) {
      refuse(error);
    }
  }

  async function open(name: string, read: () => string | Promise<string>): Promise<void> {
    byId("trace-name").textContent = name;
    byId("trace-tools").hidden = true;
    overrides.clear();
    drop.classList.add("opened");
    picker.replaceChildren();
    try {
      text = await read();
      draw();
    } catch (error) {
      refuse(error);
    }
  }

  function openFile(file: File | undefined): void {
    if (!file) return;
    location.hash = "trace";
    void open(file.name, async () => {
      if (file.size > MAX_FILE_MB * 2 ** 20) {
        throw new Error(`The viewer opens files of up to ${MAX_FILE_MB} MB. Use "captcha-gate replay" for this one.`);
      }
      return decodeText(new Uint8Array(await file.arrayBuffer()));
    });
  }

  picker.onchange = draw;
  byId("trace-sample").onclick = () => open("An example trace", () => EXAMPLE_TRACE);
  onChosenFiles(input, ([file]) => openFile(file));
  return openFile;
}
