// Opens an agent's socket from a Worker, where only `fetch` can send a header with the handshake.

import { PROTOCOL } from "../protocol.js";
import { errorFor } from "./refusals.js";
import { type DeskSocket, type Dial, HANDSHAKE_MS, requestTo } from "./socket.js";

/** A Worker's service binding. */
export interface Service {
  fetch(url: string, init: never): Promise<unknown>;
}

interface Upgraded {
  status: number;
  headers: Headers;
  body: ReadableStream | null;
  webSocket?: (DeskSocket & { accept(): void }) | null;
}

export const GLOBAL_FETCH: Service = { fetch: (address, init) => fetch(address, init) };

export function dialThrough(service: Service): Dial {
  return async (address, room, patienceMs = HANDSHAKE_MS) => {
    const request = requestTo(address, room);
    const headers = { ...request.headers, upgrade: "websocket", "sec-websocket-protocol": PROTOCOL };
    // An abort after the handshake would close the socket.
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), patienceMs);
    let response: Upgraded;
    try {
      // A redirect would take the secret along.
      const init = { headers, redirect: "manual", signal: late.signal };
      response = (await service.fetch(request.url.href, init as never)) as Upgraded;
    } catch {
      throw new Error(`the desk can't be reached: ${late.signal.aborted ? "no answer" : "the connection failed"}`);
    } finally {
      clearTimeout(timer);
    }
    if (!response.webSocket) {
      response.body?.cancel().catch(() => {});
      throw errorFor(response.status, (name) => response.headers.get(name));
    }
    response.webSocket.accept();
    return response.webSocket;
  };
}
