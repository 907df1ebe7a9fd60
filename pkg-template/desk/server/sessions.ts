// Every session that waits or has lately ended, and the lists that show them.

import { textOf } from "../../common/values.js";
import { CLOSE, type MessageToList, type Registration, type Reloads } from "../protocol.js";
import { fingerprint } from "../secrets.js";
import { readRegistration } from "./agent-messages.js";
import { Group } from "./group.js";
import type { DeskHost, Peer } from "./host.js";
import { MAX_ENDED_SESSIONS } from "./limits.js";
import { type Agent, type Others, Session, type Viewer } from "./session.js";

export type List = Peer<MessageToList>;

/** Changes are sent to the lists together, at most this often. */
const LIST_UPDATE_MS = 100;

interface Entry {
  session: Session;
  /** Its group's name. A tab that shares nothing is a group of one. */
  group: string;
}

export class Sessions {
  readonly #maxSessions: number;
  readonly #host: DeskHost;
  readonly #waiting = new Map<string, Entry>();
  readonly #ended = new Map<string, Entry>();
  readonly #groups = new Map<string, Group>();
  readonly #lists = new Set<List>();
  readonly #changedTokens = new Set<string>();

  constructor(maxSessions: number, host: DeskHost) {
    this.#maxSessions = maxSessions;
    this.#host = host;
  }

  addAgent(agent: Agent): void {
    agent.listen({
      message: ({ type, registration }) => {
        const read = type === "register" ? readRegistration(registration) : undefined;
        if (read) this.#register(agent, read);
        return read !== undefined;
      },
    });
  }

  addViewer(viewer: Viewer, token: string, browserKey: string): void {
    const entry = this.#find(token);
    if (entry) entry.session.attachViewer(viewer, fingerprint(browserKey));
    else viewer.close(CLOSE.unknown);
  }

  addList(list: List): void {
    this.#lists.add(list);
    list.listen({
      message: ({ type, token }) => {
        if (type !== "reload-others") return false;
        const entry = this.#ended.get(textOf(token) ?? "");
        if (entry?.session.end === "cleared") this.#reload(entry.group).then((reloads) => list.send(reloads));
        return true;
      },
      closed: () => this.#lists.delete(list),
    });
    const changed = [...this.#waiting.values(), ...this.#ended.values()].map(({ session }) => session.summary());
    list.send({ type: "list", now: Date.now(), complete: true, changed, removed: [] });
  }

  #find(token: string): Entry | undefined {
    return this.#waiting.get(token) ?? this.#ended.get(token);
  }

  #register(agent: Agent, registration: Registration): void {
    const token = fingerprint(registration.key);
    const url = this.#host.linkTo(token);
    const known = this.#waiting.get(token);
    if (known) {
      known.session.attachAgent(agent, registration, url, false);
      return;
    }
    if (this.#waiting.size >= this.#maxSessions) {
      agent.close(CLOSE.full);
      return;
    }
    // An agent that was given up for lost has come back.
    this.#forget(token);

    const name = registration.group ?? token;
    const group = this.#groups.get(name) ?? new Group(this.#host);
    this.#groups.set(name, group);
    const session = new Session(this.#host, token, registration, this.#othersIn(name), () => this.#onChange(token));
    this.#waiting.set(token, { session, group: name });
    session.attachAgent(agent, registration, url, !registration.resumes && !group.attended);
    group.add(session);
  }

  #othersIn(name: string): Others {
    return {
      count: () => this.#groups.get(name)?.size ?? 0,
      reload: () => this.#reload(name),
      decline: () => this.#groups.get(name)?.decline(),
    };
  }

  async #reload(name: string): Promise<Reloads> {
    return this.#groups.get(name)?.reload() ?? { type: "reloads", reloaded: 0, skipped: 0 };
  }

  #onChange(token: string): void {
    this.#markChanged(token);
    const entry = this.#waiting.get(token);
    if (entry?.session.end === undefined) return;

    this.#waiting.delete(token);
    this.#ended.set(token, entry);
    const group = this.#groups.get(entry.group);
    group?.remove(entry.session);
    if (group?.size === 0) this.#groups.delete(entry.group);
    // Their count of others has changed.
    for (const [other, { group }] of this.#ended) if (group === entry.group) this.#markChanged(other);
    const [oldest] = this.#ended.keys();
    if (oldest && this.#ended.size > MAX_ENDED_SESSIONS) this.#forget(oldest);
  }

  #forget(token: string): void {
    this.#ended.get(token)?.session.closeViewers(CLOSE.unknown);
    this.#ended.delete(token);
    this.#markChanged(token);
  }

  #markChanged(token: string): void {
    if (this.#lists.size === 0) return;
    if (this.#changedTokens.size === 0) this.#host.after(LIST_UPDATE_MS, () => this.updateLists());
    this.#changedTokens.add(token);
  }

  updateLists(): void {
    const tokens = [...this.#changedTokens];
    this.#changedTokens.clear();
    const changed = tokens.flatMap((token) => this.#find(token)?.session.summary() ?? []);
    const removed = tokens.filter((token) => !this.#find(token));
    for (const list of this.#lists) list.send({ type: "list", now: Date.now(), complete: false, changed, removed });
  }
}
