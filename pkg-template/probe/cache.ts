// Spares a check the facts that it already has, and the round trip to a frame that has not changed.

import type { Limits } from "../generated/Limits.js";
import type { FrameAccess } from "./access.js";
import type { DocumentFacts } from "./page/collect.js";
import type { Reading, ReadRequest } from "./page/probe.js";

export type FullReading = Reading & { facts: DocumentFacts };

interface Entry {
  reading?: FullReading;
  /** When the frame last collected its facts without reusing any. */
  collectedAt: number;
  /** The address at which the frame promised to report its next change. Until it does, its reading stands. */
  untouchedAt?: string;
  isWaiting?: boolean;
}

export class ReadingCache<Frame extends object> {
  readonly #entries = new WeakMap<Frame, Entry>();
  readonly #access: FrameAccess<Frame>;
  readonly #limits: Limits;

  constructor(access: FrameAccess<Frame>, limits: Limits) {
    this.#access = access;
    this.#limits = limits;
  }

  async read(frame: Frame, request: ReadRequest): Promise<FullReading> {
    const entry = this.#entries.get(frame) ?? { collectedAt: Number.NEGATIVE_INFINITY };
    this.#entries.set(frame, entry);
    const now = performance.now();
    const age = now - entry.collectedAt;
    const known = entry.reading;
    const stands = entry.untouchedAt === this.#access.url(frame) && age < this.#limits.frameReuseMs;
    if (known && stands && request.listed.length === 0) return known;

    const reuse = age < this.#limits.reuseMs;
    const answer = await this.#access.call(frame, "read", { ...request, known: known?.version, reuse });
    const reading = { ...answer, facts: answer.facts ?? (known?.facts as DocumentFacts) };
    entry.reading = reading;
    if (!reuse) entry.collectedAt = now;
    if (reading.facts.hasCaptcha || reading.facts.loading) entry.untouchedAt = undefined;
    else if (frame !== this.#access.top() && !entry.isWaiting) this.#awaitTouch(frame, entry, reading.version);
    return reading;
  }

  /** Leaves a call waiting in the frame, which answers at the first sign of a change. */
  #awaitTouch(frame: Frame, entry: Entry, version?: number): void {
    entry.isWaiting = true;
    entry.untouchedAt = this.#access.url(frame);
    const forget = () => {
      entry.isWaiting = false;
      entry.untouchedAt = undefined;
    };
    this.#access.call(frame, "untilTouched", version).then(forget, forget);
  }
}
