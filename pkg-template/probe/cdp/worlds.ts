// Keeps a probe in an isolated world of each frame. The page can't see it or answer for it, and gets no user
// activation from it.

import { onAbort } from "../../common/abort.js";
import type { Plan } from "../../generated/Plan.js";
import type { FrameAccess, FullReading } from "../access.js";
import type { Emit } from "../events.js";
import { hash } from "../page/dom.js";
import type { Reading, ReadRequest } from "../page/probe.js";
import type { PageNote } from "../page/scope.js";
import type { Word } from "../page/standing.js";
import { emptyFacts } from "../report.js";
import { type Context, Contexts } from "./contexts.js";
import type { CdpFrame, FrameTree } from "./frame-tree.js";
import { type CdpSession, tell } from "./session.js";

/** Expressions for the default exports of page/probe.ts, page/ask.ts and page/scout.ts. */
export interface Scripts {
  probe: string;
  ask: string;
  scout?: string;
}

/** What is known of one document. */
interface Known {
  reading?: FullReading;
  /** The gist of the reading that stands, by the document's latest word. */
  stands?: number | null;
}

/** A page's own scripts wrote it, so it is bounded. */
const MAX_ANSWERS_LENGTH = 65_536;

/** What a scout's frame holds. It has a gist once the frame has loaded. */
function scouted(gist?: number): FullReading {
  const facts = { ...emptyFacts(), loading: gist === undefined, hasCaptcha: false, hosts: [] };
  return { facts, containers: [], gist, isScouted: true };
}

export class Worlds {
  readonly tree: FrameTree;
  readonly #emit: Emit;
  readonly #signal: AbortSignal;
  readonly #contexts: Contexts;
  readonly #name: string;
  /** Expressions, in a world: for its probe, and for installing one. */
  readonly #slot: string;
  readonly #sources: Scripts;
  readonly #known = new WeakMap<Context, Known>();
  /** The sessions in which every new document gets the whole probe. */
  readonly #probed = new WeakMap<CdpSession, Promise<unknown>>();
  readonly ready: Promise<void>;

  constructor(tree: FrameTree, plan: Plan, scripts: Scripts, emit: Emit, signal: AbortSignal) {
    const planJson = JSON.stringify(plan);
    // Two plans, or two releases, get a world each.
    const name = `captchaGate${hash(`${hash(planJson)} ${hash(scripts.probe)}`).toString(36)}`;
    const user = `"${Math.random().toString(36).slice(2)}"`;
    const { elements, frames, limits } = plan;
    const scoutArguments = JSON.stringify([name, elements.join(), frames, limits.frameReuseMs]);
    this.tree = tree;
    this.#emit = emit;
    this.#signal = signal;
    this.#name = name;
    this.#slot = `document[Symbol.for("${name}")]`;
    this.#sources = {
      probe: `${scripts.probe}.settle("${name}",${planJson},${user})`,
      scout: scripts.scout && `${scripts.scout}(...${scoutArguments})`,
      ask: `${scripts.ask}(document)`,
    };
    this.#contexts = new Contexts(name);
    this.ready = tree.prepare((session, isRoot) => this.#prepare(session, isRoot));
    onAbort(signal, () => {
      for (const frame of tree.frames()) {
        const context = this.#contexts.isolated(frame);
        if (context) evaluate(context, `${this.#slot}?.scope.leave(${user})`).catch(() => {});
      }
    });
  }

