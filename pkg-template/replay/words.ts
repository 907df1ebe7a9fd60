// Words for a replay, shared by the command line and the playground.

import type { CallLane } from "../generated/CallLane.js";
import type { Doubt } from "../generated/Doubt.js";
import type { EpisodeLane } from "../generated/EpisodeLane.js";
import type { FormLane } from "../generated/FormLane.js";
import type { HoldCause } from "../generated/HoldCause.js";
import type { OptionChange } from "../generated/OptionChange.js";
import type { PageLane } from "../generated/PageLane.js";
import type { Run } from "../generated/Run.js";
import type { Settings } from "../generated/Settings.js";
import { endingOf, type ReportRow } from "./report.js";

export const OPTION_MEANINGS = {
  taskTimeoutMs: "How long a solver's task holds a call when no result comes.",
  graceMs: "How long to wait for a solver's next round, or for a wall to clear by itself.",
  timeoutMs: "The longest wait for a captcha to be cleared.",
  pollMs: "How often the page is read during a wait.",
  maxHoldMs: 'When one call returns with "still waiting", while the wait goes on.',
  probeTimeoutMs: "How long one reading of the page may take.",
  maxRetriesNewSession: "How many times in a row a handler may ask for a new session.",
  maxAnswers: "How many attempts one form gets.",
  maxHandoffsPerHour: "How many captchas in any hour may go to a handler.",
  policy: "What to do about a captcha that no solver clears.",
  look: "Whether the page is read before every action, or only after a sign of a captcha.",
};

export const HOLD_CAUSES: Record<HoldCause, string> = {
  solver: "a running solver",
  next_round: "the solver's next round",
  result: "the outcome of the solver's work",
  solver_start: "a solver to start",
  wall: "a wall to clear",
  queue: "its turn in a queue",
  widget: "a form's captcha",
  person: "a person at work",
  page_load: "the next page to load",
  form: "the page to deal with a form",
  handler: "a handler",
  new_session: "a new session",
};

export const DOUBTS: Record<Doubt, string> = {
  page_not_read: "The recording did not read the page at that moment. This assumes that it was as last read.",
  held_longer: "The recorded wait ended earlier. This assumes that the page would have stayed as last read.",
  between_calls:
    "The recorded wait ended earlier. This uses the page that the agent's next call saw, and assumes that the agent left it alone.",
  other_handoff: "In the recording a handler was asked at another moment, or only there. The pages may show its work.",
  reply_not_recorded: "The recording asked nobody at that moment, so it can't tell what a handler would have done.",
  after_change: "An earlier verdict is different, so the agent might not have made this call, or not on this page.",
  page_needed: "It depends on a page that the recording did not read, or that a handler had worked on.",
};

