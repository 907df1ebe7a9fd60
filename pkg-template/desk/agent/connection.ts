// Keeps one handoff registered at the desk, through lost connections and restarts.

import { sleep } from "../../common/abort.js";
import { backoffMs } from "../../common/backoff.js";
import { isRecord, parseJson } from "../../common/values.js";
import { type AgentMessage, CLOSE, type MessageToAgent, type Registration } from "../protocol.js";
import { roomFor } from "../rooms.js";
import { Line } from "./line.js";
import { type DeskAddress, DeskRefusal, type DeskSocket, type Dial, HANDSHAKE_MS } from "./socket.js";

export interface ConnectionSettings extends DeskAddress {
  dial: Dial;
  reconnectTimeoutMs: number;
}

export interface ConnectionListener {
  registration(): Registration;
  message(message: MessageToAgent): void;
  disconnected(): void;
  /** The desk has not come back. */
  failed(error: unknown): void;
}

const MAX_PATIENCE_MS = 60_000;

export class Connection {
  readonly #settings: ConnectionSettings;
  readonly #listener: ConnectionListener;
  readonly #closing = new AbortController();
  #room: string | undefined;
  #line: Line | undefined;

  constructor(settings: ConnectionSettings, listener: ConnectionListener) {
    this.#settings = settings;
    this.#listener = listener;
  }

  /** Resolves once the listener has had `registered`. `patienceMs` is for each of the desk's two answers. */
  async open(patienceMs = HANDSHAKE_MS): Promise<void> {
    const { group, key } = this.#listener.registration();
    this.#room ??= roomFor(group ?? key);
    const socket = await this.#settings.dial(this.#settings, this.#room, patienceMs);
    if (this.#closing.signal.aborted) return new Line(socket, () => {}).close();
    await this.#register(socket, patienceMs);
  }

  /** Dropped while there is no connection. */
  send(message: AgentMessage | Buffer): void {
    this.#line?.send(message instanceof Uint8Array ? message : JSON.stringify(message));
  }

  /** Resolves once the desk has had all that was sent. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#line?.close();
  }

  #register(socket: DeskSocket, patienceMs: number): Promise<void> {
    return new Promise((resolve, reject) => {
      let registered = false;
      const timer = setTimeout(() => line.drop(), patienceMs);
      const line = new Line(socket, (text) => {
        const message = parseJson(text);
        if (!isRecord(message)) return;
        this.#listener.message(message as MessageToAgent);
        if (message.type !== "registered") return;
        registered = true;
        clearTimeout(timer);
        resolve();
      });
      void line.ended.then((code) => {
        clearTimeout(timer);
        this.#line = undefined;
        if (registered) void this.#reconnect();
        else if (code === CLOSE.full) reject(new DeskRefusal("the desk is at its limit of waiting sessions"));
        else reject(new Error("the desk closed the connection"));
      });
      this.#line = line;
      this.send({ type: "register", registration: this.#listener.registration() });
    });
  }

  async #reconnect(): Promise<void> {
    const { signal } = this.#closing;
    if (signal.aborted) return;
    this.#listener.disconnected();
    const { reconnectTimeoutMs } = this.#settings;
    const deadline = performance.now() + reconnectTimeoutMs;
    // After a restart every agent dials at once. One that left the queue to dial again would add to the desk's work.
    const patienceMs = Math.min(Math.max(reconnectTimeoutMs, HANDSHAKE_MS), MAX_PATIENCE_MS);
    for (let retry = 0; ; retry++) {
      await sleep(backoffMs(retry, 200, 2000), signal);
      if (signal.aborted) return;
      try {
        return await this.open(patienceMs);
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof DeskRefusal || performance.now() >= deadline) return this.#listener.failed(error);
      }
    }
  }
}
