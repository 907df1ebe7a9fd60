// One job's way to an application: a reverse proxy with a port of its own, which logs each form that is sent.
import { request as httpRequest } from "node:http";
import { buffer } from "node:stream/consumers";
import { Log } from "../jobs/log.mjs";
import { serve } from "../support/server.mjs";

/** Scripts and styles that their application lets any cache keep. MediaWiki takes seconds to make them. */
const shared = new WeakMap();
let visitors = 0;

function forward(app, request, visitor) {
  const headers = { ...request.headers, "x-forwarded-for": visitor };
  return new Promise((resolve, reject) => {
    const sent = httpRequest(app.url, { method: request.method, path: request.url, headers, agent: false }, (answer) =>
      buffer(answer).then((body) => resolve({ status: answer.statusCode, headers: answer.headers, body }), reject),
    );
    request.pipe(sent.on("error", reject));
  });
}

/** The log has the status of each form's answer, such as `POST 302`. */
export async function openFront(app) {
  const front = new Log();
  const visitor = `10.0.${++visitors >> 8}.${visitors & 255}`;
  const kept = shared.get(app) ?? shared.set(app, new Map()).get(app);

  const { url, close } = await serve(async (request, response) => {
    try {
      const answer = kept.get(request.url) ?? (await forward(app, request, visitor));
      const { "transfer-encoding": _, ...headers } = answer.headers;
      if (answer.status === 200 && /^public/.test(headers["cache-control"])) kept.set(request.url, answer);
      // A page's own checks, such as of a password's strength, are posted too.
      if (request.method === "POST" && request.headers["sec-fetch-dest"] === "document") {
        front.note(`POST ${answer.status}`);
      }
      response.writeHead(answer.status, headers).end(answer.body);
    } catch (error) {
      response.writeHead(502).end(error.message);
    }
  });
  return Object.assign(front, { url, close, app });
}
