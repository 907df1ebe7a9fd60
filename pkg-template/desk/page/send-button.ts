// Which one button sends a captcha's form. A form may have others that preview, cancel or delete.

import type { Plan } from "../../generated/Plan.js";
import { buttonNameOf } from "../../probe/page/controls.js";
import { ancestorsOf, formOf, matches, precedes } from "../../probe/page/dom.js";
import { BUTTONS, everywhere, isShown, isWithin, labelOf, leadsAway } from "./controls.js";
import { HARMS, RENEWS, VERIFIES } from "./words.js";

const submits = (button: Element) =>
  matches(button, "button,input") && /submit|image/.test((button as HTMLButtonElement).type);

/** Where the first of `words` stands in a label, or Infinity. */
function placeOf(words: string[], label: string): number {
  const text = ` ${label.toLowerCase().replace(/\P{L}+/gu, " ")} `;
  // Chinese and Japanese put no spaces between words.
  const places = words.map((word) => text.indexOf(word < "\u3000" ? ` ${word} ` : word));
  return Math.min(...places.filter((place) => place >= 0));
}

/** 2 if its label says that it sends, 1 if it may, and 0 if it does something else. */
function likelihood(button: Element, plan: Plan): number {
  const label = labelOf(button);
  const [sending, auxiliary] = [placeOf(plan.sendingLabels, label), placeOf(plan.auxiliaryLabels, label)];
  if (HARMS.test(label) || RENEWS.test(label) || auxiliary < sending || matches(button, "[formnovalidate]")) return 0;
  if (sending < Infinity) return 2;
  return (submits(button) && formOf(button)) || VERIFIES.test(label) ? 1 : 0;
}

/**
 * The one that `held` names, since another would do what the agent never asked for. Without that, the likeliest of
 * those nearest to `captcha`, since one form may hold a whole page.
 */
export function sendButtonOf(
  captcha: Element,
  form: Element | undefined,
  plan: Plan,
  held?: string,
): Element | undefined {
  const buttons = everywhere(BUTTONS).filter((at) => formOf(at) === form && !leadsAway(at) && isShown(at));
  const named = buttons.filter((button) => buttonNameOf(button) === held);
  const oddsOf = (button: Element) => (named[0] ? Number(named.includes(button)) : likelihood(button, plan));
  const likely = buttons.map((button) => ({ button, odds: oddsOf(button) })).filter(({ odds }) => odds > 0);
  for (const around of ancestorsOf(captcha)) {
    const near = likely.filter(({ button }) => isWithin(button, around));
    const score = ({ button, odds }: (typeof near)[number]) => odds + (precedes(captcha, button) ? 2 : 0);
    const [best] = near.sort((one, other) => score(other) - score(one));
    if (best) return best.button;
  }
  const [only, another] = form ? buttons.filter(submits) : [];
  return another ? undefined : only;
}

/** The button that Enter in `field` presses, if any. */
export function defaultButtonOf(field: Element): Element | undefined {
  const form = matches(field, "input") && formOf(field);
  return form ? everywhere("button,input").find((at) => submits(at) && formOf(at) === form) : undefined;
}
