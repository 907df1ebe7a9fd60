import { createGate, type Gate, humanHandoff, type PageAdapter } from "captcha-gate";
import { replay } from "captcha-gate/replay";
import { pause, siteAnswer, steps } from "./agent.js";
import { byId, el, pill, type Tone } from "./dom.js";
import { duration } from "./format.js";
import { runView } from "./run-view.js";

const BEAT_MS = 450;
const site = byId<HTMLIFrameElement>("site");

function say(tone: Tone, text: string): void {
  Object.assign(byId("try-status"), { className: `notice ${tone}`, textContent: text });
}

function drawSteps() {
  const rows = steps.map((step) => {
    const row = el("li", {}, el("span", {}, step.label));
    const mark = (tone: Tone, state: string, told?: string) => {
      row.className = tone;
      const message = told ? [el("span", { className: "told" }, `The model is told: ${told}`)] : [];
      row.replaceChildren(el("span", {}, step.label), pill(tone, state), ...message);
    };
    return { step, row, mark };
  });
  byId("steps").replaceChildren(...rows.map(({ row }) => row));
  return rows;
}

function frameAdapter(): PageAdapter {
  const adapter = site.contentWindow?.gatePage;
  if (!adapter) throw new Error("The frame is still loading");
  return adapter;
}

/** The frame gets a new document with each run, so its adapter is looked up at each use. */
const framedPage: PageAdapter = {
  probe: async (signal, plan, request) => {
    const report = await frameAdapter().probe(signal, plan, { targets: request?.targets ?? [] });
    // The frame's adapter takes each document for a new tab.
    return { ...report, tab: undefined };
  },
  watch: (changed, signal, plan) => frameAdapter().watch?.(changed, signal, plan),
};

async function runAgent(trace: string[], signal: AbortSignal): Promise<void> {
  const rows = drawSteps();
  let current = rows[0];
  const handler = humanHandoff({
    notify({ type }) {
      if (type !== "needed") return;
      current?.mark("held", "held");
      say("held", "The agent is held. Your turn: tick the box in the form.");
      site.scrollIntoView({ block: "nearest" });
    },
  });
  const onTrace = (event: unknown) => trace.push(JSON.stringify(event));
  const gate: Gate | undefined = byId<HTMLInputElement>("use-gate").checked
    ? createGate({ page: framedPage, policy: "callback", handler, onTrace })
    : undefined;

  try {
    let heldMs = 0;
    for (current of rows) {
      const { step, mark } = current;
      say("info", "The agent is working.");
      const verdict = await gate?.check({ action: step.action, target: step.target, signal });
      if (verdict && verdict.decision !== "allow") {
        mark("bad", verdict.decision, verdict.message);
        return say("bad", "Nobody ticked the box in time, so the action never reached the page.");
      }
      const held = current.row.className === "held" ? (verdict?.heldMs ?? 0) : 0;
      heldMs += held;
      mark("info", "running");
      await step.perform(site, signal);
      mark("good", held > 0 ? `resumed after ${duration(held)}` : "done", verdict?.message);
      await pause(BEAT_MS);
      signal.throwIfAborted();
    }
    const answer = await siteAnswer(site, signal);
    const story =
      heldMs > 0 ? `The agent waited ${duration(heldMs)}, and went on by itself.` : "The agent did not wait.";
    say(answer === "Subscribed" ? "good" : "bad", `${story} The site says: “${answer}”.`);
  } catch (error) {
    if (current?.row.className !== "good") current?.mark("plain", "stopped");
    if (signal.aborted) say("plain", "Stopped.");
    else say("bad", String(error));
  } finally {
    gate?.close();
  }
}

function showTrace(text: string): void {
  const [run] = replay(text).runs;
  if (!run) return;
  const link = byId<HTMLAnchorElement>("save-trace");
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
  byId("try-run").replaceChildren(runView(run));
  byId("try-result").hidden = false;
}

export function startTryIt(): void {
  const [run, stop] = [byId<HTMLButtonElement>("run"), byId<HTMLButtonElement>("stop")];
  /** Focus follows, so that a keyboard is never left on a disabled button. */
  function swap(from: HTMLButtonElement, to: HTMLButtonElement): void {
    const focused = document.activeElement === from;
    [from.disabled, to.disabled] = [true, false];
    if (focused) to.focus({ preventScroll: true });
  }

  drawSteps();
  run.onclick = async () => {
    const trace: string[] = [];
    const stopping = new AbortController();
    stop.onclick = () => stopping.abort();
    byId("try-result").hidden = true;
    swap(run, stop);
    await runAgent(trace, stopping.signal);
    swap(stop, run);
    run.textContent = "Run it again";
    if (trace.length > 0) showTrace(`${trace.join("\n")}\n`);
  };
}
