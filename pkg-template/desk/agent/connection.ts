// Keeps one handoff registered at the desk, through lost connections and restarts.

import { onAbort, sleep } from "../../common/abort.js";
import { backoffMs } from "../../common/backoff.js";
import { isRecord, parseJson } from "../../common/values.js";
import { type AgentMessage, CLOSE, type MessageToAgent, type Registration } from "../protocol.js";
import { roomFor } from "../rooms.js";
import { Line } from "./line.js";
import { DeskRefusal } from "./refusals.js";
import { type DeskAddress, type DeskSocket, type Dial, HANDSHAKE_MS } from "./socket.js";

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
  readonly #ended = new AbortController();
  readonly #abandoned = new AbortController();
  #line: Line | undefined;
  #room: string | undefined;
  /** The desk has listed the handoff, and has not been given up. */
  #isListed = false;

  constructor(settings: ConnectionSettings, listener: ConnectionListener) {
    this.#settings = settings;
    this.#listener = listener;
  }

  /** Resolves once the listener has had `registered`. `patienceMs` is for each of the desk's two answers. */
  async open(patienceMs = HANDSHAKE_MS): Promise<void> {
    const socket = await this.#dial(patienceMs);
    if (this.#ended.signal.aborted) await new Line(socket, () => {}).close();
    else await this.#register(socket, patienceMs);
  }

  /** Dropped while there is no connection. */
  send(message: AgentMessage | Buffer): void {
    this.#line?.send(message instanceof Uint8Array ? message : JSON.stringify(message));
  }

  /** Tells the desk how the handoff ended, and closes. A desk that is away is told when it is back, until `abandon()`. */
  async end(end: string): Promise<void> {
    this.#ended.abort();
    this.send({ type: "end", end });
    if ((await this.#line?.close()) || !this.#isListed) return;
    const tell = async (patienceMs: number) => {
      const line = new Line(await this.#dial(patienceMs), () => {});
      const registration = this.#listener.registration();
      const messages: AgentMessage[] = [
        { type: "register", registration },
        { type: "end", end },
      ];
      for (const message of messages) line.send(JSON.stringify(message));
      if (!(await line.close())) throw new Error("the desk closed the connection");
    };
    const { signal } = this.#abandoned;
    const abandoned = new Promise<void>((resolve) => onAbort(signal, resolve));
    // This must not keep a finished agent's process running.
    await Promise.race([this.#keepTrying(tell, signal, { unref: true }).catch(() => {}), abandoned]);
  }

  /** From now on, `end` waits for no desk that is away. */
  abandon(): void {
    this.#abandoned.abort();
  }

  #dial(patienceMs: number): Promise<DeskSocket> {
    const { group, key } = this.#listener.registration();
    this.#room ??= roomFor(group ?? key);
    return this.#settings.dial(this.#settings, this.#room, patienceMs);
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
        this.#isListed = true;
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
    const { signal } = this.#ended;
    if (signal.aborted) return;
    this.#listener.disconnected();
    try {
      await this.#keepTrying((patienceMs) => this.open(patienceMs), signal);
    } catch (error) {
      this.#isListed = false;
      this.#listener.failed(error);
    }
  }

  /** Rejects if the desk refuses or stays away, unless `signal` has aborted. */
  async #keepTrying(
    attempt: (patienceMs: number) => Promise<void>,
    signal: AbortSignal,
    { unref = false } = {},
  ): Promise<void> {
    const { reconnectTimeoutMs } = this.#settings;
    const deadline = performance.now() + reconnectTimeoutMs;
    // After a restart every agent dials at once. One that left the queue to dial again would add to the desk's work.
    const patienceMs = Math.min(Math.max(reconnectTimeoutMs, HANDSHAKE_MS), MAX_PATIENCE_MS);
    for (let retry = 0; ; retry++) {
      await sleep(backoffMs(retry, 200, 2000), signal, { unref });
      if (signal.aborted) return;
      try {
        return await attempt(patienceMs);
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof DeskRefusal || performance.now() >= deadline) throw error;
      }
    }
  }
}
