// A hosted browser's stand-in: a loopback relay in front of real Chromium, which adds a vendor's CDP events.
import { WebSocket, WebSocketServer } from "ws";
import { launchPuppeteer } from "./browser.mjs";
import { serve } from "./server.mjs";

export async function cdpRelay() {
  const chromium = await launchPuppeteer();
  const relay = await relayTo(chromium.wsEndpoint());
  return {
    ...relay,
    /** Puppeteer's browser, which is connected directly. */
    chromium,
    close: () => Promise.all([relay.close(), chromium.close()]),
  };
}

/** `delayMs` is added each way. */
export async function relayTo(endpoint, { delayMs = 0 } = {}) {
  const later = (send) => (delayMs ? setTimeout(send, delayMs) : send());
  const http = await serve((request, response) => {
    if (!request.url.startsWith("/json/version")) return response.writeHead(404).end();
    response.end(JSON.stringify({ webSocketDebuggerUrl: wsUrl }));
  });
  const wsUrl = http.url.replace("http", "ws");
  const server = new WebSocketServer({ server: http.server });
  let bytes = 0;

  server.on("connection", (client) => {
    const upstream = new WebSocket(endpoint);
    client.pageSessions = new Map();
    client.pause();
    upstream.on("open", () => client.resume());
    client.on("message", (data) => {
      bytes += data.length;
      later(() => upstream.send(String(data)));
    });
    upstream.on("message", (data) => {
      const { method, params } = JSON.parse(data);
      if (method === "Target.attachedToTarget" && params.targetInfo.type === "page") {
        client.pageSessions.set(params.sessionId, params.targetInfo.targetId);
      }
      if (method === "Target.detachedFromTarget") client.pageSessions.delete(params.sessionId);
      bytes += data.length;
      if (!client.muted) later(() => client.send(String(data)));
    });
    for (const [one, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      one.on("close", () => other.terminate()).on("error", () => other.terminate());
    }
  });

  return {
    url: http.url,
    wsUrl,
    clients: server.clients,
    /** What has passed so far, both ways. */
    bytes: () => bytes,
    /** Sends an event with no session id to every connection. */
    broadcast(method, params) {
      for (const client of server.clients) client.send(JSON.stringify({ method, params }));
    },
    /** Sends an event on every session attached to one tab. */
    sendToTab(targetId, method, params) {
      for (const client of server.clients) {
        for (const [sessionId, target] of client.pageSessions) {
          if (target === targetId) client.send(JSON.stringify({ sessionId, method, params }));
        }
      }
    },
    async close() {
      for (const client of server.clients) client.terminate();
      await http.close();
    },
  };
}
