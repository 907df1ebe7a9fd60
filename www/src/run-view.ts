// One run: its lanes, and under them each call's verdict and message.
import type { CallLane, Run } from "captcha-gate/replay";
import { callKindText, changeText, DOUBTS, gapText, newsNote, whyItDiffers } from "../../pkg-template/replay/words.js";
import { el, notice, pill } from "./dom.js";
import { count, duration, listed, words } from "./format.js";
import { lanesView } from "./lanes.js";
import { callEnd, callName, DECISION_TONES, hasWaited, holdsText, lanesOf, singledOut, waitVerb } from "./run-lanes.js";

const PAGE_SIZE = 50;

function callView(call: CallLane, run: Run, zoomButton?: HTMLElement): HTMLElement {
  const { verdict, recorded, differs, doubt } = call;
  const tone = verdict ? DECISION_TONES[verdict.decision] : "plain";
  const held =
    hasWaited(call, run) && `${waitVerb(call)} ${duration((call.to ?? run.to) - call.from)}: ${holdsText(call, run)}`;
  // A replay that agrees shows the words that the model really got.
  const message = recorded && !differs ? recorded.message : verdict?.message;
  const caption = differs ? "The model would be told" : "The model is told";
  return el(
    "li",
    { className: tone, tabIndex: -1 },
    el(
      "div",
      { className: "actions" },
      el("strong", {}, callName(call)),
      el("span", { className: `pill decision ${tone}` }, callEnd(call)),
      verdict?.reasonCode && el("code", {}, verdict.reasonCode),
      el(
        "span",
        { className: "muted" },
        listed(", ", `${callKindText(call)} at ${duration(call.from - run.from)}`, held),
      ),
      (differs || !verdict) && recorded
        ? pill(
            "held",
            listed(", ", `recorded: ${recorded.decision} after ${duration(recorded.heldMs)}`, newsNote(call)),
          )
        : undefined,
      zoomButton,
    ),
    doubt ? el("p", { className: "muted doubt" }, el("strong", {}, "Uncertain. "), DOUBTS[doubt]) : undefined,
    message ? el("blockquote", {}, el("small", {}, caption), message) : undefined,
  );
}

function summary(run: Run): string {
  const { calls, stats } = run;
  const held = calls.filter(({ holds }) => holds.length > 0).length;
  const slow = calls.filter((call) => hasWaited(call, run)).length - held;
  const differing = calls.filter(({ differs }) => differs).length;
  const dropped = Object.entries(stats.dropped).filter(([, n]) => n);
  return listed(
    " · ",
    count(calls.length, "call"),
    `${held} held`,
    slow > 0 && `${slow} waited for a slow page`,
    differing > 0 && `${differing} not as recorded`,
    dropped.length > 0 && `events dropped: ${dropped.map(([cause, n]) => `${n} ${words(cause)}`).join(", ")}`,
  );
}

function remarks(run: Run): HTMLElement[] {
  const texts = [...run.whatIf.map((change) => changeText(change, run)), run.differsAsRecorded && whyItDiffers(run)];
  return [...texts, gapText(run)].flatMap((text) => (text ? [notice("info", text)] : []));
}

export function runView(run: Run): HTMLElement {
  const shown = singledOut(run);
  const list = el("ol", { className: "calls", ariaLabel: "Verdicts" });
  const more = el("button", { type: "button", onclick: () => select(shown[list.children.length]) }, "Show more calls");

  function showFirst(n: number): void {
    for (const call of shown.slice(list.children.length, n)) list.append(callView(call, run, zoomButton(call)));
    more.hidden = list.children.length === shown.length;
  }

  function select(call: CallLane | undefined): void {
    const index = call ? shown.indexOf(call) : -1;
    showFirst(index + PAGE_SIZE);
    list.querySelector<HTMLElement>(`li:nth-child(${index + 1})`)?.focus();
  }

  /** For a hold that is too short to make out in the whole run. */
  function zoomButton({ holds, from, to }: CallLane): HTMLElement | undefined {
    const [start, end] = [from - run.from, (to ?? run.to) - run.from];
    if (holds.length === 0 || end - start > span / 10) return undefined;
    return el("button", { type: "button", className: "quiet", onclick: () => zoomTo(start, end) }, "Zoom to it");
  }

  const { lanes, span } = lanesOf(run, select);
  const { chart, controls, zoomTo } = lanesView(lanes, span);
  showFirst(PAGE_SIZE);
  const unlisted = run.calls.length - shown.length;
  return el(
    "div",
    { className: "card" },
    el("div", { className: "card-head" }, el("h2", { ariaLive: "polite" }, summary(run)), controls),
    ...remarks(run),
    chart,
    list,
    more,
    unlisted > 0 &&
      el("p", { className: "muted" }, `Not listed: ${count(unlisted, "call")} allowed at once, with no news.`),
  );
}
