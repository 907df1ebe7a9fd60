// Jobs on pages that change with no navigation: routes, dialogs, overlays and requests of their own.
import assert from "node:assert/strict";
import { html } from "./site.mjs";
import { ARTICLE, EMAIL, handIn, READ, SENT, sendByFetch, sendContactForm } from "./steps.mjs";
import { altcha, cap } from "./widgets/index.mjs";

const COVER = "position:fixed;inset:0;background:#fff;padding:80px;z-index:9";
const SHELF = "<p>Our shelves hold maps, novels, plays and the town's papers since 1850.</p>".repeat(12);
/** `show(id)` draws a template into `<main>`, and runs its scripts. */
const SHOW = `<script>const show = (id) => document.querySelector("main")
  .replaceChildren(document.importNode(document.getElementById(id).content, true))</script>`;

/** `ask()` lays a captcha over the page. It goes once it is solved, and `then` runs. */
function overlay(site, widget, then = "") {
  site.app.use(widget.routes);
  return `<template id="check"><div id="cover" style="${COVER}"><h2>Verify you are human</h2>${widget.html()}</div></template>
    <script>const ask = () => document.body.append(document.importNode(check.content, true));
    for (const name of ["verified", "solve"]) addEventListener(name, () => setTimeout(() => { cover.remove(); ${then} }, 300), true)</script>`;
}

