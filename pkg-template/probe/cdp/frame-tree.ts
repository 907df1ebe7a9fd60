// The frames of one tab, with a session for each one that is in a process of its own.

import type { Emit } from "../events.js";
import { type CdpSession, childSession, type MessageSession } from "./session.js";

export interface CdpFrame {
  id: string;
  parentId?: string;
  /** Empty until the frame has a document. */
  url: string;
  name: string;
  session: CdpSession;
}

/** `Page.Frame` of the protocol. */
interface Described {
  id: string;
  parentId?: string;
  url: string;
  urlFragment?: string;
  name?: string;
}

interface DescribedTree {
  frame: Described;
  childFrames?: DescribedTree[];
}

interface Attached {
  sessionId: string;
  waitingForDebugger: boolean;
  targetInfo: { type: string; targetId: string; url: string; parentFrameId?: string };
}

/** Prepares a session. A new frame waits until this has sent its commands, so they come before the frame's scripts. */
export type Prepare = (session: CdpSession, isRoot: boolean) => Promise<unknown>;

export class FrameTree {
  readonly top: CdpFrame;
  readonly #frames = new Map<string, CdpFrame>();
  /** Each session, with the id of its outermost frame and a promise that its frames are known. */
  readonly #sessions = new Map<CdpSession, { id: string; ready: Promise<unknown> }>();
  readonly #preparers: Prepare[] = [];
  readonly #emit: Emit;

  constructor(root: CdpSession, emit: Emit) {
    this.#emit = emit;
    this.top = { id: "", url: "", name: "", session: root };
    this.#follow(root, "");
  }

  /** Resolves once the frames of this session are known. */
  async ready(session = this.top.session): Promise<void> {
    await this.#sessions.get(session)?.ready;
  }

  /** Runs `prepare` for each session, present or future. Resolves when it has for the tab's own, as another may hang. */
  async prepare(prepare: Prepare): Promise<void> {
    this.#preparers.push(prepare);
    const root = this.top.session;
    for (const session of this.sessions()) if (session !== root) prepare(session, false).catch(() => {});
    await prepare(root, true);
  }

