import { backoffMs } from "../../common/backoff.js";
import { HEARTBEAT, PROTOCOL } from "../protocol.js";
import { Pulse } from "../pulse.js";

export interface SocketListener<Received> {
  message(message: Received): void;
  frame?(jpeg: Blob): void;
  /** Returns whether to connect again. */
  closed(code: number): boolean;
}

const LOST = 1006;

/** The secret in this page's link. A chat may have taken the punctuation after a link to be part of it. */
export function linkSecret(): string {
  // A link that differs only in its fragment would otherwise keep this page as it is.
  addEventListener("hashchange", () => location.reload());
  return location.hash.match(/[\w-]+/)?.[0] ?? "none";
}

/** A page's socket to the desk, which reconnects. */
export class DeskSocket<Sent, Received> {
  readonly #url: string;
  readonly #secrets: string[];
  readonly #listener: SocketListener<Received>;
  #socket: WebSocket | undefined;
  #pulse: Pulse | undefined;
  #retry = 0;

  constructor(name: "viewer" | "list", secrets: string[], listener: SocketListener<Received>) {
    this.#url = new URL(`socket/${name}`, location.href).href.replace(/^http/, "ws");
    this.#secrets = secrets;
    this.#listener = listener;
    this.#connect();
  }

  /** False if there is no connection. Nothing is queued, since a late tap would land on a page that has changed. */
  send(message: Sent): boolean {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(message));
    return true;
  }

  #connect(): void {
    const socket = new WebSocket(this.#url, [PROTOCOL, ...this.#secrets]);
    this.#socket = socket;
    // A phone that changes networks loses its socket without a word.
    const ask = () => socket.readyState === WebSocket.OPEN && socket.send(HEARTBEAT);
    this.#pulse = new Pulse(ask, () => this.#drop(LOST));
    socket.onclose = ({ code }) => this.#drop(code);
    socket.onmessage = ({ data }) => {
      this.#retry = 0;
      this.#pulse?.heard();
      if (typeof data === "string") this.#listener.message(JSON.parse(data));
      else this.#listener.frame?.(data);
    };
  }

  #drop(code: number): void {
    const socket = this.#socket;
    if (!socket) return;
    this.#pulse?.stop();
    this.#socket = undefined;
    socket.onclose = null;
    socket.onmessage = null;
    socket.close();
    if (this.#listener.closed(code)) setTimeout(() => this.#connect(), backoffMs(this.#retry++, 250, 3000));
  }
}
