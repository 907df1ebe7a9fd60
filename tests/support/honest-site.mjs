// A site with no captcha and many awkward habits. It logs every request.
import { EventEmitter, once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "./server.mjs";

const link = (id, more = "") => `<a id="${id}" href="/${id}" ${more}>${id}</a>`;

const CONTROLS = `<h1>Shop</h1>
  ${["next", "moved", "hop", "empty", "file", "stalled", "never", "framed"].map((id) => link(id)).join(" ")}
  ${link("popup", 'target="_blank"')} <a id="part" href="#part">part</a>
  <form id="order" method="post" action="/slow">
    <input id="name" name="name"> <textarea id="note" name="note"></textarea> <input id="gift" name="gift" type="checkbox">
    <select id="size" name="size"><option>S<option>M<option>L</select> <input id="photo" name="photo" type="file">
    <button id="send">Send</button>
  </form>
  <button id="route" onclick="history.pushState(0, '', '/route')">Route</button>
  <button id="ask" onclick="fetch('/answer/' + confirm('Sure?'))">Ask</button>
  <button id="later" onclick="setTimeout(() => this.insertAdjacentHTML('afterend', '<button id=late onclick=this.remove()>Late</button>'), 150)">Later</button>
  <button id="wake" onclick="setTimeout(() => { asleep.disabled = false }, 150)">Wake</button>
  <button id="asleep" disabled onclick="this.disabled = true">Asleep</button>
  <button id="hidden" hidden>Hidden</button> <button class="twin">Twin</button> <button class="twin">Twin</button>
  <button id="cover" onclick="banner.hidden = false">Cover</button>
  <div id="banner" hidden style="position:fixed;inset:0"><button id="accept" onclick="banner.hidden = true">OK</button></div>`;

const FRAMES = `<iframe src="/empty"></iframe> <iframe src="/moved"></iframe> <iframe id="inner" src="/inner"></iframe>
  <iframe src="/inner" onload="this.remove()"></iframe>`;

const page = (body) => `<!doctype html><title>Shop</title><link rel="icon" href="data:,">${body}`;

const PAGES = {
  "/hop": page('<script>location.replace("/next")</script>'),
  "/stalled": page(`${CONTROLS}<script src="/never"></script>`),
  "/framed": page(CONTROLS + FRAMES),
  "/inner": page(`<button onclick="this.textContent = 'Pressed'">Inner</button>`),
  "/blank": page(""),
};

export async function honestSite() {
  const requests = [];
  const heard = new EventEmitter();
  const site = await serve(async (request, response) => {
    const { method, url } = request;
    if (url !== "/favicon.ico") requests.push(`${method} ${url} ${await text(request)}`.trim());
    heard.emit(url);
    const send = (status, headers, body) =>
      response.writeHead(status, { "cache-control": "no-store", ...headers }).end(body);
    if (url === "/never") return;
    if (url === "/slow") await sleep(100);
    if (url === "/empty" || url.startsWith("/answer")) return send(204);
    if (url === "/moved" || url === "/slow") return send(303, { location: "/next" });
    if (url === "/file") return send(200, { "content-disposition": "attachment; filename=list.txt" }, "list");
    if (url === "/data") return send(200, { "content-type": "application/json" }, '{"items":[]}');
    send(url === "/missing" ? 404 : 200, { "content-type": "text/html" }, PAGES[url] ?? page(CONTROLS));
  });
  return { ...site, requests, asked: (path) => once(heard, path) };
}
