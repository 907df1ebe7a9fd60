// Jobs on pages whose forms have a captcha: what needs a person, and when.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { blocked } from "./advice.mjs";
import { ARTICLE, EMAIL, handIn, placedAt, READ, SENT, sendContactForm } from "./steps.mjs";
import { altcha, cap } from "./widgets/index.mjs";

const SPACER = '<div style="height:2500px"></div>';

/** A home page with a newsletter box that has a captcha, after `body`. */
function besideNewsletter(site, body, widget = altcha()) {
  site.page("/", "Library", body + site.form("newsletter", { widget })());
  site.page("/hours", "Hours", ARTICLE);
}

const ELSEWHERE = [
  {
    name: "follow a link beside a newsletter box",
    puppeteer: true,
    asks: 0,
    log: [READ],
    async steps({ site, agent }) {
      besideNewsletter(site, '<a href="/hours">Hours</a>');
      await agent.goto("/");
      await agent.clickNamed("link", "Hours");
      await agent.waitForText("Reference");
      handIn(site, await agent.read());
    },
  },
  {
    name: "search beside a newsletter box",
    puppeteer: true,
    asks: 0,
    log: ["search q=maps"],
    async steps({ site, agent }) {
      besideNewsletter(site, site.form("search", { fields: { q: "Search" } })(), cap());
      await agent.goto("/");
      await agent.enter("#q", "maps");
    },
  },
  {
    name: "hover, click a point and scroll beside a newsletter box",
    asks: 0,
    log: ["liked"],
    async steps({ site, agent }) {
      besideNewsletter(site, `<button id="like" ${placedAt(500, 20)} onclick="fetch('/note/liked')">Like</button>`);
      await agent.goto("/");
      await agent.hover("#newsletter-send");
      await agent.clickAt(540, 35);
      await agent.press("PageDown");
    },
  },
  {
    name: "click a link that is drawn late, beside a newsletter box",
    only: "script",
    puppeteer: true,
    asks: 0,
    log: [READ],
    async steps({ site, agent }) {
      besideNewsletter(
        site,
        site.onCue(`document.body.insertAdjacentHTML("afterbegin", '<a href="/hours">Hours</a>')`),
      );
      await agent.goto("/");
      await Promise.all([agent.click("a[href='/hours']"), sleep(1500).then(() => site.cue())]);
      await agent.waitForText("Reference");
      handIn(site, await agent.read());
    },
  },
  {
    name: "go on browsing after nobody came for a form",
    options: { timeoutMs: 5000 },
    asks: 1,
    log: [READ],
    async steps({ site, agent }) {
      besideNewsletter(site, '<a id="hours" href="/hours">Hours</a>');
      await agent.goto("/");
      await blocked(agent, "captcha_wait_timeout", agent.click("#newsletter-send"));
      await agent.follow("#hours");
      handIn(site, await agent.read());
    },
  },
];

