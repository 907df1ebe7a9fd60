// A loopback site that keeps a log of what was done on it. Jobs are judged by that log.
import { EventEmitter, once } from "node:events";
import express from "express";
import { serve } from "../support/server.mjs";
import { Log } from "./log.mjs";
import { cookieOf } from "./widgets/common.mjs";

export const html = (title, body = "", head = "") =>
  `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>${title}</title>${head}</head>
  <body><h1>${title}</h1>${body}</body></html>`;

export const field = (name, label) => `<p><label>${label} <input id="${name}" name="${name}"></label></p>`;

class Site extends Log {
  app = express().disable("etag").use(express.urlencoded(), express.json());
  #changes = new EventEmitter();
  #passed = false;
  #cued = once(this.#changes, "cue");

  constructor() {
    super();
    // For what happens inside a page: `fetch("/note/ticked")`.
    this.app.all("/note/:what", ({ params }, response) => {
      this.note(params.what);
      response.sendStatus(204);
    });
    this.app.get("/cue", (_, response) => this.#cued.then(() => response.sendStatus(204)));
  }

  /** Markup that runs `script` in the page when `cue` is called, so that a job decides the moment. */
  onCue(script) {
    return `<script>fetch("/cue").then(() => { ${script} })</script>`;
  }

  cue() {
    this.#changes.emit("cue");
  }

  /** `body` may be a function of the request. */
  page(path, title, body = "") {
    this.app.get(path, (request, response) => {
      response.send(html(title, typeof body === "function" ? body(request) : body));
    });
  }

  /** A page with this markup and no more: no doctype, title or heading. */
  barePage(path, markup) {
    this.app.get(path, (request, response) => response.send(typeof markup === "function" ? markup(request) : markup));
  }

  /**
   * Takes posts to `/NAME`, and logs their `fields`, or that `widget` rejected them and the form is shown again.
   * Returns a function for the form's markup, whose button is `#NAME-send`.
   */
  form(name, { widget, fields = { email: "Email" }, beforeWidget = "", afterWidget = "" } = {}) {
    if (widget) this.app.use(widget.routes);
    this.app.post(`/${name}`, async (request, response) => {
      request.body ??= {};
      const accepted = !widget || (await widget.accepts(request));
      const values = Object.keys(fields).map((key) => `${key}=${request.body[key]}`);
      this.note(accepted ? [name, ...values].join(" ") : `rejected ${name}`);
      if (request.get("sec-fetch-dest") === "empty") response.json({ accepted });
      else response.send(accepted ? html("Thank you") : html("That did not work", markup()));
    });
    const inputs = Object.entries(fields).map(([key, label]) => field(key, label));
    // `novalidate`, so that a form sent too early reaches the log.
    const markup = () => `<form method="post" action="/${name}" novalidate>${inputs.join("")}${beforeWidget}
      ${widget?.html() ?? ""}${afterWidget}<p><button id="${name}-send">Send</button></p></form>`;
    return markup;
  }

  /**
   * Puts a wall in front of `path`, which `widget` opens by reloading the page. With `clearsInMs` in its place, the
   * wall has nothing to operate and goes by itself. While `admits` says no, the wall comes back.
   */
  wall(path, { widget, clearsInMs, head = "", body = "", admits = () => true }) {
    if (widget) this.app.use(widget.routes);
    this.app.post("/pass", async (request, response) => {
      request.body ??= {};
      this.#passed = (!widget || (await widget.accepts(request))) && admits();
      response.cookie("pass", this.#passed ? "yes" : "no").redirect(303, request.body.back);
    });
    this.app.get(path, (request, response, next) => {
      if (this.#passed && cookieOf(request, "pass") === "yes") return next();
      const send = "() => document.forms.wall.submit()";
      const opens = widget
        ? `for (const name of ["verified", "solve", "slid"]) addEventListener(name, () => setTimeout(${send}, 50), true)`
        : `setTimeout(${send}, ${clearsInMs})`;
      const words = widget ? "Verify you are human to continue." : "Checking your browser before accessing the site.";
      const form = `<form name="wall" method="post" action="/pass">
        <input type="hidden" name="back" value="${request.originalUrl}">${widget?.html() ?? ""}</form>`;
      response
        .status(403)
        .send(html("Just a moment...", `<p>${words}</p>${form}${body}<script>${opens}</script>`, head));
    });
  }
}

/** Starts an empty site. Add to it with `page`, `form`, `wall`, or its Express `app`. */
export async function openSite() {
  const site = new Site();
  const { url, server, close } = await serve(site.app);
  return Object.assign(site, { url, server, close });
}

/** A site whose first page is a form with `widget`: `#email` and `#contact-send`. */
export async function formSite(widget) {
  const site = await openSite();
  site.page("/", "Contact us", site.form("contact", { widget }));
  return site;
}
