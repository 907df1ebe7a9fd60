// The frames and closed shadow roots of this document. Scripts can't list them, so the agent's side hands them in.

import { call, get, matches, rectOf, styleOf } from "../../probe/page/dom.js";
import type { Point } from "../../target.js";
import type { Placement } from "./contract.js";
import { FRAMES } from "./controls.js";

const known = new Map<Element, { id: string; url: string }>();
/** By host. `undefined` for an element that was found to have none. */
const closedRoots = new WeakMap<Element, ShadowRoot | undefined>();

export function noteFrame(element: Element, id: string, url: string): void {
  known.set(element, { id, url });
  for (let root = call(element, "getRootNode"); root instanceof ShadowRoot; root = call(root.host, "getRootNode")) {
    closedRoots.set(root.host, root);
  }
}

export function noteRoot(host: Element, root?: ShadowRoot): void {
  closedRoots.set(host, root);
}

export const mayHideRoot = (element: Element) =>
  !closedRoots.has(element) && !matches(element, `input,textarea,select,button,a,html,${FRAMES}`);

export function knownFrames(): Map<Element, { id: string; url: string }> {
  for (const element of known.keys()) if (!element.isConnected) known.delete(element);
  return known;
}

export const shadowOf = (host: Element) => get(host, "shadowRoot") ?? closedRoots.get(host);

/** The innermost element at a point, or else the focused one. */
export function innermostAt(point?: Point): Element | undefined {
  let element: Element | undefined;
  for (let root: Document | ShadowRoot | undefined = document; root; root = shadowOf(element)) {
    const inner: Element | null = point ? call(root, "elementFromPoint", point.x, point.y) : get(root, "activeElement");
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

/** Sites shrink a widget with a transform to make it fit. */
export function placementOf(frame: Element): Placement {
  const { left, top, width } = rectOf(frame);
  const { paddingLeft, paddingTop } = styleOf(frame);
  const scale = width / (frame as HTMLElement).offsetWidth || 1;
  return {
    x: left + (frame.clientLeft + Number.parseFloat(paddingLeft)) * scale,
    y: top + (frame.clientTop + Number.parseFloat(paddingTop)) * scale,
    scale,
  };
}
