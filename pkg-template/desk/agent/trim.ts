// Runs in the tab. A captcha's element is often a block as wide as the page, with a small widget at one side.

import type { Box } from "../../contracts.js";
import { around } from "../boxes.js";
import { elements } from "./elements.js";

/** The part of `box` that has something narrower than it. */
export default function trim(box: Box): Box | undefined {
  const inside: Box[] = [];
  for (const element of elements()) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const fits =
      x >= box.x - 1 && y >= box.y - 1 && x + width <= box.x + box.width + 1 && y + height <= box.y + box.height + 1;
    if (fits && width > 1 && height > 1 && width < box.width * 0.9) inside.push({ x, y, width, height });
  }
  return around(inside);
}
