// The probe of one document. It keeps its last reading, and says when that is out of date.

import type { Box } from "../../contracts.js";
import type { Container } from "../../generated/Container.js";
import type { Plan } from "../../generated/Plan.js";
import { trackChanges } from "./changes.js";
import type { DocumentFacts } from "./collect.js";
import { call, hash, rootsOf, toJson } from "./dom.js";
import { installer } from "./install.js";
import { drawnPartOf } from "./layout.js";
import { fieldValue, holdsValue } from "./marks.js";
import type askWidget from "./own-world.js";
import { type Captchas, watchPresses } from "./presses.js";
import { createReader, type Listed } from "./reader.js";
import type { Scope } from "./scope.js";
import { createStanding } from "./standing.js";
import { reveal } from "./viewport.js";

export interface ReadRequest {
  listed: Listed;
  /** The version that the caller has. If it is still current, the facts are left out. */
  known?: number;
  containers: boolean;
  /** What ask.ts gave, for a probe in an isolated world. */
  answers?: ReturnType<typeof askWidget>[];
}

export interface Reading {
  /** A hash of the facts. */
  version?: number;
  /** A hash of what a held call waits for. It leaves out the text. */
  digest?: number;
  /** A hash that leaves out only what a clock would change. A reading that has one may stand: see standing.ts. */
  gist?: number;
  facts?: DocumentFacts;
  containers: Container[];
  /** There is a widget whose own script knows more. */
  asks?: true;
  /** It is a scout's, so the frame holds nothing. */
  isScouted?: true;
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

const captchasIn = ({ facts, found }: { facts: DocumentFacts; found: Captchas["found"] }): Captchas =>
  facts.hasCaptcha ? { found, marks: facts.marks } : { found: [], marks: [] };

/** Says where real input goes, which shows the tab that the agent is on. */
function noteInput(scope: Scope): void {
  let typedIn: EventTarget | null = null;
  scope.listen("pointerdown", (event) => event.isTrusted && scope.note({ type: "input" }));
  scope.listen("beforeinput", (event) => {
    if (event.isTrusted && event.target !== typedIn) scope.note({ type: "input" });
    typedIn = event.target;
  });
}

function createProbe(scope: Scope, plan: Plan, isTop: boolean) {
  const { page } = scope;
  const { reuseMs, frameReuseMs, watchBurst, watchIntervalMs } = plan.limits;
  const reader = createReader(scope, plan, isTop);
  const standing = createStanding(scope, isTop ? reuseMs : frameReuseMs, () => readAfresh().reading);
  const changes = trackChanges(scope.view, standing.review);
  const presses = watchPresses(scope, plan, reader.notes, () => captchasIn(reader.collect({ listed })));
  let watch = 0;
  let listed: Listed = [];
  let last: { reading: Reading; mayHaveNewToken(): boolean } | undefined;

  function readAfresh(answers?: ReadRequest["answers"]) {
    const roots = rootsOf(page);
    const { facts, found, asks } = reader.collect({ listed, answers }, roots);
    presses.noteTokens(captchasIn({ facts, found }));
    const fields = found.filter((match) => holdsValue(match, plan)).map(([field]) => field);
    const values = fields.map(fieldValue).join();
    // From an isolated world, a widget's script is asked only when the gate polls.
    const hasGetter = !scope.send && facts.marks.some((mark) => mark.matched.includes("has token getter"));
    const mayHaveNewToken = () => hasGetter || fields.map(fieldValue).join() !== values;
    const digest = digestOf(facts);
    const rest = toJson({ ...facts, marks: [], hosts: [] });
    // Layout and a field's value change without a sign, so a document with a captcha, or with a frame that may
    // hold one, is always asked.
    const mayStand = !facts.hasCaptcha && !facts.loading && listed.length === 0;
    const gist = mayStand ? hashAll([digest, rest.replace(/\d+/g, "")]) : undefined;
    changes.reset(roots, facts.hasCaptcha);
    if (digest !== last?.reading.digest) changes.wake();
    const reading: Reading = { facts, asks, digest, gist, version: hashAll([digest, rest]), containers: [] };
    last = { reading, mayHaveNewToken };
    return last;
  }

  function stopWatching(): true {
    watch++;
    changes.wake();
    return true;
  }

  scope.touch = changes.touch;
  scope.end = () => {
    stopWatching();
    changes.stop();
    presses.stop();
    standing.withdraw();
  };
  if (scope.send) noteInput(scope);
  const { collect, containers, notes, ...elements } = reader;

  return {
    ...elements,
    stopWatching,
    forms: presses.forms,

    read(request: ReadRequest): Reading {
      listed = request.listed;
      const { reading } = readAfresh(request.answers);
      standing.answered(reading, request.known === undefined);
      const facts = reading.version === request.known ? undefined : reading.facts;
      return { ...reading, facts, containers: request.containers ? containers() : [] };
    },

    /** Resolves to the digest once it is not `known`, at `stopWatching`, or after a while. */
    async untilChanged(known?: number): Promise<number> {
      const started = watch;
      const deadline = Date.now() + MAX_WAIT_MS;
      let looks = 0;
      last ??= readAfresh();
      while (last.reading.digest === known && watch === started && Date.now() < deadline) {
        if (!changes.isTouched()) {
          // A token that replaces one as long gives no sign, nor does one that only a widget's script holds.
          await changes.next(last.reading.facts?.hasCaptcha ? reuseMs : MAX_WAIT_MS);
          if (watch !== started) break;
          if (!changes.isTouched()) {
            looks = 0;
            if (!last.mayHaveNewToken()) continue;
          }
        }
        if (readAfresh().reading.digest !== known || ++looks <= watchBurst) continue;
        const elementCount = call(page, "getElementsByTagName", "*").length;
        await changes.sleep(Math.round(watchIntervalMs * (1 + elementCount / ELEMENTS_PER_INTERVAL)));
      }
      return last.reading.digest as number;
    },

    /** Scrolls an element into view, or the part of a frame given as `inner`. */
    reveal(number: number, inner?: Box): Box | null {
      const marked = reader.byNumber(number);
      return marked ? reveal((!inner && drawnPartOf(marked, plan)) || marked, inner, !isTop) : null;
    },
  };
}

export default installer(createProbe);
