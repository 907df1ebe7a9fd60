// Reads one document, and keeps the elements that its caller refers to by number.

import type { Box } from "../../contracts.js";
import type { Container } from "../../generated/Container.js";
import type { Plan } from "../../generated/Plan.js";
import type { Point } from "../../target.js";
import { askedIn } from "./ask.js";
import { collect, type DocumentFacts } from "./collect.js";
import { buttonNameOf, containersOf, describeTarget } from "./controls.js";
import { call, createNotes, get, matches, rectOf, rootsOf, select } from "./dom.js";
import type { Match } from "./marks.js";
import { hearVendors } from "./messages.js";
import { ASKED } from "./own-world.js";
import type { ReadRequest } from "./probe.js";
import type { Scope } from "./scope.js";
import { elementAt, originOf, saveFocus, saveScroll } from "./viewport.js";

/** Frames by their element's number, each with the plan's patterns that its address has. */
export type Listed = [element: number, patterns: string[]][];

/** How many of the latest saved positions can be restored. */
const MAX_SAVED = 256;

/** Pages that are under test often seed `Math.random`. */
const randomId = (page: Document) => `${get(page, "defaultView")?.crypto.getRandomValues(new Uint32Array(2))}`;

function matchesOf(page: Document, selector: string): Element[] {
  const path = /^(?:xpath=|(?=\(*\/))(.*)/s.exec(selector)?.[1];
  if (!path) return rootsOf(page).flatMap((root) => select(root, selector));
  const nodes = call(page, "evaluate", path, page, null, 7);
  return [0, 1].flatMap((index) => (nodes.snapshotItem(index) as Element | null) ?? []);
}

export function createReader(scope: Scope, plan: Plan, isTop: boolean) {
  const { page } = scope;
  const { contentText, littleText, maxDepth } = plan.limits;
  const notes = { ...createNotes(randomId(page), maxDepth), listenOn: scope.listenOn };
  const heardFrom = hearVendors(scope, plan);
  const restorers: (() => void)[] = [];
  const expected: string[] = [];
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

  /** Takes what the widgets' own scripts have said. If the page has changed since, the next reading has it. */
  function takeAnswers(answers: Required<ReadRequest>["answers"]): void {
    const asked = askedIn(page);
    if (asked.length !== answers.length) return;
    for (const [index, element] of asked.entries()) notes.of(element).asked = answers[index];
  }

  return {
    notes,
    byNumber,
    keep,

    collect({ listed, answers }: Pick<ReadRequest, "listed" | "answers">, roots = rootsOf(page)) {
      // `document.open` keeps the Document, and starts a new root.
      const current = get(page, "documentElement");
      if (!id || (root && current !== root)) id = randomId(page);
      root = current;
      if (answers) takeAnswers(answers);
      const frames = listed.flatMap(([number, patterns]): Match[] => {
        const frame = byNumber(number);
        if (frame) notes.of(frame).heard = heardFrom(frame);
        return frame ? [[frame, patterns]] : [];
      });
      const { facts, found } = collect(roots, plan, notes, frames, isTop);
      facts.document = id;
      facts.rewritten = isTop && isRewritten(facts);
      marked = [...(facts.hasCaptcha ? found : []), ...frames].map(([element]) => element);
      const asks = marked.some((element) => matches(element, ASKED)) || undefined;
      return { facts, found, asks };
    },

    /** Those around the captchas and frames that were last collected. */
    containers: (): Container[] => (marked[0] ? containersOf(page, marked, plan, notes) : []),

    /** Keeps each element that a CSS selector or an XPath matches, but no more than two. */
    find: (selector: string): number[] => matchesOf(page, selector).slice(0, 2).map(keep),

    /** Keeps the innermost element that has this box. */
    keepAt(box: Box): number | null {
      const sides = ["x", "y", "width", "height"] as const;
      const fits = (element: Element) => sides.every((side) => Math.abs(rectOf(element)[side] - box[side]) < 1);
      const element = rootsOf(page)
        .flatMap((tree) => select(tree, "*").filter(fits))
        .pop();
      return element ? keep(element) : null;
    },

    /** An element can't be passed between worlds. So the driver fires an event of this secret type at it. */
    expect(type: string): true {
      if (expected.includes(type)) return true;
      expected.push(type);
      scope.listen(type, (event: CustomEvent) => {
        scope.note({ type, serial: event.detail, number: keep(event.composedPath()[0] as Element) });
      });
      return true;
    },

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

    buttonName(number: number): string | null {
      const aimed = byNumber(number);
      const target = aimed && describeTarget(aimed, plan, notes);
      return target && /submit|button/.test(target.facts.control) ? buttonNameOf(target.element) : null;
    },

    describe(number: number) {
      const aimed = byNumber(number);
      if (!aimed) return null;
      const { element, facts } = describeTarget(aimed, plan, notes);
      return { element: facts, containers: containersOf(page, [element], plan, notes) };
    },
  };
}
