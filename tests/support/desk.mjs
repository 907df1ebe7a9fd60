// Desks on loopback, agents that wait at them, and bare sockets that speak the viewer's and the list's protocol.
import { once } from "node:events";
import { createGate, humanHandoff } from "captcha-gate";
import { openDesk } from "captcha-gate/desk";
import { WebSocket } from "ws";
import { until } from "./sources.mjs";

export const SECRET = "the-agents-test-secret";

export async function deskFor(t, options) {
  const desk = await openDesk(options);
  t.after(() => desk.close());
  return desk;
}

/** A gate that hands off to `view`, and then to the handlers in `next`. `link()` waits for its first notice. */
export function gateAt(t, view, { next = [], handoff, ...options }) {
  const notices = [];
  const handler = [humanHandoff({ view, notify: (notice) => notices.push(notice), ...handoff }), ...next];
  const gate = createGate({ handler, ...options });
  t.after(() => gate.close());
  async function link() {
    await until(() => notices.length > 0);
    return notices[0].liveUrl;
  }
  return { gate, notices, link };
}

/** An agent with no browser, held at a captcha until `solve()`. */
export function waitingAgent(t, view, { url = "https://shop.test/pay", ...options } = {}) {
  let widgets = ["hcaptcha"];
  const agent = gateAt(t, view, { page: () => ({ widgets, url }), pollMs: 20, ...options });
  function solve() {
    widgets = [];
  }
  return { ...agent, solve, verdict: agent.gate.check() };
}

/** Opens the socket that the page at `link` would. `closed` resolves to the close code, or the refusing HTTP status. */
export function socketTo(link, { browser = "first-browser", ...options } = {}) {
  const { origin, pathname, hash } = new URL(link);
  const address = new URL(pathname.endsWith("/view") ? "socket/viewer" : "socket/list", link);
  const socket = new WebSocket(address, ["captcha-gate.1", hash.slice(1), browser], { origin, ...options });
  const messages = [];
  const frames = [];
  socket.on("error", () => {});
  socket.on("message", (data, isBinary) => (isBinary ? frames.push(data) : messages.push(JSON.parse(data))));
  const closed = new Promise((resolve) => {
    socket.once("close", resolve);
    socket.once("unexpected-response", (_, { statusCode }) => {
      resolve(statusCode);
      socket.terminate();
    });
  });
  const opened = once(socket, "message").catch(() => {});
  const latest = (type) => messages.findLast((message) => message.type === type);
  const send = (message) => socket.send(JSON.stringify(message));

  async function takeOver() {
    await opened;
    send({ type: "take" });
    await until(() => latest("state").taken);
    send({ type: "watch", watching: true });
  }

  /** What a list would show now. */
  function rows() {
    const byToken = new Map();
    for (const { changed = [], removed = [] } of messages) {
      for (const row of changed) byToken.set(row.token, row);
      for (const token of removed) byToken.delete(token);
    }
    return [...byToken.values()];
  }

  return { socket, messages, frames, opened, closed, latest, send, takeOver, rows };
}
