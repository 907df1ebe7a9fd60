// The test suite's timelines, and words for their entries.
import timelines from "../../tests/fixtures/timelines.json" with { type: "json" };
import { listed, words } from "./format.js";

export interface Entry {
  at: number;
  call?: string;
  page?: { widgets: (string | { provider: string; solved: boolean })[]; tokenPresent?: boolean; blindTo?: string[] };
  event?: {
    type: string;
    data: { task_id?: string; challenge_id?: string; captcha_provider?: string; status?: string };
  };
}

export const scenarios: { name: string; why: string; timeline: Entry[] }[] = timelines;

const EVENTS: Partial<Record<string, string>> = {
  captcha_solve_started: "Solve started",
  captcha_solve_result: "Solve result",
  captcha_challenge_result: "Challenge result",
};

export function wordsFor({ call, page, event }: Entry): { title: string; detail: string } {
  if (event) {
    const { status, task_id, challenge_id } = event.data;
    return { title: EVENTS[event.type] ?? words(event.type), detail: listed(", ", status, task_id, challenge_id) };
  }
  if (!page) return { title: `Call ${call}`, detail: "the agent wants to act" };
  const widgets = page.widgets.map((widget) => {
    const { provider, solved } = typeof widget === "string" ? { provider: widget, solved: page.tokenPresent } : widget;
    return `${provider} ${solved ? "with its token" : "unsolved"}`;
  });
  return {
    title: "Page",
    detail: widgets.join(", ") || listed(", ", "no widget", page.blindTo && `blind to ${page.blindTo}`),
  };
}
