// Where an element is, and whether it shows.

import type { Plan } from "../../generated/Plan.js";
import type { Shown } from "../../generated/Shown.js";
import { ancestorsOf, call, get, isDisplayed, matches, rectOf, select, styleOf, viewportOf } from "./dom.js";
import { holdsLittle, shapeOf } from "./shape.js";

const isSizeable = (box: DOMRect, { limits }: Plan) => box.width >= limits.minSize && box.height >= limits.minSize;

const overlaps = (box: DOMRect, left: number, top: number, right: number, bottom: number) =>
  Math.min(box.right, right) - Math.max(box.left, left) > 1 &&
  Math.min(box.bottom, bottom) - Math.max(box.top, top) > 1;

const childrenOf = (element: Element) => [...get(element, "children"), ...(get(element, "shadowRoot")?.children ?? [])];

/** A wrapper has no box of its own when it is `display: contents`, or its content floats. Then a child stands for it. */
export function drawnPartOf(element: Element, plan: Plan): Element | undefined {
  if (isSizeable(rectOf(element), plan)) return element;
  if (styleOf(element).overflow !== "visible") return undefined;
  // The last, because a backdrop comes before what it sets off.
  return childrenOf(element)
    .filter((child) => isSizeable(rectOf(child), plan))
    .pop();
}

/** Whether it is a container that its widget has not been drawn in yet. */
export const isPlaceholder = (element: Element, plan: Plan): boolean =>
  matches(element, plan.placeholders.join()) && childrenOf(element).length === 0 && !drawnPartOf(element, plan);

/** A hidden field has no box. A parent with nothing else in it has that of the closed shadow root which it hosts. */
function hostShown(field: Element, plan: Plan): Shown {
  const host = field.parentElement;
  if (!host || get(host, "textContent")?.trim() || select(host, ":not(div,iframe,input[type=hidden])")[0]) {
    return "hidden";
  }
  return rectOf(host).height >= plan.limits.minWidgetHeight ? shownOf(host, plan) : "hidden";
}

export function shownOf(element: Element, plan: Plan): Shown {
  if (matches(element, "input[type=hidden]")) return hostShown(element, plan);
  const { minSize, minPictureWidth } = plan.limits;
  if (isPlaceholder(element, plan)) {
    // A frame is not displayed until it has loaded.
    const place = matches(element, "iframe") ? (element.parentElement ?? element) : element;
    const { left, top } = rectOf(place);
    return shownAt(place, { left, top, right: left + minSize, bottom: top + minSize } as DOMRect, plan);
  }
  const drawn = drawnPartOf(element, plan);
  if (!drawn) return "hidden";
  const box = rectOf(drawn);
  return matches(element, "img,svg,canvas") && box.width < minPictureWidth ? "hidden" : shownAt(drawn, box, plan);
}

function shownAt(element: Element, box: DOMRect, plan: Plan): Shown {
  if (styleOf(element).visibility !== "visible" || !isDisplayed(element)) return "hidden";
  let fixed = false;
  let escapesClip = false;
  let scrolls = false;
  let scrolledAway = false;
  for (const at of ancestorsOf(element)) {
    const style = styleOf(at);
    if (+style.opacity < 0.05) return "hidden";
    if (style.position !== "static") escapesClip = false;
    const clips = style.overflow !== "visible" && style.display !== "contents" && !matches(at, "html,body");
    if (clips && at !== element && !fixed && !escapesClip) {
      const clip = rectOf(at);
      const outside = !overlaps(box, clip.left, clip.top, clip.right, clip.bottom);
      const canScroll = /auto|scroll/.test(style.overflow) && isSizeable(clip, plan);
      if (outside && !canScroll && !scrolls) return "hidden";
      scrolledAway ||= outside;
      scrolls ||= outside && canScroll;
    }
    fixed ||= style.position === "fixed";
    escapesClip ||= style.position === "absolute";
  }
  const view = viewportOf(element);
  if (!scrolledAway && overlaps(box, 0, 0, view.width, view.height)) return "in_view";
  const parked = fixed || box.bottom + view.pageTop <= 0 || box.right + Math.max(0, view.pageLeft) <= 0;
  return parked && !scrolls ? "hidden" : "out_of_view";
}

/** The text of the layer that the element is in, if that layer covers the page and holds little else. */
export function coveringText(element: Element, plan: Plan): string | undefined {
  const view = viewportOf(element);
  const share = plan.limits.coveringPercent / 100;
  const fills = (at: Element) => {
    const { width, height } = rectOf(at);
    return width >= view.width * share && height >= view.height * share;
  };
  const isFixed = (at: Element) => styleOf(at).position === "fixed";
  const layer = ancestorsOf(element).find(isFixed);
  if (!layer) return undefined;
  const corner = call(get(element, "ownerDocument"), "elementFromPoint", 2, view.height - 2);
  const hasBackdrop = corner && isFixed(corner) && fills(corner) && !get(corner, "firstElementChild");
  if (!fills(layer) && !hasBackdrop && !matches(layer, "dialog")) return undefined;
  const shape = shapeOf(layer, plan);
  return holdsLittle(shape, plan) ? shape.text : undefined;
}
