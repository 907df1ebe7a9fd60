// Reads a tree of frames into one report. Every page adapter uses this, on whichever machine has the browser.

import { withTimeout } from "../common/abort.js";
import type { Plan } from "../generated/Plan.js";
import type { FrameAccess, FullReading } from "./access.js";
import { merge } from "./merge.js";
import type { DocumentFacts } from "./page/collect.js";
import type { Listed } from "./page/reader.js";
import { patternsIn } from "./patterns.js";

/** What is remembered of a frame between readings. */
export interface FrameState {
  reading?: FullReading;
  /** It missed its deadline and has yet to answer. Waiting for it again would slow every action. */
  isLate?: boolean;
  /** The number of its element in the document around it. */
  element?: number;
}

interface Pass<Frame> {
  framesLeft: number;
  containers: boolean;
  /** Every document is asked at the start, so that a tree of any depth takes one round trip. */
  begun: Map<Frame, Promise<DocumentFacts>>;
}

/** A frame with no document yet, or with the browser's error page, holds nothing. */
const hasDocument = (url: string): boolean => url !== "" && !url.startsWith("chrome-error:");

export class FrameReader<Frame extends object> {
  private readonly states = new WeakMap<Frame, FrameState>();

  constructor(
    readonly access: FrameAccess<Frame>,
    readonly plan: Plan,
  ) {}

  stateOf(frame: Frame): FrameState {
    const state = this.states.get(frame) ?? {};
    this.states.set(frame, state);
    return state;
  }

  /** A vendor's frame is known by its address, and gets no probe. */
  patternsOf(frame: Frame): string[] {
    return patternsIn(this.access.url(frame), this.plan.frames);
  }

  childrenOf(frame: Frame): Frame[] {
    return this.access.children(frame).filter((child) => hasDocument(this.access.url(child)));
  }

  /** The frames that are read, the top one first. */
  frames(): Frame[] {
    const frames = [this.access.top()];
    for (const frame of frames) {
      if (frames.length > this.plan.limits.maxFrames) break;
      frames.push(...this.childrenOf(frame).filter((child) => this.patternsOf(child).length === 0));
    }
    return frames.slice(0, this.plan.limits.maxFrames + 1);
  }

  /** The number of a frame's element. Finding it takes several round trips, so it is done once, and only on need. */
  async elementOf(frame: Frame): Promise<number> {
    const state = this.stateOf(frame);
    state.element ??= await this.access.keepFrame(frame);
    return state.element;
  }

  /** With `isQuiet`, nothing has been done to the page since it was last read, so readings that stand are used. */
  read(containers = false, isQuiet = false): Promise<DocumentFacts> {
    const { maxFrames, frameTimeoutMs } = this.plan.limits;
    const pass: Pass<Frame> = { framesLeft: maxFrames, containers, begun: new Map() };
    for (const frame of this.frames().filter((one) => !this.stateOf(one).isLate)) {
      const reading = this.readDocument(frame, pass, isQuiet);
      // Its frame may be gone before anybody waits for it.
      reading.catch(() => {});
      pass.begun.set(frame, reading);
    }
    return this.readTree(this.access.top(), pass, frameTimeoutMs);
  }

