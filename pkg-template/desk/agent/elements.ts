const MAX_ELEMENTS = 20_000;

/** Runs in the tab. The document's elements, and those in its open shadow roots. */
export function* elements(): Generator<Element> {
  const roots: ParentNode[] = [document];
  let seen = 0;
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (++seen > MAX_ELEMENTS) return;
      if (element.shadowRoot) roots.push(element.shadowRoot);
      yield element;
    }
  }
}
