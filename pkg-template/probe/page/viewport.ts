// Points, the focus and scrolling. These are the only things that the probe ever changes, and only when asked to.

import type { Box } from "../../contracts.js";
import type { Point } from "../../target.js";
import { ancestorsOf, call, get, matches, type Root, rectOf, styleOf, viewportOf, windowOf } from "./dom.js";

/** The element at a point, or else the focused one, inside any open shadow roots. */
export function elementAt(page: Document, point?: Point): Element | undefined {
  let element: Element | undefined;
  for (let root: Root | null = page; root; root = get(element, "shadowRoot")) {
    const inner: Element | null = point ? call(root, "elementFromPoint", point.x, point.y) : get(root, "activeElement");
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

/** Where a frame's document begins in the viewport around it. */
export function originOf(frame: Element): Point {
  const { left, top } = rectOf(frame);
  const { paddingLeft, paddingTop } = styleOf(frame);
  return {
    x: left + frame.clientLeft + +paddingLeft.slice(0, -2),
    y: top + frame.clientTop + +paddingTop.slice(0, -2),
  };
}

const scrollBy = (element: Element, top: number) => windowOf(element).scrollBy({ top, behavior: "instant" });

/** Returns a function that scrolls the element back to where it is now in the viewport. */
export function saveScroll(element: Element): () => void {
  const saved = ancestorsOf(element).map((at) => ({ at, left: get(at, "scrollLeft"), top: get(at, "scrollTop") }));
  const before = rectOf(element);
  return () => {
    for (const { at, left, top } of saved) {
      (get(at, "scrollTo") as (options: ScrollToOptions) => void).call(at, { left, top, behavior: "instant" });
    }
    // A solved widget may have changed its height, and moved what is below it.
    const after = rectOf(element);
    if (after.height > 0) scrollBy(element, after.y - before.y);
  };
}

export function saveFocus(element: Element): () => void {
  return () => {
    if (matches(element, "body")) (elementAt(get(element, "ownerDocument")) as HTMLElement | undefined)?.blur();
    else call(element as HTMLElement, "focus", { preventScroll: true });
  };
}

/** Scrolls the element into view, or the part of a frame given as `inner`, and gives its box. */
export function reveal(element: Element, inner: Box | undefined, isInFrame: boolean): Box {
  const view = viewportOf(element);
  function measure(): Box {
    const { x, y, width, height } = rectOf(element);
    if (!inner) return { x, y, width, height };
    const origin = originOf(element);
    return { ...inner, x: origin.x + inner.x, y: origin.y + inner.y };
  }
  const isOutside = ({ y, height }: Box) => y < 0 || y + height > view.height;
  // A frame's scrolling reaches the page around it a moment later. If both aim at the middle, they agree.
  const block = inner || isInFrame || isOutside(measure()) ? "center" : "nearest";
  call(element, "scrollIntoView", { block, inline: "nearest", behavior: "instant" });
  const box = measure();
  if (inner) scrollBy(element, box.y - (view.height - box.height) / 2);
  return measure();
}
