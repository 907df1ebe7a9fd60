// Reads one document, and keeps the elements that its caller refers to by number.

import type { Container } from "../../generated/Container.js";
import type { Plan } from "../../generated/Plan.js";
import type { Point } from "../../target.js";
import { collect, type DocumentFacts } from "./collect.js";
import { containersOf, describeTarget } from "./controls.js";
import { createNotes, get, matches, rootsOf } from "./dom.js";
import type { Match } from "./marks.js";
import { elementAt, originOf } from "./viewport.js";

/** Frames by their element's number, each with the plan's patterns that its address has. */
export type Listed = [element: number, patterns: string[]][];

export function createReader(page: Document, plan: Plan, key: string, isTop: boolean) {
  const { contentText, littleText, maxDepth } = plan.limits;
  const notes = createNotes(key, maxDepth);
  let kept: Element[] = [];
  let marked: Element[] = [];
  let root: Element | undefined;
  let id = "";
  let firstText: string | undefined;

  const isConnected = (element: Element) => get(element, "isConnected");
  const byNumber = (number: number) =>
    [...kept, ...marked].find((element) => notes.numberOf(element) === number && isConnected(element));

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
      if (!id || (root && current !== root)) id = Math.random().toString(36).slice(2);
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

    /** Keeps the element at a point, or else the focused one. For a frame, `point` is the same point inside it. */
    locate(point?: Point): { number: number; isFrame: boolean; point?: Point; saved?: number } | null {
      const element = elementAt(page, point);
      if (!element) return null;
      const isFrame = matches(element, "iframe,frame");
      const origin = point && isFrame && originOf(element);
      const inner = origin ? { x: point.x - origin.x, y: point.y - origin.y } : undefined;
      return { number: keep(element), isFrame, point: inner };
    },

    describe(number: number) {
      const aimed = byNumber(number);
      if (!aimed) return null;
      const { element, facts } = describeTarget(aimed, plan, notes);
      return { element: facts, containers: containersOf(page, [element], plan, notes) };
    },
  };
}
