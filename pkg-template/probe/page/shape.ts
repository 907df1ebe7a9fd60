// How much a part of the page shows.

import type { Plan } from "../../generated/Plan.js";
import { call, get, isDisplayed, matches, rectOf, viewportOf } from "./dom.js";

const NOT_TEXT = /^(script|style|noscript|template|textarea|select|svg|iframe)$/;
const MEDIA = /^(img|canvas|video|svg|iframe|frame|embed|object|input|button)$/;
const NOT_FILLED_IN = /^(hidden|submit|button|image|reset|checkbox|radio|range)$/;
const LANDMARKS = "header,nav,footer,[role=banner],[role=navigation],[role=contentinfo]";
/** With more elements than this, a walk that stops early is faster than the browser's own text. */
const HUGE_PAGE = 8000;

export const holdsLittle = (shape: { textLength: number; fields: number }, plan: Plan): boolean =>
  shape.textLength < plan.limits.littleText && shape.fields === 0;

export const isSearchBox = (field: Element, plan: Plan): boolean => matches(field, plan.searchBoxes.join());

/** It is where no scrolling reaches, or has no size. */
function isTrap(field: Element): boolean {
  const [{ right, bottom, width, height }, { pageLeft, pageTop }] = [rectOf(field), viewportOf(field)];
  return right + Math.max(0, pageLeft) <= 0 || bottom + pageTop <= 0 || width * height <= 1;
}

/** Buttons, tick boxes, traps for programs and a site's search box are on walls too. */
const isFilledIn = (field: HTMLInputElement, plan: Plan) =>
  !NOT_FILLED_IN.test(field.type) && !isSearchBox(field, plan) && !isTrap(field);

/** Counts what is visible. Links and fields matter only on a page that is not content. */
export function shapeOf(root: Element | null, plan: Plan) {
  const { contentText } = plan.limits;
  const landmarks = { textLength: 0, links: 0, fields: 0 };
  const shape = { text: "", textLength: 0, links: 0, fields: 0, landmarks, blank: true };
  if (!root || !isDisplayed(root)) return shape;
  // The browser's own text shows most pages to be content far faster than a walk, but it leaves out shadow roots.
  const isHuge = call(root, "getElementsByTagName", "*")[HUGE_PAGE];
  const whole = isHuge ? "" : (get(root as HTMLElement, "innerText") ?? "");
  const text = whole.slice(0, 2 * contentText).replace(/\s\s+/g, " ");
  if (text.length >= contentText) return { ...shape, textLength: text.length, blank: false };

  const widgets = plan.widgets.join();
  const tokens = plan.tokens.join();
  const pending: [node: Node, isInLandmark: boolean][] = [[root, false]];
  for (let entry = pending.pop(); entry && shape.textLength < contentText; entry = pending.pop()) {
    const [node, isInLandmark] = entry;
    const count = (what: keyof typeof landmarks, amount = 1) => {
      shape[what] += amount;
      if (isInLandmark) landmarks[what] += amount;
    };
    const next = node === root ? null : get(node, "nextSibling");
    if (next) pending.push([next, isInLandmark]);
    const type = get(node, "nodeType");
    if (type === 3) {
      const words = (node as Text).data.trim();
      if (words) shape.text += `${words.slice(0, 4 * contentText).replace(/\s+/g, " ")} `;
      count("textLength", shape.text.length - shape.textLength);
    } else if (type === 1 && isDisplayed(node as Element)) {
      const element = node as Element;
      const tag = get(element, "localName");
      const isWidget = matches(element, widgets);
      if (isWidget || MEDIA.test(tag)) shape.blank = false;
      if (tag === "a") count("links");
      const isControl = tag === "input" || tag === "textarea" || tag === "select";
      if (isControl && isFilledIn(element as HTMLInputElement, plan) && !matches(element, tokens)) count("fields");
      if (isWidget || NOT_TEXT.test(tag)) continue;
      for (const child of [get(element, "firstChild"), get(element, "shadowRoot")?.firstChild]) {
        if (child) pending.push([child, isInLandmark || matches(element, LANDMARKS)]);
      }
    }
  }
  if (shape.textLength > 0) shape.blank = false;
  return shape;
}
