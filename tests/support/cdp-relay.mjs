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

const notFound = (_, response) => response.writeHead(404).end();

function reply(client, { id, sessionId, params = {} }, answer) {
  try {
    client.send(JSON.stringify({ id, sessionId, result: answer(params, client) }));
  } catch ({ message }) {
    client.send(JSON.stringify({ id, sessionId, error: { code: -32000, message } }));
  }
}

/** `delayMs` is added each way. `answers` has a function for each command that the vendor answers itself. */
export async function relayTo(endpoint, { delayMs = 0, answers = {}, onCommand, onRequest = notFound } = {}) {
  const later = (send) => (delayMs ? setTimeout(send, delayMs) : send());
  const http = await serve((request, response) => {
    if (!request.url.startsWith("/json/version")) return onRequest(request, response);
    response.end(JSON.stringify({ webSocketDebuggerUrl: wsUrl }));
  });
  const wsUrl = http.url.replace("http", "ws");
  const server = new WebSocketServer({ server: http.server });
  let bytes = 0;
  /** The longest chain of commands, each sent after an answer to the one before, that has reached either end. */
  const chain = { browser: 0, client: 0 };
  function pass(to, length, send) {
    later(() => {
      chain[to] = Math.max(chain[to], length);
      send();
    });
  }

  server.on("connection", (client) => {
    const upstream = new WebSocket(endpoint);
    client.pageSessions = new Map();
    client.pause();
    upstream.on("open", () => client.resume());
    client.on("message", (data) => {
      bytes += data.length;
      const command = JSON.parse(data);
      onCommand?.(command);
      if (answers[command.method]) reply(client, command, answers[command.method]);
      else pass("browser", chain.client + 1, () => upstream.send(String(data)));
    });
    upstream.on("message", (data) => {
      const { method, params } = JSON.parse(data);
      if (method === "Target.attachedToTarget" && params.targetInfo.type === "page") {
        client.pageSessions.set(params.sessionId, params.targetInfo.targetId);
      }
      if (method === "Target.detachedFromTarget") client.pageSessions.delete(params.sessionId);
      bytes += data.length;
      if (!client.muted) pass("client", chain.browser, () => client.send(String(data)));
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
    /** The round trips so far. Those that overlap count as one. */
    trips: () => chain.client,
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
