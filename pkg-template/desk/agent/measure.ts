// Runs in each frame of the tab. It reads where things are, and never what they hold.

import { elements } from "./elements.js";

const FIELDS =
  "textarea, [contenteditable=''], [contenteditable=true], input:not([type=button], [type=checkbox], [type=color], " +
  "[type=file], [type=image], [type=radio], [type=range], [type=reset], [type=submit], [readonly], [disabled])";
const CONTROLS = "button, input, canvas, iframe, [role=button], [role=slider], [role=checkbox]";

export default function measure() {
  const fields: object[] = [];
  const controls: object[] = [];
  for (const element of elements()) {
    const isField = element.matches(FIELDS);
    if (!isField && !element.matches(CONTROLS)) continue;
    const { x, y, width, height } = element.getBoundingClientRect();
    const inView = x < innerWidth && y < innerHeight && x + width > 0 && y + height > 0;
    if (!inView || width < 2 || height < 2 || getComputedStyle(element).visibility !== "visible") continue;
    controls.push({ x, y, width, height });
    if (isField) fields.push({ x, y, width, height });
  }
  return { fields, controls, touch: navigator.maxTouchPoints > 0, document: performance.timeOrigin };
}
