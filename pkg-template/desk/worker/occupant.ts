import type { Call } from "./calls.js";
import type { GuestPeer } from "./guest-peer.js";

/** What one of the desk's objects is: a room or the lobby. It is made anew from the open sockets after each hibernation. */
export interface Occupant {
  add(peer: GuestPeer): void;
  /** Resolves to JSON. */
  answer(call: Call): unknown;
}
