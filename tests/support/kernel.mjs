// A loopback stand-in for the parts of Kernel's API that the gate uses. It follows Kernel's documented stream
// rules, and really runs `playwright.execute` code, against the page that it is given.
// As in Kernel's published server, a restart empties the backlog and starts `seq` again at 1.
import { json } from "node:stream/consumers";
import { transform } from "esbuild";
import { serve } from "./server.mjs";

const API_KEY = "stand-in-key";
const SESSION_ID = "session-1";
const AsyncFunction = (async () => {}).constructor;

const frame = (envelope) => `id: ${envelope.seq}\ndata: ${JSON.stringify(envelope)}\n\n`;
const reply = (response, status, body, headers) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

/**
 * `clientOptions` go to `new Kernel()`. `intercept` holds listeners that each take over one request, in turn.
 * `page` may be a function that gives the tab in the foreground. `clockSkewMs` sets the server's clock apart from ours.
 */
export async function kernelStandIn({ page, clockSkewMs = 0 } = {}) {
  const [backlog, requests, intercept, streams] = [[], [], [], new Set()];
  const foreground = typeof page === "function" ? page : () => page;
  const scripts = [];
  const tokens = { issued: "jwt-1", accepted: "jwt-1" };
  const now = () => Date.now() + clockSkewMs;
  const drop = (how) => {
    for (const stream of streams) stream[how]();
    streams.clear();
  };
  const write = (text) => {
    for (const stream of streams) stream.write(text);
  };

  function openStream({ lastEventId, replay }, response) {
    // Any Last-Event-ID overrides `replay`, and one that isn't a positive number means "from now".
    let after = replay === "all" ? 0 : backlog.length;
    if (lastEventId) after = Number(lastEventId) > 0 ? Number(lastEventId) : backlog.length;
    response.writeHead(200, { "content-type": "text/event-stream", date: new Date(now()).toUTCString() });
    response.write(backlog.slice(after).map(frame).join(""));
    // A reader whose id is ahead of the backlog waits in silence until `seq` has passed it. An empty backlog resets it.
    response.after = backlog.length === 0 ? 0 : after;
    streams.add(response);
    response.on("close", () => streams.delete(response));
  }

  async function execute(request) {
    try {
      const { code } = await json(request);
      scripts.push(code);
      // Kernel's daemon compiles the code as TypeScript, and takes the function's body back out by its braces.
      const compiled = (await transform(`async function f() {\n${code}\n}`, { loader: "ts", target: "es2022" })).code;
      const body = compiled.slice(compiled.indexOf("{") + 1, compiled.lastIndexOf("}"));
      const script = new AsyncFunction("page", "context", "browser", body);
      const tab = foreground();
      return { success: true, result: await script(tab, tab.context(), tab.context().browser()) };
    } catch (error) {
      return { success: false, error: error.message };
    }
  }

  const { url, close } = await serve(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const seen = { pathname, lastEventId: request.headers["last-event-id"], replay: searchParams.get("replay") };
    requests.push(seen);
    if (intercept.length > 0) return intercept.shift()(request, response);
    if (pathname.startsWith("/vm/") && searchParams.get("jwt") !== tokens.accepted) return reply(response, 401, {});
    if (pathname === "/vm/telemetry/stream") return openStream(seen, response);
    if (pathname === "/vm/playwright/execute") return reply(response, 200, await execute(request));
    if (request.headers.authorization !== `Bearer ${API_KEY}`) return reply(response, 401, {});
    switch (pathname) {
      case "/browsers":
      case `/browsers/${SESSION_ID}`:
        if (request.method === "DELETE") return response.writeHead(204).end();
        // With these two fields, the SDK sends the stream straight to the browser's VM.
        return reply(response, 200, {
          session_id: SESSION_ID,
          base_url: `${url}/vm`,
          cdp_ws_url: `${url.replace("http", "ws")}/cdp?jwt=${tokens.issued}`,
        });
      case `/browsers/${SESSION_ID}/telemetry/stream`:
        return openStream(seen, response);
      case `/browsers/${SESSION_ID}/playwright/execute`:
        return reply(response, 200, await execute(request));
      default:
        return reply(response, 404, {});
    }
  });

  return {
    clientOptions: { baseURL: url, apiKey: API_KEY },
    sessionId: SESSION_ID,
    requests,
    /** The code of each `playwright.execute` call. */
    scripts,
    /** The VM token that the API hands out, and the one that the VM takes. */
    tokens,
    intercept,
    streams,
    write,
    close,
    /** Answers the next request with an error. */
    failNext: (status, headers) => intercept.push((_, response) => reply(response, status, {}, headers)),
    publish(type, data, { agoMs = 0, category = "captcha" } = {}) {
      const event = { ts: (now() - agoMs) * 1000, type, category, source: { kind: "extension" }, data };
      backlog.push({ seq: backlog.length + 1, event });
      for (const stream of streams) if (backlog.length > (stream.after ?? 0)) stream.write(frame(backlog.at(-1)));
    },
    /** Drops every open stream, by `"destroy"` (a reset) or `"end"` (a clean end). */
    drop,
    restartEvents() {
      backlog.length = 0;
      drop("destroy");
    },
    /** A new daemon has a new Playwright connection, with nothing that earlier scripts left on it. */
    restartDaemon() {
      const context = foreground().context();
      for (const key of Object.getOwnPropertySymbols(context))
        if (Symbol.keyFor(key)?.startsWith("captcha")) delete context[key];
    },
  };
}
