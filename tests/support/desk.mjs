// Desks on loopback, agents that wait at them, and bare sockets that speak the desk's protocol.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createGate, humanHandoff } from "captcha-gate";
import { WebSocket } from "ws";
import { HOSTS, hostOf } from "./desk-hosts.mjs";
import { handlerContext } from "./handler-context.mjs";
import { until } from "./sources.mjs";

export const SECRET = "the-agents-test-secret";

export const CLOSE = { invalid: 4400, taken: 4403, unknown: 4404, replaced: 4409, flooded: 4429, full: 4503 };
export const PROTOCOL = "captcha-gate.1";

export const tokenOf = (link) => new URL(link).hash.slice(1);

/** Resolves to what `opening` does, and closes that when the test ends. */
export async function closing(t, opening) {
  const opened = await opening;
  t.after(() => opened.close());
  return opened;
}

export const deskFor = (t, options) => closing(t, HOSTS[hostOf(t)](options));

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
  function meetCaptcha() {
    widgets = ["hcaptcha"];
    return agent.gate.check();
  }
  return { ...agent, solve, meetCaptcha, verdict: agent.gate.check() };
}

/** Opens a handoff of `page` with no gate, for tests of the picture and the input. `captcha` is the box to zoom to. */
export async function showTab(t, desk, page, captcha, control) {
  const context = handlerContext({
    url: page.url(),
    page: async () => page,
    showCaptcha: async () => captcha,
    working: () => 60_000,
    fail: (error) => assert.fail(error),
  });
  t.after(() => context.end("closed"));
  return { link: (await desk.open(context, 600_000, control)).url, end: context.end };
}

/** Keeps what `socket` receives. `closed` resolves to the close code, or the refusing HTTP status. */
function recording(socket) {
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
  return {
    socket,
    messages,
    frames,
    closed,
    latest: (type) => messages.findLast((message) => message.type === type),
    types: () => messages.map(({ type }) => type).filter((type) => type !== "heartbeat"),
    send: (message) => socket.send(JSON.stringify(message)),
    /** Resolves once the desk has read all that was sent. */
    roundTrip() {
      socket.ping();
      return once(socket, "pong");
    },
  };
}

/** Opens the socket that an agent would. `register` resolves to its link. */
export function agentSocket(deskUrl, { room = "00", ...options } = {}) {
  const headers = { authorization: `Bearer ${SECRET}` };
  const address = new URL(`socket/agent?room=${room}`, deskUrl);
  const agent = recording(new WebSocket(address, PROTOCOL, { headers, ...options }));
  const connected = once(agent.socket, "open").catch(() => {});
  async function register(fields) {
    await connected;
    const registration = { key: randomUUID(), site: "shop.test", waitedMs: 0, timeLeftMs: 600_000, ...fields };
    agent.send({ type: "register", registration });
    await until(() => agent.latest("registered"));
    return agent.latest("registered").url;
  }
  return { ...agent, connected, register };
}

/** Opens the socket that the page at `link` would. */
export function socketTo(link, { browser = "first-browser", ...options } = {}) {
  const { origin, pathname } = new URL(link);
  const address = new URL(pathname.endsWith("/view") ? "socket/viewer" : "socket/list", link);
  const peer = recording(new WebSocket(address, [PROTOCOL, tokenOf(link), browser], { origin, ...options }));
  const { messages, latest, send } = peer;
  const opened = once(peer.socket, "message").catch(() => {});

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

  return { ...peer, opened, takeOver, rows };
}
