// Small helpers for both pages. Text from a page or an agent only ever becomes a text node.

import { describeEnd } from "../../handlers/endings.js";
import type { Reloads } from "../protocol.js";

export const byId = <T extends HTMLElement = HTMLElement>(id: string) => document.getElementById(id) as T;

/** Leaves equal text alone, so that a screen reader doesn't repeat it. */
export function setText(element: Element | null, text: string): void {
  if (element && element.textContent !== text) element.textContent = text;
}

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** As in 9:05. */
export function clock(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** The ends that only the desk has. */
const ENDS = new Map([
  ["lost", "the agent went offline"],
  ["sent", "the form went with the answer"],
  ["unsent", "the form did not go"],
  ["refused", "the site refused the answer"],
  ["rejected", "the site refused the answer, and no attempt is left"],
]);

export function endSentence(end = ""): string {
  const reason = ENDS.get(end) ?? describeEnd(end) ?? "the wait has ended";
  return `${reason.charAt(0).toUpperCase()}${reason.slice(1)}.`;
}

export function reloadsSentence({ reloaded, skipped }: Reloads): string {
  const rest = ` ${plural(skipped, "tab")} could not be reloaded safely, as after a form, and will ask again.`;
  return `Reloaded ${plural(reloaded, "tab")}.${skipped ? rest : ""}`;
}

export function showConnection(text: string, tone: "good" | "held" | "bad" | "plain"): void {
  const element = byId("connection");
  element.className = `connection ${tone}`;
  setText(element, text);
}

let toastTimer: ReturnType<typeof setTimeout> | undefined;

export function toast(text: string, ms = 6000): void {
  setText(byId("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText(byId("toast"), ""), ms);
}
