// The tabs of the browser at an endpoint. They outlast a connection that drops.

import { sleep } from "../../common/abort.js";
import { type CdpSession, tell } from "../cdp/session.js";
import { Tab } from "../tab.js";
import { type Arrival, TabTracker } from "../tab-tracker.js";
import { Connection, type Endpoint, EndpointError } from "./connection.js";
import { type Attachment, EndpointLink, type TargetInfo } from "./link.js";

interface Attached {
  sessionId: string;
  targetInfo: TargetInfo;
}

/** The pauses between the tries at a connection that has dropped. */
const RETRY_MS = [100, 200, 400];

const isTab = ({ type, subtype, url }: TargetInfo) => type === "page" && !subtype && !url.startsWith("devtools:");

/** The browser numbers the history entries of all tabs in one sequence, which dates a tab and its present page. */
async function datesOf(session: CdpSession): Promise<{ opened: number; loaded: number }> {
  const history = await session.send("Page.getNavigationHistory").catch(() => ({}));
  const { entries = [], currentIndex = 0 } = history as { entries?: { id: number }[]; currentIndex?: number };
  // A tab that is between two documents doesn't answer.
  return { opened: entries[0]?.id ?? Number.MAX_VALUE, loaded: entries[currentIndex]?.id ?? Number.MAX_VALUE };
}

export class EndpointBrowser {
  /** The connection ends with it. */
  readonly tracker = new TabTracker();
  readonly #tabs = new Map<string, { tab: Tab; link: EndpointLink }>();
  readonly #contexts = new Map<string | undefined, object>();
  #connecting: Promise<void> | undefined;

  /** `gone` is called when a connection has dropped, and the browser is no longer there. */
  constructor(
    private readonly endpoint: Endpoint,
    private readonly gone: () => void,
  ) {}

  /** Resolves once the open tabs are known. After a failure, the next call tries again. */
  connect(): Promise<void> {
    this.#connecting ??= this.#open().catch((error) => {
      this.#connecting = undefined;
      throw error;
    });
    return this.#connecting;
  }

  withId(id: string): Tab | undefined {
    return this.#tabs.get(id)?.tab;
  }

  async #open(): Promise<void> {
    const { signal } = this.tracker;
    for (let retry = 0; ; retry++) {
      try {
        const connection = await Connection.open(this.endpoint, signal);
        await this.#attachAll(connection);
        void connection.closed.then(() => this.#reconnect());
        return;
      } catch (error) {
        const hadTabs = this.#tabs.size > 0;
        const pauseMs = hadTabs && !signal.aborted ? RETRY_MS[retry] : undefined;
        if (pauseMs) await sleep(pauseMs, signal);
        else throw this.#giveUp(error);
      }
    }
  }

  #giveUp(error: unknown): unknown {
    if (error instanceof EndpointError && error.isGone) {
      for (const id of this.#tabs.keys()) this.#close(id);
      this.gone();
    }
    return error;
  }

  #reconnect(): void {
    this.#connecting = undefined;
    if (this.tracker.signal.aborted) return;
    for (const { tab } of this.#tabs.values()) tab.disconnect();
    this.connect().catch(() => {});
  }

  async #attachAll(connection: Connection): Promise<void> {
    const { root } = connection;
    /** The id of each tab's own session. */
    const sessions = new Map<string, string>();
    let present: Attachment[] | undefined = [];
    root.on("Target.attachedToTarget", ({ sessionId, targetInfo: info }: Attached) => {
      // The desk's sessions are announced here too.
      if (sessions.has(info.targetId)) return;
      const session = connection.session(sessionId);
      const resume = () => session.send("Runtime.runIfWaitingForDebugger");
      if (!isTab(info))
        return void resume()
          .then(session.detach)
          .catch(() => {});
      sessions.set(info.targetId, sessionId);
      const attachment = { connection, session, info };
      if (present) present.push(attachment);
      else this.#meet(attachment, info.openerId ? "popup" : "new");
    });
    root.on("Target.detachedFromTarget", ({ targetId, sessionId }: { targetId: string; sessionId: string }) => {
      if (sessions.get(targetId) !== sessionId) return;
      sessions.delete(targetId);
      this.#close(targetId);
    });
    try {
      await root.send("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
    } catch {
      connection.drop();
      throw new EndpointError("the browser would not list its tabs");
    }
    const dated = await Promise.all(present.map(async (one) => ({ ...one, ...(await datesOf(one.session)) })));
    const late = present.slice(dated.length);
    present = undefined;

    const isFirstTime = this.#tabs.size === 0;
    for (const id of this.#tabs.keys()) if (!sessions.has(id)) this.#close(id);
    const isOpen = ({ info }: Attachment) => sessions.has(info.targetId);
    const oldestFirst = dated.filter(isOpen).sort((one, other) => one.opened - other.opened);
    for (const one of [...oldestFirst, ...late.filter(isOpen)]) {
      this.#meet(one, one.info.openerId ? "popup" : isFirstTime ? "named" : "new");
    }
    if (!isFirstTime) return;
    for (const { info } of oldestFirst.sort((one, other) => one.loaded - other.loaded)) {
      if (!info.openerId) this.tracker.add(this.withId(info.targetId) as Tab, "first");
    }
  }

  #meet(attachment: Attachment, arrival: Arrival): void {
    const { targetId, browserContextId } = attachment.info;
    const known = this.#tabs.get(targetId);
    const context = this.#contexts.get(browserContextId) ?? {};
    this.#contexts.set(browserContextId, context);
    const link = known?.link ?? new EndpointLink(attachment, context);
    const tab = known?.tab ?? new Tab(link);
    link.attachment = attachment;
    this.#tabs.set(targetId, { tab, link });
    // A reading during the gap may have left the tab with the old session.
    tab.disconnect();
    this.tracker.add(tab, known ? "named" : arrival);
    tab.connect();
    if (known) tab.emit({ type: "changed" });
    // By then the reader has sent its commands.
    setTimeout(() => tell(attachment.session, "Runtime.runIfWaitingForDebugger"));
  }

  #close(id: string): void {
    const known = this.#tabs.get(id);
    if (!known) return;
    this.#tabs.delete(id);
    known.link.hasClosed = true;
    known.tab.emit({ type: "closed" });
  }
}
