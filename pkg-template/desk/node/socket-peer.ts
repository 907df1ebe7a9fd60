import type { WebSocket } from "ws";
import { isRecord, parseJson } from "../../common/values.js";
import { CLOSE } from "../protocol.js";
import type { Peer, PeerListener } from "../server/host.js";
import { MAX_MESSAGES_PER_SECOND, MAX_UNREAD_BYTES } from "../server/limits.js";

/** A socket of the desk, with the limits that apply to all of them. */
export class SocketPeer implements Peer<unknown> {
  readonly #socket: WebSocket;
  #listener: PeerListener | undefined;
  #secondStart = 0;
  #messagesThisSecond = 0;
  #unansweredPings = 0;

  constructor(socket: WebSocket) {
    this.#socket = socket;
    // A close always follows.
    socket.on("error", () => {});
    socket.on("close", () => this.#detach());
    socket.on("message", (data, isBinary) => this.#receive(data as Buffer, isBinary));
    socket.on("ping", () => this.#count());
    socket.on("pong", () => {
      this.#unansweredPings = 0;
      this.#count();
    });
  }

  /** The sessions have taken it, and not refused it. */
  get isAdmitted(): boolean {
    return this.#listener !== undefined;
  }

  listen(listener: PeerListener): void {
    this.#listener = listener;
  }

  send(message: unknown): void {
    if (this.#socket.bufferedAmount > MAX_UNREAD_BYTES) this.close(CLOSE.flooded);
    else this.#socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
  }

  /** A browser can't see pings, so it gets a message too. A peer that no longer answers is dropped. */
  heartbeat(): void {
    if (++this.#unansweredPings > 3) {
      this.#socket.terminate();
      return;
    }
    this.#socket.ping();
    this.send({ type: "heartbeat" });
  }

  close(code: number): void {
    this.#socket.close(code);
    this.#detach();
  }

  #detach(): void {
    const listener = this.#listener;
    this.#listener = undefined;
    listener?.closed?.();
  }

  #count(): void {
    const now = performance.now();
    if (now - this.#secondStart >= 1000) {
      this.#secondStart = now;
      this.#messagesThisSecond = 0;
    }
    if (++this.#messagesThisSecond > MAX_MESSAGES_PER_SECOND) this.close(CLOSE.flooded);
  }

  #receive(data: Buffer, isBinary: boolean): void {
    this.#count();
    const listener = this.#listener;
    if (!listener) return;
    if (isBinary && listener.frame) {
      listener.frame(data);
      return;
    }
    const message = isBinary ? undefined : parseJson(data.toString());
    if (!isRecord(message) || !listener.message(message)) this.close(CLOSE.invalid);
  }
}
