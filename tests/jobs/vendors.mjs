// Jobs on the stand-ins of tests/vendors: each vendor's widget in each of its modes. A token is good for one form.
import assert from "node:assert/strict";
import { arkose, geetest, hcaptcha, recaptcha, turnstile } from "../vendors/index.mjs";
import { placeOf } from "../vendors/widget.mjs";
import { blocked, fillAndSend } from "./advice.mjs";
import { html } from "./site.mjs";
import { ARTICLE, contactPage, EMAIL, handIn, READ, SENT, sees, sendByFetch, sendContactForm } from "./steps.mjs";

const solves = (page, widget) => widget.solve(page);
const dismisses = (page, widget) => widget.dismiss(page);
const ticks = (page, widget) => widget.open(page);

/** `turns` are the person's, one each time that they are asked. The agent's one click must end on the next page. */
function send(what, makeWidget, turns = [], { button = "#contact-send", more, blockedBy, ...job } = {}) {
  return {
    name: `vendors: ${what}`,
    asks: turns.length,
    log: blockedBy ? [] : [SENT],
    ...job,
    async steps({ site, agent, person }) {
      const widget = makeWidget();
      contactPage(site, widget, more);
      person.whenAsked(...turns.map((turn) => (page) => turn(page, widget, agent)));
      await agent.goto("/");
      const sending = fillAndSend(agent, { "#email": EMAIL }, () => agent.click(button));
      await (blockedBy ? blocked(agent, blockedBy, sending) : sending.then(() => sees(agent, /Thank you/)));
    },
  };
}

const of = (vendor) => (options) => () => vendor(options);
const [google, h, cloudflare, arkoseLabs, gee] = [recaptcha, hcaptcha, turnstile, arkose, geetest].map(of);
const BOTH = { puppeteer: true };

async function isShownThePuzzle(page, widget, agent) {
  const [shown, puzzle] = [await agent.personIsShown(), await placeOf(page, widget.puzzle)];
  const isNear = shown && ["x", "y", "width", "height"].every((side) => Math.abs(shown[side] - puzzle[side]) < 40);
  assert(isNear, `the person is shown ${JSON.stringify(shown)}, and the puzzle is at ${JSON.stringify(puzzle)}`);
  await widget.solve(page);
}

const KEEPS_TOKEN_AND_EMPTIES = `document.forms[0].token.value = grecaptcha.getResponse();
  document.querySelector(".g-recaptcha").replaceChildren()`;

const RECAPTCHA = [
  send("reCAPTCHA's checkbox passes with a tick", google({ conduct: "pass" }), [solves]),
  send("reCAPTCHA's checkbox opens a puzzle", google({}), [solves], BOTH),
  send("invisible reCAPTCHA passes by itself", google({ mode: "invisible", conduct: "pass" })),
  send("invisible reCAPTCHA opens its puzzle a second after the click", google({ mode: "invisible" }), [solves], BOTH),
  send("invisible reCAPTCHA's closed puzzle is opened again", google({ mode: "invisible" }), [dismisses, solves], BOTH),
  send("invisible reCAPTCHA's puzzle is closed every time", google({ mode: "invisible" }), Array(3).fill(dismisses), {
    blockedBy: "captcha_not_cleared",
  }),
  send(
    "the person is shown invisible reCAPTCHA's puzzle, not its badge",
    google({ mode: "invisible" }),
    [isShownThePuzzle],
    {
      only: "script",
    },
  ),
  send("reCAPTCHA is bound to the button", google({ mode: "button" }), [solves], { button: "#bound" }),
  send("reCAPTCHA v3 needs nobody", google({ mode: "score", conduct: "pass" })),
  send("an empty reCAPTCHA container loads an invisible widget on focus", google({ mode: "onFocus", conduct: "pass" })),
  send("reCAPTCHA says Try again later after the tick", google({ conduct: "refuse" }), [ticks], {
    blockedBy: "captcha_site_blocked",
  }),
  send("invisible reCAPTCHA says Try again later", google({ mode: "invisible", conduct: "refuse" }), [], {
    blockedBy: "captcha_site_blocked",
    ...BOTH,
  }),
  send(
    "an app empties reCAPTCHA's container once it is solved",
    google({ passed: KEEPS_TOKEN_AND_EMPTIES }),
    [solves],
    {
      more: `<script>document.forms[0].insertAdjacentHTML("beforeend", '<input type="hidden" name="token">')</script>`,
    },
  ),
];

const HCAPTCHA = [
  send("hCaptcha's checkbox opens a puzzle", h({}), [solves]),
  send("invisible hCaptcha passes by itself", h({ mode: "invisible", conduct: "pass" })),
  send("invisible hCaptcha's closed puzzle is opened again", h({ mode: "invisible" }), [dismisses, solves]),
];

const RENAMED = { "response-field-name": "proof" };
const WHEN_NEEDED = { appearance: "interaction-only" };
const FORGED = `<script>setInterval(() => postMessage({ source: "cloudflare-challenge", event: "complete", token: "x".repeat(200),
  widgetId: document.querySelector("[id$=_response]")?.id.split(/[-_]/)[3] }, "*"), 200)</script>`;

