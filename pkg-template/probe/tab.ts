// One tab of a live browser: its events, its session, and a reader for each plan. All of it lasts only while some
// adapter holds the tab.

import ask from "inline:./page/ask.ts";
import probe from "inline:./page/probe.ts";
import scout from "inline:./page/scout.ts";
import { onAbort } from "../common/abort.js";
import type { Plan } from "../generated/Plan.js";
import type { ProbeTarget } from "../target.js";
import type { FrameAccess } from "./access.js";
import type { FrameTree } from "./cdp/frame-tree.js";
import type { CdpSession } from "./cdp/session.js";
import { TabSession } from "./cdp/tab-session.js";
import { Worlds } from "./cdp/worlds.js";
import type { Emit, TabEvent, TabFrame, TabResponse } from "./events.js";
import { TabReader } from "./tab-reader.js";
import { TabState } from "./tab-state.js";

/** What a link needs to reach the tab's documents. `worlds` is missing in a browser with no DevTools protocol. */
export interface Reach {
  worlds?: Worlds;
  subscribe: Tab["subscribe"];
  emit: Emit;
  signal: AbortSignal;
}

/** What differs between a driver's tab and one of a bare endpoint. */
export interface TabLink {
  readonly id: string;
  /** What handlers are given as the page. */
  readonly page: object;
  /** The agent acts through another connection, so nothing orders its actions and the tab's events. */
  readonly hasOwnConnection: boolean;
  url(): string;
  isClosed(): boolean;
  screenshot(): Promise<Uint8Array>;
  /** For a person. The agent has not moved to this tab. */
  bringToFront(): Promise<void>;
  /** Whether all that the page says about such an action has arrived by the time that the action returns. */
  confirms?(target: ProbeTarget): boolean;
  /** Emits the events that need no session. */
  listen?(emit: Emit, signal: AbortSignal): void;
  /** Gives nothing in a browser with no DevTools protocol. */
  openSession(): Promise<CdpSession | undefined>;
  /** Called with each new session's frames, until `signal` aborts. */
  follow(tree: FrameTree, emit: Emit, signal: AbortSignal): void;
  reach(plan: Plan, reach: Reach): FrameAccess<TabFrame>;
  /** The response of a document that came before anybody listened. */
  findResponse?(url: string): Promise<TabResponse | undefined>;
}

/** A session, if the browser has such a thing, and the readers that use it. */
interface Connection {
  session: Promise<TabSession | undefined>;
  readers: Map<string, TabReader>;
  end: AbortController;
}

export class Tab {
  readonly state = new TabState(() => this.emit({ type: "changed" }));
  readonly #listeners = new Set<Emit>();
  readonly #holders = new Set<AbortSignal>();
  #listening: AbortController | undefined;
  #connection: Connection | undefined;

  constructor(readonly link: TabLink) {}

  get id(): string {
    return this.link.id;
  }

  isClosed(): boolean {
    return this.link.isClosed();
  }

  /** Keeps the tab listened to until `signal` aborts, which it must when the tab has closed. */
  hold(signal: AbortSignal): void {
    if (signal.aborted || this.#holders.has(signal)) return;
    this.#holders.add(signal);
    if (!this.#listening) {
      this.#listening = new AbortController();
      this.link.listen?.(this.emit, this.#listening.signal);
    }
    onAbort(signal, () => {
      this.#holders.delete(signal);
      if (this.#holders.size > 0) return;
      this.#listening?.abort();
      this.#listening = undefined;
      this.disconnect();
    });
  }

  /** Calls `listener` with each event until `signal` aborts. The tab's `state` has taken the event in by then. */
  readonly subscribe = (listener: Emit, signal: AbortSignal): void => {
    const own: Emit = (event) => listener(event);
    this.#listeners.add(own);
    onAbort(signal, () => this.#listeners.delete(own));
  };

  readonly emit = (event: TabEvent): void => {
    this.state.apply(event);
    for (const listener of [...this.#listeners]) listener(event);
  };

  /** Opens the session ahead of any reader. */
  connect(): void {
    if (this.#listening) this.#connection ??= this.#connect();
  }

  /** The first call puts the probe into the tab, for its present document and all later ones. */
  reader(plan: string): TabReader {
    if (!this.#listening) throw new Error("The gate has let go of the page");
    this.#connection ??= this.#connect();
    const { readers, session, end } = this.#connection;
    const reader = readers.get(plan) ?? this.#createReader(JSON.parse(plan), session, end.signal);
    readers.set(plan, reader);
    return reader;
  }

  /** Whether the session had ended, as it does when a connection drops. The next reader then opens another. */
  async dropDeadSession(): Promise<boolean> {
    const connection = this.#connection;
    const isAlive = await connection?.session.then(
      (session) => session?.isAlive() ?? true,
      () => false,
    );
    if (!isAlive && connection === this.#connection) this.disconnect();
    return !isAlive;
  }

  disconnect(): void {
    this.#connection?.end.abort();
    this.#connection = undefined;
    this.state.interrupt();
  }

  #connect(): Connection {
    const end = new AbortController();
    const session = this.link.openSession().then((opened) => {
      if (!opened) return undefined;
      const made = new TabSession(opened, this.emit, end.signal);
      this.link.follow(made.tree, this.emit, end.signal);
      return made;
    });
    return { session, end, readers: new Map() };
  }

  #createReader(plan: Plan, opening: Connection["session"], signal: AbortSignal): TabReader {
    const { emit, subscribe } = this;
    const opened = opening.then(async (session) => {
      signal.throwIfAborted();
      const worlds = session && new Worlds(session.tree, plan, { probe, ask, scout }, emit, signal);
      await Promise.all([session?.tree.ready(), worlds?.ready]);
      return { session, access: this.link.reach(plan, { worlds, subscribe, emit, signal }) };
    });
    return new TabReader(this, plan, opened, signal);
  }
}
