// Jobs about what counts as sending a form, and about when a typed answer is ready. The site must get each form once.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocketServer } from "ws";
import { blocked, fillAndSend, gateWords } from "./advice.mjs";
import { field, html } from "./site.mjs";
import { contactPage, EMAIL, SENT, sees, sendContactForm, types } from "./steps.mjs";
import { altcha, cap, picture } from "./widgets/index.mjs";

const VALUES = "new FormData(document.forms[0])";
const JSON_VALUES = `JSON.stringify(Object.fromEntries(${VALUES}))`;
const BY_FETCH = `fetch("/contact", { method: "POST", body: new URLSearchParams(${VALUES}) })`;
const onSolve = (code, afterMs = 0) =>
  `<script>addEventListener("verified", ({ detail }) => setTimeout(() => { ${code} }, ${afterMs}), true)</script>`;

/** Once Altcha is done, the page runs `code`. Whether that sent the form or not, the site must get it once. */
function afterSolve(name, code, { afterMs, setUp, log = [SENT], ...more } = {}) {
  return {
    name,
    asks: 1,
    log,
    ...more,
    async steps({ site, agent, person }) {
      const widget = altcha();
      contactPage(site, widget, (setUp?.(site) ?? "") + onSolve(code, afterMs));
      person.solves(widget);
      await sendContactForm(agent);
    },
  };
}

function socketFor(site) {
  new WebSocketServer({ server: site.server }).on("connection", (socket) => {
    socket.on("message", (text) => JSON.parse(text).email && site.note(`contact email=${JSON.parse(text).email}`));
  });
  return '<script>const socket = new WebSocket("ws://" + location.host)</script>';
}

const BY_THE_PAGE = [
  afterSolve("the page sends the fields by fetch once its captcha is done", BY_FETCH, { puppeteer: true }),
  afterSolve("the page sends the fields by fetch 400 ms after the solve", BY_FETCH, { afterMs: 400 }),
  afterSolve("the page submits the form 400 ms after the solve", "document.forms[0].submit()", { afterMs: 400 }),
  afterSolve(
    "the page sends the fields as JSON, by XMLHttpRequest",
    `const request = new XMLHttpRequest(); request.open("POST", "/contact");
    request.setRequestHeader("content-type", "application/json"); request.send(${JSON_VALUES})`,
  ),
  afterSolve("the page sends the fields by a socket", `socket.send(${JSON_VALUES})`, {
    setUp: socketFor,
    puppeteer: true,
  }),
  afterSolve("a socket's heartbeat after the solve is not the form", "socket.send('{}')", { setUp: socketFor }),
  afterSolve(
    "a request that only validates the token is not the form",
    'fetch("/note/validated", { method: "POST", body: new URLSearchParams({ altcha: detail.payload }) })',
    { log: ["validated", SENT] },
  ),
  afterSolve(
    "a request that saves a draft with no token is not the form",
    'fetch("/note/draft", { method: "POST", body: new URLSearchParams({ email: email.value }) })',
    { log: ["draft", SENT] },
  ),
  {
    name: "the widget submits the form, and the next page has a button with the same id",
    puppeteer: true,
    asks: 1,
    log: ["order"],
    async steps({ site, agent, person }) {
      const widget = altcha();
      const again = '<form method="post" action="/order"><button id="contact-send">Order another</button></form>';
      const form = site.form("contact", { widget })().replace("/contact", "/order");
      site.page("/", "Order", form + onSolve("document.forms[0].submit()"));
      site.app.post("/order", (_, response) => {
        site.note("order");
        response.send(html("Thank you", again));
      });
      person.solves(widget);
      await sendContactForm(agent);
      await sees(agent, /Thank you/);
    },
  },
];

/** `turn(page, widget)` is the person's. The agent must end on the next page. */
function typed(name, turn, { more, log = [SENT], ...job } = {}) {
  return {
    name,
    asks: 1,
    log,
    ...job,
    async steps({ site, agent, person }) {
      const widget = picture();
      contactPage(site, widget, more);
      person.whenAsked((page) => turn(page, widget));
      await sendContactForm(agent);
      await sees(agent, /Thank you/);
    },
  };
}

const TYPED = [
  typed("the person types the answer and presses Enter", (page, widget) => types(() => widget.answer, "Enter")(page), {
    puppeteer: true,
  }),
  typed("the person leaves the box in mid-word, and pauses for 4 s", async (page, { answer }) => {
    await types(() => answer.slice(0, 2))(page);
    await page.click("h1");
    await sleep(4000);
    return types(() => answer, "done")(page);
  }),
  typed("the person types the answer and walks away", (page, widget) => types(() => widget.answer)(page)),
  typed(
    "a request that renews the picture is not the form",
    async (page, widget) => {
      await types(() => "eh")(page);
      await Promise.all([page.waitForResponse(/captcha\.svg/), page.click("#renew")]);
      return types(() => widget.answer, "done")(page);
    },
    {
      log: ["renewed", SENT],
      more: `<script>document.images[0].insertAdjacentHTML("afterend", '<button type="button" id="renew">Another picture</button>');
        renew.onclick = () => fetch("/note/renewed", { method: "POST" }).then(() => { document.images[0].src += "?new" })</script>`,
    },
  ),
  {
    name: "the person moves on to a second question",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      contactPage(site, {
        routes: [(_request, _response, next) => next()],
        html: () => `<fieldset><legend>Anti-spam questions</legend>
          ${field("captcha", "What is 9 + 4?")}${field("captcha2", "What colour is snow?")}</fieldset>`,
        accepts: ({ body }) => body.captcha === "13" && body.captcha2 === "white",
      });
      person.whenAsked(async (page) => {
        await types(() => "13")(page);
        await page.keyboard.press("Tab");
        await sleep(4000);
        await page.keyboard.type("white");
        return "done";
      });
      await sendContactForm(agent);
    },
  },
];

