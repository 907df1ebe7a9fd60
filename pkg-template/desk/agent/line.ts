// One open socket to a desk. It ends when the desk falls silent, since a dead socket may never say so.

import { withTimeout } from "../../common/abort.js";
import { HEARTBEAT } from "../protocol.js";
import { Pulse } from "../pulse.js";
import type { DeskSocket } from "./socket.js";

const CLOSING_MS = 1000;

export class Line {
  /** Resolves to the desk's close code, if it gave one. */
  readonly ended: Promise<number | undefined>;
  readonly #socket: DeskSocket;
  #end: ((code?: number) => void) | undefined;
  #isOpen = true;
  readonly #pulse = new Pulse(
    () => this.send(HEARTBEAT),
    () => this.drop(),
  );

  constructor(socket: DeskSocket, hear: (text: string) => void) {
    this.#socket = socket;
    this.ended = new Promise((resolve) => {
      this.#end = resolve;
    });
    socket.addEventListener("message", ({ data }) => {
      if (!this.#isOpen) return;
      this.#pulse.heard();
      hear(String(data));
    });
    socket.addEventListener("close", ({ code }) => this.drop(code));
    socket.addEventListener("error", () => this.drop());
  }

  send(data: string | Uint8Array): void {
    if (this.#isOpen) this.#socket.send(data);
  }

  /** Resolves once the desk has had all that was sent. */
  async close(): Promise<void> {
    this.#hangUp();
    await withTimeout(CLOSING_MS, new AbortController().signal, () => this.ended);
    this.drop();
  }

  drop(code?: number): void {
    this.#hangUp();
    this.#socket.terminate?.();
    this.#end?.(code);
  }

  #hangUp(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#pulse.stop();
    try {
      this.#socket.close();
    } catch {
      // A Worker's socket throws if it has failed.
    }
  }
}
