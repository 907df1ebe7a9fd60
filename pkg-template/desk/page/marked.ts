// The elements that the gate's own rules take for a captcha's, and the forms that they belong to.

import type { Box } from "../../contracts.js";
import type { Plan } from "../../generated/Plan.js";
import { formOf, get, matches, rectOf, rootsOf, select } from "../../probe/page/dom.js";
import { shownOf } from "../../probe/page/layout.js";
import { findMatches, type Match } from "../../probe/page/marks.js";
import { patternsIn } from "../../probe/patterns.js";
import { centerOf, contains, gapBetween } from "../boxes.js";
import type { FormId } from "./contract.js";
import { attribute, FIELDS, isShown, layerOf, wasFilled } from "./controls.js";
import { knownFrames } from "./frames.js";

export interface Marked {
  element: Element;
  form: Element | undefined;
  /** `trace` is hidden, or only a badge: it says that there is a captcha, and gives a person nothing to do. */
  role: "widget" | "answer" | "trace";
}

const BADGE = ".grecaptcha-badge,.grecaptcha-badge *,iframe[src*='size=invisible'],iframe[src*=checkbox-invisible]";

function marksOf([match, , prompted]: Match, plan: Plan): Marked[] {
  const form = formOf(match);
  if (shownOf(match, plan) === "hidden" || matches(match, BADGE)) return [{ element: match, form, role: "trace" }];
  // A hidden field counts as shown for the closed shadow root beside it.
  const element = matches(match, "input[type=hidden]") ? (match.parentElement ?? match) : match;
  const own: Marked = { element, form, role: matches(element, FIELDS) ? "answer" : "widget" };
  return prompted?.picture ? [{ element: prompted.picture, form, role: "widget" }, own] : [own];
}

function actionOf(form: Element | undefined): string {
  const action = form ? attribute(form, "action") : "";
  const { origin, pathname } = new URL(
    action && URL.canParse(action, document.baseURI) ? action : document.URL,
    document.baseURI,
  );
  // Some servers put the session's id after a semicolon.
  return `${form ? "form" : "page"} ${origin}${pathname.replace(/;.*/, "")}`;
}

export const fieldName = (field: Element) => attribute(field, "name");

export function isForm(form: Element | undefined, { action, filled }: FormId): boolean {
  const names = form ? select(form, FIELDS).map(fieldName) : [];
  return actionOf(form) === action && filled.every((name) => names.includes(name));
}

/** The captcha that only its words name. They change while it is held or dragged, and it must stay in reach. */
let lastPrompt: Match | undefined;

export class Marks {
  readonly #plan: Plan;
  /** What a selector or a frame's address names. */
  readonly #named: Marked[];
  /** Controls with a hint in the words around them. Most are ordinary fields, and the core says which one is not. */
  readonly #hinted: Match[];

  constructor(plan: Plan) {
    const listed = [...knownFrames()].map(([frame, { url }]): Match => [frame, patternsIn(url, plan.frames)]);
    const found = findMatches(rootsOf(document), plan, listed, false).found.filter(([at]) => !matches(at, "html,body"));
    const ofCaptcha = [...plan.elements, ...plan.frames, ...plan.tokens];
    const isNamed = ([, patterns]: Match) => patterns.some((pattern) => ofCaptcha.includes(pattern));
    this.#plan = plan;
    this.#named = found.filter(isNamed).flatMap((match) => marksOf(match, plan));
    this.#hinted = found.filter((match) => match[2] && !isNamed(match));
  }

  /** Without `id`, as on a wall, the marks only guide the picture, so a hint is enough. */
  of(id: FormId | undefined): Marked[] {
    const hinted = id ? this.#promptOf(id) : this.#hinted.filter(([element]) => !wasFilled(element));
    return [...this.#named, ...hinted.flatMap((match) => marksOf(match, this.#plan))];
  }

  #promptOf(id: FormId): Match[] {
    const last = lastPrompt;
    const isStillThere = last && get(last[0], "isConnected") && isForm(formOf(last[0]), id);
    lastPrompt = isStillThere ? (this.#hinted.find(([element]) => element === last[0]) ?? last) : this.#findPrompt(id);
    return lastPrompt ? [lastPrompt] : [];
  }

  /** In a form that was drawn or loaded anew. Some sites give the box a new name each time. */
  #findPrompt(id: FormId): Match | undefined {
    const alike = this.#hinted.filter(
      ([at, , it]) => it?.prompt.answer === id.prompt?.answer && isForm(formOf(at), id),
    );
    return (
      alike.find(([, , prompted]) => prompted?.prompt.name === id.prompt?.name) ??
      alike.findLast(([element]) => !wasFilled(element) && !id.filled.includes(fieldName(element)))
    );
  }

  /** The form of the captcha that is nearest to `anchor`, where the gate has shown it. */
  formNear(anchor?: Box): { id: FormId; gap: number } | undefined {
    const gapOf = ({ element, role }: Marked) =>
      (anchor ? gapBetween(rectOf(element), anchor) : 0) + (role === "trace" ? 1 : 0);
    const isShownOne = ([element]: Match) => anchor && contains(anchor, centerOf(rectOf(element)));
    const shown = this.#hinted.findLast(isShownOne);
    lastPrompt = shown;
    const marked = [...this.#named, ...(shown ? marksOf(shown, this.#plan) : [])];
    const nearest = marked.toSorted((one, other) => gapOf(one) - gapOf(other));
    const [first] = nearest;
    if (!first) return undefined;
    // A puzzle pops up outside the form that it is for.
    const form = first.form ?? (layerOf(first.element) && nearest.find((mark) => mark.form)?.form);
    const isAnswer = (field: Element) => marked.some(({ element }) => element === field);
    const filled = form ? select(form, FIELDS).filter((at) => isShown(at) && wasFilled(at) && !isAnswer(at)) : [];
    const prompt = shown?.[2] && { answer: shown[2].prompt.answer, name: shown[2].prompt.name };
    const id = { action: actionOf(form), filled: filled.map(fieldName).filter(Boolean), questions: [], prompt };
    return { id, gap: gapOf(first) };
  }
}
