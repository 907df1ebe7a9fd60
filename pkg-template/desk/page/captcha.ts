// One form's captcha, with all that belongs to it, as the document is at this moment.

import type { Plan } from "../../generated/Plan.js";
import { ancestorsOf, formOf, matches, precedes, rectOf, select } from "../../probe/page/dom.js";
import { gapBetween } from "../boxes.js";
import type { FormId } from "./contract.js";
import {
  BUTTONS,
  controlAt,
  everywhere,
  FIELDS,
  isInAny,
  isSecret,
  isShown,
  isWithin,
  labelOf,
  layerOf,
  leadsAway,
  nameOf,
  textOf,
  wasFilled,
} from "./controls.js";
import { fieldName, type Marked } from "./marked.js";
import { sendButtonOf } from "./send-button.js";
import { CAPTCHA_NAME, HARMS, HUMAN, OWN_QUESTION, QUESTION, QUESTION_NAME, RENEWS } from "./words.js";

/** How many levels above a marked element its wrapper may be. */
const WRAPPER_LEVELS = 4;
/** What renews a captcha stands within this many pixels of it. */
const NEAR_PX = 120;
const ICONS = "img,svg,i,[class*=refresh i],[class*=reload i],[id*=refresh i],[id*=reload i]";
const PERSONAL_FIELDS = "textarea,[type=email i],[type=url i],[type=file i],[type=search i]";

const wrappersOf = (element: Element) => {
  const ancestors = ancestorsOf(element).slice(1, 1 + WRAPPER_LEVELS);
  const end = ancestors.findIndex((at) => matches(at, "form,main,body"));
  return end < 0 ? ancestors : ancestors.slice(0, end);
};

/** A question often stands just before its box, with nothing to tie the two. */
function wordsBefore(field: Element): string {
  for (const line of [field, ...wrappersOf(field)]) {
    for (let before = line.previousSibling; before; before = before.previousSibling) {
      if (before instanceof Element && (matches(before, FIELDS) || select(before, FIELDS).length > 0)) return "";
      if (!(before instanceof Comment) && before.textContent?.trim()) return before.textContent;
    }
  }
  return "";
}

export class Captcha {
  /** Widgets, pictures and puzzles, and wrappers that the page names as the captcha's. */
  readonly parts: Element[];
  /** Its answer boxes and further questions. */
  readonly answers: Element[];
  readonly renewers: Element[];
  readonly send: Element | undefined;
  /** The parts and answers, each with the text around it. */
  readonly #blocks: Element[];

  /** `opened` are the puzzles that no rule marks, and `id` is what was known of the form when the person came. */
  constructor(marked: Marked[], form: Element | undefined, opened: Element[], id: FormId | undefined, plan: Plan) {
    const { questions = [], filled = [] } = id ?? {};
    const withRole = (wanted: Marked["role"]) => marked.filter(({ role }) => role === wanted).map((it) => it.element);
    const own = [...withRole("widget"), ...withRole("answer")];
    const inForm = marked.filter((mark) => mark.form === form).map(({ element }) => element);
    const last = inForm.findLast((at) => own.includes(at) && !layerOf(at)) ?? inForm.at(-1);
    this.send = last && sendButtonOf(last, form, plan, id?.button);

    const fields = everywhere(FIELDS).filter((field) => isShown(field) || !matches(field, "input[type=text]"));
    const agents = fields.filter((field) => !own.includes(field) && !questions.includes(fieldName(field)));
    const isAgents = (field: Element) => wasFilled(field) || filled.includes(fieldName(field));
    const guarded = agents.filter((at) => isAgents(at) || isSecret(at) || matches(at, PERSONAL_FIELDS));
    const holdsNone = (wrapper: Element, list: Element[]) =>
      ![...list, this.send].some((at) => at && isWithin(at, wrapper));
    const named = own
      .flatMap(wrappersOf)
      .filter((at) => CAPTCHA_NAME.test(nameOf(at)) && holdsNone(at, guarded.filter(isShown)));
    this.parts = [...new Set([...withRole("widget"), ...named, ...opened])];

    const free = fields.filter((field) => !guarded.includes(field));
    const asked = free.filter(
      (field) => formOf(field) === form && (!agents.includes(field) || CAPTCHA_NAME.test(nameOf(field))),
    );
    const inside = free.filter((field) => isInAny(field, this.parts));
    const beside = last ? Captcha.#questionsBeside(last, fields.filter(isShown), free, [...asked, ...inside]) : [];
    const sameForm = beside.filter((field) => formOf(field) === form);
    this.answers = [...new Set([...withRole("answer"), ...asked, ...inside, ...sameForm])];

    const others = fields.filter((field) => isShown(field) && !this.answers.includes(field));
    const blockOf = (at: Element) => wrappersOf(at).findLast((wrapper) => holdsNone(wrapper, others)) ?? at;
    this.#blocks = [...this.parts, ...this.answers.filter(isShown)].map(blockOf);
    this.renewers = this.#findRenewers();
  }

  /** The empty fields that ask something, in an unbroken row before and after the captcha. */
  static #questionsBeside(captcha: Element, fields: Element[], free: Element[], known: Element[]): Element[] {
    function asks(field: Element): boolean {
      const words = labelOf(field) || wordsBefore(field);
      if (matches(field, "[type=checkbox i]")) return HUMAN.test(words);
      if (OWN_QUESTION.test(words)) return false;
      return QUESTION.test(words) || QUESTION_NAME.test(nameOf(field, ["id", "name"]));
    }
    function rowOf(list: Element[]): Element[] {
      const end = list.findIndex((field) => !known.includes(field) && !(free.includes(field) && asks(field)));
      return end < 0 ? list : list.slice(0, end);
    }
    const before = fields.filter((field) => precedes(field, captcha));
    return [...rowOf(fields.filter((field) => !before.includes(field))), ...rowOf(before.reverse())];
  }

  #findRenewers(): Element[] {
    const boxes = [...this.parts, ...this.answers].filter(isShown).map(rectOf);
    const isNear = (at: Element) => boxes.some((box) => gapBetween(box, rectOf(at)) <= NEAR_PX) && isShown(at);
    const candidates = everywhere(`${BUTTONS},${ICONS}`).filter(isNear);
    return [...new Set(candidates.map((at) => controlAt(at) ?? at))].filter((control) => this.#renews(control));
  }

  #renews(control: Element): boolean {
    if (control === this.send || matches(control, FIELDS) || HARMS.test(labelOf(control))) return false;
    const hints = [control, ...select(control, ICONS)].map((at) =>
      nameOf(at, ["id", "class", "onclick", "src", "alt"]),
    );
    if (RENEWS.test(labelOf(control))) return true;
    if (leadsAway(control)) return false;
    const isIcon = !/\p{L}{2}/u.test(textOf(control)) && !matches(control, "input");
    return (
      hints.some((hint) => RENEWS.test(hint) || /captcha/i.test(hint)) || (isIcon && isInAny(control, this.#blocks))
    );
  }

  /** Whether a press or a key may go to `element`. */
  includes(element: Element): boolean {
    const control = controlAt(element);
    if (control && matches(control, FIELDS)) return this.answers.includes(control);
    if ((control && control === this.send) || isInAny(element, this.renewers)) return true;
    if (!control) return isInAny(element, this.#blocks);
    return isInAny(element, this.parts) && !leadsAway(control) && !HARMS.test(labelOf(control));
  }
}
