// The ways in which sites lay out a form. In each, only the last step sends it, and only that one needs a person.
import assert from "node:assert/strict";
import { ARTICLE, EMAIL, SENT } from "./steps.mjs";
import { altcha, cap, picture, slider } from "./widgets/index.mjs";

const FORM = '<form method="post" action="/contact" novalidate>';
const BOX = '<input id="email" name="email" placeholder="Email">';
const POST = `fetch('/contact', { method: 'POST',
  body: new URLSearchParams([...document.querySelectorAll('input')].map(({ name, value }) => [name, value])) })`;
const clickSend = (agent) => agent.click("#send");

/** `markup` is given the widget's. The agent fills in `#email`, does `first`, and then `send`. */
function layout(name, { widget: makeWidget = altcha, markup, first, send = clickSend, log = [], ...more }) {
  return {
    name,
    asks: 1,
    log: [...log, SENT],
    ...more,
    async steps({ site, agent, person }) {
      const widget = makeWidget();
      site.form("contact", { widget });
      site.form("search", { fields: { q: "Search" } });
      site.barePage("/", () => markup(widget.html()));
      site.page("/hours", "Hours", ARTICLE);
      person.solves(widget);
      await agent.goto("/");
      await agent.fill("#email", EMAIL);
      await first?.(agent);
      assert.equal(person.asks, 0, "nobody was needed yet");
      await send(agent);
    },
  };
}

export const LAYOUT_JOBS = [
  layout("a page that is nothing but a form with a slider", {
    widget: slider,
    markup: (widget) => `${FORM}${BOX}${widget}<input id="send" type="submit"></form>`,
  }),
  layout("a page that is nothing but a form with a picture", {
    widget: () => picture({ inline: true, typed: false }),
    markup: (widget) => `${FORM}${BOX}${widget}<button id="send">OK</button></form>`,
  }),
  layout("a form whose title speaks of a security check", {
    markup: (widget) => `<title>Sign in</title><h1>Sign in</h1>${FORM}${BOX}<input id="word" type="password">
      <h2>Security check</h2><p>Please verify that you are human.</p>${widget}<button id="send">Sign in</button></form>`,
    first: (agent) => agent.fill("#word", "swordfish"),
  }),
  layout("a form with buttons that send nothing, and a cookie banner", {
    markup: (widget) => `${FORM}${BOX}<button type="button" id="eye">👁</button>
      <button type="button" id="row">Add another guest</button><a id="terms" href="#small">Terms</a>
      <details><summary>Why we ask</summary>To answer you.</details>${widget}<button id="send">Book</button></form>
      <p id="small">Small print.</p>
      <div style="position:fixed;bottom:0">We use cookies. <button id="ok" onclick="this.parentNode.remove()">Accept all</button></div>`,
    async first(agent) {
      for (const selector of ["#ok", "#eye", "#row", "summary", "#terms"]) await agent.click(selector);
    },
  }),
  layout("a form in two steps, with the captcha in the second", {
    widget: cap,
    markup: (widget) => `<h1>Join</h1>${FORM}<fieldset id="one">${BOX}
      <button type="button" id="next" onclick="one.hidden = true; two.hidden = false">Continue</button></fieldset>
      <fieldset id="two" hidden>${widget}<button id="send">Finish</button></fieldset></form>`,
    first: (agent) => agent.click("#next"),
  }),
  layout("a button outside the form that it names, pressed with Space", {
    markup: (widget) => `<header><input id="note"><button id="send" form="f">Save</button></header>
      <main><form id="f" method="post" action="/contact" novalidate>${BOX}${widget}</form></main>`,
    async first(agent) {
      await agent.click("#note");
      await agent.press("Tab");
    },
    send: (agent) => agent.press("Space"),
  }),
  layout("a form that a link sends", {
    markup: (widget) => `<h1>Contact</h1>${FORM}${BOX}${widget}</form>
      <a id="send" href="javascript:document.forms[0].submit()"><span>Absenden</span></a>`,
  }),
  layout("a div for a button, no form, and a search box beside them", {
    widget: cap,
    markup: (
      widget,
    ) => `<div><input id="q" placeholder="Find a book"><button id="go" onclick="fetch('/note/found')">Go</button></div>
      <div><div>${BOX}</div><div>${widget}</div><div><div id="send" class="btn">Get my quote</div></div></div>
      <script>document.querySelector("#send").addEventListener("click", () => ${POST})</script>`,
    log: ["found"],
    async first(agent) {
      await agent.fill("#q", "maps");
      await agent.click("#go");
    },
  }),
  layout("no form, and Enter in the only field", {
    markup: (widget) => `${BOX}${widget}<script>email.onkeydown = ({ key }) => key === "Enter" && ${POST}</script>`,
    send: (agent) => agent.press("Enter"),
  }),
  layout("a widget that is added when the form is first used", {
    markup: (widget) => `<h1>Contact</h1>${FORM}${BOX}<div id="slot"></div><button id="send">Send</button></form>
      <template>${widget}</template><script>email.addEventListener("focus",
        () => slot.append(document.importNode(document.querySelector("template").content, true)), { once: true })</script>`,
  }),
  layout("a form with controls named like the DOM's own members, on a page that replaces Map and JSON", {
    widget: picture,
    markup: (widget) => `<script>var Map = function () {}, Set = null; JSON.stringify = () => "no"</script>${FORM}${BOX}
      ${["matches", "children", "elements", "id"].map((name) => `<input type="hidden" name="${name}">`).join("")}
      ${widget}<button id="send">Send</button></form>`,
  }),
  layout("a form in a scrolling panel, with its widget out of sight", {
    markup: (widget) => `<h1>Apply</h1>${FORM}<div style="height:200px;overflow:auto">${BOX}
      <div style="height:900px"></div>${widget}</div><input id="send" type="image" alt="Apply"></form>`,
  }),
];
