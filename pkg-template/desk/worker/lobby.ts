// The object that holds the open lists. It knows which rooms have been used, and keeps none of their sessions.

import { CLOSE, type Reloads, type Summary } from "../protocol.js";
import { roomIn } from "../rooms.js";
import { MAX_BROWSERS } from "../server/limits.js";
import { Lists } from "../server/lists.js";
import { type Call, sendCall } from "./calls.js";
import type { GuestPeer } from "./guest-peer.js";
import type { Occupant } from "./occupant.js";
import type { DeskStorage } from "./platform.js";
import type { Settings } from "./settings.js";

const ROOMS = "rooms";

export class Lobby implements Occupant {
  readonly #storage: DeskStorage;
  readonly #rooms: Set<string>;
  readonly #lists: Lists;

  constructor(settings: Settings, storage: DeskStorage, peers: GuestPeer[]) {
    this.#storage = storage;
    this.#rooms = new Set(storage.kv.get(ROOMS) as string[] | undefined);
    const rowsIn = (room: string) => sendCall<Summary[]>(settings, room, { type: "rows" });
    this.#lists = new Lists({
      rows: async () => (await Promise.all([...this.#rooms].map(rowsIn))).flat(),
      async reloadOthers(token) {
        const room = roomIn(token);
        return (
          (room && (await sendCall<Reloads | null>(settings, room, { type: "reload-others", token }))) || undefined
        );
      },
    });
    for (const peer of peers) this.#lists.resume(peer);
  }

  add(peer: GuestPeer): void {
    if (this.#lists.size >= MAX_BROWSERS) peer.close(CLOSE.full);
    else this.#lists.add(peer);
  }

  /** Whether the room should go on telling of its changes. */
  answer(call: Call): boolean {
    if (call.type !== "changes") return false;
    if (!this.#rooms.has(call.room)) this.#storage.kv.put(ROOMS, [...this.#rooms.add(call.room)]);
    this.#lists.publish(call.changes);
    return this.#lists.isListening;
  }
}
