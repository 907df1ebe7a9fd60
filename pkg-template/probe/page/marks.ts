// Finds the elements that match the plan, and describes them. A field's value never leaves the page.

import type { Mark } from "../../generated/Mark.js";
import type { Plan } from "../../generated/Plan.js";
import { patternsIn } from "../patterns.js";
import { ancestorsOf, call, formOf, get, hash, isDisplayed, matches, type Notes, type Root, select } from "./dom.js";
import { coveringText, isPlaceholder, shownOf } from "./layout.js";
import askWidget from "./own-world.js";
import { isSearchBox } from "./shape.js";

export type Match = [element: Element, patterns: string[]];

const TEXT_FIELD = "input:is(:not([type]),[type=text i],[type=tel i],[type=number i]):not([readonly])";
const ANSWER_NAME = /code|answer|verif|guess|secur|char/i;
/** How many levels above a picture its answer box may be. */
const ANSWER_REACH = 4;
/** Shorter than this, a value could be guessed from its hash. */
const MIN_HASHED = 16;

export const precedes = (one: Element, other: Element): boolean =>
  (call(one, "compareDocumentPosition", other) & 4) > 0;

/** The text field that is nearest to a picture, unless one that is named as an answer box is as near. */
function answerBoxOf(picture: Element, plan: Plan): Element | undefined {
  for (const around of ancestorsOf(picture).slice(1, 1 + ANSWER_REACH)) {
    const fields = select<HTMLInputElement>(around, TEXT_FIELD).filter((one) => isDisplayed(one) && !isSearchBox(one));
    if (fields.some((field) => matches(field, plan.tokens.join()))) return undefined;
    const named = fields.filter((field) => ANSWER_NAME.test(`${field.name} ${field.id}`));
    const likely = named.length > 0 ? named : fields;
    const field = likely.find((one) => precedes(picture, one)) ?? likely.pop();
    if (field || matches(around, "form")) return field;
  }
  return undefined;
}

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
  const hasCaptcha = found.length > 0;
  for (const root of hasCaptcha ? roots : []) search(root, plan.details);
  for (const [element, patterns] of [...found]) {
    const isPicture = patterns.some((pattern) => plan.pictures.includes(pattern));
    const field = isPicture && shownOf(element, plan) !== "hidden" && answerBoxOf(element, plan);
    if (field) add(field, "beside picture");
  }
  if (isShort) search(roots[0] as Root, plan.shortPageElements, maxAlike);
  return { hasCaptcha, found: found.sort(([one], [other]) => (precedes(one, other) ? -1 : 1)) };
}

export const holdsValue = ([, patterns]: Match, plan: Plan): boolean =>
  patterns.some((pattern) => pattern === "beside picture" || plan.tokens.includes(pattern));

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

/** Whether the field's form has been submitted with its present value, since the probe first saw it. */
function wasSent(field: Element, form: Element, notes: Notes): boolean {
  const note = notes.of(field);
  if (note.sent === undefined) {
    note.sent = "";
    const remember = () => {
      note.sent = fieldValue(field);
    };
    call(form, "addEventListener", "submit", remember, true);
  }
  // The same answer may be typed again.
  if (note.sent !== fieldValue(field)) note.sent = "";
  return note.sent !== "";
}

function describeToken(token: string): Partial<Mark> {
  if (!token) return {};
  return { valueHash: token.length < MIN_HASHED ? token.length : hash(token), dotted: token.startsWith(".") };
}

export function describeMatch(match: Match, plan: Plan, notes: Notes): Mark {
  const [element, patterns] = match;
  const shown = shownOf(element, plan);
  const form = formOf(element);
  const asked = notes.of(element).asked ?? askWidget(element);
  const isField = holdsValue(match, plan);
  const isAnswerBox = isField && shown !== "hidden" && matches(element, TEXT_FIELD);
  const token = isField && !isAnswerBox ? fieldValue(element) : (asked.token ?? "");
  // Friendly Captcha puts details after a tilde.
  const words = [...asked.words, token.split("~")[0] ?? ""].filter((word) => plan.stateWords.includes(word));
  if (isPlaceholder(element, plan)) words.push("not drawn");
  return {
    matched: [...patterns, ...words],
    path: notes.pathOf(element),
    shown,
    inForm: form !== undefined,
    form: form && notes.numberOf(form),
    covers: shown === "in_view" && coveringText(element, plan) !== undefined,
    dotted: false,
    sent: (isField && form && wasSent(element, form, notes)) || undefined,
    ...(isAnswerBox ? describeAnswer(element, plan, notes) : describeToken(token)),
  };
}
