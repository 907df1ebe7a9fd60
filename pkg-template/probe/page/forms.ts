// Describes a document's forms. A field's value is given only as a hash, which the adapter keeps to itself.

import type { FieldKind } from "../../generated/FieldKind.js";
import type { FormFacts } from "../../generated/FormFacts.js";
import type { Plan } from "../../generated/Plan.js";
import { ancestorsOf, call, formOf, get, hash, isDisplayed, matches, type Notes, rootsOf, select } from "./dom.js";
import type { Match } from "./marks.js";

export const FIELD =
  "select,textarea,input:not([type=hidden i],[type=submit i],[type=button i],[type=image i],[type=reset i])";
const BUTTON = "button,input:is([type=submit i],[type=button i])";
const MAX_FORMS = 16;
const MAX_FIELDS = 128;

/** A form element, or else all the fields of a document that are in none. */
export interface PageForm {
  element?: Element;
  /** The displayed ones that are no part of a vendor's widget. */
  fields: HTMLInputElement[];
  /** What the probe found of captchas in it. */
  marks: Match[];
}

/** Those with a captcha come first. */
export function formsOf(page: Document, found: Match[], plan: Plan): PageForm[] {
  const forms: PageForm[] = [];
  function formAround(member: Element): PageForm {
    const element = formOf(member);
    const known = forms.find((form) => form.element === element);
    if (!known) forms.push({ element, fields: [], marks: [] });
    return known ?? formAround(member);
  }
  for (const match of found) formAround(match[0]).marks.push(match);
  const widgets = plan.widgets.join();
  const isCaptchas = (field: Element) => ancestorsOf(field).some((at) => matches(at, widgets));
  const fields = rootsOf(page).flatMap((root) => select<HTMLInputElement>(root, FIELD));
  for (const field of fields.slice(0, plan.limits.maxControls)) {
    if (isDisplayed(field) && !isCaptchas(field)) formAround(field).fields.push(field);
  }
  // A button and a widget are all that some pages have, and the widget may go.
  formAround(get(page, "documentElement"));
  return forms;
}

/** Only the core can tell whether such a field is a captcha's answer box. */
export const isPrompted = (field: Element, { marks }: PageForm): boolean => marks.some(([mark]) => mark === field);

export function kindOf(field: HTMLInputElement): FieldKind {
  const purpose = field.getAttribute("autocomplete") ?? "";
  if (/one-time-code/.test(purpose) || /(^|[^a-z])(t?otp|2fa|mfa)/i.test(field.name)) return "one_time_code";
  if (field.type === "password" || /password/.test(purpose)) return "password";
  if (field.type === "file") return "file";
  return /^(select|checkbox|radio|range|color)/.test(field.type) ? "choice" : "text";
}

const valueIn = (field: HTMLInputElement) => (/checkbox|radio/.test(field.type) && !field.checked ? "" : field.value);

/** Each field with a key that names it in any document. */
export function keyed(form: PageForm): [key: number, field: HTMLInputElement][] {
  const names: string[] = [];
  return form.fields.slice(0, MAX_FIELDS).map((field) => {
    // "Show password" changes a field's type.
    const name = `${field.name || field.getAttribute("placeholder")} ${field.type.replace("password", "text")}`;
    names.push(name);
    return [hash(name + names.filter((other) => other === name).length), field];
  });
}

export function describeForm(page: Document, form: PageForm, notes: Notes): FormFacts {
  const { element } = form;
  const fields = keyed(form);
  const { href, origin, pathname } = page.location;
  const link = call(page, "createElement", "a") as HTMLAnchorElement;
  link.href = (element && call(element, "getAttribute", "action")) || href;
  const described = fields.map(([key, field]): FormFacts["fields"][number] => {
    const value = valueIn(field);
    return { key, kind: kindOf(field), value: value.trim() ? hash(value + value.length) || 1 : 0 };
  });
  const buttons = select<HTMLInputElement>(element ?? page, BUTTON).filter((button) => formOf(button) === element);
  return {
    element: element ? notes.numberOf(element) : 0,
    place: hash((element ? link.origin + link.pathname : origin + pathname).split(";")[0] ?? ""),
    route: hash(href.replace(/#(?![/!]).*/, "")),
    buttons: hash(
      buttons.map((button) => (matches(button, "input") ? button.value : get(button, "textContent"))).join(),
    ),
    fields: described,
    prompts: fields.flatMap(([key, field]) => (isPrompted(field, form) ? { key, element: notes.numberOf(field) } : [])),
  };
}

export function describeForms(page: Document, found: Match[], plan: Plan, notes: Notes): FormFacts[] {
  return formsOf(page, found, plan)
    .slice(0, MAX_FORMS)
    .map((form) => describeForm(page, form, notes));
}
