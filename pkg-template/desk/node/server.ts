// The desk's host on Node: serves the two pages, and admits sockets.

import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { CLOSE, DESK_HEADER, HEARTBEAT_MS, PROTOCOL } from "../protocol.js";
import { type Caller, Door, type Secrets } from "../server/door.js";
import { MAX_AGENT_MESSAGE_BYTES, MAX_BROWSER_MESSAGE_BYTES, MAX_BROWSERS, MAX_STRANGERS } from "../server/limits.js";
import { Lists } from "../server/lists.js";
import { plainReply, replyTo } from "../server/pages.js";
import { Sessions } from "../server/sessions.js";
import { Address } from "./address.js";
import { SocketPeer } from "./socket-peer.js";
import { Strangers } from "./strangers.js";

export interface ServerSettings extends Secrets {
  port: number;
  host: string;
  publicUrl: URL | undefined;
  maxSessions: number;
}

const REQUEST_TIMEOUT_MS = 10_000;
const CLOSE_TIMEOUT_MS = 1000;
const GOING_AWAY = 1001;

function socketServer(maxPayload: number): WebSocketServer {
  const options = { noServer: true, maxPayload, closeTimeout: CLOSE_TIMEOUT_MS, handleProtocols: () => PROTOCOL };
  return new WebSocketServer(options);
}

function at(time: number, callback: () => void) {
  const timer = setTimeout(callback, time - Date.now()).unref();
  return { cancel: () => clearTimeout(timer) };
}

function refuse(socket: Duplex, status: number): void {
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${DESK_HEADER}: 1\r\nconnection: close\r\n\r\n`;
  socket.end(head, () => socket.destroy());
}

export class DeskServer {
  readonly address: Address;
  readonly #http: Server;
  readonly #sessions: Sessions;
  readonly #lists: Lists = new Lists({
    rows: () => this.#sessions.rows(),
    reloadOthers: (token) => this.#sessions.reloadOthers(token),
  });
  readonly #door: Door;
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
    this.#door = new Door(settings);
    // Some more than may wait, so that those can be told that the desk is full.
    this.#maxAgents = settings.maxSessions + MAX_STRANGERS;
    this.#sessions = new Sessions(settings.maxSessions, { at, tokenOf: (id) => id, audience: this.#lists });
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
    return `${this.address.public}#${this.#door.listKey}`;
  }

  async close(): Promise<void> {
    clearInterval(this.#heartbeat);
    await this.#sessions.feed.flush();
    const closed = new Promise((resolve) => this.#http.close(resolve));
    for (const peer of this.#peers) peer.close(GOING_AWAY);
    this.#http.closeAllConnections();
    await closed;
  }

  #serve(request: IncomingMessage, response: ServerResponse): void {
    const { status, headers, body } = this.address.allowsHost(request)
      ? replyTo(request.method, this.address.pathOf(request))
      : plainReply(403, "The desk does not know this host name. Give it as the desk's public URL.");
    response.writeHead(status, headers).end(body);
  }

  #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on("error", () => {});
    const caller = this.#door.admit({
      path: this.address.pathOf(request),
      header: (name) => request.headers[name]?.toString(),
      isFromOwnPage: this.address.allowsOrigin(request),
    });
    if (typeof caller === "number") refuse(socket, caller);
    else if (caller.role === "agent" && this.#agents.clients.size >= this.#maxAgents) refuse(socket, 503);
    else {
      const server = caller.role === "agent" ? this.#agents : this.#browsers;
      server.handleUpgrade(request, socket, head, (webSocket) => {
        if (this.#add(webSocket, caller).isAdmitted) this.#strangers.admit(socket);
      });
    }
  }

  #add(webSocket: WebSocket, caller: Caller): SocketPeer {
    const peer = new SocketPeer(webSocket);
    this.#peers.add(peer);
    webSocket.on("close", () => {
      this.#peers.delete(peer);
      this.#admittedBrowsers.delete(peer);
    });
    if (caller.role === "agent") this.#sessions.addAgent(peer, this.address.public.href);
    else if (this.#admittedBrowsers.size >= MAX_BROWSERS) peer.close(CLOSE.full);
    else if (caller.role === "viewer") this.#sessions.addViewer(peer, caller.token, caller.browser);
    else if (caller.role === "list") this.#lists.add(peer);
    else peer.close(CLOSE.unknown);
    if (caller.role !== "agent" && peer.isAdmitted) this.#admittedBrowsers.add(peer);
    return peer;
  }
}
