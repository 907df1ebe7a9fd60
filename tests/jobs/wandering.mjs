// Jobs where the tab is somewhere else when a hold ends. A held action runs only on what it was aimed at.
import { setTimeout as sleep } from "node:timers/promises";
import { blocked } from "./advice.mjs";
import { html } from "./site.mjs";
import { ARTICLE, contactPage, EMAIL, handIn, hoursBehind, READ, SENT, sendContactForm } from "./steps.mjs";
import { altcha, cap } from "./widgets/index.mjs";

const CLOSE_ACCOUNT = `<button id="contact-send" onclick="fetch('/note/account-closed')">Close my account</button>`;
const HOME_LINK = '<a id="home" href="/">Home</a>';

function toAccount(how, onClick) {
  return {
    name: `the person goes to another page ${how}, whose button has the held click's id`,
    puppeteer: true,
    asks: 1,
    log: [],
    async steps({ site, agent, person }) {
      contactPage(
        site,
        cap(),
        `<a id="away" href="/account" onclick="${onClick}">Account</a><template>${CLOSE_ACCOUNT}</template>`,
      );
      site.page("/account", "Account", CLOSE_ACCOUNT);
      person.whenAsked((page) => page.click("#away"));
      await blocked(agent, "captcha_page_changed", sendContactForm(agent));
    },
  };
}

const FROM_FORMS = [
  toAccount("by a link", ""),
  toAccount(
    "by pushState",
    "history.pushState(0, '', this.href); document.forms[0].replaceWith(document.querySelector('template').content); return false",
  ),
  {
    name: "the person reloads the form, and the script's fills are put back",
    only: "script",
    puppeteer: true,
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = cap();
      contactPage(site, widget);
      person.whenAsked((page) => page.reload().then(() => widget.solve(page)));
      await sendContactForm(agent);
    },
  },
  {
    name: "the form is drawn anew once its captcha is done, and the held click runs",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = cap();
      const redraw = 'for (const old of document.querySelectorAll("form > p")) old.replaceWith(old.cloneNode(true))';
      contactPage(site, widget, `<script>addEventListener("solve", () => { ${redraw} }, true)</script>`);
      person.solves(widget);
      await sendContactForm(agent);
    },
  },
  {
    name: "a pop-up on a wall, which the agent ignores, does not stand in for its tab",
    puppeteer: true,
    asks: 0,
    log: [SENT],
    async steps({ site, agent }) {
      site.wall("/offer", { widget: altcha() });
      contactPage(site, undefined, `<button id="more" onclick="window.open('/offer')">More</button>`);
      await agent.goto("/");
      await agent.click("#more");
      await agent.fill("#email", EMAIL);
      await agent.press("Enter");
    },
  },
];

const leave = (page) => page.click("#home");

const FROM_WALLS = [
  {
    name: "the person leaves a wall by its link, and goto goes to its own address again",
    only: "script",
    puppeteer: true,
    asks: 2,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      hoursBehind(site, { widget, body: HOME_LINK });
      person.whenAsked(leave, widget.solve);
      handIn(site, await (await agent.goto("/hours")).text());
    },
  },
  {
    name: "the person leaves a wall by its link twice, and goto is blocked",
    only: "script",
    asks: 2,
    log: [],
    async steps({ site, agent, person }) {
      hoursBehind(site, { widget: altcha(), body: HOME_LINK });
      person.whenAsked(leave, leave);
      await blocked(agent, "captcha_page_changed", agent.goto("/hours"));
    },
  },
  {
    name: "a click led to a wall, and the person leaves it by its link",
    asks: 1,
    log: [],
    async steps({ site, agent, person }) {
      hoursBehind(site, { widget: altcha(), body: HOME_LINK });
      person.whenAsked(leave);
      await agent.goto("/");
      await blocked(agent, "captcha_page_changed", agent.click("#hours"));
    },
  },
  {
    name: "a listing has a wall before every second page, and all pages are read",
    puppeteer: true,
    asks: 4,
    log: [1, 2, 3, 4, 5, 6, 7, 8].map((number) => `read ${number}`),
    async steps({ site, agent, person }) {
      const widget = cap();
      const walled = new Set(["2", "4", "6", "8"]);
      const wall = `<p>Verify you are human to continue.</p>${widget.html()}
        <script>addEventListener("solve", () => location.reload(), true)</script>`;
      site.app.use(widget.routes);
      site.app.get("/list", ({ query }, response) => {
        if (walled.delete(query.page)) response.status(403).send(html("Just a moment...", wall));
        else response.send(html("Books", `<p>More books are on this page. Reference ${query.page}.</p>`));
      });
      person.solves(widget, widget, widget, widget);
      for (let number = 1; number <= 8; number++) {
        await agent.goto(`/list?page=${number}`);
        handIn(site, await agent.read());
      }
    },
  },
  {
    name: "a wall that reloads five times with nobody at it is no loop",
    asks: 0,
    log: [READ],
    async steps({ site, agent }) {
      let turns = 5;
      const wall = html("Just a moment...", '<p>Checking your browser.</p><meta http-equiv="refresh" content="0.3">');
      site.app.get("/hours", (_, response, next) => (turns-- > 0 ? response.status(503).send(wall) : next()));
      site.page("/hours", "Hours", ARTICLE);
      await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "a wall passes by itself into a download",
    puppeteer: true,
    asks: 0,
    log: ["downloaded"],
    async steps({ site, agent }) {
      site.wall("/hours.csv", { clearsInMs: 1000 });
      site.app.get("/hours.csv", async (_, response) => {
        await sleep(100);
        site.note("downloaded");
        response.attachment("hours.csv").send("Monday,9,17");
      });
      site.page("/", "Library", '<p>Welcome to the library.</p><a id="hours" href="/hours.csv">Hours</a>');
      await agent.goto("/");
      await agent.click("#hours");
    },
  },
];

export const WANDERING_JOBS = [...FROM_FORMS, ...FROM_WALLS];