  /** All of a `FrameAccess` but finding elements, which depends on the driver. */
  access(find: FrameAccess<CdpFrame>["find"]): FrameAccess<CdpFrame> {
    const tree = this.tree;
    return {
      top: () => tree.top,
      url: (frame) => frame.url,
      parent: (frame) => tree.withId(frame.parentId) ?? null,
      children: (frame) => tree.children(frame),
      call: async (frame, ...args) => this.#run(await this.#contextOf(frame), args),
      evaluateIn: async (frame, expression) => evaluate(await this.#contextOf(frame), expression),
      read: (frame, request, isQuiet) => this.#read(frame, request, isQuiet),
      keepFrame: (frame) => this.#keepFrame(frame),
      find,
    };
  }

  /** Has the frame's probe keep the element that an expression gives in its world. The list is empty if it gives none. */
  async keepResult(frame: CdpFrame, expression: string): Promise<number[]> {
    const context = await this.#contextOf(frame);
    const keep = `element=>${this.#slot}.probe.keep(element)`;
    const json = await evaluate(context, `JSON.stringify([${expression}].filter(Boolean).map(${keep}))`);
    return JSON.parse(json as string);
  }

  #prepare(session: CdpSession, isRoot: boolean): Promise<unknown> {
    const { probe, scout } = this.#sources;
    this.#contexts.follow(session);
    session.on("Page.frameNavigated", ({ frame }: { frame: { id: string } }) => {
      // A frame's first real document may take over the world of its empty one.
      const context = this.#contexts.isolated({ id: frame.id, session });
      if (context) this.#known.delete(context);
    });
    session.on("Runtime.bindingCalled", (call: { name: string; payload: string; executionContextId: number }) => {
      const context = call.name === this.#name && this.#contexts.numbered(session, call.executionContextId);
      if (context && !this.#signal.aborted) this.#hear(context, JSON.parse(call.payload));
    });
    return Promise.all([
      session.send("Runtime.enable"),
      session.send("Runtime.addBinding", { name: this.#name, executionContextName: this.#name }),
      this.#addScript(session, (!isRoot && scout) || probe),
    ]);
  }

  #addScript(session: CdpSession, source: string): Promise<unknown> {
    const params = { source, worldName: this.#name, runImmediately: true };
    const added = session.send("Page.addScriptToEvaluateOnNewDocument", params);
    if (source === this.#sources.probe) this.#probed.set(session, added);
    return added;
  }

  async #addProbe(session: CdpSession): Promise<void> {
    await (this.#probed.get(session) ?? this.#addScript(session, this.#sources.probe));
  }

  #knownOf(context: Context): Known {
    const known = this.#known.get(context) ?? {};
    this.#known.set(context, known);
    return known;
  }

  #hear(context: Context, message: Word | { note: PageNote }): void {
    if ("stands" in message) {
      const known = this.#knownOf(context);
      known.stands = message.stands;
      known.reading = message.isScouted ? scouted(0) : ((message.reading as FullReading) ?? known.reading);
      return;
    }
    if (message.note.type === "wantsProbe") this.#addProbe(context.session).catch(() => {});
    const frame = this.tree.withId(context.frameId);
    if (frame) this.#emit({ type: "note", frame, note: message.note });
  }

  async #contextOf(frame: CdpFrame): Promise<Context> {
    this.#signal.throwIfAborted();
    await this.tree.ready(frame.session);
    if (!this.#contexts.isolated(frame)) {
      await frame.session.send("Page.createIsolatedWorld", { frameId: frame.id, worldName: this.#name });
    }
    const context = this.#contexts.isolated(frame);
    if (!context) throw new Error("The frame's document has gone");
    return context;
  }

  /** A scout leaves to the whole probe what it can't answer. */
  async #run(context: Context, args: unknown[]) {
    const call = `?.run(${JSON.stringify(args).slice(1, -1)})`;
    let json = await evaluate(context, this.#slot + call);
    if (json === undefined && !this.#signal.aborted) {
      await this.#addProbe(context.session);
      // A browser may not have run the script in a document that was there before.
      json = (await evaluate(context, this.#slot + call)) ?? (await evaluate(context, this.#sources.probe + call));
    }
    if (typeof json !== "string") throw new Error("The probe gave no answer");
    return JSON.parse(json).value;
  }

  async #read(frame: CdpFrame, request: ReadRequest, isQuiet: boolean): Promise<FullReading> {
    const context = await this.#contextOf(frame);
    const known = this.#knownOf(context);
    const before = known.reading;
    // The reply to an input can overtake what the page says about it. An answer can't, so one frame of each process
    // that could have been acted on is asked.
    const isAsked = !isQuiet && frame === this.tree.outermostOf(frame.session) && !before?.isScouted;
    const stands = before?.gist !== undefined && before.gist === known.stands;
    const isThere = before?.isScouted || before?.facts.url === frame.url;
    if (stands && isThere && !isAsked && request.listed.length === 0) return before;

    const read = async (asks?: boolean): Promise<Reading> => {
      const answers = asks ? await this.#askWidgets(frame) : undefined;
      return this.#run(context, ["read", { ...request, answers, known: before?.version }]);
    };
    let answer = await read(before?.asks);
    if (answer.asks && !before?.asks) answer = await read(true);
    known.reading = answer.isScouted ? scouted(answer.gist) : ({ facts: before?.facts, ...answer } as FullReading);
    return known.reading;
  }

  /** Runs in the page's own world, which may break it or answer anything. */
  async #askWidgets(frame: CdpFrame): Promise<unknown[] | undefined> {
    const context = this.#contexts.own(frame);
    try {
      const json = context && (await evaluate(context, this.#sources.ask));
      const answers: unknown[] = JSON.parse(`${json}`.slice(0, MAX_ANSWERS_LENGTH));
      return answers.every((answer) => Array.isArray((answer as { words: unknown }).words)) ? answers : undefined;
    } catch {
      return undefined;
    }
  }

  /** The browser knows a frame's element also in a closed shadow root. */
  async #keepFrame(frame: CdpFrame): Promise<number> {
    const { session, id } = await this.#contextOf(this.tree.withId(frame.parentId) ?? this.tree.top);
    const [owner] = await Promise.all([
      session.send("DOM.getFrameOwner", { frameId: frame.id }),
      this.#addProbe(session),
    ]);
    const { backendNodeId } = owner as { backendNodeId: number };
    const node = await session.send("DOM.resolveNode", { backendNodeId, executionContextId: id });
    const { objectId } = (node as { object: { objectId: string } }).object;
    const functionDeclaration = `function(){return ${this.#slot}.probe.keep(this)}`;
    const kept = session.send("Runtime.callFunctionOn", { objectId, functionDeclaration });
    tell(session, "Runtime.releaseObject", { objectId });
    return resultOf(await kept) as number;
  }
}

function resultOf(answer: unknown): unknown {
  const { result, exceptionDetails } = answer as { result: { value?: unknown }; exceptionDetails?: unknown };
  if (exceptionDetails) throw new Error("The probe failed in the page");
  return result.value;
}

/** A context's number may be used again by another process, and its unique id is not. */
async function evaluate({ session, uniqueId }: Context, expression: string): Promise<unknown> {
  return resultOf(
    await session.send("Runtime.evaluate", { expression, uniqueContextId: uniqueId, awaitPromise: true }),
  );
}
