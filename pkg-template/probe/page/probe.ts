// The probe of one document. It keeps its last reading, and says when that is out of date.

import type { Box } from "../../contracts.js";
import type { Container } from "../../generated/Container.js";
import type { Plan } from "../../generated/Plan.js";
import { trackChanges } from "./changes.js";
import type { DocumentFacts } from "./collect.js";
import { call, get, hash, rectOf, rootsOf, select, toJson } from "./dom.js";
import { installer } from "./install.js";
import { drawnPartOf } from "./layout.js";
import { fieldValue, holdsValue } from "./marks.js";
import { createReader, type Listed } from "./reader.js";
import { reveal } from "./viewport.js";

export interface ReadRequest {
  listed: Listed;
  /** The version that the caller has. If it is still current, the facts are left out. */
  known?: number;
  /** The last reading may stand if the page has reported no change. */
  reuse?: boolean;
  containers: boolean;
}

export interface Reading {
  /** A hash of the facts. */
  version?: number;
  /** A hash that leaves out what a clock or a ticker would change. */
  digest?: number;
  facts?: DocumentFacts;
  containers: Container[];
}

export type DocumentProbe = ReturnType<typeof createProbe>;
export type Method = keyof DocumentProbe;

/** A wait ends after this long, so that none outlives its client. */
const MAX_WAIT_MS = 60_000;
/** A watched page gets one more interval of rest for this many elements. */
const ELEMENTS_PER_INTERVAL = 2000;

/** Long lists are hashed in parts, since a hash reads only so much text. */
const hashAll = (parts: unknown[]) => hash(parts.map((part) => hash(toJson(part))).join());

function digestOf(facts: DocumentFacts): number {
  const { document, url, incomplete, loading, marks, hosts, scripts, rewritten, overlayText, textLength } = facts;
  const size = Math.round(Math.log2(textLength + 1));
  return hashAll([[document, url, incomplete, loading, scripts, rewritten, !overlayText, size], ...marks, ...hosts]);
}

function createProbe(page: Document, plan: Plan, key: string, isTop: boolean) {
  const { reuseMs, watchBurst, watchIntervalMs } = plan.limits;
  const reader = createReader(page, plan, key, isTop);
  const changes = trackChanges(get(page, "defaultView") as Window & typeof globalThis);
  let watch = 0;
  let listed: Listed = [];
  let last: ReturnType<typeof readAfresh> | undefined;

  function readAfresh(roots = rootsOf(page)) {
    const { facts, found } = reader.collect(listed, roots);
    const fields = found.filter((match) => holdsValue(match, plan)).map(([field]) => field);
    const values = fields.map(fieldValue).join();
    const hasGetter = facts.marks.some((mark) => mark.matched.includes("has token getter"));
    const mayHaveNewToken = () => hasGetter || fields.map(fieldValue).join() !== values;
    const digest = digestOf(facts);
    changes.reset(roots);
    const version = hashAll([digest, { ...facts, marks: [], hosts: [] }]);
    return { facts, version, digest, mayHaveNewToken, roots: roots.length };
  }

  return {
    byNumber: reader.byNumber,
    keep: reader.keep,
    describe: reader.describe,
    locate: reader.locate,
    restore: reader.restore,

    /** Keeps the innermost element that has this box. */
    keepAt(box: Box): number | null {
      const sides = ["x", "y", "width", "height"] as const;
      const fits = (element: Element) => sides.every((side) => Math.abs(rectOf(element)[side] - box[side]) < 1);
      const element = rootsOf(page)
        .flatMap((root) => select(root, "*").filter(fits))
        .pop();
      return element ? reader.keep(element) : null;
    },

    read(request: ReadRequest): Reading {
      const roots = rootsOf(page);
      const before = last;
      // Layout and a field's value change without a sign, so a document with a captcha, or a frame
      // that may hold one, is always read.
      const isCurrent =
        request.reuse &&
        before?.facts.hasCaptcha === false &&
        !changes.isTouched() &&
        before.roots === roots.length &&
        before.facts.url === page.location.href &&
        listed.length + request.listed.length === 0;
      listed = request.listed;
      last = isCurrent ? before : readAfresh(roots);
      const { version, digest, facts } = last;
      if (digest !== before?.digest) changes.wake();
      const containers = request.containers ? reader.containers() : [];
      return { version, digest, containers, facts: version === request.known ? undefined : facts };
    },

    /** Resolves at the first sign of a change since the reading `version`, or after a while. */
    async untilTouched(version?: number): Promise<true> {
      if (last?.version === version && !changes.isTouched()) await changes.next(MAX_WAIT_MS);
      return true;
    },

    /** Resolves to the digest once it is not `known`, at `stopWatching`, or after a while. */
    async untilChanged(known?: number): Promise<number> {
      const started = watch;
      let waited = 0;
      let looks = 0;
      last ??= readAfresh();
      while (last.digest === known && watch === started && waited < MAX_WAIT_MS) {
        if (!changes.isTouched()) {
          // A token that replaces one as long gives no sign, nor does one that only a widget's script holds.
          const ms = last.facts.hasCaptcha ? reuseMs : MAX_WAIT_MS;
          await changes.next(ms);
          if (!changes.isTouched()) {
            waited += ms;
            looks = 0;
            if (!last.mayHaveNewToken()) continue;
          }
        }
        last = readAfresh();
        if (last.digest !== known || ++looks <= watchBurst) continue;
        const restMs = watchIntervalMs * (1 + call(page, "getElementsByTagName", "*").length / ELEMENTS_PER_INTERVAL);
        await changes.sleep(restMs);
        waited += restMs;
      }
      return last.digest;
    },

    stopWatching(): true {
      watch++;
      changes.wake();
      return true;
    },

    /** Scrolls an element into view, or the part of a frame given as `inner`. */
    reveal(number: number, inner?: Box): Box | null {
      const marked = reader.byNumber(number);
      return marked ? reveal((!inner && drawnPartOf(marked, plan)) || marked, inner, !isTop) : null;
    },
  };
}

export default installer(createProbe);
