// Jobs about time: a person who is slow or late, a queue, a rate limit, and the agent's own request for help.

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { blocked, persist } from "./advice.mjs";
import { html } from "./site.mjs";
import { ARTICLE, EMAIL, handIn, hoursBehind, READ, SENT, sendContactForm } from "./steps.mjs";
import { altcha } from "./widgets/index.mjs";

const SHORT_HOLDS = { maxHoldMs: 1000 };

/** The person solves `widget` only after `go` is called. */
function solvesLater(person, widget) {
  const go = new EventEmitter();
  const told = once(go, "go");
  person.whenAsked((page) => told.then(() => widget.solve(page)));
  return () => go.emit("go");
}

export const WAITING_JOBS = [
  {
    name: "repeat a held click, and have the form sent once and the person asked once",
    options: SHORT_HOLDS,
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.page("/", "Contact", site.form("contact", { widget }));
      const go = solvesLater(person, widget);
      await blocked(agent, "captcha_still_waiting", sendContactForm(agent));
      await blocked(agent, "captcha_still_waiting", agent.click("#contact-send"));
      await agent.read();
      await agent.fill("#email", "");
      await agent.fill("#email", EMAIL);
      go();
      await persist(() => agent.click("#contact-send"));
    },
  },
  {
    name: "keep waiting at a wall by asking for help",
    options: SHORT_HOLDS,
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      hoursBehind(site, { widget });
      const go = solvesLater(person, widget);
      await blocked(agent, "captcha_still_waiting", agent.goto("/hours"));
      await blocked(agent, "captcha_still_waiting", agent.requestHelp());
      go();
      await persist(() => agent.requestHelp());
      handIn(site, await agent.read());
    },
  },
  {
    name: "a model's repeated click does not land behind a wall that cleared between its calls",
    only: "model",
    options: SHORT_HOLDS,
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.wall("/hours", { widget });
      site.page("/hours", "Hours", `${ARTICLE}<input type="checkbox" onchange="fetch('/note/ticked')">`);
      const go = solvesLater(person, widget);
      await agent.goto("/hours");
      await blocked(agent, "captcha_still_waiting", agent.click("input[type=checkbox]"));
      go();
      await (await agent.personsTab(`${site.url}/hours`)).waitForSelector("text=Reference");
      await blocked(agent, "captcha_page_changed", agent.click("input[type=checkbox]"));
      handIn(site, await agent.read());
    },
  },
  {
    name: "go back from a wall that nobody came to, and send a form there",
    options: { timeoutMs: 5000 },
    asks: 1,
    log: [SENT],
    async steps({ site, agent }) {
      site.wall("/hours", { widget: altcha() });
      site.page("/", "Contact", `<a id="hours" href="/hours">Hours</a>${site.form("contact")()}`);
      await agent.goto("/");
      await blocked(agent, "captcha_wait_timeout", agent.follow("#hours"));
      await agent.back();
      await agent.enter("#email", EMAIL);
    },
  },
  {
    name: "ask again after nobody came",
    options: { timeoutMs: 5000 },
    asks: 2,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.page("/", "Contact", site.form("contact", { widget }));
      person.whenAsked(() => {}, widget.solve);
      await blocked(agent, "captcha_wait_timeout", sendContactForm(agent));
      await blocked(agent, "captcha_wait_timeout", agent.click("#contact-send"));
      assert.equal(person.asks, 1, "a repeated action asks nobody again");
      await agent.requestHelp();
      await agent.click("#contact-send");
    },
  },
  {
    name: "the person comes after the time is up, and the form is sent",
    options: { timeoutMs: 5000 },
    asks: 1,
    log: [SENT],
    async steps({ site, agent }) {
      const widget = altcha();
      site.page("/", "Contact", site.form("contact", { widget }));
      await blocked(agent, "captcha_wait_timeout", sendContactForm(agent));
      const page = await agent.personsTab(`${site.url}/`);
      await widget.solve(page);
      await page.waitForSelector("[data-state=verified]");
      await agent.click("#contact-send");
    },
  },
  {
    name: "ask for help with a puzzle that the gate can't see",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      site.page("/", "Library", `<p>Which one purrs?</p><a href="/">🐕</a> <a id="cat" href="/hours">🐈</a>`);
      site.page("/hours", "Hours", ARTICLE);
      person.whenAsked((page) => page.click("#cat"));
      await agent.goto("/");
      await agent.requestHelp();
      handIn(site, await agent.read());
    },
  },
  {
    name: "ask for help with a puzzle that the gate can't see, until the person says Done",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      site.page(
        "/",
        "Library",
        `<main><p>Which one purrs?</p><button>🐕</button>
        <button id="cat" onclick="this.parentNode.innerHTML = '${ARTICLE}'">🐈</button></main>`,
      );
      person.whenAsked((page) => page.click("#cat").then(() => "done"));
      await agent.goto("/");
      await agent.requestHelp();
      handIn(site, await agent.read());
    },
  },
  {
    name: "the person declines, and the agent goes elsewhere",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      site.page("/", "Contact", `<a id="hours" href="/hours">Hours</a>${site.form("contact", { widget: altcha() })()}`);
      site.page("/hours", "Hours", ARTICLE);
      person.whenAsked(() => "decline");
      await blocked(agent, "captcha_declined", sendContactForm(agent));
      await agent.follow("#hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "a waiting room that outlasts the grace asks nobody",
    asks: 0,
    log: [READ],
    async steps({ site, agent }) {
      let turns = 4;
      site.app.get("/hours", (_, response, next) => {
        if (turns-- === 0) return next();
        const words = `<p>You are now in line. There are ${turns + 1} people ahead of you. This page refreshes by itself.</p>`;
        response.set("refresh", "3").send(html("Waiting room", words));
      });
      site.page("/hours", "Hours", ARTICLE);
      await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "wait out a rate limit for as long as the gate says",
    asks: 0,
    log: [READ],
    async steps({ site, agent }) {
      let opensAt;
      site.app.get("/hours", (_, response, next) => {
        opensAt ??= Date.now() + 2000;
        if (Date.now() >= opensAt) return next();
        response.status(429).set("retry-after", "2").json({ error: "slow down" });
      });
      site.page("/hours", "Hours", ARTICLE);
      site.page("/", "Library", '<a id="hours" href="/hours">Hours</a>');
      await agent.goto("/");
      await blocked(agent, "captcha_rate_limited", agent.follow("#hours"));
      await sleep(1000 * Number(/Wait (\d+) second/.exec(agent.told)?.[1] ?? 0));
      await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  },
];
