// One open socket to a desk. It ends when the desk falls silent, since a dead socket may never say so.

import { withTimeout } from "../../common/abort.js";
import { HEARTBEAT } from "../protocol.js";
import { Pulse } from "../pulse.js";
import type { DeskSocket } from "./socket.js";

const CLOSING_MS = 1000;
/** The desk's own close after an end, and the echo of a close that had no code. */
const ORDERLY = new Set<number | undefined>([1000, 1005]);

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

  /** Resolves to whether the desk is known to have had all that was sent. */
  async close(): Promise<boolean> {
    this.#hangUp();
    const code = await withTimeout(CLOSING_MS, new AbortController().signal, () => this.ended);
    this.drop();
    return ORDERLY.has(code);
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