const TURNSTILE = [
  send("Turnstile passes by itself", cloudflare({})),
  send("Turnstile wants a tick", cloudflare({ conduct: "tick" }), [solves], BOTH),
  send("invisible Turnstile passes by itself", cloudflare({ conduct: "unseen" })),
  send(
    "Turnstile is rendered by script, with its field renamed",
    cloudflare({ mode: "script", options: RENAMED }),
    [],
    BOTH,
  ),
  send("Turnstile is rendered by script, with no field", cloudflare({ mode: "noField" })),
  send("Turnstile with no field wants a tick", cloudflare({ mode: "noField", conduct: "tick" }), [solves]),
  send("Turnstile runs on submit", cloudflare({ mode: "onSend" }), [], BOTH),
  send(
    "Turnstile runs on submit, and then wants a tick",
    cloudflare({ mode: "onSend", conduct: "tick" }),
    [solves],
    BOTH,
  ),
  send(
    "Turnstile shows itself only for a tick",
    cloudflare({ mode: "script", conduct: "tick", options: WHEN_NEEDED }),
    [solves],
  ),
  send("Turnstile's message counts only from its frame", cloudflare({ conduct: "tick" }), [solves], { more: FORGED }),
];

const OTHERS = [
  send("inline Arkose stays after its solve", arkoseLabs({}), [solves], BOTH),
  send("inline Arkose keeps its token in a cookie, and the person says Done", arkoseLabs({ field: false }), [
    (page, widget) => widget.solve(page).then(() => "done"),
  ]),
  send("Arkose's lightbox opens on submit", arkoseLabs({ mode: "lightbox" }), [solves]),
  send("Arkose's lightbox is suppressed", arkoseLabs({ mode: "lightbox", conduct: "pass" })),
  send("only Arkose's script is on the page until the click", arkoseLabs({ mode: "lightbox", late: true }), [solves]),
  send("only GeeTest's script is on the page until the click", gee({ mode: "bind", late: true }), [solves]),
  send("GeeTest is made on the click, and passes by itself", gee({ mode: "bind", late: true, conduct: "pass" })),
  send("floating GeeTest opens a puzzle", gee({}), [solves]),
  send("GeeTest's pop-up opens a puzzle", gee({ mode: "popup" }), [solves]),
  send("bound GeeTest's closed puzzle is opened again", gee({ mode: "bind" }), [dismisses, solves]),
];

/** The page sends by fetch and never resets its widget, so the token stays in its field. */
function spentToken(vendor, makeWidget, reset) {
  return {
    name: `vendors: ${vendor}'s spent token is still in its field, and is no token`,
    asks: 2,
    log: [SENT, "contact email=bo@example.test"],
    async steps({ site, agent, person }) {
      const widget = makeWidget();
      contactPage(
        site,
        widget,
        `<button id="reset" onclick="${reset}">New check</button>${sendByFetch("form.email.value = ''")}`,
      );
      person.whenAsked(widget.solve, (page) => page.click("#reset").then(() => widget.solve(page)));
      await sendContactForm(agent);
      await agent.waitForText("Thank you");
      await fillAndSend(agent, { "#email": "bo@example.test" }, () => agent.click("#contact-send"));
    },
  };
}

/** Cloudflare's own wall, whose box is Turnstile's. It is shown `times` times. */
function cloudflareWall(site, times) {
  const widget = turnstile({ mode: "script", conduct: "tick", passed: "location.reload()" });
  const wall = html("Just a moment...", `<p>Verify you are human by completing the action below.</p>${widget.html()}`);
  let left = times;
  site.app.get("/hours", (_, response, next) =>
    left-- > 0 ? response.status(403).set("cf-mitigated", "challenge").send(wall) : next(),
  );
  site.page("/hours", "Hours", ARTICLE);
  return widget;
}

const WALLS = [
  {
    name: "vendors: a wall whose box is in Cloudflare's frame gives way",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      person.solves(cloudflareWall(site, 1));
      await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "vendors: a wall whose box is in Cloudflare's frame comes back after every tick",
    puppeteer: true,
    asks: 1,
    log: [],
    async steps({ site, agent, person }) {
      const widget = cloudflareWall(site, Number.POSITIVE_INFINITY);
      person.whenAsked(async (page) => {
        for (let turn = 0; turn < 3; turn++) await Promise.all([page.waitForNavigation(), widget.solve(page)]);
      });
      await blocked(agent, "captcha_loop", agent.goto("/hours"));
    },
  },
];

export const VENDOR_JOBS = [
  ...RECAPTCHA,
  ...HCAPTCHA,
  ...TURNSTILE,
  ...OTHERS,
  spentToken("reCAPTCHA", google({ conduct: "pass" }), "grecaptcha.reset()"),
  spentToken("Turnstile", cloudflare({ conduct: "tick" }), "turnstile.reset()"),
  ...WALLS,
];