const BY_THE_AGENT = [
  {
    name: "Preview, Add a row and Cancel run in a form with a captcha",
    puppeteer: true,
    asks: 0,
    log: ["preview", "row", "cancel"],
    async steps({ site, agent }) {
      const buttons = Object.entries({ preview: "Preview", row: "Add a row", cancel: "Cancel" }).map(
        ([id, words]) => `<input type="submit" id="${id}" name="${id}" value="${words}">`,
      );
      site.app.post("/contact", ({ body }, response) => {
        site.note(["preview", "row", "cancel"].find((id) => id in body) ?? "sent");
        response.send(html("Contact", form()));
      });
      const form = site.form("contact", { widget: picture(), afterWidget: buttons.join(" ") });
      site.page("/", "Contact", form);
      await agent.goto("/");
      await agent.fill("#email", EMAIL);
      for (const button of ["#preview", "#row", "#cancel"]) await agent.follow(button);
    },
  },
  {
    name: "Preview and Cancel run in a form that has no other button yet, and so does Check spelling beside Save",
    puppeteer: true,
    asks: 0,
    log: ["Cancel", "Preview", "Check spelling"],
    async steps({ site, agent }) {
      const widget = picture();
      const button = (words) => `<input type="submit" id="${words.split(" ")[0]}" name="do" value="${words}">`;
      const form = (...buttons) => `<form method="post" action="/ticket"><input id="email" name="email">
        ${widget.html()} ${buttons.map(button).join(" ")}</form>`;
      site.app.use(widget.routes);
      site.app.post("/ticket", ({ body }, response) => {
        site.note(body.do);
        response.send(
          html("Ticket", body.do === "Cancel" ? form("Preview", "Cancel") : form("Save", "Check spelling")),
        );
      });
      site.page("/", "Ticket", form("Preview", "Cancel"));
      await agent.goto("/");
      for (const id of ["#Cancel", "#Preview", "#Check"]) await agent.follow(id);
    },
  },
  {
    name: "the browser's own validation stops a form, and the agent goes on",
    puppeteer: true,
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = cap();
      const form = site.form("contact", { widget, beforeWidget: '<input id="town" name="town" required>' });
      site.page("/", "Contact", form().replace("novalidate", ""));
      person.solves(widget);
      await agent.goto("/");
      await agent.fill("#email", EMAIL);
      await agent.click("#contact-send");
      await agent.fill("#town", "Leeds");
      await agent.click("#contact-send");
    },
  },
  {
    name: "a script's form.submit() is held with no handler, under the default policy",
    only: "script",
    puppeteer: true,
    options: { handler: undefined, timeoutMs: 3000 },
    asks: 0,
    log: [],
    async steps({ site, agent }) {
      contactPage(site, cap());
      await agent.goto("/");
      await agent.fill("#email", EMAIL);
      const submit = () => document.forms[0].submit();
      await blocked(agent, "captcha_wait_timeout", agent.evaluate(submit));
    },
  },
  {
    name: "the person changes a field, and the script's value is put back",
    only: "script",
    puppeteer: true,
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = cap();
      contactPage(site, widget);
      person.whenAsked((page) => page.type("#email", "zebra").then(() => widget.solve(page)));
      await sendContactForm(agent);
    },
  },
  {
    name: "the person changes a field, and the model is told so without the value",
    only: "model",
    asks: 1,
    log: ["contact"],
    async steps({ site, agent, person }) {
      const widget = cap();
      site.page("/", "Contact", site.form("contact", { widget, fields: {}, beforeWidget: field("email", "Email") }));
      person.whenAsked((page) => page.type("#email", "zebra").then(() => widget.solve(page)));
      await agent.goto("/");
      await fillAndSend(agent, { "#email": EMAIL }, () => agent.click("#contact-send"));
      const told = gateWords(agent.history.join("\n"));
      assert.match(told, /field[^.]*changed|changed[^.]*field/i);
      assert.doesNotMatch(told, /zebra/);
    },
  },
  {
    name: "a tool's output is kept when the next page loads slowly and has a widget",
    only: "model",
    asks: 0,
    log: [],
    async steps({ site, agent }) {
      site.app.get("/slow.js", (_, response) => sleep(1500).then(() => response.type("js").send("")));
      site.page("/", "Basket", "<p>One atlas.</p>");
      site.page("/next", "Stay in touch", `<script src="/slow.js"></script>${site.form("news", { widget: cap() })()}`);
      await agent.goto("/");
      const order = () => {
        location.assign("/next");
        return `Order ${4700 + 11} placed`;
      };
      assert.match(await agent.evaluate(order), /Order 4711 placed/);
    },
  },
  {
    name: "a script's wait that runs out says that its request was challenged",
    only: "script",
    asks: 0,
    log: [],
    async steps({ site, agent }) {
      site.app.get("/api", (_, response) =>
        response.status(403).set("cf-mitigated", "challenge").send(html("Just a moment...")),
      );
      site.page("/", "Library", `<button id="more" onclick="fetch('/api')">More</button><p>Maps and novels.</p>`);
      await agent.goto("/");
      await agent.click("#more");
      const error = { name: "TimeoutError", message: /request.*(challenge|captcha|bot check)/i };
      await assert.rejects(agent.page().waitForSelector("#results", { timeout: 3000 }), error);
    },
  },
];

export const SENDING_JOBS = [...BY_THE_PAGE, ...TYPED, ...BY_THE_AGENT];
