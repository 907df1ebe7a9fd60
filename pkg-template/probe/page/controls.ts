// What kind of control an element is, and which controls stand together. src/detect/live/relation.rs weighs this.

import type { Container } from "../../generated/Container.js";
import type { Control } from "../../generated/Control.js";
import type { Label } from "../../generated/Label.js";
import type { Plan } from "../../generated/Plan.js";
import type { TargetElement } from "../../generated/TargetElement.js";
import {
  ancestorsOf,
  call,
  formOf,
  get,
  hash,
  isDisplayed,
  matches,
  type Notes,
  rectOf,
  rootsOf,
  select,
  styleOf,
} from "./dom.js";
import { isSearchBox } from "./shape.js";

const CONTROLS = "a,button,input,select,textarea,[contenteditable],[role=button],[onclick],.btn,.button";
const OPENS_OR_TOGGLES =
  "[type=reset i],[aria-pressed],[aria-expanded],[aria-haspopup],[popovertarget],[role=tab],[formmethod=dialog i]";
const SUBMITS = "[type=submit i],[onclick*=submit i]";
const LANDMARKS =
  "nav,aside,search,dialog,[role=navigation],[role=search],[role=dialog],[role=banner],[role=contentinfo]," +
  ":is(header,footer):not(:is(main,article,section,dialog,[role=dialog]) *)";
/** A form with none of these is only a form, however much of its page it takes up. */
const PAGE_PARTS = "a[href],h1,nav,header,main,footer,[name=__VIEWSTATE]";
/** Longer text than this is no label. */
const MAX_LABEL = 60;

const SUBMIT_BUTTONS = "button:not([type=button i],[type=reset i]),input:is([type=submit i],[type=image i])";

/** A component's button shows the text of its host. */
const hostOf = (control: Element) =>
  (select(control, "slot")[0] && (call(control, "getRootNode") as ShadowRoot).host) || control;

const textOn = (control: Element) =>
  matches(control, "input") ? (control as HTMLInputElement).value : (get(control, "textContent") ?? "");

/** Tells a button from its form's others, also in a later document. A countdown on it makes no difference. */
export const buttonNameOf = (button: Element): string =>
  `${hash(`${call(button, "getAttribute", "name")} ${textOn(hostOf(button)).replace(/\P{L}/gu, "")}`)}`;

/** Gives a function for where the first of some words stands in the element's label. Nothing if that is too long. */
function readLabel(control: Element): ((words: string[]) => number) | undefined {
  const element = hostOf(control);
  const names = ["aria-label", "title", "alt"].map((name) => call(element, "getAttribute", name) ?? "");
  const own = textOn(element);
  if (own.trim().length > MAX_LABEL) return undefined;
  const text = ` ${[own, ...names]
    .join(" ")
    .toLowerCase()
    .replace(/\P{L}+/gu, " ")} `;
  // Chinese and Japanese put no spaces between words.
  const place = (word: string) => text.indexOf(word < "\u3000" ? ` ${word} ` : word);
  return (words) => Math.min(Number.MAX_VALUE, ...words.map(place).filter((at) => at >= 0));
}

/** The list that has the first known word of the element's label. */
function labelOf(element: Element, plan: Plan): Label | undefined {
  const first = readLabel(element);
  if (!first) return undefined;
  const sending = first(plan.sendingLabels);
  const auxiliary = first(plan.auxiliaryLabels);
  if (sending < auxiliary) return "sends";
  if (auxiliary < sending || matches(element, OPENS_OR_TOGGLES)) return "auxiliary";
  return matches(hostOf(element), SUBMITS) ? "sends" : undefined;
}

/** How well a button's label suits one that commits its form. */
function rankOf(button: Element, plan: Plan): number {
  const first = readLabel(button) ?? (() => 0);
  const sending = first(plan.sendingLabels);
  if (first(plan.neverCommittingLabels) < sending) return 0;
  return first(plan.auxiliaryLabels) < sending ? 1 : 2;
}

const sendersIn = (form: Element, plan: Plan) =>
  select(form, "button,input,[role=button]").filter(
    (button) =>
      isDisplayed(button) &&
      (matches(button, SUBMIT_BUTTONS) || (kindOf(button, plan) === "button" && labelOf(button, plan) === "sends")),
  );

export const hasSender = (form: Element, plan: Plan): boolean => sendersIn(form, plan).length > 0;

/** Preview is of type `submit` too. It is auxiliary if its form has a button that suits better. */
function isOutranked(button: Element, plan: Plan): boolean {
  const rank = rankOf(button, plan);
  return rank < 2 && sendersIn(formOf(button) as Element, plan).some((other) => rankOf(other, plan) > rank);
}

/** "Cancel" or "Preview", and no more. Even so, a form's only button commits it. */
function neverSends(button: Element, plan: Plan): boolean {
  const label = textOn(hostOf(button)).trim().toLowerCase();
  return plan.neverCommittingLabels.includes(label) && sendersIn(formOf(button) as Element, plan).length > 1;
}

