// Prints a replayed run as lines in the order of time.

import type { CallLane } from "../generated/CallLane.js";
import type { EpisodeLane } from "../generated/EpisodeLane.js";
import type { HandoffLane } from "../generated/HandoffLane.js";
import type { RecordedVerdict } from "../generated/RecordedVerdict.js";
import type { Run } from "../generated/Run.js";
import type { TaskLane } from "../generated/TaskLane.js";
import type { Verdict } from "../generated/Verdict.js";
import {
  callKindText,
  changeText,
  DOUBTS,
  endingText,
  formText,
  gapText,
  HOLD_CAUSES,
  listed,
  newsNote,
  pageText,
  readingWaitMs,
  whyItDiffers,
  withoutVerdict,
} from "../replay/words.js";
import { printable } from "./trace-files.js";

type Line = {
  at: number | null;
  rank: number;
  lane: string;
  tab?: string | null;
  text: string;
  notes?: (string | false | null | undefined)[];
};

/** Orders the lines of one moment: causes before their effects. */
const RANK = { task: 0, call: 1, page: 2, turnEnd: 3, episode: 4, turn: 5, hold: 6, verdict: 7 };

const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`;
const phrase = (...parts: (string | false | null | undefined)[]) => listed(" ", ...parts);

function taskLines({ isChallenge, id, provider, taskKind, tab, from, to, status }: TaskLane): Line[] {
  const name = phrase(provider, taskKind, isChallenge ? "challenge" : "task", id);
  return [
    {
      at: from,
      rank: RANK.task,
      lane: "solver",
      tab,
      text: phrase(name, "started", to === null && "(no result came)"),
    },
    { at: to, rank: RANK.task, lane: "solver", tab, text: `${name} ended: ${status ?? "unknown"}` },
  ];
}

function handoffLines({ handler, from, to, end }: HandoffLane): Line[] {
  return [
    { at: from, rank: RANK.turn, lane: "handler", text: `handler ${handler + 1} asked` },
    { at: to, rank: RANK.turnEnd, lane: "handler", text: `handler ${handler + 1}'s turn ended: ${end}` },
  ];
}

function episodeLine(episode: EpisodeLane, end: number): Line {
  const { provider, host, to, timeLostMs } = episode;
  const text = `${phrase(provider ?? "captcha", host && `on ${host}`)}: ${endingText(episode)}, ${seconds(timeLostMs)} lost`;
  return { at: to ?? end, rank: RANK.episode, lane: "captcha", tab: episode.tab, text };
}

const ruling = ({ decision, reasonCode, heldMs }: Verdict | RecordedVerdict) =>
  phrase(decision, reasonCode && `(${reasonCode})`, `after ${seconds(heldMs)}`);

function callLines(call: CallLane, end: number): Line[] {
  const lane = `call ${call.call}`;
  const { from, verdict, recorded, differs, holds, doubt } = call;
  const told = (differs ? verdict : (recorded ?? verdict))?.message;
  const readingMs = readingWaitMs(call, end);
  const notes = [
    told && `${differs ? "would be told" : "told"}: ${told}`,
    differs && recorded && listed(", ", `DIFFERS from the recorded ${ruling(recorded)}`, newsNote(call)),
    !differs && !verdict && recorded && `recorded: ${ruling(recorded)}`,
    doubt && `UNCERTAIN: ${DOUBTS[doubt]}`,
  ];
  return [
    { at: from, rank: RANK.call, lane, tab: call.tab, text: phrase(callKindText(call), call.name && `(${call.name})`) },
    {
      at: readingMs ? from : null,
      rank: RANK.call,
      lane,
      text: `waited ${seconds(readingMs)} for the page to be read`,
    },
    ...holds.map((hold, index) => {
      const length = (holds[index + 1]?.from ?? call.to ?? end) - hold.from;
      const text = phrase(
        `held ${seconds(length)} for ${HOLD_CAUSES[hold.cause]}`,
        hold.taskId && `(task ${hold.taskId})`,
      );
      return { at: hold.from, rank: RANK.hold, lane, text };
    }),
    { at: call.to ?? end, rank: RANK.verdict, lane, text: verdict ? ruling(verdict) : withoutVerdict(call), notes },
  ];
}

