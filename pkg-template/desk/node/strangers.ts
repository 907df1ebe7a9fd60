import type { Duplex } from "node:stream";

/**
 * The connections that have shown no valid secret: page loads, idle ones, and whatever is being refused. Refusing
 * new ones past a limit would let them lock out a person with the right link, so the oldest gives way instead.
 */
export class Strangers {
  readonly #limit: number;
  readonly #sockets = new Set<Duplex>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(socket: Duplex): void {
    this.#sockets.add(socket);
    socket.once("close", () => this.#sockets.delete(socket));
    const [oldest] = this.#sockets;
    if (!oldest || this.#sockets.size <= this.#limit) return;
    this.#sockets.delete(oldest);
    oldest.destroy();
  }

  admit(socket: Duplex): void {
    this.#sockets.delete(socket);
  }
}