/** A call that takes this long is not answered "at once". */
const NOTICEABLE_MS = 250;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min${seconds % 60 ? ` ${seconds % 60} s` : ""}`;
}

/** "not_clear" and "not-clear" become "not clear". */
export const words = (name: string) => name.replace(/[_-]/g, " ");

/** Joins the parts that are there. */
export const listed = (separator: string, ...parts: (string | false | null | undefined)[]) =>
  parts.filter(Boolean).join(separator);

/** How long a call waited for its first reading of the page, or for a source to connect. 0 if it was quick. */
export function readingWaitMs({ from, to, holds }: CallLane, end: number): number {
  const waited = (holds[0]?.from ?? to ?? end) - from;
  return waited >= NOTICEABLE_MS ? waited : 0;
}

export function callKindText({ kind }: CallLane): string {
  if (kind === "after") return "check after an action";
  return kind === "help" ? "request for help" : kind;
}

/** What a call that has no verdict came to. */
export function withoutVerdict({ to, doubt }: CallLane): string {
  if (doubt === "page_needed") return "can't tell";
  return to === null ? "still waiting when the trace ends" : "cancelled by the caller";
}

export function pageText({ state, kind, provider, blind }: PageLane): string {
  if (blind) return "can't show this captcha";
  return listed(" ", words(state), kind !== "none" && `(${listed(" ", provider, kind)})`);
}

export function endingText(episode: EpisodeLane): string {
  const { clearedBy } = episode;
  if (!clearedBy) return endingName(endingOf(episode));
  return `cleared by ${clearedBy === "nobody" ? "itself" : `a ${clearedBy}`}`;
}

export const formText = ({ attempt, outcome }: FormLane) => `attempt ${attempt}: ${outcome}`;

const endingName = (ending: string) => words(ending.replace(/^captcha_/, ""));

/** One line for each option of a what-if: its recorded value, what it means, and whether it matters. */
export function changeText({ option, effect }: OptionChange, run: Run): string {
  const { settings, recordedSettings, whatIf } = run;
  const name = option as keyof Settings;
  const [before, after] = [recordedSettings?.[name], settings[name]].map((value) => String(value ?? "not set"));
  const meaning = (OPTION_MEANINGS as Partial<Record<string, string>>)[option];
  const subject = whatIf.length > 1 ? "By itself, this" : "This";
  const effects = {
    none: `${subject} has no effect on the run.`,
    unknown: `${subject} may have an effect on the run, but the recording can't tell.`,
    changes: `${subject} changes the run.`,
  };
  const note = name === "timeoutMs" && handlerTimeoutText(run);
  return listed(" ", `${option} ${after}, recorded ${before}.`, note, effects[effect], meaning && `(${meaning})`);
}

export function handlerTimeoutText({ handlerTimeoutMs }: Run): string | false {
  return handlerTimeoutMs !== null && `A handler chose ${handlerTimeoutMs} ms for its own wait, and that applies.`;
}

/** Two verdicts may end alike, and differ only in which of a solver's results they tell. */
export function newsNote({ verdict, recorded }: CallLane): string | false {
  if (!verdict || !recorded) return false;
  const isSameNews = (["source", "status", "joined"] as const).every((key) => (verdict[key] ?? null) === recorded[key]);
  return !isSameNews && "with other news of the captcha";
}

/** Why a replay with the recorded options has other verdicts than the recording. */
export function whyItDiffers({ formatVersion }: Run): string {
  return formatVersion === 1
    ? "An older release recorded this trace (format 1). Rules have been corrected since, and replay applies today's: the recorded verdict is what happened, the other is what would happen now."
    : "Replay applies this release's rules. Another release may have recorded the trace, or it may have been edited: the recorded verdict is what happened.";
}

/** What missing lines mean for a run, if it has any. */
export function gapText({ replayedUntil, recordedSettings, from, whatIf }: Run): string | undefined {
  if (replayedUntil === null) return undefined;
  if (recordedSettings === null) return "The run's start is missing, so it is shown as recorded, and has no what-if.";
  const rest =
    whatIf.length > 0 ? "A what-if can't reach past them." : "The rest is shown as recorded, and not replayed.";
  return `Lines are missing after ${duration(replayedUntil - from)}. ${rest}`;
}

export const REPORT_COLUMNS = [
  "Site",
  "Provider",
  "Captchas",
  "Cleared by",
  "Time lost",
  "Longest",
  "How they ended",
  "Attempts",
];

export function reportCells(row: ReportRow): string[] {
  const counted = (counts: Partial<Record<string, number>>, name: (key: string) => string) =>
    Object.entries(counts)
      .sort(([, a = 0], [, b = 0]) => b - a)
      .map(([key, count]) => `${name(key)} ${count}`)
      .join(", ");
  return [
    row.site ?? "unknown",
    row.provider ?? "unknown",
    String(row.captchas),
    counted(row.clearedBy, (key) => (key === "nobody" ? "itself" : key)) || "-",
    duration(row.timeLostMs),
    duration(row.longestMs),
    counted(row.ended, endingName),
    row.attempts > 0 ? `${row.attempts}: ${counted(row.forms, words)}` : "",
  ];
}
