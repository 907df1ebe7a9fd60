// Jobs where the whole page is a captcha, a queue or a refusal.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { rateLimit } from "express-rate-limit";
import { blocked } from "./advice.mjs";
import { html } from "./site.mjs";
import { ARTICLE, EMAIL, handIn, hoursBehind, READ, SENT, sendContactForm } from "./steps.mjs";
import { altcha, cap, picture, slider } from "./widgets/index.mjs";

/** Leaves the agent on a wall that came after its last call had returned. */
async function wallComesLate(site, agent, path) {
  site.page("/start", "Library", `<p>Welcome to the library.</p>${site.onCue(`location = "${path}"`)}`);
  await agent.goto("/start");
  const page = await agent.personsTab(`${site.url}/start`);
  site.cue();
  await page.waitForSelector("altcha-widget input");
}

function readBehind(what, makeWidget, more = {}) {
  return {
    name: `only read a page behind a wall with ${what}`,
    asks: 1,
    log: [READ],
    ...more,
    async steps({ site, agent, person }) {
      const widget = makeWidget();
      hoursBehind(site, { widget });
      person.solves(widget);
      const result = await agent.goto("/hours");
      if (agent.isModel) assert.doesNotMatch(result, /Just a moment/);
      else assert.equal(result.status(), 200);
      handIn(site, await agent.read());
    },
  };
}

function pictureAndEnter() {
  const widget = picture();
  return { ...widget, solve: (page) => widget.solve(page).then(() => page.keyboard.press("Enter")) };
}

const CLEARING = [
  readBehind("Altcha", altcha, { puppeteer: true }),
  readBehind("Cap", cap),
  readBehind("a slider", slider),
  readBehind("a picture", pictureAndEnter),
  {
    name: "click through to a wall, and only read",
    puppeteer: true,
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      hoursBehind(site, { widget });
      person.solves(widget);
      await agent.goto("/");
      await agent.follow("#hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "read behind a wall that clears by itself in 3 s",
    puppeteer: true,
    asks: 0,
    log: [READ],
    async steps({ site, agent }) {
      hoursBehind(site, { clearsInMs: 3000 });
      await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "act after a click to a wall with a slow script in its head",
    puppeteer: true,
    asks: 1,
    log: ["key-on-the-page"],
    async steps({ site, agent, person }) {
      const widget = altcha();
      const onKey = (entry) => `<script>onkeydown = ({ key }) => key === "x" && fetch("/note/${entry}")</script>`;
      site.app.get("/slow.js", (_, response) => sleep(1500).then(() => response.type("js").send("")));
      site.wall("/game", { widget, head: `${onKey("key-on-the-wall")}<script src="/slow.js"></script>` });
      site.page("/game", "Game", `<p>Press x to start the game.</p>${onKey("key-on-the-page")}`);
      site.page("/", "Library", '<a id="game" href="/game">Game</a>');
      person.solves(widget);
      await agent.goto("/");
      await agent.click("#game");
      await agent.press("x");
    },
  },
  {
    name: "a click on the wall's checkbox does not tick a box behind it",
    only: "model",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.wall("/hours", { widget });
      site.page(
        "/hours",
        "Hours",
        `${ARTICLE}<label><input type="checkbox" onchange="fetch('/note/ticked')"> Sell my data</label>`,
      );
      person.solves(widget);
      await wallComesLate(site, agent, "/hours");
      await blocked(agent, "captcha_page_changed", agent.click("input[type=checkbox]"));
      handIn(site, await agent.read());
    },
  },
  {
    name: "a script's action runs on the page behind a wall that came late",
    only: "script",
    puppeteer: true,
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.wall("/form", { widget });
      const newsletter = site.form("newsletter", { widget: cap(), fields: { address: "Address" } });
      site.page("/form", "Contact", site.form("contact")() + newsletter());
      person.solves(widget);
      await wallComesLate(site, agent, "/form");
      await agent.enter("#email", EMAIL);
    },
  },
  {
    name: "wait for text while the page goes to a wall",
    puppeteer: true,
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      hoursBehind(site, { widget });
      site.page("/start", "Library", `<p>We are fetching the hours.</p>${site.onCue('location = "/hours"')}`);
      person.solves(widget);
      await agent.goto("/start");
      await Promise.all([agent.waitForText("Reference"), sleep(500).then(() => site.cue())]);
      handIn(site, await agent.read());
    },
  },
  {
    name: "send a form with a captcha of its own behind a wall",
    asks: 2,
    log: [SENT],
    async steps({ site, agent, person }) {
      const [first, second] = [altcha(), cap()];
      site.wall("/", { widget: first });
      site.page("/", "Contact", site.form("contact", { widget: second }));
      person.solves(first, second);
      await sendContactForm(agent);
    },
  },
];

const NOT_CLEARING = [
  {
    name: "a wall that reloads into a network error is not gone",
    options: { timeoutMs: 4000 },
    puppeteer: true,
    asks: 1,
    log: [],
    async steps({ site, agent, person }) {
      let isDown = false;
      site.app.use((request, _, next) => (isDown ? request.socket.destroy() : next()));
      hoursBehind(site, { widget: altcha() });
      person.whenAsked(async (page) => {
        isDown = true;
        // Puppeteer's reload may resolve on the headless shell's error page.
        assert(!(await page.reload().catch(() => null))?.ok(), "the site still answered");
      });
      await blocked(agent, ["captcha_wait_timeout", "captcha_page_unknown"], agent.goto("/hours"));
      assert.doesNotMatch(agent.told, /is gone|has cleared|was cleared/i);
    },
  },
  {
    name: "a rate limit is told, and nobody is asked",
    puppeteer: true,
    asks: 0,
    log: [READ],
    async steps({ site, agent }) {
      site.app.use("/hours", rateLimit({ windowMs: 600_000, limit: 1 }));
      site.page("/hours", "Hours", ARTICLE);
      await agent.goto("/hours");
      handIn(site, await agent.read());
      await blocked(agent, "captcha_rate_limited", agent.goto("/hours"));
    },
  },
  {
    name: "a refusal is told, and the agent goes elsewhere",
    asks: 0,
    log: [READ],
    async steps({ site, agent }) {
      const refusal = html("Access denied", "<p>Sorry, you have been blocked. Automated access is not allowed.</p>");
      site.app.get("/private", (_, response) => response.status(403).send(refusal));
      site.page("/hours", "Hours", ARTICLE);
      await blocked(agent, "captcha_site_blocked", agent.goto("/private"));
      await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  },
];

export const WALL_JOBS = [...CLEARING, ...NOT_CLEARING];
