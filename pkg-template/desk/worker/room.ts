// An object that holds some of the sessions, and relays their pictures.

import type { Changes } from "../protocol.js";
import { fingerprint } from "../secrets.js";
import type { Audience } from "../server/host.js";
import { DEFAULT_MAX_SESSIONS } from "../server/limits.js";
import type { KeptViewer } from "../server/session.js";
import { Sessions } from "../server/sessions.js";
import type { Alarm } from "./alarm.js";
import { type Call, LOBBY, sendCall } from "./calls.js";
import type { GuestPeer } from "./guest-peer.js";
import { keeperIn, keptSessions } from "./keeper.js";
import type { Occupant } from "./occupant.js";
import type { DeskStorage } from "./platform.js";
import type { Settings } from "./settings.js";

/** Tells the lobby of changes, until it answers that no list is open. */
class LobbyLine implements Audience {
  isListening = true;
  readonly #send: (changes: Changes) => Promise<boolean>;
  #listsOpened = 0;

  constructor(send: (changes: Changes) => Promise<boolean>) {
    this.#send = send;
  }

  noteNewList(): void {
    this.#listsOpened++;
    this.isListening = true;
  }

  async publish(changes: Changes): Promise<void> {
    const before = this.#listsOpened;
    this.isListening = (await this.#send(changes)) || this.#listsOpened > before;
  }
}

export class Room implements Occupant {
  readonly #sessions: Sessions;
  readonly #lobby: LobbyLine;

  constructor(room: string, settings: Settings, storage: DeskStorage, alarm: Alarm, peers: GuestPeer[]) {
    this.#lobby = new LobbyLine((changes) => sendCall(settings, LOBBY, { type: "changes", room, changes }));
    this.#sessions = new Sessions(DEFAULT_MAX_SESSIONS, {
      at: (time, callback) => alarm.at(time, callback),
      // With the secret, so that nothing in storage leads to a link.
      tokenOf: (id) => room + fingerprint(`${id} ${settings.agentSecret}`),
      audience: this.#lobby,
      keeper: keeperIn(storage),
    });
    this.#restore(storage, peers);
  }

  add(peer: GuestPeer): void {
    const { guest } = peer;
    if (guest.role === "agent") this.#sessions.addAgent(peer, guest.base);
    else if (guest.role === "viewer") this.#sessions.addViewer(peer, guest.token, guest.browser);
  }

  answer(call: Call): unknown {
    if (call.type === "reload-others") return this.#sessions.reloadOthers(call.token);
    this.#lobby.noteNewList();
    return this.#sessions.rows();
  }

  #restore(storage: DeskStorage, peers: GuestPeer[]): void {
    const viewers = new Map<string, KeptViewer[]>();
    for (const viewer of peers) {
      const { guest } = viewer;
      if (guest.role !== "viewer") continue;
      viewers.set(guest.token, [...(viewers.get(guest.token) ?? []), { viewer, browser: guest.browser }]);
    }
    this.#sessions.restore(keptSessions(storage, peers), (token) => viewers.get(token) ?? []);
    // Such as an agent that has not registered yet.
    for (const peer of peers) if (!peer.isAdmitted) this.add(peer);
  }
}
