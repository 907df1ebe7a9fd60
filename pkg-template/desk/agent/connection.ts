// Keeps one handoff registered at the desk, through lost connections and restarts.

import type { WebSocket } from "ws";
import { sleep } from "../../common/abort.js";
import { backoffMs } from "../../common/backoff.js";
import { isRecord, parseJson } from "../../common/values.js";
import { type AgentMessage, CLOSE, type MessageToAgent, type Registration } from "../protocol.js";
import { type DeskAddress, DeskRefusal, dial } from "./dial.js";

export interface ConnectionSettings extends DeskAddress {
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
  #socket: WebSocket | undefined;

  constructor(settings: ConnectionSettings, listener: ConnectionListener) {
    this.#settings = settings;
    this.#listener = listener;
  }

  /** Resolves once the listener has had `registered`. */
  async open(): Promise<void> {
    const socket = await dial(this.#settings);
    if (this.#closing.signal.aborted) {
      socket.close();
      return;
    }
    this.#socket = socket;
    this.send({ type: "register", registration: this.#listener.registration() });
    await this.#registered(socket);
  }

  /** Dropped while there is no connection. */
  send(message: AgentMessage | Buffer): void {
    this.#socket?.send(Buffer.isBuffer(message) ? message : JSON.stringify(message));
  }

  /** Resolves once the desk has had all that was sent. */
  async close(): Promise<void> {
    this.#closing.abort();
    const socket = this.#socket;
    if (!socket) return;
    socket.close();
    await new Promise((resolve) => socket.once("close", resolve));
  }

  #registered(socket: WebSocket): Promise<void> {
    return new Promise((resolve, reject) => {
      let registered = false;
      const timer = setTimeout(() => socket.terminate(), REGISTER_MS);
      socket.on("message", (data) => {
        const message = parseJson(String(data));
        if (!isRecord(message) || this.#closing.signal.aborted) return;
        this.#listener.message(message as MessageToAgent);
        if (message.type !== "registered") return;
        registered = true;
        clearTimeout(timer);
        resolve();
      });
      socket.once("close", (code) => {
        clearTimeout(timer);
        this.#socket = undefined;
        if (registered) void this.#reconnect();
        else if (code === CLOSE.full) reject(new DeskRefusal("the desk is at its limit of waiting sessions"));
        else reject(new Error("the desk closed the connection"));
      });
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