/** Whether a link is there for its script: it has no address, or names a place that the page does not have. */
function leadsNowhere(link: Element): boolean {
  const address = (link.getAttribute("href") ?? "").trim();
  const isLostAnchor = /^#[\w-]+$/.test(address) && !call(link.ownerDocument, "getElementById", address.slice(1));
  return isLostAnchor || /^(#!?\/?|javascript:.*)?$/is.test(address) || matches(link, SUBMITS);
}

function kindOf(element: Element, plan: Plan): Control {
  const field = element as HTMLInputElement;
  if (matches(element, "a[href]")) return leadsNowhere(element) ? "button" : "link";
  if (matches(element, "button,input")) {
    if (/submit|image/.test(field.type)) return field.form && !matches(field, OPENS_OR_TOGGLES) ? "submit" : "button";
    if (/button|reset/.test(field.type)) return "button";
    if (/checkbox|radio|range|color/.test(field.type)) return "choice";
    if (field.type === "file") return "other";
    return isSearchBox(field, plan) ? "search" : "field";
  }
  if (matches(element, "select")) return "choice";
  if (matches(element, "textarea") || get(element as HTMLElement, "isContentEditable")) return "text_area";
  return matches(element, "a,[role=button],.btn,.button,[onclick]:not(body,form)") ? "button" : "other";
}

function classify(element: Element, plan: Plan): { control: Control; label?: Label } {
  const control = kindOf(element, plan);
  if (control === "submit" && neverSends(element, plan)) return { control: "button", label: "never_sends" };
  if (control === "submit")
    return isOutranked(element, plan) ? { control: "button", label: "auxiliary" } : { control, label: "sends" };
  return { control, label: control === "button" ? labelOf(element, plan) : undefined };
}

/** The only control in a wrapper or a component, if a click on the middle of that reaches it. */
function controlWithin(wrapper: Element): Element | undefined {
  const [control, another] = select(get(wrapper, "shadowRoot") ?? wrapper, CONTROLS);
  if (!control || another || matches(wrapper, "html,body,form")) return undefined;
  const { x, y, width, height } = rectOf(wrapper);
  const { left, right, top, bottom } = rectOf(control);
  return x + width / 2 > left && x + width / 2 < right && y + height / 2 > top && y + height / 2 < bottom
    ? control
    : undefined;
}

/** Describes the control that an action on `aimed` reaches: the button around an icon, or the field of a label. */
export function describeTarget(aimed: Element, plan: Plan, notes: Notes): { element: Element; facts: TargetElement } {
  const around =
    controlWithin(aimed) ?? ancestorsOf(aimed).find((at) => matches(at, `${CONTROLS},label,summary,iframe,frame`));
  const labelled = around && matches(around, "label") ? (around as HTMLLabelElement).control : undefined;
  const element = labelled ?? around ?? aimed;
  const kind = classify(element, plan);
  if (!around && !matches(aimed, "html,body,form")) {
    // No listener can be seen from here, so a plain element counts as a button if it looks like one.
    const label = labelOf(aimed, plan);
    const isLeaf = !select(aimed, CONTROLS)[0];
    if (isLeaf && (label === "sends" || styleOf(aimed).cursor === "pointer")) {
      kind.control = "button";
      kind.label = label;
    }
  }
  const form = formOf(element);
  return { element, facts: { path: notes.pathOf(element), form: form && notes.numberOf(form), ...kind } };
}

/** Counts the displayed controls in each ancestor of these elements. */
export function containersOf(page: Document, elements: Element[], plan: Plan, notes: Notes): Container[] {
  const { maxControls, coveringPercent } = plan.limits;
  const size = (root: Element) => call(root, "getElementsByTagName", "*").length;
  const byNumber: Record<number, Container> = {};
  const containers: Container[] = [];
  for (const at of elements.flatMap(ancestorsOf)) {
    const element = notes.numberOf(at);
    if (byNumber[element]) continue;
    const isWide = matches(at, "form") && 100 * size(at) >= coveringPercent * (size(get(page, "body") ?? at) - 1);
    const pageWide = isWide && select(at, PAGE_PARTS).length > 0;
    const container = { element, fields: 0, buttons: 0, senders: 0, landmark: matches(at, LANDMARKS), pageWide };
    byNumber[element] = container;
    containers.push(container);
  }

  const widgets = plan.widgets.join();
  const controls = rootsOf(page).flatMap((root) => select(root, CONTROLS).filter((at) => kindOf(at, plan) !== "link"));
  for (const element of controls.slice(0, maxControls).filter(isDisplayed)) {
    const ancestors = ancestorsOf(element);
    if (ancestors.some((at) => matches(at, widgets))) continue;
    const { control, label } = classify(element, plan);
    // A button may stand outside the form that it names.
    const form = formOf(element);
    const around = form && !ancestors.includes(form) ? [form, ...ancestors] : ancestors;
    const formLevel = form ? around.indexOf(form) : around.length;
    for (const [level, at] of around.entries()) {
      const container = byNumber[notes.numberOf(at)];
      if (!container) continue;
      if (/field|search|text_area/.test(control)) container.fields++;
      // A form's button sends nothing that lies outside the form.
      if (label === "sends" && level <= formLevel) container.senders++;
      if (label === "sends" || (control === "button" && !label)) container.buttons++;
    }
  }
  return containers;
}
