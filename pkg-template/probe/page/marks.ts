// Finds the elements that match the plan, and describes them. A field's value never leaves the page.

import type { Mark } from "../../generated/Mark.js";
import type { Plan } from "../../generated/Plan.js";
import { patternsIn } from "../patterns.js";
import { call, formOf, get, hash, matches, type Notes, precedes, type Root, select } from "./dom.js";
import { coveringText, isPlaceholder, shownOf } from "./layout.js";
import askWidget from "./own-world.js";
import { findPrompts, type Prompted, TEXT_FIELD } from "./prompts.js";

export type Match = [element: Element, patterns: string[], prompted?: Prompted];

const UNFILLED = /^(0|false|no)?$/;
/** Shorter than this, a value could be guessed from its hash. */
const MIN_HASHED = 16;

/** `listed` are the frames that the browser lists, which scripts may be unable to find or to read the address of. */
export function findMatches(roots: Root[], plan: Plan, listed: Match[], isShort: boolean) {
  const { maxMarks, maxAlike } = plan.limits;
  const found: Match[] = [];
  function add(element: Element, pattern: string) {
    const patterns = found.find(([other]) => other === element)?.[1];
    if (!patterns && found.length < maxMarks) found.push([element, [pattern]]);
    else if (patterns && !patterns.includes(pattern)) patterns.push(pattern);
  }
  function search(root: Root, selectors: string[], limit = maxMarks) {
    // A query for each selector is quickest in a large tree, and one for all in each of many small ones.
    if (root !== roots[0] && !root.querySelector(selectors.join())) return;
    for (const selector of selectors) {
      const elements = call(root, "querySelectorAll", selector);
      for (let i = 0; i < elements.length && i < limit; i++) add(elements[i] as Element, selector);
    }
  }

  const inTrees = roots
    .flatMap((root) => select<HTMLIFrameElement>(root, "iframe"))
    .map((frame): Match => [frame, patternsIn(frame.src, plan.frames)]);
  for (const [frame, patterns] of [...inTrees, ...listed]) {
    for (const pattern of patterns) add(frame, pattern);
  }
  for (const root of roots) search(root, plan.elements);
  for (const prompted of roots.flatMap((root) => findPrompts(root, plan, isShort))) {
    add(prompted.element, "prompt");
    const match = found.find(([element]) => element === prompted.element);
    if (match) match[2] = prompted;
  }
  const hasCaptcha = found.length > 0;
  for (const root of hasCaptcha ? roots : []) search(root, plan.details);
  if (isShort) search(roots[0] as Root, plan.shortPageElements, maxAlike);
  return { hasCaptcha, found: found.sort(([one], [other]) => (precedes(one, other) ? -1 : 1)) };
}

export const holdsValue = ([, patterns, prompted]: Match, plan: Plan): boolean =>
  prompted?.prompt.answer === "typing" || patterns.some((pattern) => plan.tokens.includes(pattern));

export const fieldValue = (field: Element): string => `${(field as HTMLInputElement).value ?? ""}`.trim();

function describeAnswer(field: Element, plan: Plan, notes: Notes): Partial<Mark> {
  const note = notes.of(field);
  const value = fieldValue(field);
  const root = field.getRootNode() as Root;
  const pictures = select(formOf(field) ?? root, plan.pictures.join());
  const picture = hash(pictures.map((one) => one.getAttribute("src") ?? one.innerHTML).join());
  // An answer is to the picture that showed when it was typed. What the page came with answers none.
  note.value ??= (field as HTMLInputElement).defaultValue.trim();
  note.edits ??= 0;
  if (value !== note.value) {
    note.value = value;
    note.picture = picture;
    note.edits++;
  }
  // A press on the form's button takes the focus before it sends the answer.
  const focused = get(root, "activeElement") === field || select(root, ":is(button,input):active").length > 0;
  return { edits: note.edits, focused, valueHash: value && note.picture === picture ? 1 : undefined };
}

/** Whether the form has been submitted with what a field or a frame holds now, since the probe first saw that. */
function wasSent(holder: Element, form: Element, notes: Notes): boolean {
  const note = notes.of(holder);
  const held = () => note.heard?.token ?? fieldValue(holder);
  if (note.sent === undefined) {
    note.sent = "";
    const remember = () => {
      note.sent = held();
    };
    notes.listenOn(form, "submit", remember);
  }
  // The same answer may be typed again.
  if (note.sent !== held()) note.sent = "";
  return note.sent !== "";
}

function describeToken(token: string): Partial<Mark> {
  if (!token) return {};
  return { valueHash: token.length < MIN_HASHED ? token.length : hash(token), dotted: token.startsWith(".") };
}

/** The fields that were empty when they were first seen. What a page came with is no proof. */
const emptyAtFirst = (fields: Element[], notes: Notes) =>
  fields.filter((field) => {
    const note = notes.of(field);
    note.prefilled ??= !UNFILLED.test(fieldValue(field));
    return !note.prefilled;
  });

/** The hidden field that a slider or a held button fills. One that holds a position is no proof. */
const gestureField = (around: Element, notes: Notes) =>
  emptyAtFirst(select(around, "input[type=hidden]"), notes).find(
    (field) => !/^([2-9]|\d[\d.,]+)$/.test(fieldValue(field)),
  );

/** The field that the site has put a long value in since the widget first showed. */
function siteField(widget: Element, form: Element, isShown: boolean, plan: Plan, notes: Notes): Element | undefined {
  if (!matches(widget, plan.fieldless.join())) return undefined;
  const fields = select(form, plan.siteFields).filter((field) => isShown || notes.of(field).prefilled === false);
  return emptyAtFirst(fields, notes).find((field) => fieldValue(field).length >= MIN_HASHED);
}

export function describeMatch(match: Match, plan: Plan, notes: Notes): Mark {
  const [element, patterns, prompted] = match;
  const shown = shownOf(element, plan);
  const form = formOf(element);
  const note = notes.of(element);
  const asked = note.heard ?? note.asked ?? askWidget(element);
  const isField = holdsValue(match, plan);
  const isAnswerBox = isField && shown !== "hidden" && matches(element, TEXT_FIELD);
  const ownField =
    prompted?.prompt.answer === "gesture"
      ? gestureField(element, notes)
      : form && siteField(element, form, shown !== "hidden", plan, notes);
  const field = isField && !isAnswerBox ? element : ownField;
  const token = field ? fieldValue(field).replace(UNFILLED, "") : (asked.token ?? "");
  // Friendly Captcha puts details after a tilde.
  const words = [...asked.words, token.split("~")[0] ?? ""].filter((word) => plan.stateWords.includes(word));
  if (isPlaceholder(element, plan)) words.push("not drawn");
  if (ownField) words.push("has own field");
  // Frameworks copy what is typed into the attribute, so only what it held at first sight came with the page.
  note.prefilled ??= prompted?.prompt.prefilled;
  return {
    prompt: prompted && { ...prompted.prompt, prefilled: note.prefilled === true },
    matched: [...patterns, ...words],
    path: notes.pathOf(element),
    shown,
    inForm: form !== undefined,
    form: form && notes.numberOf(form),
    covers: shown === "in_view" && coveringText(element, plan) !== undefined,
    dotted: false,
    sent: ((isField || ownField || note.heard) && form && wasSent(ownField ?? element, form, notes)) || undefined,
    ...(isAnswerBox ? describeAnswer(element, plan, notes) : describeToken(token)),
  };
}
