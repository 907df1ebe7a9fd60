// Feeds trace files to the core, line by line, and passes on each run's lanes as they are finished.

import code from "inline:replay";
import { isRecord, parseJson } from "../common/values.js";
import { check } from "../gate-options.js";
import type { Run } from "../generated/Run.js";
import type { RunPart } from "../generated/RunPart.js";
import type { Settings } from "../generated/Settings.js";
import { fromBase64 } from "../wasm/lazy.js";
import { replayWasm } from "../wasm/replay.js";
import { LineSplitter, MAX_LINE_CHARACTERS } from "./lines.js";
import { LineNumbers, Warnings } from "./warnings.js";

replayWasm.pending = () => fromBase64(code);

const EVENT_START = '{"v":';

/** The lists that a run's parts share out between them. Its other fields are right in the last part. */
export const LANES = ["tasks", "pages", "handoffs", "episodes", "forms", "calls"] as const;

/** @internal */
export interface ReaderOptions {
  overrides?: Partial<Settings>;
  /** Takes the lanes from the recording's own entries wherever it has them, and not from a replay. */
  asRecorded?: boolean;
  runId?: string;
  /** A long run comes in several parts, and parts of different runs may alternate. `index` orders the runs. */
  onPart(part: Run, index: number): void;
}

/** @internal */
export class TraceReader {
  readonly #core;
  readonly #options: ReaderOptions;
  readonly #warnings = new Warnings();
  #hasEvents = false;
  #hasRuns = false;

  constructor(options: ReaderOptions) {
    check.settings(options.overrides);
    this.#options = options;
    this.#core = new (replayWasm().Replayer)(options.overrides, options.asRecorded ?? false);
    if (options.overrides?.minConfidence !== undefined) {
      this.warn("a trace holds pages as they were judged, so it can't tell what another minConfidence would change");
    }
  }

  /** Starts on the next file, whose runs may go on from the file before. `name` goes into its warnings. */
  open(name?: string): { write(text: string): void; end(): void; warn(text: string): void } {
    const warn = (text: string) => this.warn(name === undefined ? text : `${name}: ${text}`);
    const notJson = new LineNumbers();
    const file = { lines: 0, events: 0, isBinary: false, isIndented: false };

    const readLine = (line: string | undefined) => {
      const number = ++file.lines;
      if (line === undefined)
        return warn(`line ${number} has over ${MAX_LINE_CHARACTERS} characters, and was left out`);
      const { event, rest } = splitLine(line.trim().replace(/,$/, ""));
      file.isIndented ||= rest.startsWith('"gate_id":');
      file.isBinary ||= rest.includes("\0");
      if (rest.startsWith('{"')) warn(`line ${number} is cut short, and was left out`);
      else if (rest && event === undefined) notJson.add(number);
      for (const each of Array.isArray(event) ? event : [event]) {
        if (!isRecord(each) || typeof each.gate_id !== "string") continue;
        file.events++;
        const fault = this.#read(each);
        if (fault) warn(`line ${number}: ${fault}`);
      }
    };
    const lines = new LineSplitter(readLine);

    const end = () => {
      lines.end();
      if (file.events === 0 && file.isBinary) return warn("it is a binary file, and not a trace");
      if (file.events === 0 && file.isIndented)
        return warn("its events are indented; put each on one line, as jq -c does");
      if (notJson.count > 0) warn(`${notJson}: not JSON, and left out; a trace has one event on each line`);
      if (file.events === 0) warn("it holds no captcha-gate events; record them with the option onTrace");
    };
    return { write: (text) => lines.write(text), end, warn };
  }

  warn(text: string): void {
    this.#warnings.add(text);
  }

  /** Passes on the last parts, and gives the warnings. Throws if no run could be read. */
  finish(): string[] {
    while (this.#core.finishOne()) this.#passParts();
    const warnings = this.#warnings.list();
    if (this.#hasRuns) return warnings;
    const { runId } = this.#options;
    if (runId !== undefined && this.#hasEvents) warnings.unshift(`the trace has no run "${runId}"`);
    throw new Error(warnings.join("\n"));
  }

  /** Call this last, also after an error. */
  close(): void {
    this.#core.free();
  }

  #read(event: Record<string, unknown>): string | undefined {
    this.#hasEvents = true;
    if (this.#options.runId !== undefined && event.run_id !== this.#options.runId) return undefined;
    const fault = this.#core.read(event);
    this.#passParts();
    return fault;
  }

  #passParts(): void {
    while (this.#core.hasParts()) {
      let part: RunPart;
      try {
        part = this.#core.takePart();
      } catch {
        this.warn("a run has a number that is out of range, so all or part of it was left out");
        continue;
      }
      this.#hasRuns = true;
      const given = Object.keys(this.#options.overrides ?? {});
      part.run.whatIf.sort((one, other) => given.indexOf(one.option) - given.indexOf(other.option));
      this.#options.onPart(part.run, part.index);
    }
  }
}

/** An event may follow other text on its line: a logger's prefix, or what a crash left of another process's line. */
function splitLine(line: string): { event?: unknown; rest: string } {
  const whole = parseJson(line);
  if (whole !== undefined) return { event: whole, rest: "" };
  const start = line.lastIndexOf(EVENT_START);
  const event = start > 0 ? parseJson(line.slice(start)) : undefined;
  return { event, rest: event === undefined ? line : line.slice(0, start) };
}
