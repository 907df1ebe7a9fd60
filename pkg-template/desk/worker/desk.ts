// The desk's Durable Object. It passes the runtime's events to a room or to the lobby, which it makes when it wakes.

import { textOf } from "../../common/values.js";
import { Alarm } from "./alarm.js";
import { LOBBY, readEnvelope } from "./calls.js";
import { GuestPeer } from "./guest-peer.js";
import { Lobby } from "./lobby.js";
import type { Occupant } from "./occupant.js";
import type { DeskEnv, DeskState, WorkerSocket } from "./platform.js";
import { Room } from "./room.js";
import { readSettings } from "./settings.js";
import { answerHeartbeats, openSocket } from "./sockets.js";

const NAME = "name";
/** While it has sockets, an object wakes this often to close those that have fallen silent. */
const SWEEP_MS = 60_000;
const GOING_AWAY = 1001;
const NORMAL = 1000;

export class Desk {
  readonly #state: DeskState;
  readonly #env: DeskEnv;
  readonly #alarm: Alarm;
  readonly #peers = new Map<WorkerSocket, GuestPeer>();
  #occupant: Occupant | undefined;

  constructor(state: DeskState, env: DeskEnv) {
    this.#state = state;
    this.#env = env;
    this.#alarm = new Alarm(state.storage);
    answerHeartbeats(state);
  }

  async fetch(request: Request): Promise<Response> {
    const envelope = await readEnvelope(request);
    const { kv } = this.#state.storage;
    if (!this.#occupant && !kv.get(NAME)) kv.put(NAME, envelope.name);
    const occupant = this.#wake();
    if ("call" in envelope) return Response.json((await occupant.answer(envelope.call)) ?? null);

    const { socket, response } = openSocket();
    const peer = GuestPeer.arriving(this.#state, socket, envelope.guest);
    occupant.add(peer);
    if (!peer.isAdmitted) return Response.json(peer.closeCode);
    this.#peers.set(socket, peer);
    await this.#alarm.ringBy(Date.now() + SWEEP_MS);
    return response;
  }

  webSocketMessage(socket: WorkerSocket, message: string | ArrayBuffer): void {
    this.#wake(socket);
    this.#peers.get(socket)?.deliver(message);
  }

  webSocketClose(socket: WorkerSocket): void {
    this.#wake(socket);
    this.#drop(socket, NORMAL);
  }

  webSocketError(socket: WorkerSocket): void {
    this.webSocketClose(socket);
  }

  async alarm(): Promise<void> {
    this.#wake();
    await this.#alarm.ring();
    for (const [socket, peer] of this.#peers) if (!peer.isAdmitted || peer.isSilent) this.#drop(socket, GOING_AWAY);
    if (this.#peers.size > 0) await this.#alarm.ringBy(Date.now() + SWEEP_MS);
  }

  #drop(socket: WorkerSocket, code: number): void {
    this.#peers.get(socket)?.close(code);
    this.#peers.delete(socket);
  }

  /** The runtime no longer lists a socket whose closing is what woke the object, so `cause` names it. */
  #wake(cause?: WorkerSocket): Occupant {
    if (this.#occupant) return this.#occupant;
    const { storage } = this.#state;
    const [name = LOBBY, settings] = [textOf(storage.kv.get(NAME)), readSettings(this.#env)];
    for (const socket of [...this.#state.getWebSockets(), ...(cause ? [cause] : [])]) {
      const peer = GuestPeer.kept(this.#state, socket);
      if (peer) this.#peers.set(socket, peer);
    }
    const peers = [...this.#peers.values()];
    this.#occupant =
      name === LOBBY ? new Lobby(settings, storage, peers) : new Room(name, settings, storage, this.#alarm, peers);
    return this.#occupant;
  }
}
