// Colours and words for the lanes that the core gives.
import type { Decision, PageState } from "captcha-gate";
import type { CallLane, Run } from "captcha-gate/replay";
import {
  endingText,
  formText,
  HOLD_CAUSES,
  pageText,
  readingWaitMs,
  withoutVerdict,
} from "../../pkg-template/replay/words.js";
import type { Tone } from "./dom.js";
import { count, duration, listed, words } from "./format.js";
import type { Bar, Lane } from "./lanes.js";

const FEW_CALLS = 12;
const MAX_TABS = 8;

export const DECISION_TONES: Record<Decision, Tone> = { allow: "good", block: "bad", abort: "bad" };
const PAGE_TONES: Record<PageState, Tone> = { clear: "good", not_clear: "bad", unknown: "plain", unchecked: "plain" };
const STATUS_TONES: Partial<Record<string, Tone>> = { success: "good", solved: "good", failure: "bad", timeout: "bad" };

export const callName = ({ name, call }: CallLane) => `Call ${name ?? call}`;

export const callEnd = (call: CallLane) => call.verdict?.decision ?? withoutVerdict(call);

/** Such as "8 s for a running solver, 2 s for a handler". It is empty if the call did not wait. */
export function holdsText(call: CallLane, run: Run): string {
  const readingMs = readingWaitMs(call, run.to);
  const totals = new Map<string, number>(readingMs ? [["the page to be read", readingMs]] : []);
  for (const [index, { cause, from, taskId }] of call.holds.entries()) {
    const awaited = listed(" ", HOLD_CAUSES[cause], taskId && `(task ${taskId})`);
    totals.set(awaited, (totals.get(awaited) ?? 0) + (call.holds[index + 1]?.from ?? call.to ?? run.to) - from);
  }
  return [...totals].map(([awaited, ms]) => `${duration(ms)} for ${awaited}`).join(", ");
}

export const hasWaited = (call: CallLane, run: Run) => call.holds.length > 0 || readingWaitMs(call, run.to) > 0;

export const waitVerb = ({ holds }: CallLane) => (holds.length > 0 ? "held" : "waited");

/** Whether there is more to say than "allowed at once". */
const isNotable = (call: CallLane, run: Run) =>
  hasWaited(call, run) || call.differs || call.verdict?.decision !== "allow" || call.verdict.message !== undefined;

/** The calls to show one by one: all of a short run's, and the notable ones of a long run. */
export const singledOut = (run: Run) =>
  run.calls.filter((call) => run.calls.length <= FEW_CALLS || isNotable(call, run));

type Untimed = Omit<Bar, "detail"> & { about?: string };

function taskBar(
  { isChallenge, id, provider, taskKind, tab, from, to, status }: Run["tasks"][number],
  run: Run,
): Untimed {
  const name = listed(" ", isChallenge ? "challenge" : "task", id);
  return {
    from: from ?? to ?? run.from,
    to: to ?? run.to,
    tone: to == null ? "plain" : (STATUS_TONES[status ?? ""] ?? "info"),
    label: `${name}: ${to == null ? "no result" : (status ?? "unknown")}`,
    about: listed(", ", provider, taskKind && words(taskKind), tab && `tab ${tab}`),
  };
}

function pageBars(pages: Run["pages"], end: number): Untimed[] {
  return pages.map((page, index) => ({
    from: page.from,
    to: pages[index + 1]?.from ?? end,
    tone: page.blind ? "plain" : PAGE_TONES[page.state],
    label: pageText(page),
    about: listed(", ", page.host, page.tab && `tab ${page.tab}`),
  }));
}

/** Each tab has a lane, up to a limit. */
function pagesByTab({ pages }: Run): Run["pages"][] {
  const tabs = [...new Set(pages.map(({ tab }) => tab))];
  const hasCaptcha = new Set(pages.filter(({ state }) => state === "not_clear").map(({ tab }) => tab));
  const shown = tabs.length > MAX_TABS ? [...hasCaptcha].slice(0, MAX_TABS) : tabs;
  return shown.length > 0 ? shown.map((tab) => pages.filter((page) => page.tab === tab)) : [[]];
}

