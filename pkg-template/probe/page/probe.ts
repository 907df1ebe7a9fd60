// The probe of one document. It is installed once, keeps its last reading, and says when that is out of date.

import type { Box } from "../../contracts.js";
import type { Container } from "../../generated/Container.js";
import type { Plan } from "../../generated/Plan.js";
import type { Point } from "../../target.js";
import { trackChanges } from "./changes.js";
import { collect, type DocumentFacts } from "./collect.js";
import { containersOf, describeTarget } from "./controls.js";
import { call, createNotes, get, hash, matches, objects, rootsOf, toJson } from "./dom.js";
import { drawnPartOf } from "./layout.js";
import { fieldValue, holdsValue, type Match } from "./marks.js";
import { elementAt, originOf, reveal, saveScroll } from "./viewport.js";

export interface ReadRequest {
  /** Frames by their element's number, each with the plan's patterns that its address has. */
  listed: [number, string[]][];
  /** The version that the caller has. If it is still current, the facts are left out. */
  known?: string;
  /** The last reading may stand if the page has reported no change. */
  reuse: boolean;
  containers: boolean;
}

export interface Reading {
  version: string;
  /** Like the version, but it leaves out what a clock or a ticker would change. */
  digest: number;
  facts?: DocumentFacts;
  containers?: Container[];
}

export type DocumentProbe = ReturnType<typeof createProbe>;

/** How many of the latest saved positions can be restored. */
const MAX_SAVED = 256;
/** A wait ends after this long, so that none outlives its client. */
const MAX_WAIT_MS = 10_000;
/** A watched page gets one interval of rest for this many elements. */
const ELEMENTS_PER_INTERVAL = 2000;

