// What lies over a captcha, such as a cookie banner, and the buttons that dismiss it.

import { ancestorsOf, matches, rectOf, styleOf } from "../../probe/page/dom.js";
import { around, centerOf } from "../boxes.js";
import {
  BUTTONS,
  controlAt,
  everywhere,
  FRAMES,
  isShown,
  isWithin,
  labelOf,
  leadsAway,
  nameOf,
  textOf,
} from "./controls.js";
import { innermostAt } from "./frames.js";
import { inkOf } from "./ink.js";
import { CONSENT, DISMISSES, HARMS } from "./words.js";

const CLOSE_ICONS = "[class*=close i],[id*=close i],[class*=dismiss i],[aria-label*=close i]";

/** The outermost layer that holds `element` and not `below`. */
const layerOver = (element: Element, below: Element) =>
  ancestorsOf(element).findLast((at) => /fixed|absolute|sticky/.test(styleOf(at).position) && !isWithin(below, at));

function isOnTop(element: Element): boolean {
  const hit = innermostAt(centerOf(rectOf(element)));
  return hit !== undefined && isWithin(hit, element);
}

/** `layer` is the banner or dialog that the button is in. */
export function dismisses(button: Element, layer: Element): boolean {
  const label = labelOf(button);
  if (leadsAway(button) || HARMS.test(label)) return false;
  return DISMISSES.test(label) || matches(button, CLOSE_ICONS) || CONSENT.test(`${nameOf(layer)} ${textOf(layer)}`);
}

function coversOf(element: Element): Element[] {
  const box = around(inkOf(element));
  if (!box) return [];
  const { x, y } = centerOf(box);
  const points = [-0.4, 0, 0.4].flatMap((share) => [
    { x: x + share * box.width, y: y + share * box.height },
    { x: x + share * box.width, y: y - share * box.height },
  ]);
  const hits = points.flatMap((point) => innermostAt(point) ?? []).filter((hit) => !isWithin(hit, element));
  return hits.flatMap((hit) => layerOver(hit, element) ?? []);
}

/** The buttons that dismiss whatever covers one of `elements`, and the frames that may hold such buttons. */
export function dismissersOf(elements: Element[]): Element[] {
  const below = elements.find((element) => coversOf(element).length > 0);
  if (!below) return [];
  const covers = elements.flatMap(coversOf);
  // A backdrop is often a sibling of its dialog, or the dialog's own pseudo-element.
  const isBackdrop = (cover: Element) => matches(cover, ":modal") || rectOf(cover).height >= innerHeight * 0.9;
  return everywhere(`${BUTTONS},${CLOSE_ICONS},${FRAMES}`).filter((control) => {
    const layer = isShown(control) && layerOver(control, below);
    if (!layer || !(covers.includes(layer) || (covers.some(isBackdrop) && isOnTop(control)))) return false;
    if (matches(control, FRAMES)) return true;
    // A layer's own class may say "closed" or "dismissible".
    return (
      (matches(control, BUTTONS) || controlAt(control) === control || !textOf(control)[1]) && dismisses(control, layer)
    );
  });
}
