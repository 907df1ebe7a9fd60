// What the probe reports at each step of a widget's life, on the stand-ins of tests/vendors.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { playwrightPage } from "captcha-gate/playwright";
import { formSite } from "../jobs/site.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { factsOf, sighting, until } from "../support/sighting.mjs";
import { arkose, geetest, openVendors, recaptcha, turnstile } from "../vendors/index.mjs";

const vendors = await openVendors();
const browser = await launchPlaywright(vendors.browserArgs);
after(() => Promise.all([browser.close(), vendors.close()]));

const words = ({ state, starts, puzzle }) => `${state} ${starts}${puzzle ? " with a puzzle" : ""}`;
const summary = ({ detection, widgets, hidden }) =>
  [detection.kind, ...widgets.map(words), ...hidden.map((widget) => `hidden ${words(widget)}`)].join(", ");

const solve = (page, widget) => widget.solve(page);
const open = (page, widget) => widget.open(page);
const focus = (page) => page.focus("#email");
const send = (page) => page.click("#contact-send");
const run = (script) => (page) => page.evaluate(script);
const inFrame = (script) => (page) => page.frames().at(-1).evaluate(script);
const says = (message) => `parent.postMessage(${JSON.stringify(message)}, "*")`;
const COMPLETE = { source: "cloudflare-challenge", event: "complete", token: "t".repeat(40) };
const TICK = "widget, unsolved manual";

/** Each step is something to do, or what the probe must come to report. */
// biome-ignore format: one case a line
const LIVES = {
  "Turnstile with no field": [turnstile({ mode: "noField", conduct: "tick" }), TICK, solve, "widget, solved on_load_or_submit", run("turnstile.reset()"), TICK],
  "Turnstile with its field renamed": [turnstile({ mode: "script", options: { "response-field-name": "proof" } }), "widget, solved on_load_or_submit"],
  "Turnstile that runs on submit": [turnstile({ mode: "onSend", conduct: "tick" }), "widget, unsolved on_load_or_submit", send, TICK],
  "Turnstile that fails": [turnstile({ conduct: "refuse", options: { retry: "never" } }), "widget, failed on_load"],
  "Turnstile whose expired token stays": [turnstile({ conduct: "pass-brief", options: { "refresh-expired": "never" } }), "widget, expired on_load"],
  "Turnstile's message, from the page": [turnstile({ mode: "noField", conduct: "tick" }), TICK, run(says(COMPLETE)), TICK],
  "Turnstile's token, which the page has dropped": [turnstile({ passed: `document.querySelector("[id$=_response]").value = ""; window.dropped = 1` }), (page) => page.waitForFunction("window.dropped"), "widget, working on_load"],
  "reCAPTCHA that loads on focus": [recaptcha({ mode: "onFocus" }), "widget, unsolved on_focus", focus, "passive, hidden unsolved on_submit", send, "challenge, unsolved manual with a puzzle, hidden unsolved on_submit"],
  "reCAPTCHA that refuses": [recaptcha({ conduct: "refuse" }), TICK, open, "blocked, unsolved manual", (page) => page.mouse.click(3, 3), TICK],
  "inline Arkose": [arkose(), TICK, solve, "widget, solved manual"],
  "inline Arkose, whose site has its own name for the field": [arkose({ field: "token" }), TICK, solve, "widget, solved manual"],
  "Arkose's hosted frame": [arkose({ field: false }), TICK, inFrame(says('{"eventId":"challenge-complete","payload":{"sessionToken":"38a.1|r=eu"}}')), "widget, solved manual"],
  "Arkose's lightbox": [arkose({ mode: "lightbox", field: false }), "passive, hidden unsolved on_submit", send, "challenge, unsolved manual with a puzzle"],
  "Arkose's script alone": [arkose({ mode: "lightbox", late: true }), "passive, hidden unsolved on_submit", send, "challenge, unsolved manual with a puzzle"],
  "bound GeeTest": [geetest({ mode: "bind" }), "passive, hidden unsolved on_submit", send, "challenge, unsolved manual with a puzzle, hidden unsolved on_submit"],
};

describe("a widget's life", { concurrency: 4 }, () => {
  for (const [name, [widget, ...steps]] of Object.entries(LIVES)) {
    test(name, async (t) => {
      const [site, page] = await Promise.all([formSite(widget), browser.newPage()]);
      t.after(() => Promise.all([page.close(), site.close()]));
      const adapter = playwrightPage(page);
      // A frame's messages are heard from the first reading on.
      await factsOf(adapter);
      await page.goto(site.url);
      for (const step of steps) {
        if (typeof step === "function") {
          await step(page, widget);
          continue;
        }
        let seen;
        const isSo = async () => {
          seen = summary(sighting(await factsOf(adapter)));
          return seen === step;
        };
        await until(isSo, 600).catch(() => assert.equal(seen, step));
      }
    });
  }
});
