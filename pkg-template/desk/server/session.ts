// One handoff at the desk: relays between its agent and the one browser that has taken over.

import { sleep } from "../../common/abort.js";
import { numberOf } from "../../common/values.js";
import { readInput, readPlace } from "../input.js";
import { CLOSE, type MessageToViewer, type Registration, type Reloads, type Summary } from "../protocol.js";
import { readProgress, readTabNews, shortText } from "./agent-messages.js";
import type { Agent, DeskHost, Received, Timer, Viewer } from "./host.js";
import { MAX_VIEWERS_PER_LINK } from "./limits.js";
import type { SessionState } from "./session-state.js";

/** The tabs that share a session's cookies and wall. */
export interface Others {
  count(): number;
  reload(): Promise<Reloads>;
  decline(): void;
}

export interface KeptViewer {
  viewer: Viewer;
  browser: string;
}

/** How long a session stays listed without its agent. */
const AGENT_OFFLINE_MS = 60_000;
/** How long after its end a session's owner can still see how it ended, and act on the others. */
const AFTER_END_MS = 120_000;
const RELOAD_MS = 15_000;

export class Session {
  readonly token: string;
  readonly #host: DeskHost;
  readonly #state: SessionState;
  readonly #others: Others;
  readonly #onChange: () => void;
  readonly #viewers = new Set<Viewer>();
  #agent: Agent | undefined;
  #offlineTimer: Timer | undefined;
  #reload: { result: Promise<boolean>; settle(reloaded: boolean): void } | undefined;

  constructor(host: DeskHost, state: SessionState, others: Others, onChange: () => void) {
    this.token = host.tokenOf(state.id);
    this.#host = host;
    this.#state = state;
    this.#others = others;
    this.#onChange = onChange;
  }

  get state(): Readonly<SessionState> {
    return this.#state;
  }

  get end(): string | undefined {
    return this.#state.ended?.end;
  }

  /** A person has been told of it, or has found it in the list. */
  get attended(): boolean {
    return this.#state.announced || this.#state.owner !== undefined;
  }

