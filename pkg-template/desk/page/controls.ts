// What an element is to a person who touches it. This folder runs in an isolated world of each of the tab's
// documents, where the page's scripts can neither see nor change it. No field's value leaves it.

import { ancestorsOf, call, get, matches, rectOf, rootsOf, select, styleOf } from "../../probe/page/dom.js";
import { PASSWORD, PAYMENT } from "./words.js";

const BUTTON_INPUTS = "[type=button i],[type=submit i],[type=image i],[type=reset i]";
export const FIELDS = `input:not([type=hidden i],${BUTTON_INPUTS}),select,textarea,[contenteditable]:not([contenteditable=false])`;
export const BUTTONS = `a,button,summary,input:is(${BUTTON_INPUTS}),[role=button],[onclick]:not(html,body,form)`;
export const FRAMES = "iframe,frame";
const NOT_TYPED_IN = "select,[readonly],:disabled,[type=checkbox i],[type=radio i],[type=range i],[type=file i]";
const MAX_LABEL = 300;

export const attribute = (element: Element, name: string) => call(element, "getAttribute", name) ?? "";
export const isWithin = (element: Element, around: Element) => ancestorsOf(element).includes(around);
export const isInAny = (element: Element, list: Element[]) => ancestorsOf(element).some((at) => list.includes(at));
export const isTextField = (element: Element) => matches(element, FIELDS) && !matches(element, NOT_TYPED_IN);
export const textOf = (element: Element) => (get(element as HTMLElement, "innerText") ?? "").trim();

/** It is drawn, somewhere that scrolling can reach. */
export function isShown(element: Element): boolean {
  const { width, height, bottom, right } = rectOf(element);
  const options = { visibilityProperty: true, opacityProperty: true };
  const isParked = bottom + scrollY <= 0 || right + Math.max(scrollX, 0) <= 0;
  return width >= 2 && height >= 2 && !isParked && call(element, "checkVisibility", options);
}

/** In the document and its open shadow roots. */
export const everywhere = (selector: string) => rootsOf(document).flatMap((root) => select(root, selector));

/** The control that a press on `element` operates: the button around an icon, or the field of a label. */
export function controlAt(element: Element): Element | undefined {
  const ancestors = ancestorsOf(element);
  const found = ancestors.find((at) => matches(at, `${FIELDS},${BUTTONS},label`));
  if (found) return matches(found, "label") ? ((found as HTMLLabelElement).control ?? undefined) : found;
  // No listener can be seen from here, so what looks like a button counts as one.
  const plain = ancestors.findIndex((at) => styleOf(at).cursor !== "pointer");
  return ancestors[plain - 1];
}

/** The elements that name a field. */
export function labelsOf(field: Element): Element[] {
  const root = call(field, "getRootNode") as Document;
  const named = attribute(field, "aria-labelledby").split(/\s+/);
  const legend =
    matches(field, "[type=radio i],[type=checkbox i]") && field.closest("fieldset")?.querySelector("legend");
  const labels = [...((field as HTMLInputElement).labels ?? []), ...named.map((id) => root.getElementById(id)), legend];
  return labels.filter((label) => !!label) as Element[];
}

/** What a person reads on a control. */
export function labelOf(control: Element): string {
  const own = matches(control, FIELDS) ? labelsOf(control).map(textOf) : [textOf(control)];
  const names = ["aria-label", "title", "alt", "placeholder", ...(matches(control, BUTTON_INPUTS) ? ["value"] : [])];
  const parts = [...own, ...names.map((name) => attribute(control, name))];
  return parts.join(" ").trim().slice(0, MAX_LABEL);
}

/** What a page's author calls an element, as separate words. */
export const nameOf = (element: Element, names = ["id", "name", "class"]) =>
  names.map((name) => attribute(element, name).replaceAll("_", "-")).join(" ");

/** A password or a means of payment, also where the page shows it as plain text. */
export function isSecret(control: Element): boolean {
  if (!matches(control, FIELDS) || matches(control, "[type=checkbox i],[type=radio i]")) return false;
  const mask = styleOf(control).getPropertyValue("-webkit-text-security");
  if (matches(control, "[type=password i]") || (mask && mask !== "none")) return true;
  const words = `${nameOf(control, ["id", "name"])} ${labelOf(control)}`;
  return (
    /\bcc-|current-password/i.test(attribute(control, "autocomplete")) || PASSWORD.test(words) || PAYMENT.test(words)
  );
}

/** A link to another page, and not one that is only there for its script. */
export const leadsAway = (control: Element) =>
  matches(control, "a[href]") && !/^\s*(#(?![!/].)|javascript:|$)/i.test(attribute(control, "href"));

export function hasValue(field: Element): boolean {
  if (matches(field, "select")) return (field as HTMLSelectElement).selectedIndex > 0;
  if (matches(field, "[type=checkbox i],[type=radio i]")) return (field as HTMLInputElement).checked;
  if (matches(field, "[type=range i]")) return false;
  return ((field as HTMLInputElement).value ?? textOf(field)).trim() !== "";
}

const filledAtFirst = new WeakMap<Element, boolean>();

/** The field had a value when the desk first saw it, so that value is not the person's. */
export function wasFilled(field: Element): boolean {
  if (!filledAtFirst.has(field)) filledAtFirst.set(field, hasValue(field));
  return filledAtFirst.get(field) === true;
}

/** The innermost layer that lifts the element out of the page's flow. */
export const layerOf = (element: Element) =>
  ancestorsOf(element).find((at) => /fixed|absolute|sticky/.test(styleOf(at).position));
