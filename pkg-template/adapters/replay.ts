// Runs a recorded trace, or a scripted timeline, through the real core on a virtual clock.

import { checkArgument } from "../common/options.js";
import type { PageReport } from "../contracts.js";
import { check } from "../gate-options.js";
import type { Action } from "../generated/Action.js";
import type { Run } from "../generated/Run.js";
import type { Settings } from "../generated/Settings.js";
import { firstTimeIn } from "../replay/lines.js";
import { LANES, type ReaderOptions, TraceReader } from "../replay/reader.js";
import { type Report, Tally } from "../replay/report.js";
import { replayWasm } from "../wasm/replay.js";

export type { CallLane } from "../generated/CallLane.js";
export type { HoldCause } from "../generated/HoldCause.js";
export type { ReportRow } from "../replay/report.js";
export type { Report, Run };

export type Replay = {
  /** One for each gate in the trace, in the order of their starts. */
  runs: Array<Run>;
  warnings: Array<string>;
};

export interface TimelineEntry {
  /** Milliseconds from the start. */
  at: number;
  /** What probes give from now on. Anything that is no report makes them fail. */
  page?: PageReport | "unreadable";
  /** Goes to `gate.ingest`. */
  event?: unknown;
  /** Starts a `gate.check`, and names it. */
  call?: string;
  action?: Action;
}

/** A trace file's text, or several files in any order. Their names go into the warnings. */
export type Traces = string | readonly { name: string; text: string }[];

function areFiles(files: unknown): boolean {
  try {
    return Array.isArray(files) && files.length > 0 && files.every((file) => typeof file?.text === "string");
  } catch {
    return false;
  }
}

function read(caller: string, traces: Traces, options: ReaderOptions): string[] {
  const files = typeof traces === "string" ? [{ name: undefined, text: traces }] : traces;
  checkArgument(areFiles(files), caller, "it takes a trace file's text, or a list of { name, text }");
  const reader = new TraceReader(options);
  try {
    for (const { name, text } of [...files].sort((a, b) => firstTimeIn(a.text).localeCompare(firstTimeIn(b.text)))) {
      const file = reader.open(name);
      file.write(text);
      file.end();
    }
    return reader.finish();
  } finally {
    reader.close();
  }
}

/**
 * Replays a trace. With `overrides`, the recorded events, pages and calls are played to a gate with
 * those options instead. Damage gives warnings with line numbers. Throws if no run can be read.
 */
export function replay(trace: Traces, overrides?: Partial<Settings>): Replay {
  const runs: Run[] = [];
  function onPart(part: Run, index: number): void {
    const earlier = runs[index];
    runs[index] = earlier ? joinParts(earlier, part) : part;
  }
  const warnings = read("replay", trace, { overrides, onPart });
  // A run that was left out leaves a hole.
  return { runs: runs.filter(Boolean), warnings };
}

function joinParts(earlier: Run, later: Run): Run {
  const joined = LANES.map((lane) => [lane, [...earlier[lane], ...later[lane]]]);
  return { ...later, ...Object.fromEntries(joined) };
}

/** For each site and provider: the captchas met, who cleared them, the time lost and how they ended. */
export function report(trace: Traces): Report {
  const tally = new Tally();
  return tally.finish(read("report", trace, { asRecorded: true, onPart: tally.add }));
}

/** Plays a timeline to a gate whose page answers at once. Under `callback`, the handler only waits. */
export function simulate(timeline: readonly TimelineEntry[], options?: Partial<Settings>): Run {
  check.settings(options);
  return replayWasm().simulate(timeline, options);
}