export const APP_JOBS = [
  {
    name: "send a form on an app's second route, and go on to a third",
    asks: 1,
    log: [SENT, READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      const link = (id) => `<a id="to-${id}" href="/${id}"
        onclick="history.pushState(0, '', this.href); show('${id}'); return false">${id}</a>`;
      const routes = `<template id="write">${site.form("contact", { widget })()}</template><template id="hours">${ARTICLE}</template>`;
      site.page(
        "/",
        "Library",
        `<nav>${link("write")} ${link("hours")}</nav><main></main>${routes}${SHOW}${sendByFetch("form.reset()")}`,
      );
      person.solves(widget);
      await agent.goto("/");
      await agent.click("#to-write");
      await agent.fill("#email", EMAIL);
      await agent.click("#contact-send");
      await agent.waitForText("Thank you");
      await agent.click("#to-hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "send a form twice by fetch, with the widget reset in between",
    asks: 2,
    log: [SENT, "contact email=bo@example.test"],
    async steps({ site, agent, person }) {
      const widget = cap();
      site.page(
        "/",
        "Contact",
        site.form("contact", { widget })() + sendByFetch('form.reset(); form.querySelector("cap-widget").reset()'),
      );
      person.solves(widget, widget);
      await sendContactForm(agent);
      await agent.waitForText("Thank you");
      await agent.enter("#email", "bo@example.test");
    },
  },
  {
    name: "close a newsletter dialog that has a captcha",
    asks: 0,
    log: [READ],
    async steps({ site, agent }) {
      const box = `<div id="offer" role="dialog" aria-modal="true" style="position:fixed;inset:0;background:#0008">
        <div style="background:#fff;margin:60px auto;width:400px"><button id="shut" aria-label="Close" onclick="offer.remove()">×</button>
        <h2>Get our newsletter</h2>${site.form("newsletter", { widget: altcha() })()}</div></div>`;
      site.page("/", "Library", `<a id="hours" href="/hours">Hours</a>${SHELF}${box}`);
      site.page("/hours", "Hours", ARTICLE);
      await agent.goto("/");
      await agent.click("#shut");
      await agent.follow("#hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "fill in and send a form in a modal dialog",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      const dialog = `<dialog id="box">${site.form("contact", { widget })()}</dialog>`;
      site.page("/", "Library", `<button id="write" onclick="box.showModal()">Write to us</button>${SHELF}${dialog}`);
      person.solves(widget);
      await agent.goto("/");
      await agent.click("#write");
      await agent.fill("#email", EMAIL);
      assert.equal(person.asks, 0, "the token would have aged");
      await agent.click("#contact-send");
    },
  },
  {
    name: "a click lays a captcha over the page, and the agent only reads",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      const page = `<button id="more" onclick="ask()">Show the hours</button><main>${SHELF}</main><template id="hours">${ARTICLE}</template>`;
      site.page("/", "Library", page + SHOW + overlay(site, widget, 'show("hours")'));
      person.solves(widget);
      await agent.goto("/");
      await agent.click("#more");
      handIn(site, await agent.read());
    },
  },
  {
    name: "a click that was held by an overlay runs with no extra turn",
    asks: 1,
    log: ["borrowed"],
    async steps({ site, agent, person }) {
      const widget = cap();
      const button = `<button id="borrow" onclick="fetch('/note/borrowed')">Borrow</button>`;
      site.page("/", "Library", button + SHELF + overlay(site, widget) + site.onCue("ask()"));
      person.solves(widget);
      await agent.goto("/");
      site.cue();
      await (await agent.personsTab(`${site.url}/`)).waitForSelector("#cover");
      await agent.click("#borrow");
    },
  },
  {
    name: "an app draws a wall on a blank page",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.app.use(widget.routes);
      site.barePage(
        "/",
        `<!doctype html><main></main><template id="wall"><h1>Are you a robot?</h1>${widget.html()}</template>
        <template id="hours">${ARTICLE}</template>${SHOW}
        <script>setTimeout(show, 700, "wall"); addEventListener("verified", () => show("hours"), true)</script>`,
      );
      person.solves(widget);
      await agent.goto("/");
      handIn(site, await agent.read());
    },
  },
  {
    name: "the page's own request is challenged, and the model is told",
    only: "model",
    asks: 0,
    log: [],
    async steps({ site, agent }) {
      site.app.get("/api", (_, response) =>
        response.status(403).set("cf-mitigated", "challenge").send(html("Just a moment...")),
      );
      site.page("/", "Library", `<button id="more" onclick="fetch('/api')">More</button>${SHELF}`);
      await agent.goto("/");
      const told = (await agent.click("#more")) + (await agent.read());
      assert.match(told, /request.*(challenge|captcha|bot check)/i);
    },
  },
  {
    name: "ordinary errors and an article about captchas are no captcha",
    asks: 0,
    log: ["liked"],
    async steps({ site, agent }) {
      const back = '<a id="on" href="/">Home</a>';
      const pages = {
        401: "Please sign in",
        403: "You may not edit this record",
        404: "Not found",
        503: "Back after maintenance",
      };
      const article = `<p>Sites say "Verify you are human" and show a captcha.</p><pre>&lt;div class="g-recaptcha"&gt;</pre>${SHELF}
        <input name="captcha" style="display:none"><button id="like" onclick="fetch('/note/liked')">Like</button>`;
      site.page("/", "How captchas work", article);
      for (const [status, title] of Object.entries(pages)) {
        site.app.get(`/${status}`, (_, response) => response.status(Number(status)).send(html(title, back)));
        await agent.goto(`/${status}`);
        await agent.follow("#on");
      }
      await agent.click("#like");
    },
  },
  {
    name: "a held form asks for confirmation in a dialog",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.page(
        "/",
        "Contact",
        `${site.form("contact", { widget })()}<script>onsubmit = () => confirm("Send it?")</script>`,
      );
      person.whenAsked((page) => {
        page.on("dialog", () => {});
        return widget.solve(page);
      });
      if (!agent.isModel) agent.page().on("dialog", (dialog) => dialog.accept());
      await sendContactForm(agent);
      if (agent.isModel) await agent.call("handle_dialog", { accept: true });
    },
  },
  {
    name: "the agent's own script sends a form",
    puppeteer: true,
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.page("/", "Contact", site.form("contact", { widget }));
      person.solves(widget);
      await agent.goto("/");
      await agent.fill("#email", EMAIL);
      await agent.evaluate(() => document.forms[0].requestSubmit());
    },
  },
];
