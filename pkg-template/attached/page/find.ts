// Runs in a page's frame, and finds the element that a tool in another process has described. In doubt it finds none.

import type { Box } from "../../contracts.js";

export type Query =
  /** Each step is a child's index. With `s` before it, the child is in the shadow root. */
  | { by: "path"; timeOrigin: number; steps: string[] }
  | { by: "box"; box: Box }
  /** A negative index counts from the end. */
  | { by: "selector"; selector: string; index: number }
  /** One of those that `selector` gives, by what it says. */
  | { by: "words"; selector: string; words: string; exact: boolean };

function everyElement(root: Document | ShadowRoot): Element[] {
  return [...root.querySelectorAll("*")].flatMap((one) =>
    one.shadowRoot ? [one, ...everyElement(one.shadowRoot)] : one,
  );
}

function atPath(steps: string[]): Element | undefined {
  // A form's fields can hide its own properties, and they can't hide a selector.
  let element: Element | undefined;
  for (const step of steps) {
    const root = step.startsWith("s") ? element?.shadowRoot : (element ?? document);
    const first = root?.querySelector("*");
    element = first ?? undefined;
    for (let index = Number(step.replace("s", "")); index > 0; index--)
      element = element?.nextElementSibling ?? undefined;
    if (!element) return undefined;
  }
  return element;
}

/** A wrapper or a caption may have its control's box. A click reaches the innermost. */
function withBox(box: Box): Element | undefined {
  const sides = ["x", "y", "width", "height"] as const;
  return everyElement(document).findLast((element) => {
    const own = element.getBoundingClientRect();
    return sides.every((side) => Math.abs(own[side] - box[side]) < 0.5);
  });
}

function namesOf(element: Element): string[] {
  const { labels, value, type } = element as HTMLInputElement;
  const attributes = ["aria-label", "placeholder", "alt", "title"].map((name) => element.getAttribute(name));
  const captions = [element, ...(labels ?? [])].map((one) => one.textContent);
  const names = [...attributes, ...captions, /^(submit|button|reset)$/.test(type) ? value : ""];
  return names.map((name) => (name ?? "").replace(/\s+/g, " ").trim());
}

function withWords(selector: string, words: string, exact: boolean): Element | undefined {
  const fits = (name: string) => (exact ? name === words : name.toLowerCase().includes(words.toLowerCase()));
  const found = [...document.querySelectorAll(selector)].filter(
    (element) => element.getClientRects().length > 0 && namesOf(element).some(fits),
  );
  const innermost = found.filter((element, index) => !element.contains(found[index + 1] ?? null));
  return innermost.length === 1 ? innermost[0] : undefined;
}

export default function find(query: Query): Element | undefined {
  switch (query.by) {
    case "path":
      return performance.timeOrigin === query.timeOrigin ? atPath(query.steps) : undefined;
    case "box":
      return withBox(query.box);
    case "selector":
      return [...document.querySelectorAll(query.selector)].at(query.index);
    case "words":
      return withWords(query.selector, query.words, query.exact);
  }
}