  summary(): Summary {
    const { description, progress, since, deadline, ended } = this.#state;
    const ending = { end: ended?.end, endedAt: ended?.at, others: ended ? this.#others.count() : 0 };
    return { token: this.token, ...description, status: this.#status(), progress, since, deadline, ...ending };
  }

  #status(): Summary["status"] {
    if (this.#state.ended) return "ended";
    const { stage } = this.#state.progress;
    if (stage === "left-site") return stage;
    if (!this.#agent) return "agent-offline";
    if (stage !== "open" && stage !== "away") return "checking";
    return this.#state.owner ? "taken" : "waiting";
  }

  /** Goes on with the sockets that it had when its state was kept. */
  resume(agent: Agent | undefined, viewers: KeptViewer[]): void {
    for (const { viewer, browser } of viewers) this.#listenToViewer(viewer, browser);
    if (agent) this.#listenToAgent(agent);
    // A restart gives no word of the sockets that it closes.
    else if (this.#state.agentLostAt === undefined && !this.#state.ended) this.#loseAgent();
    else this.#awaitAgent();
    if (viewers.length === 0) this.#watch(false);
  }

  /** Also for an agent that has reconnected, whose earlier socket may not have closed yet. */
  attachAgent(agent: Agent, registration: Registration, url: string, announce: boolean): void {
    const { timeLeftMs, progress, vendorUrl, resumes } = registration;
    this.#agent?.close(CLOSE.replaced);
    this.#offlineTimer?.cancel();
    const state = this.#state;
    Object.assign(state, { deadline: Date.now() + timeLeftMs, progress, vendorUrl, agentLostAt: undefined });
    state.announced ||= announce || resumes?.announced === true;
    // The agent may have freed the link in a message that was lost.
    if (resumes && this.#viewers.size === 0) state.owner = resumes.owner;
    this.#listenToAgent(agent);
    agent.send({ type: "registered", url, announce: state.announced });
    if (state.owner) agent.send({ type: "taken", owner: state.owner });
    if (state.watching) agent.send({ type: "watch", watching: true });
    this.#changed();
  }

  #listenToAgent(agent: Agent): void {
    this.#agent = agent;
    agent.listen({
      message: (message) => this.#fromAgent(message),
      frame: (jpeg) => this.#toWatcher(jpeg),
      closed: () => this.#loseAgent(),
    });
  }

  /** `browser` is the fingerprint of a key that the viewer's browser keeps. */
  attachViewer(viewer: Viewer, browser: string): void {
    const refusal = this.#refusal(browser);
    if (refusal) {
      viewer.close(refusal);
      return;
    }
    if (this.#state.owner) this.closeViewers(CLOSE.replaced);
    this.#listenToViewer(viewer, browser);
    this.#sendState(viewer);
  }

  #listenToViewer(viewer: Viewer, browser: string): void {
    this.#viewers.add(viewer);
    viewer.listen({
      message: (message) => this.#fromViewer(message, viewer, browser),
      closed: () => {
        this.#viewers.delete(viewer);
        this.#watch(false);
      },
    });
  }

  #refusal(browser: string): number | undefined {
    if (this.#state.ended) return browser === this.#state.owner && this.#endedLately() ? undefined : CLOSE.unknown;
    if (this.#state.owner) return browser === this.#state.owner ? undefined : CLOSE.taken;
    return this.#viewers.size < MAX_VIEWERS_PER_LINK ? undefined : CLOSE.full;
  }

  #endedLately(): boolean {
    return this.#state.ended !== undefined && Date.now() - this.#state.ended.at < AFTER_END_MS;
  }

  closeViewers(code: number, except?: Viewer): void {
    for (const viewer of this.#viewers) if (viewer !== except) viewer.close(code);
  }

  announce(): void {
    this.#state.announced = true;
    this.#keep();
    this.#agent?.send({ type: "announce" });
  }

  decline(): void {
    this.#agent?.send({ type: "decline" });
  }

  /** False if the agent did not reload the tab. */
  reload(): Promise<boolean> {
    if (this.#reload) return this.#reload.result;
    if (!this.#agent || this.#state.owner) return Promise.resolve(false);
    let resolve: (reloaded: boolean) => void;
    const result = new Promise<boolean>((given) => {
      resolve = given;
    });
    const settled = new AbortController();
    const settle = (reloaded: boolean) => {
      settled.abort();
      this.#reload = undefined;
      resolve(reloaded);
    };
    // Not the host's timer, which would let it forget this promise.
    void sleep(RELOAD_MS, settled.signal, { unref: true }).then(() => settled.signal.aborted || settle(false));
    this.#reload = { result, settle };
    this.#agent.send({ type: "reload" });
    return result;
  }

  #fromAgent(message: Received): boolean {
    switch (message.type) {
      case "time":
        this.#state.deadline = Date.now() + (numberOf(message.timeLeftMs) ?? 0);
        this.#changed();
        return true;
      case "progress":
        this.#state.progress = readProgress(message.progress);
        this.#changed();
        return true;
      case "release":
        this.#state.owner = undefined;
        this.#watch(false);
        this.#changed();
        return true;
      case "reloaded":
        this.#reload?.settle(message.reloaded === true);
        return true;
      case "end":
        this.#finish(shortText(message.end) ?? "closed");
        return true;
      default: {
        const news = readTabNews(message);
        if (news) this.#toWatcher(news);
        return news !== undefined;
      }
    }
  }

  #fromViewer(message: Received, viewer: Viewer, browser: string): boolean {
    // Before a take-over, and after the end, nothing is relayed.
    const agent = this.#state.owner ? this.#agent : undefined;
    switch (message.type) {
      case "take":
        this.#take(viewer, browser);
        return true;
      case "decline":
        this.#take(viewer, browser);
        this.decline();
        return true;
      case "watch":
        if (this.#state.owner) this.#watch(message.watching === true);
        return true;
      case "input": {
        const input = readInput(message.input);
        if (input) agent?.send({ type: "input", input, place: readPlace(message.place) });
        return input !== undefined;
      }
      case "frame-shown":
        agent?.send({ type: "frame-shown" });
        return true;
      case "done":
        agent?.send({ type: "done", place: readPlace(message.place) });
        return true;
      case "reload-others":
      case "decline-others":
        this.#actOnOthers(message.type, viewer, browser);
        return true;
      default:
        return false;
    }
  }

  #actOnOthers(action: "reload-others" | "decline-others", viewer: Viewer, browser: string): void {
    if (browser !== this.#state.owner || !this.#endedLately()) viewer.close(CLOSE.unknown);
    else if (action === "reload-others" && this.end === "cleared") this.#others.reload().then((it) => viewer.send(it));
    else if (action === "decline-others" && this.end === "declined") this.#others.decline();
  }

  #take(viewer: Viewer, browser: string): void {
    if (this.#state.owner || this.#state.ended) return;
    this.#state.owner = browser;
    this.closeViewers(CLOSE.taken, viewer);
    this.#agent?.send({ type: "taken", owner: browser });
    this.#changed();
  }

  #watch(watching: boolean): void {
    if (watching === this.#state.watching) return;
    this.#state.watching = watching;
    this.#keep();
    this.#agent?.send({ type: "watch", watching });
  }

  #toWatcher(message: MessageToViewer | Uint8Array): void {
    if (this.#state.watching) for (const viewer of this.#viewers) viewer.send(message);
  }

  #loseAgent(): void {
    this.#agent = undefined;
    if (this.#state.ended) return;
    this.#state.agentLostAt = Date.now();
    this.#awaitAgent();
    this.#changed();
  }

  #awaitAgent(): void {
    const { agentLostAt = 0, ended } = this.#state;
    if (!ended) this.#offlineTimer = this.#host.at(agentLostAt + AGENT_OFFLINE_MS, () => this.#finish("lost"));
  }

  #finish(end: string): void {
    this.#state.ended = { end, at: Date.now() };
    this.#reload?.settle(end === "cleared");
    this.#agent?.close(1000);
    this.#changed();
  }

  #keep(): void {
    this.#host.keeper?.keep(this.#state, this.#agent);
  }

  #changed(): void {
    this.#keep();
    this.#onChange();
    for (const viewer of this.#viewers) this.#sendState(viewer);
  }

  #sendState(viewer: Viewer): void {
    const vendorUrl = this.#status() === "taken" ? this.#state.vendorUrl : undefined;
    const taken = this.#state.owner !== undefined;
    const { hasPicture } = this.#state;
    viewer.send({ type: "state", now: Date.now(), summary: this.summary(), taken, hasPicture, vendorUrl });
  }
}
