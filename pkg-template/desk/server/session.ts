// One handoff at the desk: relays between its agent and the one browser that has taken over.

import { numberOf } from "../../common/values.js";
import { readInput } from "../input.js";
import {
  CLOSE,
  type MessageToAgent,
  type MessageToViewer,
  type Progress,
  type Registration,
  type Reloads,
  type Summary,
} from "../protocol.js";
import { readProgress, readTabNews, shortText } from "./agent-messages.js";
import type { DeskHost, Peer, Received, Timer } from "./host.js";
import { MAX_VIEWERS_PER_LINK } from "./limits.js";

export type Agent = Peer<MessageToAgent>;
export type Viewer = Peer<MessageToViewer>;

/** The tabs that share a session's cookies and wall. */
export interface Others {
  count(): number;
  reload(): Promise<Reloads>;
  decline(): void;
}

/** How long a session stays listed without its agent. */
const AGENT_OFFLINE_MS = 60_000;
/** How long after its end a session's owner can still see how it ended, and act on the others. */
const AFTER_END_MS = 120_000;
const RELOAD_MS = 15_000;

export class Session {
  readonly token: string;
  readonly since: number;
  readonly #host: DeskHost;
  readonly #registration: Registration;
  readonly #others: Others;
  readonly #onChange: () => void;
  readonly #viewers = new Set<Viewer>();
  #agent: Agent | undefined;
  #offlineTimer: Timer | undefined;
  #deadline = 0;
  #announced = false;
  /** The fingerprint of the browser that has taken over. From then on it is the only viewer. */
  #owner: string | undefined;
  #watching = false;
  #progress: Progress;
  #ended: { end: string; at: number } | undefined;
  #reload: { result: Promise<boolean>; settle(reloaded: boolean): void } | undefined;

  constructor(host: DeskHost, token: string, registration: Registration, others: Others, onChange: () => void) {
    this.#host = host;
    this.token = token;
    this.since = Date.now() - registration.waitedMs;
    this.#registration = registration;
    this.#progress = registration.progress;
    this.#others = others;
    this.#onChange = onChange;
    this.#announced = registration.resumes?.announced ?? false;
    this.#owner = registration.resumes?.owner;
  }

  get end(): string | undefined {
    return this.#ended?.end;
  }

  /** A person has been told of it, or has found it in the list. */
  get attended(): boolean {
    return this.#announced || this.#owner !== undefined;
  }

