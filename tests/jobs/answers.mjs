// Jobs where the first try at a captcha goes wrong, or the person or the agent does more than their part.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessTold } from "./advice.mjs";
import { EMAIL, SENT, sendByFetch, sendContactForm, types } from "./steps.mjs";
import { altcha, cap, picture, slider } from "./widgets/index.mjs";

const REJECTED = "rejected contact";

function secondTryByFetch(what, then) {
  return {
    name: `a form fails by fetch with no word of its captcha, the page ${what}, and the agent sends it again`,
    asks: 2,
    log: [REJECTED, SENT],
    async steps({ site, agent, person }) {
      const widget = picture();
      site.page("/", "Contact", site.form("contact", { widget })() + sendByFetch(`if (accepted) return; ${then}`));
      person.whenAsked(
        types(() => "wrong", "done"),
        types(() => widget.answer, "done"),
      );
      await sendContactForm(agent);
      await agent.waitForText("did not work");
      await agent.click("#contact-send");
    },
  };
}

function sentByPerson(how, send) {
  return {
    name: `the person sends the form with ${how}, and it is not sent twice`,
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = picture({ keyMs: 50 });
      site.page("/", "Contact", site.form("contact", { widget })() + sendByFetch());
      person.whenAsked((page) => widget.solve(page).then(() => send(page)));
      await sendContactForm(agent);
      await sleep(500);
    },
  };
}

const NEW_PICTURE = 'document.images[0].src = "/captcha.svg?" + Date.now();';

export const ANSWER_JOBS = [
  {
    name: "a form comes back empty with no word of its captcha, so only the agent sends it again",
    asks: 2,
    log: [REJECTED, SENT],
    async steps({ site, agent, person }) {
      const widget = picture({ inline: true });
      site.page("/", "Contact", site.form("contact", { widget }));
      person.whenAsked(
        types(() => "wrong", "done"),
        types(() => widget.answer, "done"),
      );
      await sendContactForm(agent);
      await agent.waitForText("did not work");
      await agent.fill("#email", EMAIL);
      await agent.click("#contact-send");
    },
  },
  secondTryByFetch("empties the box", `${NEW_PICTURE} form.captcha.value = ""`),
  secondTryByFetch("leaves it in the box beside a new picture", NEW_PICTURE),
  {
    name: "the person types slowly, and mends a slip",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = picture();
      site.page("/", "Contact", site.form("contact", { widget }));
      person.whenAsked(async (page) => {
        await page.click("[name=captcha]");
        for (const key of [widget.answer[0], "?", "Backspace"]) {
          await page.keyboard.press(key);
          await sleep(1200);
        }
        await page.keyboard.type(widget.answer.slice(1));
        return "done";
      });
      await sendContactForm(agent);
    },
  },
  sentByPerson("Enter", (page) => page.keyboard.press("Enter")),
  sentByPerson("a slow press on its button", (page) => page.click("#contact-send", { delay: 400 })),
  {
    name: "a form that sends itself by fetch once its captcha is done is not sent twice",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = cap();
      const script = '<script>addEventListener("solve", () => document.forms[0].requestSubmit(), true)</script>';
      site.page("/", "Contact", site.form("contact", { widget })() + sendByFetch() + script);
      person.solves(widget);
      await sendContactForm(agent);
      await sleep(500);
    },
  },
  {
    name: "a form that sends itself once its captcha is done is not sent twice",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      const script =
        '<script>addEventListener("verified", () => setTimeout(() => document.forms[0].submit()), true)</script>';
      site.page("/", "Contact", site.form("contact", { widget })() + script);
      person.solves(widget);
      await sendContactForm(agent);
    },
  },
  {
    name: "a model's guess does not replace the person's answer",
    only: "model",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = picture({ keyMs: 50 });
      site.page("/", "Contact", site.form("contact", { widget }));
      person.solves(widget);
      await agent.goto("/");
      const box = (name, target, value) => ({ name, target, value, type: "textbox" });
      const fields = [box("Email", "#email", EMAIL), box("Code", "[name=captcha]", "guess")];
      await unlessTold(agent, "captcha_already_answered", agent.call("fill_form", { fields }));
      await agent.fill("#email", EMAIL);
      await agent.click("#contact-send");
    },
  },
  {
    name: "the agent clicks the widget itself, and then sends",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.page("/", "Contact", site.form("contact", { widget }));
      person.solves(widget);
      await agent.goto("/");
      await agent.fill("#email", EMAIL);
      await agent.click("altcha-widget label").catch((error) => assert(agent.isModel, error));
      await agent.click("#contact-send");
    },
  },
  {
    name: "the person misses with the slider, and tries again",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = slider();
      site.page("/", "Contact", site.form("contact", { widget }));
      person.whenAsked(async (page) => {
        await widget.solve(page, page, 40);
        await page.waitForSelector(".rc-slider-captcha-control-error");
        await page.waitForFunction(() => !document.querySelector(".rc-slider-captcha-control-error"));
        await sleep(500);
        await widget.solve(page);
      });
      await sendContactForm(agent);
    },
  },
  {
    name: "a widget that starts on submit fails, and a person is asked",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha({ auto: "onsubmit", failures: 1 });
      site.page("/", "Contact", site.form("contact", { widget }));
      person.solves(widget);
      await sendContactForm(agent);
    },
  },
  {
    name: "the captcha appears only after the form's first try",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = cap({ workMs: 1500 });
      site.page("/", "Contact", '<form method="post" action="/first"><button id="first">Send</button></form>');
      site.app.post("/first", (_, response) => response.redirect(303, "/again"));
      site.page(
        "/again",
        "Contact",
        site.form("contact", { widget, beforeWidget: "<p>Please prove you are not a robot.</p>" }),
      );
      person.solves(widget);
      await agent.goto("/");
      await agent.follow("#first");
      await agent.fill("#email", EMAIL);
      await agent.click("#contact-send");
    },
  },
  {
    name: "a sum in words",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = {
        routes: [(_request, _response, next) => next()],
        html: () => '<label>What is 9 + 4? <input name="captcha" size="3"></label>',
        accepts: ({ body }) => body.captcha === "13",
      };
      site.page("/", "Contact", site.form("contact", { widget }));
      person.whenAsked(types(() => "13", "done"));
      await sendContactForm(agent);
    },
  },
];
