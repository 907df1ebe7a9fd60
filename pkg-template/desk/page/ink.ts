// Where an element draws something. Its own box is often as wide as the page, which would keep a phone from zooming in.

import type { Box } from "../../contracts.js";
import { get, matches, rectOf, styleOf } from "../../probe/page/dom.js";
import { FIELDS, FRAMES, isShown } from "./controls.js";
import { shadowOf } from "./frames.js";

/** A phone shows this much of a page at a size that can be read. */
export const READABLE = { width: 640, height: 720 };
/** An element up to this width is taken whole. */
const NARROW_PX = 420;
/** Of a long field, the start is enough. */
const FIELD_PX = 300;
const MAX_NODES = 500;

export const boxOf = ({ x, y, width, height }: Box): Box => ({ x, y, width, height });

/** Its document says which part of it matters. */
export const isWideFrame = (element: Element) => matches(element, FRAMES) && rectOf(element).width > READABLE.width;

/** The box of an inline element leaves out the blocks and the tall pictures in it. */
const isInline = (element: Element) => styleOf(element).display === "inline";

function linesOf(text: Text): Box[] {
  if (!text.data.trim() || !text.parentElement || !isShown(text.parentElement)) return [];
  const range = new Range();
  range.selectNodeContents(text);
  return [...range.getClientRects()].map(boxOf);
}

/** The boxes of the element's lines of text, pictures and narrow parts. */
export function inkOf(element: Element): Box[] {
  const boxes: Box[] = [];
  const nodes: Node[] = [element];
  for (const node of nodes) {
    if (node instanceof Text) boxes.push(...linesOf(node));
    if (!(node instanceof Element) || isWideFrame(node) || styleOf(node).display === "none") continue;
    const box = boxOf(rectOf(node));
    const isWhole = matches(node, `img,canvas,svg,video,${FRAMES}`) || (box.width <= NARROW_PX && !isInline(node));
    if (isWhole && isShown(node)) boxes.push(box);
    else if (matches(node, `${FIELDS},button,input`) && isShown(node)) boxes.push({ ...box, width: FIELD_PX });
    else nodes.push(...[...get(shadowOf(node) ?? node, "childNodes")].slice(0, Math.max(MAX_NODES - nodes.length, 0)));
  }
  return boxes;
}
