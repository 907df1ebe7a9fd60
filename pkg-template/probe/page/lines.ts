// Reads a document as lines of text, to tell what a site says after a form is sent. src/form/signs.rs weighs them.

import type { LineStyle } from "../../generated/LineStyle.js";
import type { PageLine } from "../../generated/PageLine.js";
import { ancestorsOf, call, get, hash, isDisplayed, matches, type Notes, rootsOf, select, styleOf } from "./dom.js";
import { FIELD, isPrompted, keyed, type PageForm } from "./forms.js";

const named = (words: string) => words.split(" ").map((word) => `[class*=${word} i],[id*=${word} i]`);
const STYLES: [LineStyle, string][] = [
  ["error", `${named("error invalid danger fail not-valid")}`],
  ["success", `${named("success")}`],
  ["alert", `[role=alert],[role=status],[aria-live],${named("alert warning notice flash toast notification")}`],
];
const MARKED = STYLES.map(([, selector]) => selector).join();
const INLINE = "a,b,i,u,em,strong,span,small,code,sup,sub,bdi,abbr,mark,time";
const roles = (names: string) => names.split(" ").map((name) => `[role=${name}]`);
/** A page's controls say nothing of an outcome, and its scripts draw them at any time. */
const UNREAD = `script,style,noscript,template,textarea,select,svg,nav,button,${roles("navigation button toolbar menu tab")}`;
const INVALID = "[aria-invalid=true],.is-invalid,.invalid,.error,.has-error";
const MAX_NODES = 4000;
/** In forms and messages, and again in the rest. */
const MAX_LINES = 160;
const MAX_REPORTED = 64;
const MAX_TEXT = 200;

interface Line {
  element: Element;
  text: string;
}

/** A clock or a count makes no line new. */
const keyOf = (text: string) => (hash(text.replace(/\d+/g, "0")) % 36 ** 4).toString(36);

function linesOf(page: Document): Line[] {
  const lines: Line[] = [];
  let count = 0;
  for (const root of rootsOf(page)) {
    const walker = call(page, "createTreeWalker", root === page ? (get(page, "body") ?? page) : root, 4);
    for (let node = walker.nextNode(); node && count++ < MAX_NODES; node = walker.nextNode()) {
      let element = node.parentElement;
      const text = (node as Text).data.slice(0, 4 * MAX_TEXT);
      if (!element || !text.trim() || call(element, "closest", UNREAD) || !isDisplayed(element)) continue;
      while (matches(element, INLINE) && !matches(element, MARKED)) {
        const around: HTMLElement | null = element.parentElement;
        if (!around) break;
        element = around;
      }
      const last = lines.at(-1);
      if (last?.element === element) last.text += ` ${text}`;
      else lines.push({ element, text });
    }
  }
  const worded = lines.filter((line) => /\p{L}/u.test(line.text));
  for (const line of worded) line.text = line.text.replace(/\s+/g, " ").trim().slice(0, MAX_TEXT);
  const isNear = (line: Line) => call(line.element, "closest", `form,${MARKED}`) !== null;
  return [worded.filter(isNear), worded.filter((line) => !isNear(line))].flatMap((part) => {
    // What is past the limit is one line, which is new if any of it is.
    const rest = part.splice(MAX_LINES);
    const key = keyOf(rest.map(({ text }) => keyOf(text)).join()).replace(/\d/g, (digit) => "zyxwvutsrq"[+digit] ?? "");
    return rest[0] ? [...part, { element: get(page, "documentElement"), text: key }] : part;
  });
}

/** What the document says now, in a form that `newsIn` takes. */
export const keysOf = (page: Document): string[] =>
  linesOf(page)
    .map(({ text }) => keyOf(text))
    .filter((key, index, keys) => keys.indexOf(key) === index);

/** A wrapper around several fields, or around much else, marks no message. */
function markOf(element: Element): { style: LineStyle; marked?: Element } {
  const isSmall = (at: Element) => select(at, FIELD).length < 2 && !matches(at, "html,body,main,form");
  const around = ancestorsOf(element).slice(0, 6);
  for (const [style, selector] of STYLES) {
    const marked = around.find((at) => matches(at, selector) && isSmall(at));
    if (marked) return { style, marked };
  }
  const [red = 0, green = 0, blue = 0] = styleOf(element).color.match(/\d+/g)?.map(Number) ?? [];
  return { style: red > 150 && green < 90 && blue < 90 ? "alert" : "plain" };
}

function placeOf(element: Element, own: PageForm): Pick<PageLine, "place" | "field"> {
  const { element: form, marks } = own;
  const fields = keyed(own);
  for (const at of ancestorsOf(element)) {
    if (at === form) return { place: "form" };
    if (matches(at, "body") || (form && call(at, "contains", form))) break;
    const [first, second] = fields.filter(([, field]) => call(at, "contains", field));
    const hasCaptcha = marks.some(([mark]) => call(at, "contains", mark));
    const isMixed = second || (first && hasCaptcha && !isPrompted(first[1], own));
    if (isMixed) return { place: form && !call(form, "contains", at) ? "page" : "form" };
    if (first) return { place: "field", field: first[0] };
    if (hasCaptcha) return { place: "captcha" };
  }
  return { place: "page" };
}

/** The lines that are not among `known`, or that are marked as messages. `bornAt` is when the document came. */
export function newsIn(
  page: Document,
  form: PageForm,
  known: string[] | null,
  bornAt: number,
  notes: Notes,
): PageLine[] {
  const shownAt = (element: Element) =>
    Math.max(bornAt, ...ancestorsOf(element).map((at) => notes.of(at).changedAt ?? 0));
  const news = linesOf(page).flatMap(({ element, text }): PageLine[] => {
    const isNew = known !== null && !known.includes(keyOf(text));
    if (!isNew && !call(element, "closest", MARKED)) return [];
    const { style } = markOf(element);
    if (!isNew && style === "plain") return [];
    return [{ text, isNew, style, shownAt: shownAt(element), ...placeOf(element, form) }];
  });
  const boxes = form.marks.flatMap(([mark]) => (matches(mark, `:is(${FIELD}):is(${INVALID})`) ? [mark] : []));
  const marks = boxes.map(
    (box): PageLine => ({ text: "", isNew: false, style: "error", shownAt: shownAt(box), ...placeOf(box, form) }),
  );
  const messages = news.filter(({ style }) => style !== "plain");
  return [...marks, ...messages, ...news.filter((line) => !messages.includes(line))].slice(0, MAX_REPORTED);
}

/** Notes when each element is drawn or changed, so that an error that only stays is told from one that is shown anew. */
export function noteChanges(records: MutationRecord[], notes: Notes): void {
  const now = Date.now();
  for (const { type, target, addedNodes } of records.slice(0, MAX_NODES)) {
    for (const node of type === "childList" ? [...addedNodes] : [target]) {
      const element = get(node, "nodeType") === 1 ? (node as Element) : node.parentElement;
      // A class on the form, such as "sending", shows none of its messages.
      const isWide = element && (type === "attributes" || node !== element) && call(element, "querySelector", FIELD);
      if (element && !isWide) notes.of(element).changedAt = now;
    }
  }
}
