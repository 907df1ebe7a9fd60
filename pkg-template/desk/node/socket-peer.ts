import type { WebSocket } from "ws";
import { LimitedPeer } from "../server/limited-peer.js";

export class SocketPeer extends LimitedPeer {
  readonly #socket: WebSocket;
  #unansweredPings = 0;

  constructor(socket: WebSocket) {
    super();
    this.#socket = socket;
    // A close always follows.
    socket.on("error", () => {});
    socket.on("close", () => this.detach());
    socket.on("message", (data, isBinary) => this.receive(isBinary ? (data as Buffer) : data.toString()));
    socket.on("ping", () => this.count());
    socket.on("pong", () => {
      this.#unansweredPings = 0;
      this.count();
    });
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

  protected get unreadBytes(): number {
    return this.#socket.bufferedAmount;
  }

  protected write(data: string | Uint8Array): void {
    this.#socket.send(data);
  }

  protected hangUp(code: number): void {
    this.#socket.close(code);
  }
}