function linesOf(run: Run): Line[] {
  return [
    ...run.tasks.flatMap(taskLines),
    ...run.pages.map((page) => ({
      at: page.from,
      rank: RANK.page,
      lane: "page",
      tab: page.tab,
      text: phrase(pageText(page), page.host && `on ${page.host}`),
    })),
    ...run.handoffs.flatMap(handoffLines),
    ...run.episodes.map((episode) => episodeLine(episode, run.to)),
    ...run.forms.map((form) => ({
      at: form.at,
      rank: RANK.episode,
      lane: "form",
      tab: form.tab,
      text: formText(form),
    })),
    ...run.calls.flatMap((call) => callLines(call, run.to)),
  ];
}

/** Takes the parts of one run, and keeps only their text. */
export class Timeline {
  /** Each starts with its time and rank, as one number. */
  readonly #lines: [order: number, text: string][] = [];
  readonly #totals = { calls: 0, held: 0, heldMs: 0, slow: 0, differing: 0, uncertain: 0 };
  readonly #tabs = new Map<string, number>();
  #heldUntil = 0;
  #heading: string[] = [];
  #summary = "";

  add(part: Run): void {
    for (const { tab } of part.pages) this.#tabName(tab);
    for (const line of linesOf(part)) this.#keep(line, part.from);
    for (const call of part.calls) {
      const isHeld = call.holds.length > 0;
      this.#totals.calls++;
      this.#totals.held += Number(isHeld);
      this.#totals.slow += Number(!isHeld && readingWaitMs(call, part.to) > 0);
      if (isHeld) this.#countHeldTime(call.from, call.to ?? part.to);
      this.#totals.differing += Number(call.differs);
      this.#totals.uncertain += Number(call.doubt !== null);
    }
    this.#heading = [
      listed(
        ", ",
        `Run ${part.runId}`,
        `started ${part.startedAt}`,
        part.recordedSettings && `policy ${part.settings.policy}`,
      ),
      ...part.whatIf.map((change) => `What if: ${changeText(change, part)}`),
    ];
    this.#summary = this.#summarise(part);
  }

  *output(): Iterable<string> {
    yield* this.#heading.map((line) => `${printable(line)}\n`);
    this.#lines.sort(([one], [other]) => one - other);
    for (let start = 0; start < this.#lines.length; start += 1000) {
      yield this.#lines
        .slice(start, start + 1000)
        .map(([, text]) => `${text}\n`)
        .join("");
    }
    yield `${this.#summary}\n`;
  }

  #keep({ at, rank, lane, tab, text, notes = [] }: Line, start: number): void {
    if (at === null) return;
    const first = `${seconds(at - start).padStart(10)}  ${lane.padEnd(9)} ${phrase(text, this.#tabName(tab))}`;
    const rest = notes.filter(Boolean).map((note) => `${" ".repeat(22)}${note}`);
    this.#lines.push([at + rank / 10, [first, ...rest].map(printable).join("\n")]);
  }

  /** Calls come in the order of their starts, and parallel ones count once. */
  #countHeldTime(from: number, to: number): void {
    this.#totals.heldMs += Math.max(0, to - Math.max(from, this.#heldUntil));
    this.#heldUntil = Math.max(this.#heldUntil, to);
  }

  /** Ids are long, so tabs are numbered. The first goes unnamed, since most runs have only one. */
  #tabName(tab: string | null | undefined): string | undefined {
    if (!tab) return undefined;
    const number = this.#tabs.get(tab) ?? this.#tabs.size + 1;
    this.#tabs.set(tab, number);
    return number > 1 ? `[tab ${number}]` : undefined;
  }

  #summarise(run: Run): string {
    const { calls, held, heldMs, slow, differing, uncertain } = this.#totals;
    const dropped = Object.entries(run.stats.dropped).map(([cause, count]) => `${count} ${printable(cause)}`);
    const isWhole = run.replayedUntil === null;
    return listed(
      "\n",
      phrase(
        `Calls: ${calls}. Held: ${held}, for ${seconds(heldMs)} in all.`,
        slow > 0 && `Waited only for a slow page: ${slow}.`,
        dropped.length > 0 && `Dropped events: ${dropped.join(", ")}.`,
        differing > 0 && `Verdicts that differ from the recording: ${differing}.`,
        differing === 0 && uncertain === 0 && isWhole && "Every verdict matches the recording.",
        uncertain > 0 && `Verdicts that the recording can't be sure of: ${uncertain}.`,
      ),
      run.differsAsRecorded && whyItDiffers(run),
      gapText(run),
    );
  }
}
