// Browser Use announces its solver with CDP events that belong to no session. Puppeteer passes those on;
// Playwright drops them, so its users give the CDP URL, and we listen on a connection of our own.

import { onAbort, sleep } from "../common/abort.js";
import { isCdpAddress, socketUrl } from "../common/cdp-address.js";
import { anInterval, checkArgument, checkOptions, type OptionRule } from "../common/options.js";
import { field, hasMethod, numberOf, parseJson, textOf } from "../common/values.js";
import type { Source, SourceSink } from "../contracts.js";
import { openSession } from "../probe/driver-session.js";
import { CdpSolves } from "../sources/cdp-events.js";
import { type Connection, stayConnected } from "../sources/reconnect.js";
import { type Emitter, followTabs, listen, type Tabs } from "../sources/tabs.js";

/** The part of a Puppeteer `Browser` that the gate uses. */
export interface PuppeteerBrowser extends Emitter {
  target(): { createCDPSession(): Promise<{ connection(): Emitter | undefined; detach(): Promise<void> }> };
}

interface Socket {
  addEventListener(type: "open" | "message" | "error" | "close", listener: (event: unknown) => void): void;
  send(text: string): void;
  close(): void;
  /** Only in `ws`, whose `close` waits 30 s for a dead peer. */
  terminate?(): void;
}

/** These apply when a CDP URL is given. */
export interface BrowserUseTelemetryOptions {
  /** Defaults to the global one. Node 20 has none: pass the `ws` package's. */
  WebSocket?: new (
    url: string,
  ) => Socket;
  /** Reconnect after this long without an answer to our pings. Default 20,000. */
  silenceMs?: number;
}

const STARTED = "BrowserUse.captchaSolverStarted";
const FINISHED = "BrowserUse.captchaSolverFinished";
const CALLER = "browserUseTelemetry";
/** Browser Use's own client waits this long for its solver. */
const TASK_TIMEOUT_MS = 120_000;
const aSocketClass: OptionRule = [
  "a class; on Node 20, that of the ws package",
  (value) => typeof value === "function",
];

function forward(solves: CdpSolves, method: unknown, params: unknown, tab?: string): void {
  const about = { scope: textOf(field(params, "targetId")), tab, provider: textOf(field(params, "vendor")) };
  if (method === STARTED) {
    solves.started({ ...about, timeMs: numberOf(field(params, "startedAt")) });
  } else if (method === FINISHED) {
    const timing = { durationMs: numberOf(field(params, "durationMs")), timeMs: numberOf(field(params, "finishedAt")) };
    solves.finished({ ...about, ...timing }, field(params, "success"));
  }
}

async function listenThroughPuppeteer(browser: PuppeteerBrowser, sink: SourceSink, stop: AbortSignal): Promise<void> {
  sink.health("connecting");
  const solves = new CdpSolves(sink);
  const tabsByTargetId = new Map<unknown, string>();
  const session = await browser.target().createCDPSession();
  const connection = session.connection();
  if (!connection) throw new Error("the browser is not connected over CDP");
  for (const method of [STARTED, FINISHED]) {
    listen(connection, method, stop, (params) => {
      forward(solves, method, params, tabsByTargetId.get(field(params, "targetId")));
    });
  }
  await session.detach();

  await followTabs(browser as PuppeteerBrowser & Tabs, sink, stop, async (page, tab, signal) => {
    const pageSession = await openSession(page);
    const targetId = field(field(await pageSession.send("Target.getTargetInfo"), "targetInfo"), "targetId");
    tabsByTargetId.set(targetId, tab);
    onAbort(signal, () => tabsByTargetId.delete(targetId));
    await pageSession.detach();
  });
}

function listenOnSocket(socket: Socket, pingMs: number, sink: SourceSink, connection: Connection): Promise<void> {
  const { signal } = connection;
  const solves = new CdpSolves(sink);
  // The connection is otherwise idle, and an idle one looks the same as a dead one.
  async function ping() {
    for (let id = 1; !signal.aborted; id++) {
      socket.send(JSON.stringify({ id, method: "Browser.getVersion" }));
      await sleep(pingMs, signal, { unref: true });
    }
  }

  return new Promise((resolve, reject) => {
    socket.addEventListener("open", () => void ping().catch(reject));
    socket.addEventListener("close", () => resolve());
    socket.addEventListener("error", (event) => reject(field(event, "error")));
    socket.addEventListener("message", (event) => {
      if (signal.aborted) return;
      connection.markAlive();
      const message = parseJson(String(field(event, "data")));
      if (message === undefined) sink.emit(null);
      else forward(solves, field(message, "method"), field(message, "params"));
    });
    onAbort(signal, () => (socket.terminate ? socket.terminate() : socket.close()));
  });
}

/** A source of Browser Use's solver events, from a Puppeteer `Browser` or from the session's CDP URL. */
export function browserUseTelemetry(
  browser: PuppeteerBrowser | string,
  options: BrowserUseTelemetryOptions = {},
): Source {
  const source = { name: "browser-use", taskTimeoutMs: TASK_TIMEOUT_MS };
  checkOptions(CALLER, options, { WebSocket: aSocketClass, silenceMs: anInterval });
  if (typeof browser !== "string") {
    const isBrowser = hasMethod(browser, "target") && hasMethod(browser, "pages");
    checkArgument(isBrowser, CALLER, "it takes a Puppeteer Browser or, with Playwright, the session's CDP URL");
    return { ...source, start: (sink, stop) => listenThroughPuppeteer(browser, sink, stop) };
  }

  const { WebSocket = globalThis.WebSocket, silenceMs = 20_000 } = options;
  checkArgument(isCdpAddress(browser), CALLER, "the CDP URL must be a ws(s) or http(s) URL");
  checkArgument(WebSocket, CALLER, `option "WebSocket" takes ${aSocketClass[0]}`);
  return {
    ...source,
    start: (sink, stop) =>
      stayConnected(sink, stop, { silenceMs, credential: "the CDP URL" }, async (connection) => {
        const url = await socketUrl(browser, { signal: connection.signal });
        if (!connection.signal.aborted) await listenOnSocket(new WebSocket(url), silenceMs / 3, sink, connection);
      }),
  };
}
