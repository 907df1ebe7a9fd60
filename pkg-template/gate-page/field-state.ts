// Runs in the page, and says which field an element is and what it holds.

import type { Point } from "../target.js";

export interface FieldState {
  /** With `index`, this finds the element in its frame. */
  selector: string;
  index: number;
  /** Its form's place in the document, or -1. */
  form: number;
  /** An input's type, or else the tag's name. */
  type: string;
  /** Its name, id and `autocomplete`. */
  words: string;
  /** A box's state, a list's chosen values, the number of files, or the text. */
  value: boolean | string[] | number | string;
  isShown: boolean;
}

/** Takes an element, a point, or null for the focus. */
export default function stateOf(given: Element | Point | null): FieldState | undefined {
  let at =
    given && ("x" in given && !("tagName" in given) ? document.elementFromPoint(given.x, given.y) : (given as Element));
  if (!given) for (at = document.activeElement; at?.shadowRoot?.activeElement; ) at = at.shadowRoot.activeElement;
  at = at?.closest("label")?.control ?? at?.closest("button,a") ?? at;
  if (!at || at.matches("body,iframe")) return undefined;
  const field = at as HTMLInputElement & HTMLSelectElement;
  const type = at.localName === "input" ? field.type : field.isContentEditable ? "textarea" : at.localName;
  const isBox = type === "checkbox" || type === "radio";
  let selector = at.localName;
  for (const name of field.name
    ? ["name", "type", isBox || /submit|button/.test(type) ? "value" : ""]
    : ["id", "type"]) {
    const text = name && at.getAttribute(name);
    if (text) selector += `[${name}="${CSS.escape(text)}"]`;
  }
  const chosen = field.selectedOptions && Array.from(field.selectedOptions, (option) => option.value);
  return {
    selector,
    index: Array.from((at.getRootNode() as Document).querySelectorAll(selector)).indexOf(at),
    form: Array.from(document.forms).indexOf(field.form as HTMLFormElement),
    type,
    words: [field.name, at.id, field.autocomplete].join(" "),
    // biome-ignore lint/performance/useDomNodeTextContent: an editor's line breaks are only in its rendered text.
    value: isBox ? field.checked : (chosen ?? field.files?.length ?? field.value ?? field.innerText),
    isShown: at.getClientRects().length > 0,
  };
}
