// Walls as different sites build them: with no widget, in stages, on another address, or coming back.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { blocked, lookingAgain } from "./advice.mjs";
import { html } from "./site.mjs";
import { ARTICLE, EMAIL, handIn, hoursBehind, READ, SENT } from "./steps.mjs";
import { altcha, cap, picture } from "./widgets/index.mjs";

const RELOAD = (ms) => `<script>setTimeout(() => location.reload(), ${ms})</script>`;
const CHECKING = html("One moment, please", "<p>Checking your browser. This will only take a few seconds.</p>");

/** `/hours` answers with each of `stages` in turn, and then with the article. */
function inStages(name, stages, { asks = 0, status = 200, solve, ...more } = {}) {
  return {
    name,
    asks,
    log: [READ],
    ...more,
    async steps({ site, agent, person }) {
      const widget = altcha(more.altcha);
      const left = stages(
        `${widget.html()}<script>addEventListener("verified", () => location.reload(), true)</script>`,
      );
      site.app.use(widget.routes);
      site.app.get("/hours", (_, response, next) =>
        left.length > 0 ? response.status(status).send(left.shift()) : next(),
      );
      site.page("/hours", "Hours", ARTICLE);
      person.whenAsked(solve ?? widget.solve);
      await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  };
}

/** `/hours` redirects to `/check`, a form with the widget and a button. */
function checkPage(site, widget, words = "Please confirm that you are not a robot.") {
  let passed = false;
  const form = () =>
    html(
      "Security check",
      `<p>${words}</p><form method="post">${widget.html()}<button id="on">Continue</button></form>`,
    );
  site.app.use(widget.routes);
  site.app.get("/hours", (_, response, next) => (passed ? next() : response.redirect("/check?next=hours")));
  site.app.get("/check", (_, response) => response.send(form()));
  site.app.post("/check", async (request, response) => {
    passed = await widget.accepts(request);
    response.redirect(303, "/hours");
  });
  site.page("/hours", "Hours", ARTICLE);
}

export const CHECK_JOBS = [
  inStages(
    "a wall that refreshes by a meta tag, twice",
    () => Array(2).fill(`${CHECKING}<meta http-equiv="refresh" content="1">`),
    { status: 503 },
  ),
  inStages("a wall whose widget solves itself", (widget) => [html("Verifying you are human", widget)], {
    altcha: { auto: "onload", workMs: 2000 },
  }),
  inStages(
    "a wall that checks first, and then wants a person",
    (widget) => [CHECKING + RELOAD(1000), html("Are you human?", widget)],
    { asks: 1, status: 403 },
  ),
  inStages(
    "a wall that wants a person, and then checks",
    (widget) => [html("Are you human?", widget), CHECKING + RELOAD(2500)],
    { asks: 1 },
  ),
  inStages("a wall that is nothing but a widget", (widget) => [widget], { asks: 1, status: 403 }),
  inStages(
    "a wall with status 429 and a widget",
    (widget) => [html("Too many requests", `<p>Complete the check to go on.</p>${widget}`)],
    { asks: 1, status: 429 },
  ),
  inStages(
    "a wall with only a button",
    () => [html("Human verification", '<button onclick="location.reload()">I am human</button>')],
    {
      asks: 1,
      solve: (page) => page.click("button"),
    },
  ),
  inStages("a wall that has nothing to operate, and stays", () => [CHECKING], {
    asks: 1,
    status: 403,
    solve: (page) => page.reload(),
  }),
  inStages(
    "a wall within the site's own header and footer",
    (widget) => [
      html(
        "Town library",
        `<nav>${'<a href="/">Section</a> '.repeat(14)}<form><input type="search"><button>Find</button></form></nav>
      <main><h2>Unusual traffic</h2><p>Verify you are human to continue.</p>${widget}</main><footer>© The town library</footer>`,
      ),
    ],
    { asks: 1, status: 403 },
  ),
  {
    name: "a wall on another address, whose button the person leaves to the agent",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = cap();
      checkPage(site, widget);
      person.solves(widget);
      await agent.goto("/hours");
      await agent.follow("#on");
      handIn(site, await agent.read());
    },
  },
  {
    name: "a picture wall, whose button the person leaves to the agent",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = picture({ keyMs: 50 });
      checkPage(site, widget);
      person.solves(widget);
      await agent.goto("/hours");
      await agent.follow("#on");
      handIn(site, await agent.read());
    },
  },
  {
    name: "a wall whose button the person presses after a moment",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      checkPage(site, widget);
      person.whenAsked(async (page) => {
        await widget.solve(page);
        await sleep(1000);
        await page.click("#on");
      });
      await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "a script is not released at a wall whose answer is typed and not sent",
    only: "script",
    puppeteer: true,
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = picture({ keyMs: 50 });
      checkPage(site, widget);
      site.page("/", "Library", '<p>Welcome to the library.</p><a id="hours" href="/hours">Hours</a>');
      person.whenAsked(async (page) => {
        await widget.solve(page);
        assert.equal(await agent.personSays("done"), false);
        await page.keyboard.press("Enter");
      });
      await agent.goto("/");
      await agent.follow("#hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "a picture wall comes back after a wrong answer, with no second notice",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = picture({ keyMs: 50 });
      checkPage(site, widget);
      person.whenAsked(async (page) => {
        await Promise.all([page.waitForNavigation(), page.type("[name=captcha]", "wrong\n")]);
        await widget.solve(page);
        await page.keyboard.press("Enter");
      });
      await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "a wall that never admits the browser is given up",
    asks: 1,
    log: [],
    async steps({ site, agent, person }) {
      const widget = altcha();
      hoursBehind(site, { widget, admits: () => false });
      person.whenAsked(async (page) => {
        for (let turn = 0; turn < 3; turn++) await Promise.all([page.waitForNavigation(), widget.solve(page)]);
      });
      await blocked(agent, "captcha_loop", agent.goto("/hours"));
      await blocked(agent, "captcha_loop", agent.goto("/hours"));
    },
  },
  {
    name: "a wall gives way to a refusal",
    asks: 1,
    log: [],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.wall("/hours", { widget });
      site.app.get("/hours", (_, response) =>
        response.status(403).send(html("Access denied", "<p>You have been blocked.</p>")),
      );
      person.solves(widget);
      await blocked(agent, "captcha_site_blocked", agent.goto("/hours"));
    },
  },
  {
    name: "a form's answer is a wall, from a slow server",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.app.get("/find", (_, __, next) => sleep(1500).then(() => next()));
      site.wall("/find", { widget });
      site.page("/find", "Found", ARTICLE);
      site.page("/", "Library", '<form action="/find"><input id="q" name="q"></form>');
      person.solves(widget);
      await agent.goto("/");
      await agent.fill("#q", "hours");
      await agent.press("Enter");
      handIn(site, await agent.read());
    },
  },
  {
    name: "a button goes to a wall after a request of its own",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.app.get("/api", (_, response) => sleep(400).then(() => response.json({})));
      site.wall("/form", { widget });
      site.page("/form", "Contact", site.form("contact"));
      site.page(
        "/",
        "Library",
        `<button id="go" onclick="fetch('/api').then(() => location = '/form')">Write</button>`,
      );
      person.solves(widget);
      await agent.goto("/");
      await agent.click("#go");
      await lookingAgain(agent, () => agent.fill("#email", EMAIL));
      await agent.click("#contact-send");
    },
  },
  {
    name: "a wall in a frame that fills the page",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      let passed = false;
      site.app.use(widget.routes);
      site.page(
        "/frame",
        "Verify you are human",
        `${widget.html()}<script>addEventListener("verified", () => top.location = "/pass", true)</script>`,
      );
      site.app.get("/pass", (_, response) => {
        passed = true;
        response.redirect("/hours");
      });
      site.barePage("/hours", () =>
        passed ? ARTICLE : '<iframe src="/frame" style="position:fixed;inset:0;width:100%;height:100%"></iframe>',
      );
      person.whenAsked((page) => widget.solve(page, page.frames()[1]));
      await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  },
];
