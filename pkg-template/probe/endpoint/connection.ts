// One WebSocket to a browser, and the sessions that it carries. No error quotes the address, which may hold a key.

import { WebSocket } from "ws";
import { onAbort, withTimeout } from "../../common/abort.js";
import { socketUrl } from "../../common/cdp-address.js";
import { field, isRecord, numberOf, parseJson, textOf } from "../../common/values.js";
import { type CdpMessage, MessageSession, tell } from "../cdp/session.js";

export interface Endpoint {
  address: string;
  headers?: Record<string, string>;
}

export class EndpointError extends Error {
  /** `isGone` says that the browser is not there, where other failures may be the network's. */
  constructor(
    problem: string,
    readonly isGone = false,
  ) {
    super(`cdpPage: ${problem}`);
  }
}

const DIAL_MS = 10_000;
/** An idle connection looks the same as a dead one, so the browser is asked something this often. */
const HEARTBEAT_MS = 10_000;

function explain(error: unknown): EndpointError {
  const status = numberOf(field(error, "status"));
  const code = textOf(field(error, "code")) ?? textOf(field(field(error, "cause"), "code"));
  if (status === 401 || status === 403) return new EndpointError(`the endpoint refused access (HTTP ${status})`);
  if (status) {
    const isGone = status === 404 || status === 410;
    return new EndpointError(`no browser's DevTools endpoint is at that address (HTTP ${status})`, isGone);
  }
  if (code === "ECONNREFUSED") {
    return new EndpointError("nothing listens at that address. Start Chromium with --remote-debugging-port", true);
  }
  return new EndpointError(`the connection to the browser failed${code ? ` (${code})` : ""}`);
}

export class Connection {
  readonly root: MessageSession;
  readonly closed: Promise<void>;
  readonly #socket: WebSocket;
  readonly #sessions = new Map<string | undefined, MessageSession>();

  /** Resolves once a browser has answered. The connection lasts until `signal` aborts. */
  static async open(endpoint: Endpoint, signal: AbortSignal): Promise<Connection> {
    let connection: Connection | undefined;
    try {
      const isOpen = await withTimeout(DIAL_MS, signal, async (limit) => {
        const { address, headers } = endpoint;
        const url = await socketUrl(address, { headers, signal: limit });
        limit.throwIfAborted();
        connection = new Connection(new WebSocket(url, { headers, perMessageDeflate: false }), signal);
        return connection.#greet();
      });
      if (connection && isOpen) return connection;
      throw new EndpointError(`no browser answered at that address within ${DIAL_MS / 1000} s`);
    } catch (error) {
      connection?.drop();
      throw error instanceof EndpointError ? error : explain(error);
    }
  }

  private constructor(socket: WebSocket, signal: AbortSignal) {
    this.#socket = socket;
    this.root = this.session(undefined);
    this.root.on("Target.detachedFromTarget", ({ sessionId }: { sessionId: string }) => {
      this.#sessions.get(sessionId)?.end();
      this.#sessions.delete(sessionId);
    });
    let isSilent = false;
    const heartbeat = setInterval(() => {
      if (isSilent) return this.drop();
      isSilent = true;
      tell(this.root, "Browser.getVersion");
    }, HEARTBEAT_MS);
    socket.on("message", (data) => {
      isSilent = false;
      const message = parseJson(String(data));
      if (isRecord(message)) this.#sessions.get((message as CdpMessage).sessionId)?.receive(message);
    });
    // What the probes were told as the gate closed goes out first.
    const close = () => setTimeout(() => this.drop());
    this.closed = new Promise((resolve) =>
      socket.once("close", () => {
        clearInterval(heartbeat);
        signal.removeEventListener("abort", close);
        for (const session of this.#sessions.values()) session.end();
        resolve();
      }),
    );
    onAbort(signal, close);
  }

  session(sessionId: string | undefined): MessageSession {
    const session =
      this.#sessions.get(sessionId) ??
      new MessageSession(
        (message) => this.#socket.send(JSON.stringify({ ...message, sessionId })),
        async () => void (await this.root.send("Target.detachFromTarget", { sessionId })),
      );
    this.#sessions.set(sessionId, session);
    if (this.#socket.readyState === WebSocket.CLOSED) session.end();
    return session;
  }

  drop(): void {
    this.#socket.terminate();
  }

  async #greet(): Promise<true> {
    await new Promise((resolve, reject) => {
      this.#socket.once("open", resolve).on("error", reject);
      this.#socket.once("unexpected-response", (_, { statusCode }) => reject({ status: statusCode }));
    });
    const version = await this.root.send("Browser.getVersion").catch(() => undefined);
    if (!field(version, "protocolVersion")) throw new EndpointError("the endpoint doesn't speak the DevTools protocol");
    return true;
  }
}
