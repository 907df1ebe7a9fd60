// Keeps one handoff registered at the desk, through lost connections and restarts.

import { sleep } from "../../common/abort.js";
import { backoffMs } from "../../common/backoff.js";
import { isRecord, parseJson } from "../../common/values.js";
import { type AgentMessage, CLOSE, type MessageToAgent, type Registration } from "../protocol.js";
import { roomFor } from "../rooms.js";
import { Line } from "./line.js";
import { type DeskAddress, DeskRefusal, type DeskSocket, type Dial } from "./socket.js";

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

const REGISTER_MS = 5000;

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

  /** Resolves once the listener has had `registered`. */
  async open(): Promise<void> {
    const { group, key } = this.#listener.registration();
    this.#room ??= roomFor(group ?? key);
    const socket = await this.#settings.dial(this.#settings, this.#room);
    if (this.#closing.signal.aborted) return new Line(socket, () => {}).close();
    await this.#register(socket);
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

  #register(socket: DeskSocket): Promise<void> {
    return new Promise((resolve, reject) => {
      let registered = false;
      const timer = setTimeout(() => line.drop(), REGISTER_MS);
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
    const deadline = performance.now() + this.#settings.reconnectTimeoutMs;
    for (let retry = 0; ; retry++) {
      await sleep(backoffMs(retry, 200, 2000), signal);
      if (signal.aborted) return;
      try {
        return await this.open();
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof DeskRefusal || performance.now() >= deadline) return this.#listener.failed(error);
      }
    }
  }
}
