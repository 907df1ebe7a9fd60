// Runs in each frame of the tab. It reads where things are, and never what they hold.

const FIELDS =
  "textarea, [contenteditable=''], [contenteditable=true], input:not([type=button], [type=checkbox], [type=color], " +
  "[type=file], [type=image], [type=radio], [type=range], [type=reset], [type=submit], [readonly], [disabled])";
const CONTROLS = "button, input, canvas, iframe, [role=button], [role=slider], [role=checkbox]";
const MAX_ELEMENTS = 20_000;

export default function measure() {
  const fields: object[] = [];
  const controls: object[] = [];
  const roots: ParentNode[] = [document];
  let seen = 0;
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (++seen > MAX_ELEMENTS) break;
      if (element.shadowRoot) roots.push(element.shadowRoot);
      const isField = element.matches(FIELDS);
      if (!isField && !element.matches(CONTROLS)) continue;
      const { x, y, width, height } = element.getBoundingClientRect();
      const inView = x < innerWidth && y < innerHeight && x + width > 0 && y + height > 0;
      if (!inView || width < 2 || height < 2 || getComputedStyle(element).visibility !== "visible") continue;
      controls.push({ x, y, width, height });
      if (isField) fields.push({ x, y, width, height });
    }
  }
  return { fields, controls, touch: navigator.maxTouchPoints > 0 };
}
