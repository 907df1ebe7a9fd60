// Reads one document, and keeps the elements that its caller refers to by number.

import type { Container } from "../../generated/Container.js";
import type { Plan } from "../../generated/Plan.js";
import type { Point } from "../../target.js";
import { collect, type DocumentFacts } from "./collect.js";
import { containersOf, describeTarget } from "./controls.js";
import { createNotes, get, matches, rootsOf } from "./dom.js";
import type { Match } from "./marks.js";
import { elementAt, originOf, saveFocus, saveScroll } from "./viewport.js";

/** Frames by their element's number, each with the plan's patterns that its address has. */
export type Listed = [element: number, patterns: string[]][];

/** How many of the latest saved positions can be restored. */
const MAX_SAVED = 256;

/** Pages that are under test often seed `Math.random`. */
const randomId = (page: Document) => `${get(page, "defaultView")?.crypto.getRandomValues(new Uint32Array(2))}`;

export function createReader(page: Document, plan: Plan, key: string, isTop: boolean) {
  const { contentText, littleText, maxDepth } = plan.limits;
  const notes = createNotes(key, maxDepth);
  const restorers: (() => void)[] = [];
  let saves = 0;
  let kept: Element[] = [];
  let marked: Element[] = [];
  let root: Element | undefined;
  let id = "";
  let firstText: string | undefined;

  const isConnected = (element: Element) => get(element, "isConnected");
  const byNumber = (number: number) =>
    // A widget in a closed shadow root is known by the element around its field.
    [...kept, ...marked, ...marked.flatMap((element) => get(element, "parentElement") ?? [])].find(
      (element) => notes.numberOf(element) === number && isConnected(element),
    );

  /** Whether scripts have replaced most of the text that the document came with, or added a page's worth. */
  function isRewritten({ text, textLength, loading }: DocumentFacts): boolean {
    if (loading || (firstText === undefined && textLength >= contentText)) return false;
    firstText ??= text;
    const words = firstText.split(" ").filter((word) => word);
    const keptWords = words.filter((word) => text.includes(word));
    return 2 * keptWords.length < words.length || textLength > firstText.length + littleText;
  }

  /** Gives the element a number that later calls can use. */
  function keep(element: Element): number {
    kept = [...kept.filter((other) => other !== element && isConnected(other)), element];
    return notes.numberOf(element);
  }

  return {
    byNumber,
    keep,

    collect(listed: Listed, roots = rootsOf(page)) {
      // `document.open` keeps the Document, and starts a new root.
      const current = get(page, "documentElement");
      if (!id || (root && current !== root)) id = randomId(page);
      root = current;
      const frames = listed.flatMap(([number, patterns]): Match[] => {
        const frame = byNumber(number);
        return frame ? [[frame, patterns]] : [];
      });
      const { facts, found } = collect(roots, plan, notes, frames, isTop);
      facts.document = id;
      facts.rewritten = isTop && isRewritten(facts);
      marked = [...(facts.hasCaptcha ? found : []), ...frames].map(([element]) => element);
      return { facts, found };
    },

    /** Those around the captchas and frames that were last collected. */
    containers: (): Container[] => (marked[0] ? containersOf(page, marked, plan, notes) : []),

    /**
     * Keeps the element at a point and saves the scrolling, or else keeps the focused one and saves the focus.
     * For a frame, `point` is the same point inside it.
     */
    locate(point?: Point): { number: number; isFrame: boolean; point?: Point; saved: number } | null {
      const element = elementAt(page, point);
      if (!element) return null;
      const isFrame = matches(element, "iframe,frame");
      const origin = point && isFrame && originOf(element);
      const inner = origin ? { x: point.x - origin.x, y: point.y - origin.y } : undefined;
      restorers[++saves % MAX_SAVED] = point ? saveScroll(element) : saveFocus(element);
      return { number: keep(element), isFrame, point: inner, saved: saves };
    },

    restore(saved: number): true {
      if (saves - saved < MAX_SAVED) restorers[saved % MAX_SAVED]?.();
      return true;
    },

    describe(number: number) {
      const aimed = byNumber(number);
      if (!aimed) return null;
      const { element, facts } = describeTarget(aimed, plan, notes);
      return { element: facts, containers: containersOf(page, [element], plan, notes) };
    },
  };
}
