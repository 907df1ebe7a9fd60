// The desk's host on Node: serves the two pages, and admits sockets.

import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { CLOSE, HEARTBEAT_MS, PROTOCOL } from "../protocol.js";
import { fingerprint } from "../secrets.js";
import { MAX_AGENT_MESSAGE_BYTES, MAX_BROWSER_MESSAGE_BYTES, MAX_BROWSERS, MAX_STRANGERS } from "../server/limits.js";
import { PAGES } from "../server/pages.js";
import { Sessions } from "../server/sessions.js";
import { Address } from "./address.js";
import { SocketPeer } from "./socket-peer.js";
import { Strangers } from "./strangers.js";

export interface ServerSettings {
  port: number;
  host: string;
  publicUrl: URL | undefined;
  agentSecret: string;
  listSecret: string;
  maxSessions: number;
}

const REQUEST_TIMEOUT_MS = 10_000;
const CLOSE_TIMEOUT_MS = 1000;
const GOING_AWAY = 1001;

function socketServer(maxPayload: number): WebSocketServer {
  const options = { noServer: true, maxPayload, closeTimeout: CLOSE_TIMEOUT_MS, handleProtocols: () => PROTOCOL };
  return new WebSocketServer(options);
}

function after(ms: number, callback: () => void) {
  const timer = setTimeout(callback, ms).unref();
  return { cancel: () => clearTimeout(timer) };
}

function refuse(socket: Duplex, status: number): void {
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n\r\n`, () => socket.destroy());
}

export class DeskServer {
  readonly address: Address;
  readonly #http: Server;
  readonly #sessions: Sessions;
  readonly #agentAuthorization: string;
  readonly #listKey: string;
  readonly #agents = socketServer(MAX_AGENT_MESSAGE_BYTES);
  readonly #browsers = socketServer(MAX_BROWSER_MESSAGE_BYTES);
  readonly #peers = new Set<SocketPeer>();
  readonly #admittedBrowsers = new Set<SocketPeer>();
  readonly #strangers = new Strangers(MAX_STRANGERS);
  readonly #maxAgents: number;
  readonly #heartbeat: NodeJS.Timeout;

  static async listen(settings: ServerSettings): Promise<DeskServer> {
    const http = createServer({ requestTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: HEARTBEAT_MS });
    await once(http.listen(settings.port, settings.host), "listening");
    return new DeskServer(http, settings);
  }

  private constructor(http: Server, settings: ServerSettings) {
    this.#http = http;
    this.address = new Address(http.address() as AddressInfo, settings.host, settings.publicUrl);
    this.#agentAuthorization = fingerprint(`Bearer ${settings.agentSecret}`);
    // Derived, because a subprotocol takes only some characters.
    this.#listKey = fingerprint(settings.listSecret);
    // Some more than may wait, so that those can be told that the desk is full.
    this.#maxAgents = settings.maxSessions + MAX_STRANGERS;
    this.#sessions = new Sessions(settings.maxSessions, {
      after,
      linkTo: (token) => `${this.address.public}view#${token}`,
    });
    http.on("connection", (socket) => this.#strangers.add(socket));
    http.on("request", (request, response) => this.#serve(request, response));
    http.on("upgrade", (request, socket, head) => this.#upgrade(request, socket, head));
    // Such as running out of file descriptors, which loses one connection and must not end the process.
    http.on("error", () => {});
    this.#heartbeat = setInterval(() => {
      for (const peer of this.#peers) peer.heartbeat();
    }, HEARTBEAT_MS);
  }

  get listUrl(): string {
    return `${this.address.public}#${this.#listKey}`;
  }

  async close(): Promise<void> {
    clearInterval(this.#heartbeat);
    this.#sessions.updateLists();
    const closed = new Promise((resolve) => this.#http.close(resolve));
    for (const peer of this.#peers) peer.close(GOING_AWAY);
    this.#http.closeAllConnections();
    await closed;
  }

  #serve(request: IncomingMessage, response: ServerResponse): void {
    const page = PAGES.get(this.address.pathOf(request));
    const plain = { "content-type": "text/plain; charset=utf-8" };
    if (!this.address.allowsHost(request)) {
      response.writeHead(403, plain).end("The desk does not know this host name. Give it as the desk's public URL.\n");
    } else if (!page) {
      response.writeHead(404, plain).end("Not found.\n");
    } else if (request.method !== "GET" && request.method !== "HEAD") {
      response.writeHead(405, { allow: "GET, HEAD" }).end();
    } else {
      response.writeHead(200, page.headers).end(page.html);
    }
  }

  /** The HTTP status with which to refuse a socket, if any. */
  #refusal(request: IncomingMessage, path: string, protocol: string | undefined): number | undefined {
    const { origin, authorization = "" } = request.headers;
    if (path === "/socket/agent") {
      // No web page can set this header, so an agent may use any name for the desk.
      if (origin !== undefined) return 403;
      if (fingerprint(authorization) !== this.#agentAuthorization) return 401;
      if (this.#agents.clients.size >= this.#maxAgents) return 503;
    } else if (path === "/socket/viewer" || path === "/socket/list") {
      if (!this.address.allowsOrigin(request)) return 403;
    } else {
      return 404;
    }
    return protocol === PROTOCOL ? undefined : 400;
  }

  #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on("error", () => {});
    const path = this.address.pathOf(request);
    const [protocol, secret = "", browserKey = ""] = request.headers["sec-websocket-protocol"]?.split(/, */) ?? [];
    const refusal = this.#refusal(request, path, protocol);
    if (refusal) {
      refuse(socket, refusal);
      return;
    }
    const server = path === "/socket/agent" ? this.#agents : this.#browsers;
    server.handleUpgrade(request, socket, head, (webSocket) => {
      const peer = new SocketPeer(webSocket);
      this.#peers.add(peer);
      webSocket.on("close", () => {
        this.#peers.delete(peer);
        this.#admittedBrowsers.delete(peer);
      });
      if (path === "/socket/agent") this.#sessions.addAgent(peer);
      else this.#addBrowser(peer, path, secret, browserKey);
      if (peer.isAdmitted) this.#strangers.admit(socket);
    });
  }

  /** A browser can't read an HTTP status here, so it is refused with a close code. */
  #addBrowser(peer: SocketPeer, path: string, secret: string, browserKey: string): void {
    if (this.#admittedBrowsers.size >= MAX_BROWSERS) peer.close(CLOSE.full);
    else if (path === "/socket/viewer" && browserKey) this.#sessions.addViewer(peer, secret, browserKey);
    else if (path === "/socket/list" && fingerprint(secret) === fingerprint(this.#listKey))
      this.#sessions.addList(peer);
    else peer.close(CLOSE.unknown);
    if (peer.isAdmitted) this.#admittedBrowsers.add(peer);
  }
}