const SENDING = [
  {
    name: "fill in a long form, and have a person asked only at the end",
    puppeteer: true,
    asks: 1,
    log: [`contact name=Ada email=${EMAIL}`],
    async steps({ site, agent, person }) {
      const widget = altcha();
      const beforeWidget = `<select id="topic"><option>Loans<option>Rooms</select>
        <label><input type="checkbox" id="terms"> I agree</label> <textarea id="message"></textarea>`;
      site.page(
        "/",
        "Contact",
        site.form("contact", { widget, fields: { name: "Name", email: "Email" }, beforeWidget }),
      );
      person.solves(widget);
      await agent.goto("/");
      await agent.fill("#name", "Ada");
      await agent.press("Tab");
      await agent.fill("#email", EMAIL);
      await agent.select("#topic", "Rooms");
      await agent.click("#terms");
      await agent.enter("#message", "Hello");
      assert.equal(person.asks, 0, "the token would have aged");
      await agent.clickNamed("button", "Send");
    },
  },
  {
    name: "send a form whose token has expired",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha({ lifeMs: 1000 });
      site.page("/", "Contact", site.form("contact", { widget }));
      person.solves(widget);
      await agent.goto("/");
      const page = await agent.personsTab(`${site.url}/`);
      await widget.solve(page);
      await page.waitForSelector("[data-state=expired]");
      widget.lifeMs = undefined;
      await agent.fill("#email", EMAIL);
      await agent.click("#contact-send");
    },
  },
  {
    name: "send with Enter a form whose widget is below the fold",
    puppeteer: true,
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.page("/", "Contact", site.form("contact", { widget, beforeWidget: SPACER }));
      person.whenAsked(async (page) => {
        await page.waitForFunction(
          () => document.querySelector("altcha-widget").getBoundingClientRect().top < innerHeight,
        );
        await widget.solve(page);
      });
      await agent.goto("/");
      await agent.enter("#email", EMAIL);
    },
  },
  {
    name: "send a form whose widget is still loading",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      const late = { ...widget, html: () => widget.html().replace(/<script.*?<\/script>/, "") };
      site.page("/", "Contact", site.form("contact", { widget: late })() + site.onCue('import("/altcha/widget.js")'));
      person.solves(widget);
      await agent.goto("/");
      await agent.fill("#email", EMAIL);
      await Promise.all([agent.click("#contact-send"), sleep(1500).then(() => site.cue())]);
    },
  },
  {
    name: "press Enter in a field after the person has clicked the widget",
    puppeteer: true,
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = cap();
      site.page("/", "Contact", site.form("contact", { widget }));
      person.solves(widget);
      await agent.goto("/");
      await agent.fill("#email", EMAIL);
      await agent.press("Enter");
    },
  },
  {
    name: "send by a point, although the person scrolls to the widget",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      const beforeWidget = `<button ${placedAt(500, 20)}>Send now</button>${SPACER}`;
      site.page("/", "Contact", site.form("contact", { widget, beforeWidget }));
      person.solves(widget);
      await agent.goto("/");
      await agent.fill("#email", EMAIL);
      await agent.clickAt(540, 35);
    },
  },
  {
    name: "send by a scripted button, with no form element",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.form("contact", { widget });
      const body =
        "new URLSearchParams([...document.querySelectorAll('input')].map(({ name, value }) => [name, value]))";
      const box = `<div><label>Email <input id="email" name="email"></label>${widget.html()}
        <button id="contact-send" onclick="fetch('/contact', { method: 'POST', body: ${body} })">Send</button></div>`;
      site.page("/", "Contact", box);
      person.solves(widget);
      await sendContactForm(agent);
    },
  },
  {
    name: "send a form whose button is disabled until the captcha is done",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      const script = `<script>const send = document.querySelector("#contact-send"); send.disabled = true;
        addEventListener("verified", () => { send.disabled = false }, true)</script>`;
      site.page("/", "Contact", site.form("contact", { widget })() + script);
      person.solves(widget);
      await sendContactForm(agent);
    },
  },
  {
    name: "send a form in a frame from another origin",
    puppeteer: true,
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.page("/form", "Contact", site.form("contact", { widget }));
      site.page(
        "/",
        "Help",
        `<iframe src="${site.url.replace("127.0.0.1", "localhost")}/form" width="500" height="400"></iframe>`,
      );
      person.whenAsked((page) => widget.solve(page, page.frames()[1]));
      // Playwright can't reach such a frame if it attaches after the frame has loaded.
      await agent.goto("/form");
      await agent.personsTab(`${site.url}/form`);
      await agent.goto("/");
      await agent.fill("#email", EMAIL, "iframe");
      await agent.click("#contact-send", "iframe");
    },
  },
  {
    name: "send one of two forms that each have a captcha",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = cap();
      const newsletter = site.form("newsletter", { widget: altcha(), fields: { address: "Address" } });
      site.page("/", "Contact", newsletter() + site.form("contact", { widget })());
      person.solves(widget);
      await sendContactForm(agent);
    },
  },
  {
    name: "send nothing when the page only hides the widget",
    options: { timeoutMs: 6000 },
    asks: 1,
    log: [],
    async steps({ site, agent, person }) {
      site.page("/", "Contact", site.form("contact", { widget: altcha() }));
      person.whenAsked((page) => page.$eval("altcha-widget", (widget) => widget.setAttribute("style", "display:none")));
      await blocked(agent, "captcha_wait_timeout", sendContactForm(agent));
    },
  },
];

export const FORM_JOBS = [...ELSEWHERE, ...SENDING];