function episodeBar(episode: Run["episodes"][number], run: Run): Untimed {
  return {
    from: episode.from,
    to: episode.to ?? run.to,
    tone: episode.clearedBy ? "good" : episode.reasonCode ? "bad" : "plain",
    label: `${episode.provider ?? "captcha"}: ${endingText(episode)}`,
    about: listed(", ", episode.host, `${duration(episode.timeLostMs)} lost`),
  };
}

function formBar(form: Run["forms"][number]): Untimed {
  const tone = ({ sent: "good", unsent: "plain", refused: "bad" } as const)[form.outcome];
  return { from: form.at, to: form.at, tone, label: formText(form) };
}

function handlerBar({ handler, from, to, end }: Run["handoffs"][number], run: Run): Untimed {
  const label = listed(": ", handler > 0 && `handler ${handler + 1}`, words(end ?? "at work"));
  return { from, to: to ?? run.to, tone: end === "cleared" ? "good" : "info", label };
}

function callBar(call: CallLane, run: Run, select: (call: CallLane) => void): Untimed {
  const { from, verdict } = call;
  const to = call.to ?? run.to;
  const held = hasWaited(call, run);
  return {
    from,
    to,
    tone: verdict ? DECISION_TONES[verdict.decision] : "plain",
    held,
    uncertain: call.doubt !== null,
    label: `${callName(call).replace("C", "c")}: ${held ? `${waitVerb(call)} ${duration(to - from)}, then ` : ""}${callEnd(call)}`,
    about: holdsText(call, run),
    select: isNotable(call, run) ? () => select(call) : undefined,
  };
}

/** One bar for each unbroken series of calls that were allowed at once. */
function routineBars(run: Run): Untimed[] {
  const series: CallLane[][] = [[]];
  for (const call of run.calls) {
    if (isNotable(call, run)) series.push([]);
    else series.at(-1)?.push(call);
  }
  return series.flatMap((each): Untimed[] => {
    const [first, last] = [each[0], each.at(-1)];
    const label = `${count(each.length, "call")} allowed at once`;
    return first && last ? [{ from: first.from, to: last.to ?? last.from, tone: "good", label }] : [];
  });
}

/** The lanes, in time since the run began, and the time that they span. */
export function lanesOf(run: Run, select: (call: CallLane) => void): { lanes: Lane[]; span: number } {
  // Room to see the page's last state.
  const span = Math.max(run.to - run.from, 1000) * 1.1;
  const timed = ({ about, ...bar }: Untimed): Bar => {
    const [from, to] = [bar.from - run.from, Math.max(bar.from, bar.to) - run.from];
    const when = to > from && to < span ? `${duration(from)} to ${duration(to)}` : `at ${duration(from)}`;
    const uncertain = bar.uncertain ?? (run.firstChangeAt !== null && bar.to > run.firstChangeAt);
    return { ...bar, from, to, uncertain, detail: listed("; ", bar.label, when, about) };
  };
  const lane = (title: string, bars: Untimed[], continuous = false): Lane => ({
    title,
    continuous,
    bars: bars.map(timed).sort((a, b) => a.from - b.from),
  });
  const calls = singledOut(run);
  const handlers = run.handoffs.map((handoff) => handlerBar(handoff, run));
  const episodes = run.episodes.map((episode) => episodeBar(episode, run));
  const tabs = pagesByTab(run);
  const lanes = [
    ...(episodes.length > 0 ? [lane("Captcha", episodes)] : []),
    lane(
      "Tasks",
      run.tasks.map((task) => taskBar(task, run)),
    ),
    ...(handlers.length > 0 ? [lane("Handler", handlers)] : []),
    ...(run.forms.length > 0 ? [lane("Forms", run.forms.map(formBar))] : []),
    ...tabs.map((pages, at) =>
      lane(tabs.length > 1 ? `Tab ${at + 1}` : "Page", pageBars(pages, run.from + span), true),
    ),
    lane(
      "Calls",
      calls.map((call) => callBar(call, run, select)),
    ),
    ...(calls.length < run.calls.length ? [lane("Others", routineBars(run), true)] : []),
  ];
  return { lanes, span };
}
