// Joins what a frame holds to the facts of the document around it.

import type { Container } from "../generated/Container.js";
import type { Mark } from "../generated/Mark.js";
import type { Plan } from "../generated/Plan.js";
import type { ProbeFacts } from "../generated/ProbeFacts.js";
import type { Shown } from "../generated/Shown.js";
import { holdsLittle } from "./page/shape.js";

const ORDER: Shown[] = ["hidden", "unknown", "out_of_view", "in_view"];

interface Placed {
  path: number[];
  form?: number;
}

/** Each document numbers its elements from 1, so those in a frame are moved to a range of their own. */
const renumber = (host: Placed, number: number) => (Math.imul(host.path.at(-1) ?? 0, 0x9e3779b1) + number) >>> 0;

/** The number that an element has inside the frame whose own element is `frame`. */
export const numberInside = (frame: number, number: number): number => (number - renumber({ path: [frame] }, 0)) >>> 0;

/** An element of a frame, as the document around the frame sees it. */
export function placeIn<T extends Placed>(host: Placed, inner: T): T {
  const path = [...host.path, ...inner.path.map((number) => renumber(host, number))];
  return { ...inner, path, form: inner.form === undefined ? host.form : renumber(host, inner.form) };
}

export const containersIn = (host: Placed, inner: Container[] = []): Container[] =>
  inner.map((container) => ({ ...container, element: renumber(host, container.element) }));

/** What is in a frame shows no more than the frame does. */
export function merge(page: ProbeFacts, host: Mark, inner: ProbeFacts, plan: Plan): void {
  for (const mark of inner.marks) {
    const shown = ORDER.indexOf(mark.shown) < ORDER.indexOf(host.shown) ? mark.shown : host.shown;
    const covers = host.covers && shown === "in_view" && (mark.covers || holdsLittle(inner, plan));
    page.marks.push({ ...placeIn(host, mark), shown, covers });
  }
  page.containers?.push(...containersIn(host, inner.containers));
  if (host.shown === "hidden") return;
  page.resources.push(...inner.resources);
  page.textLength += inner.textLength;
  page.links += inner.links;
  page.fields += inner.fields;
  page.text += inner.text;
}