  summary(): Summary {
    const { site, page, provider, run } = this.#registration;
    const times = { since: this.since, deadline: this.#deadline, endedAt: this.#ended?.at };
    const others = this.#ended ? this.#others.count() : 0;
    const state = { status: this.#status(), progress: this.#progress, end: this.end };
    return { token: this.token, site, page, provider, run, ...state, ...times, others };
  }

  #status(): Summary["status"] {
    if (this.#ended) return "ended";
    const { stage } = this.#progress;
    if (stage === "left-site") return stage;
    if (!this.#agent) return "agent-offline";
    if (stage !== "open" && stage !== "away") return "checking";
    return this.#owner ? "taken" : "waiting";
  }

  /** Also for an agent that has reconnected, whose earlier socket may not have closed yet. */
  attachAgent(agent: Agent, { timeLeftMs, progress }: Registration, url: string, announce: boolean): void {
    this.#agent?.close(CLOSE.replaced);
    this.#offlineTimer?.cancel();
    this.#agent = agent;
    this.#deadline = Date.now() + timeLeftMs;
    this.#progress = progress;
    this.#announced ||= announce;
    agent.listen({
      message: (message) => this.#fromAgent(message),
      frame: (jpeg) => this.#toWatcher(jpeg),
      closed: () => this.#loseAgent(),
    });
    agent.send({ type: "registered", url, announce: this.#announced });
    if (this.#owner) agent.send({ type: "taken", owner: this.#owner });
    if (this.#watching) agent.send({ type: "watch", watching: true });
    this.#changed();
  }

  /** `browser` is the fingerprint of a key that the viewer's browser keeps. */
  attachViewer(viewer: Viewer, browser: string): void {
    const refusal = this.#refusal(browser);
    if (refusal) {
      viewer.close(refusal);
      return;
    }
    if (this.#owner) this.closeViewers(CLOSE.replaced);
    this.#viewers.add(viewer);
    viewer.listen({
      message: (message) => this.#fromViewer(message, viewer, browser),
      closed: () => {
        this.#viewers.delete(viewer);
        this.#watch(false);
      },
    });
    this.#sendState(viewer);
  }

  #refusal(browser: string): number | undefined {
    if (this.#ended) return browser === this.#owner && this.#endedLately() ? undefined : CLOSE.unknown;
    if (this.#owner) return browser === this.#owner ? undefined : CLOSE.taken;
    return this.#viewers.size < MAX_VIEWERS_PER_LINK ? undefined : CLOSE.full;
  }

  #endedLately(): boolean {
    return this.#ended !== undefined && Date.now() - this.#ended.at < AFTER_END_MS;
  }

  closeViewers(code: number, except?: Viewer): void {
    for (const viewer of this.#viewers) if (viewer !== except) viewer.close(code);
  }

  announce(): void {
    this.#announced = true;
    this.#agent?.send({ type: "announce" });
  }

  decline(): void {
    this.#agent?.send({ type: "decline" });
  }

  /** False if the agent did not reload the tab. */
  reload(): Promise<boolean> {
    if (this.#reload) return this.#reload.result;
    if (!this.#agent || this.#owner) return Promise.resolve(false);
    let resolve: (reloaded: boolean) => void;
    const result = new Promise<boolean>((given) => {
      resolve = given;
    });
    const settle = (reloaded: boolean) => {
      timer.cancel();
      this.#reload = undefined;
      resolve(reloaded);
    };
    const timer = this.#host.after(RELOAD_MS, () => settle(false));
    this.#reload = { result, settle };
    this.#agent.send({ type: "reload" });
    return result;
  }

  #fromAgent(message: Received): boolean {
    switch (message.type) {
      case "time":
        this.#deadline = Date.now() + (numberOf(message.timeLeftMs) ?? 0);
        this.#changed();
        return true;
      case "progress":
        this.#progress = readProgress(message.progress);
        this.#changed();
        return true;
      case "release":
        this.#owner = undefined;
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
    const agent = this.#owner ? this.#agent : undefined;
    switch (message.type) {
      case "take":
        this.#take(viewer, browser);
        return true;
      case "decline":
        this.#take(viewer, browser);
        this.decline();
        return true;
      case "watch":
        if (this.#owner) this.#watch(message.watching === true);
        return true;
      case "input": {
        const input = readInput(message.input);
        if (input) agent?.send({ type: "input", input });
        return input !== undefined;
      }
      case "frame-shown":
      case "done":
        agent?.send({ type: message.type });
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
    if (browser !== this.#owner || !this.#endedLately()) viewer.close(CLOSE.unknown);
    else if (action === "reload-others" && this.end === "cleared") this.#others.reload().then((it) => viewer.send(it));
    else if (action === "decline-others" && this.end === "declined") this.#others.decline();
  }

  #take(viewer: Viewer, browser: string): void {
    if (this.#owner || this.#ended) return;
    this.#owner = browser;
    this.closeViewers(CLOSE.taken, viewer);
    this.#agent?.send({ type: "taken", owner: browser });
    this.#changed();
  }

  #watch(watching: boolean): void {
    if (watching === this.#watching) return;
    this.#watching = watching;
    this.#agent?.send({ type: "watch", watching });
  }

  #toWatcher(message: MessageToViewer | Uint8Array): void {
    if (this.#watching) for (const viewer of this.#viewers) viewer.send(message);
  }

  #loseAgent(): void {
    this.#agent = undefined;
    if (this.#ended) return;
    this.#offlineTimer = this.#host.after(AGENT_OFFLINE_MS, () => this.#finish("lost"));
    this.#changed();
  }

  #finish(end: string): void {
    this.#ended = { end, at: Date.now() };
    this.#reload?.settle(end === "cleared");
    this.#agent?.close(1000);
    this.#changed();
  }

  #changed(): void {
    this.#onChange();
    for (const viewer of this.#viewers) this.#sendState(viewer);
  }

  #sendState(viewer: Viewer): void {
    const vendorUrl = this.#status() === "taken" ? this.#registration.vendorUrl : undefined;
    const taken = this.#owner !== undefined;
    const { hasPicture } = this.#registration;
    viewer.send({ type: "state", now: Date.now(), summary: this.summary(), taken, hasPicture, vendorUrl });
  }
}