function createProbe(page: Document, plan: Plan, key: string, isTop: boolean) {
  const { limits } = plan;
  const view = get(page, "defaultView") as Window & typeof globalThis;
  const notes = createNotes(key, limits.maxDepth);
  const changes = trackChanges(view);
  /** Elements that the caller refers to by number. */
  let kept: Element[] = [];
  const restorers: (() => void)[] = [];
  let saves = 0;
  let listed: ReadRequest["listed"] = [];
  let last: Required<Omit<Reading, "containers">> & { json: string; found: Match[]; roots: number; values: string };
  let versions = 0;
  let watch = 0;
  let root: Element | undefined;
  let id = "";
  let firstText: string | undefined;

  const isConnected = (element: Element) => get(element, "isConnected");
  const byNumber = (number: number) =>
    [...kept, ...(last?.found ?? []).map(([element]) => element)].find(
      (element) => notes.numberOf(element) === number && isConnected(element),
    );
  const fieldsOf = (found: Match[]) => found.filter((match) => holdsValue(match, plan)).map(([field]) => field);
  const valuesOf = (found: Match[]) => fieldsOf(found).map(fieldValue).join();

  /** Whether scripts have replaced most of the text that the document came with, or added a page's worth. */
  function isRewritten({ text, textLength, loading }: DocumentFacts): boolean {
    if (loading || (firstText === undefined && textLength >= limits.contentText)) return false;
    firstText ??= text;
    const words = firstText.split(" ").filter((word) => word);
    const keptWords = words.filter((word) => text.includes(word));
    return 2 * keptWords.length < words.length || textLength > firstText.length + limits.littleText;
  }

  function refresh(roots = rootsOf(page)) {
    // `document.open` keeps the Document, and starts a new root.
    const current = get(page, "documentElement");
    if (!id || (root && current !== root)) id = Math.random().toString(36).slice(2) + id.length;
    root = current;
    const frames = listed.flatMap(([number, patterns]): Match[] => {
      const frame = byNumber(number);
      return frame ? [[frame, patterns]] : [];
    });
    const { facts, found } = collect(roots, plan, notes, frames, isTop);
    facts.document = id;
    facts.rewritten = isTop && isRewritten(facts);
    const json = toJson(facts);
    if (json !== last?.json) versions++;
    const { url, incomplete, loading, marks, hosts, scripts, rewritten, overlayText, textLength } = facts;
    const size = Math.round(Math.log2(textLength + 1));
    const summary = [id, url, incomplete, loading, scripts, rewritten, !overlayText, size];
    const digest = hash([summary, ...marks, ...hosts].map((part) => hash(toJson(part))).join());
    last = { version: `${id}.${versions}`, digest, facts, json, found, roots: roots.length, values: valuesOf(found) };
    changes.reset(roots);
  }

  /** Gives the element a number that later calls can use. */
  function keep(element: Element): number {
    kept = [...kept.filter((other) => other !== element && isConnected(other)), element];
    return notes.numberOf(element);
  }

  function save(restore: () => void): number {
    restorers[++saves % MAX_SAVED] = restore;
    return saves;
  }

  return {
    read(request: ReadRequest): Reading {
      const roots = rootsOf(page);
      // Layout and a field's value change without a sign, so a document with a captcha is always read.
      const isCurrent =
        request.reuse &&
        last?.facts.hasCaptcha === false &&
        !changes.isTouched() &&
        last.roots === roots.length &&
        last.facts.url === page.location.href &&
        toJson(listed) === toJson(request.listed);
      listed = request.listed;
      if (!isCurrent) {
        const digest = last?.digest;
        refresh(roots);
        if (digest !== last.digest) changes.wake();
      }
      const { version, digest, facts, found } = last;
      const frames = listed.flatMap(([number]) => byNumber(number) ?? []);
      const elements = facts.hasCaptcha ? [...found.map(([element]) => element), ...frames] : frames;
      return {
        version,
        digest,
        facts: version === request.known ? undefined : facts,
        containers: request.containers && elements[0] ? containersOf(page, elements, plan, notes) : undefined,
      };
    },

    /** Resolves at the first sign of a change since the reading `version`, or after a while. */
    async untilTouched(version: string): Promise<true> {
      if (last?.version === version && !changes.isTouched()) await changes.next(MAX_WAIT_MS);
      return true;
    },

    /** Resolves to the digest once it is not `known`, at `stopWatching`, or after a while. */
    async untilChanged(known?: number): Promise<number> {
      const started = watch;
      let waited = 0;
      let refreshedAt = 0;
      if (!last) refresh();
      while (last.digest === known && watch === started && waited < MAX_WAIT_MS) {
        const isDue = last.facts.hasCaptcha && waited - refreshedAt >= limits.reuseMs;
        if (isDue || changes.isTouched() || valuesOf(last.found) !== last.values) {
          refresh();
          refreshedAt = waited;
          const elements = call(page, "getElementsByTagName", "*").length;
          const rest = limits.watchIntervalMs * (1 + elements / ELEMENTS_PER_INTERVAL);
          if (last.digest === known && !isDue) {
            await changes.sleep(rest);
            waited += rest;
          }
        } else {
          // Setting a hidden input's value changes its attribute. Other fields give no sign.
          const isSilent = fieldsOf(last.found).some((field) => !matches(field, "[type=hidden]"));
          const ms = isSilent ? limits.watchIntervalMs : limits.reuseMs;
          await changes.next(ms);
          if (!changes.isTouched()) waited += ms;
        }
      }
      return last.digest;
    },

    stopWatching(): true {
      watch++;
      changes.wake();
      return true;
    },

    keep,

    /** Keeps the element at a point, or else the focused one. For a frame, `point` is the same point inside it. */
    locate(point?: Point) {
      const element = elementAt(page, point ?? undefined);
      if (!element) return null;
      const restoreScroll = saveScroll(element);
      const isFrame = matches(element, "iframe,frame");
      const origin = point && isFrame && originOf(element);
      const saved = save(() => {
        if (point) restoreScroll();
        else if (matches(element, "body")) (elementAt(page) as HTMLElement | undefined)?.blur();
        else call(element as HTMLElement, "focus", { preventScroll: true });
      });
      const inner = origin ? { x: point.x - origin.x, y: point.y - origin.y } : undefined;
      return { number: keep(element), saved, isFrame, point: inner };
    },

    describe(number: number) {
      const aimed = byNumber(number);
      if (!aimed) return null;
      const { element, facts } = describeTarget(aimed, plan, notes);
      return { element: facts, containers: containersOf(page, [element], plan, notes) };
    },

    /** Scrolls an element into view, or the part of a frame given as `inner`. */
    reveal(number: number, inner?: Box) {
      const marked = byNumber(number);
      if (!marked) return null;
      const element = (!inner && drawnPartOf(marked, plan)) || marked;
      return { saved: save(saveScroll(element)), box: reveal(element, inner ?? undefined) };
    },

    restore(saved: number): true {
      if (saves - saved < MAX_SAVED) restorers[saved % MAX_SAVED]?.();
      return true;
    },
  };
}

export type Method = keyof DocumentProbe;

export interface Installed {
  probe: DocumentProbe;
  /** Drivers pass text much faster than objects, and no page can spoil it on the way. */
  run(method: Method, ...args: unknown[]): Promise<string>;
}

/** Installs the probe as a property of the document, unless it is there. `key` differs with the plan. */
export default function install(page: Document, plan: Plan, key: string, isTop: boolean): Installed {
  const holder = page as unknown as Record<string, Installed>;
  if (!holder[key]) {
    const probe = createProbe(page, plan, key, isTop);
    const run: Installed["run"] = async (method, ...args) =>
      toJson(await (probe[method] as (...args: unknown[]) => unknown)(...args));
    objects.defineProperty(page, key, { value: { probe, run } });
  }
  return holder[key] as Installed;
}
