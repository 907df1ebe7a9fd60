// Every session of a room that waits or has lately ended.

import { CLOSE, type Registration, type Reloads, type Summary } from "../protocol.js";
import { readRegistration } from "./agent-messages.js";
import { ChangeFeed } from "./change-feed.js";
import { Group } from "./group.js";
import type { Agent, DeskHost, Timer, Viewer } from "./host.js";
import { KEEP_ENDED_MS, MAX_ENDED_SESSIONS } from "./limits.js";
import { type KeptViewer, type Others, Session } from "./session.js";
import { firstState, type SessionState } from "./session-state.js";

export interface KeptSession {
  state: SessionState;
  agent?: Agent;
}

export class Sessions {
  readonly feed: ChangeFeed;
  readonly #maxSessions: number;
  readonly #host: DeskHost;
  readonly #waiting = new Map<string, Session>();
  /** The oldest end first. */
  readonly #ended = new Map<string, { session: Session; expiry: Timer }>();
  readonly #groups = new Map<string, Group>();

  constructor(maxSessions: number, host: DeskHost) {
    this.#maxSessions = maxSessions;
    this.#host = host;
    this.feed = new ChangeFeed(host.audience, (token) => this.#find(token)?.summary());
  }

  /** For a host that has lost its memory. It comes before any other call. */
  restore(kept: KeptSession[], viewersOf: (token: string) => KeptViewer[]): void {
    // Those that wait come first, so that each end finds its group as it was.
    const inOrder = kept.toSorted((one, other) => (one.state.ended?.at ?? 0) - (other.state.ended?.at ?? 0));
    for (const { state, agent } of inOrder) {
      const session = this.#create(state);
      session.resume(agent, viewersOf(session.token));
      if (state.ended) this.#retire(session, state.ended.at);
      else this.#enlist(session);
    }
  }

  /** `base` is the address that its link is to have. */
  addAgent(agent: Agent, base: string): void {
    agent.listen({
      message: ({ type, registration }) => {
        const read = type === "register" ? readRegistration(registration) : undefined;
        if (read) this.#register(agent, read, base);
        return read !== undefined;
      },
    });
  }

  addViewer(viewer: Viewer, token: string, browser: string): void {
    const session = this.#find(token);
    if (session) session.attachViewer(viewer, browser);
    else viewer.close(CLOSE.unknown);
  }

  rows(): Summary[] {
    const ended = [...this.#ended.values()].map(({ session }) => session);
    return [...this.#waiting.values(), ...ended].map((session) => session.summary());
  }

  /** Only after that session has been passed. */
  async reloadOthers(token: string): Promise<Reloads | undefined> {
    const session = this.#find(token);
    return session?.end === "cleared" ? this.#reload(session.state.group) : undefined;
  }

  #find(token: string): Session | undefined {
    return this.#waiting.get(token) ?? this.#ended.get(token)?.session;
  }

  #register(agent: Agent, registration: Registration, base: string): void {
    const state = firstState(registration);
    const token = this.#host.tokenOf(state.id);
    const url = `${base}view#${token}`;
    const known = this.#waiting.get(token);
    if (known) {
      known.attachAgent(agent, registration, url, false);
      return;
    }
    if (this.#waiting.size >= this.#maxSessions) {
      agent.close(CLOSE.full);
      return;
    }
    // An agent that was given up for lost has come back.
    this.#forget(token);
    const session = this.#create(state);
    session.attachAgent(agent, registration, url, !registration.resumes && !this.#groups.get(state.group)?.attended);
    this.#enlist(session);
  }

  #create(state: SessionState): Session {
    const others: Others = {
      count: () => this.#groups.get(state.group)?.size ?? 0,
      reload: () => this.#reload(state.group),
      decline: () => this.#groups.get(state.group)?.decline(),
    };
    const session: Session = new Session(this.#host, state, others, () => this.#onChange(session));
    return session;
  }

  #enlist(session: Session): void {
    const group = this.#groups.get(session.state.group) ?? new Group(this.#host);
    this.#groups.set(session.state.group, group);
    this.#waiting.set(session.token, session);
    group.add(session);
  }

  async #reload(group: string): Promise<Reloads> {
    return this.#groups.get(group)?.reload() ?? { type: "reloads", reloaded: 0, skipped: 0 };
  }

  #onChange(session: Session): void {
    this.feed.mark(session.token);
    const { ended, group } = session.state;
    if (!ended || !this.#waiting.delete(session.token)) return;
    this.#retire(session, ended.at);
    // Their count of others has changed.
    for (const [token, other] of this.#ended) if (other.session.state.group === group) this.feed.mark(token);
  }

  #retire(session: Session, endedAt: number): void {
    const { token } = session;
    this.#ended.set(token, { session, expiry: this.#host.at(endedAt + KEEP_ENDED_MS, () => this.#forget(token)) });
    const group = this.#groups.get(session.state.group);
    group?.remove(session);
    if (group?.size === 0) this.#groups.delete(session.state.group);
    const [oldest] = this.#ended.keys();
    if (oldest && this.#ended.size > MAX_ENDED_SESSIONS) this.#forget(oldest);
  }

  #forget(token: string): void {
    const entry = this.#ended.get(token);
    if (!entry) return;
    entry.expiry.cancel();
    entry.session.closeViewers(CLOSE.unknown);
    this.#ended.delete(token);
    this.#host.keeper?.forget(entry.session.state.id);
    this.feed.mark(token);
  }
}
