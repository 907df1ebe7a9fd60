// A toolset's element refs mean nothing outside its own process. Its snapshots give each ref a role and a name,
// and those make a selector that the gate's own connection can resolve.

const QUOTED_NAME = String.raw`(?<name>"(?:[^"\\\n]|\\.){1,300}")`;
const LINE_FORMATS = [
  // @playwright/mcp: - button "Send" [active] [ref=f2e5]. The part before e names a frame's document.
  String.raw`^ *- (?<role>[a-z]+) ${QUOTED_NAME}(?: \[[\w=-]+\]){0,8} \[ref=(?<ref>(?<frame>f\d+)?e\d+)\]`,
  // browser-loop: button "Send" [e5]
  String.raw`^ *(?<role>[a-z]+) ${QUOTED_NAME} \[(?<ref>e\d+)\]`,
  // chrome-devtools-mcp: uid=1_5 button "Send"
  String.raw`^ *uid=(?<ref>\d+_\d+) (?<role>[a-z]+) ${QUOTED_NAME}`,
].map((source) => new RegExp(source, "gm"));
const FIRST_FRAME = /\[ref=(f\d+)?e\d+\]/;
const ANY_REF = /\[ref=((?:f\d+)?e\d+)\]|\[(e\d+)\]|uid=(\d+_\d+)/g;
const MAX_REFS = 5_000;

export class SnapshotRefs {
  readonly #selectors = new Map<string, string>();

  /** `undefined` for a ref that no snapshot has named, or that shared its role and name with another. */
  selectorOf(ref: string): string | undefined {
    return this.#selectors.get(ref);
  }

  read(text: string): void {
    // A ref may be reused for an element that has no name.
    for (const [, ...refs] of text.matchAll(ANY_REF)) this.#selectors.delete(refs.join(""));

    // A snapshot starts in the top document, and a selector finds nothing in a frame below it.
    const topFrame = FIRST_FRAME.exec(text)?.[1];
    const refsBySelector = new Map<string, Set<string>>();
    for (const { groups = {} } of LINE_FORMATS.flatMap((format) => [...text.matchAll(format)])) {
      if (groups.frame !== topFrame) continue;
      const selector = `role=${groups.role}[name=${groups.name}s]`;
      refsBySelector.set(selector, (refsBySelector.get(selector) ?? new Set<string>()).add(groups.ref as string));
    }
    for (const [selector, refs] of refsBySelector) {
      if (refs.size > 1) continue;
      for (const ref of refs) this.#selectors.set(ref, selector);
    }
    for (const ref of this.#selectors.keys()) {
      if (this.#selectors.size <= MAX_REFS) break;
      this.#selectors.delete(ref);
    }
  }

  /** A new document numbers its elements afresh. */
  clear(): void {
    this.#selectors.clear();
  }
}