  sessions(): CdpSession[] {
    return [...this.#sessions.keys()];
  }

  frames(): CdpFrame[] {
    return [...this.#frames.values()];
  }

  withId(id?: string): CdpFrame | undefined {
    return this.#frames.get(id ?? "");
  }

  outermostOf(session: CdpSession): CdpFrame | undefined {
    return session === this.top.session ? this.top : this.withId(this.#sessions.get(session)?.id);
  }

  children(frame: CdpFrame): CdpFrame[] {
    return this.frames().filter(({ parentId }) => parentId === frame.id);
  }

  /** A frame that `isNew` waits for us, so events will tell all that is in it. */
  #follow(session: CdpSession, id: string, isNew = false): void {
    this.#hearFrames(session);
    this.#hearTargets(session, id);
    const ready = Promise.all([
      session.send("Page.enable"),
      isNew || this.#describeAll(session),
      session.send("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: true, flatten: false }),
    ]);
    ready.catch(() => {});
    this.#sessions.set(session, { id, ready });
  }

  #hearFrames(session: CdpSession): void {
    const placeOf = (id: string) => ({ frame: this.withId(id), isTop: id === this.top.id });
    session.on("Page.frameAttached", ({ frameId, parentFrameId }: { frameId: string; parentFrameId: string }) => {
      if (!this.withId(frameId)) this.#describe(session, { id: frameId, parentId: parentFrameId, url: "" });
    });
    session.on("Page.frameDetached", ({ frameId, reason }: { frameId: string; reason: string }) => {
      // A frame that moves to another process stays.
      if (reason === "swap") return;
      this.#frames.delete(frameId);
      this.#emit({ type: "changed" });
    });
    session.on("Page.frameNavigated", ({ frame: described, type }: { frame: Described; type?: string }) => {
      const frame = this.#describe(session, described);
      this.#dropInside(frame);
      // A document that the browser had kept comes back with its frames, and no event names them.
      const known = type === "BackForwardCacheRestore" && this.#sessions.get(session);
      if (known) known.ready = this.#describeAll(session).catch(() => {});
      this.#emit({ type: "navigated", ...placeOf(frame.id), url: frame.url, sameDocument: false, reason: "browser" });
    });
    session.on("Page.documentOpened", ({ frame }: { frame: Described }) => this.#describe(session, frame));
    session.on("Page.navigatedWithinDocument", ({ frameId, url }: { frameId: string; url: string }) => {
      const frame = this.withId(frameId);
      if (frame) frame.url = url;
      this.#emit({ type: "navigated", ...placeOf(frameId), url, sameDocument: true });
    });
    session.on(
      "Page.frameRequestedNavigation",
      (event: Record<"frameId" | "url" | "reason" | "disposition", string>) => {
        const { frameId, url, reason, disposition } = event;
        this.#emit({ type: "navigationRequested", ...placeOf(frameId), url, reason, disposition });
      },
    );
  }

  #hearTargets(parent: CdpSession, parentId: string): void {
    const children = new Map<string, MessageSession>();
    parent.on("Target.attachedToTarget", ({ sessionId, targetInfo, waitingForDebugger }: Attached) => {
      const session = childSession(parent, sessionId);
      const isFrame = targetInfo.type === "iframe";
      children.set(sessionId, session);
      if (isFrame) {
        const { targetId: id, url, parentFrameId } = targetInfo;
        const around = parentFrameId ?? this.withId(id)?.parentId ?? (parentId || this.top.id);
        this.#describe(session, { id, parentId: around, url });
        this.#follow(session, id, waitingForDebugger);
        for (const prepare of this.#preparers) prepare(session, false).catch(() => {});
      }
      // A worker waits too, and would go on waiting if a filter left it out.
      const resumed = session.send("Runtime.runIfWaitingForDebugger");
      resumed.then(() => (isFrame ? undefined : session.detach())).catch(() => {});
    });
    parent.on("Target.receivedMessageFromTarget", ({ sessionId, message }: { sessionId: string; message: string }) =>
      children.get(sessionId)?.receive(JSON.parse(message)),
    );
    parent.on("Target.detachedFromTarget", ({ sessionId }: { sessionId: string }) => {
      const session = children.get(sessionId);
      children.delete(sessionId);
      if (session) this.#forget(session);
    });
  }

  #describe(session: CdpSession, { id, parentId, url, urlFragment = "", name }: Described): CdpFrame {
    const isTop = session === this.top.session && parentId === undefined;
    if (isTop && id !== this.top.id) this.#frames.delete(this.top.id);
    const frame = (isTop ? this.top : this.withId(id)) ?? { id, url, session, name: "" };
    // A frame that has yet to load anything has a colon for its address.
    Object.assign(frame, {
      id,
      parentId,
      session,
      url: url === ":" ? "" : url + urlFragment,
      name: name ?? frame.name,
    });
    this.#frames.set(id, frame);
    return frame;
  }

  async #describeAll(session: CdpSession): Promise<void> {
    const trees = [((await session.send("Page.getFrameTree")) as { frameTree: DescribedTree }).frameTree];
    for (const { frame, childFrames = [] } of trees) {
      const known = this.withId(frame.id);
      // An event may have overtaken this answer.
      if (known?.url) known.name = frame.name ?? "";
      else this.#describe(session, frame);
      trees.push(...childFrames);
    }
  }

  /** A document that is left for another process doesn't say that its frames have gone. Their own sessions do. */
  #dropInside(frame: CdpFrame): void {
    for (const child of this.children(frame)) {
      if (this.outermostOf(child.session) === child) continue;
      this.#dropInside(child);
      this.#frames.delete(child.id);
    }
  }

  #forget(session: MessageSession): void {
    session.end();
    if (!this.#sessions.delete(session)) return;
    const frames = this.frames().filter((frame) => frame.session === session);
    for (const { id } of frames) this.#frames.delete(id);
    // The sessions that were carried inside this one end with it, unannounced.
    for (const inner of frames.flatMap((frame) => this.children(frame))) this.#forget(inner.session as MessageSession);
    this.#emit({ type: "changed" });
  }
}