  private async readTree(frame: Frame, pass: Pass<Frame>, timeoutMs: number): Promise<DocumentFacts> {
    let facts = await (pass.begun.get(frame) ?? this.readDocument(frame, pass));
    const children = this.childrenOf(frame);
    const vendors = children.filter((child) => this.patternsOf(child).length > 0).slice(0, this.plan.limits.maxFrames);
    const others = children.filter((child) => !vendors.includes(child));
    const followed = others.slice(0, pass.framesLeft);
    pass.framesLeft -= followed.length;

    const mayShowCaptcha = facts.hasCaptcha && facts.marks.some((mark) => mark.shown === "in_view");
    const shortMs = mayShowCaptcha ? Math.min(timeoutMs, this.plan.limits.shortFrameTimeoutMs) : timeoutMs;
    const inner = await Promise.all(followed.map((child) => this.readChild(child, pass, shortMs)));

    const notable = followed.filter((_, index) => inner[index]?.marks.length !== 0);
    const unknown = [...vendors, ...notable].filter((child) => this.stateOf(child).element === undefined);
    if (unknown.length > 0) {
      // A frame may be gone by now.
      await Promise.allSettled(unknown.map((child) => this.elementOf(child)));
      facts = await this.readDocument(frame, pass);
    }

    for (const vendor of vendors) await this.searchPuzzle(vendor, facts);

    for (const [index, child] of followed.entries()) {
      const { element, reading } = this.stateOf(child);
      const host = facts.hosts.find(({ path }) => path.at(-1) === element);
      if (!host) {
        facts.incomplete ||= inner[index]?.hasCaptcha === true;
        continue;
      }
      if (!inner[index]) facts.marks.push({ ...host, unread: true });
      // A frame that is late is taken to show what it showed before.
      const held = inner[index] ?? reading?.facts;
      if (!held?.marks.length) continue;
      merge(facts, host, held, this.plan);
      facts.hasCaptcha ||= held.hasCaptcha;
    }
    // A document that shows nothing but frames is as far along as they are.
    const isPending = this.access.children(frame).some((child) => !this.access.url(child));
    if (facts.textLength + facts.links + facts.fields === 0) {
      facts.loading ||= isPending || inner.some((one) => one?.loading);
    }
    facts.incomplete ||= facts.loading || followed.length < others.length;
    return facts;
  }

  /** A vendor may refuse the visitor inside its puzzle's frame, with no sign in the page. */
  private async searchPuzzle(frame: Frame, facts: DocumentFacts): Promise<void> {
    const { searchedFrames, inPuzzles, limits } = this.plan;
    const at = facts.marks.findIndex(({ path }) => path.at(-1) === this.stateOf(frame).element);
    const mark = facts.marks[at];
    if (!mark || mark.shown === "hidden" || !mark.matched.some((pattern) => searchedFrames.includes(pattern))) return;
    const search = `${JSON.stringify(inPuzzles)}.filter((one)=>document.querySelector(one)?.offsetHeight).join("|")`;
    const ask = async () => this.access.evaluateIn?.(frame, search).catch(() => "");
    const found = await withTimeout(limits.shortFrameTimeoutMs, new AbortController().signal, ask);
    const matched = inPuzzles.filter((selector) => `${found}`.split("|").includes(selector));
    facts.marks[at] = { ...mark, matched: [...mark.matched, ...matched] };
  }

  /** Undefined when the frame fails or is late. An inner frame gives up first, so that its parent can still answer. */
  private readChild(frame: Frame, pass: Pass<Frame>, timeoutMs: number): Promise<DocumentFacts | undefined> {
    const state = this.stateOf(frame);
    return new Promise((resolve) => {
      if (state.isLate) return resolve(undefined);
      const timer = setTimeout(() => {
        state.isLate = true;
        resolve(undefined);
      }, timeoutMs);
      const settle = (facts?: DocumentFacts) => {
        clearTimeout(timer);
        state.isLate = false;
        resolve(facts);
      };
      this.readTree(frame, pass, timeoutMs * 0.75).then(settle, () => settle());
    });
  }

  /** Gives a copy that the caller may add to. */
  private async readDocument(frame: Frame, pass: Pass<Frame>, isQuiet = false): Promise<DocumentFacts> {
    const listed = this.childrenOf(frame).flatMap((child): Listed => {
      const { element } = this.stateOf(child);
      return element === undefined ? [] : [[element, this.patternsOf(child)]];
    });
    const request = { listed, containers: pass.containers };
    const { access } = this;
    const reading = (await (access.read?.(frame, request, isQuiet) ??
      access.call(frame, "read", request))) as FullReading;
    this.stateOf(frame).reading = reading;
    const { facts, containers } = reading;
    return { ...facts, marks: [...facts.marks], resources: [...facts.resources], containers: [...containers] };
  }
}
