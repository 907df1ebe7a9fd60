import { isRecord, parseJson } from "../../common/values.js";
import { CLOSE, HEARTBEAT } from "../protocol.js";
import type { Peer, PeerListener } from "./host.js";
import { MAX_MESSAGES_PER_SECOND, MAX_UNREAD_BYTES } from "./limits.js";

/** A socket of the desk, with the limits that apply to all of them. Each host adds its own kind of socket. */
export abstract class LimitedPeer implements Peer<unknown> {
  #listener: PeerListener | undefined;
  #secondStart = 0;
  #messagesThisSecond = 0;

  protected abstract get unreadBytes(): number;
  protected abstract write(data: string | Uint8Array): void;
  protected abstract hangUp(code: number): void;

  /** The desk has taken it, and it is still open. */
  get isAdmitted(): boolean {
    return this.#listener !== undefined;
  }

  listen(listener: PeerListener): void {
    this.#listener = listener;
  }

  send(message: unknown): void {
    if (this.unreadBytes > MAX_UNREAD_BYTES) this.close(CLOSE.flooded);
    else this.write(message instanceof Uint8Array ? message : JSON.stringify(message));
  }

  close(code: number): void {
    this.hangUp(code);
    this.detach();
  }

  protected detach(): void {
    const listener = this.#listener;
    this.#listener = undefined;
    listener?.closed?.();
  }

  protected count(): void {
    const now = performance.now();
    if (now - this.#secondStart >= 1000) {
      this.#secondStart = now;
      this.#messagesThisSecond = 0;
    }
    if (++this.#messagesThisSecond > MAX_MESSAGES_PER_SECOND) this.close(CLOSE.flooded);
  }

  protected receive(data: string | Uint8Array): void {
    this.count();
    const listener = this.#listener;
    if (!listener) return;
    if (data === HEARTBEAT) this.send({ type: "heartbeat" });
    else if (typeof data !== "string" && listener.frame) listener.frame(data);
    else {
      const message = typeof data === "string" ? parseJson(data) : undefined;
      if (!isRecord(message) || !listener.message(message)) this.close(CLOSE.invalid);
    }
  }
}
