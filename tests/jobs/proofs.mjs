// One form with each kind of widget: those that solve themselves, and each way to show that one is done.
import { SENT, sendContactForm } from "./steps.mjs";
import { altcha, cap, picture, slider } from "./widgets/index.mjs";

function formWith(what, makeWidget, asks, more = {}) {
  return {
    name: `send a form with ${what}`,
    asks,
    log: [SENT],
    ...more,
    async steps({ site, agent, person }) {
      const widget = makeWidget();
      site.page("/", "Contact", site.form("contact", { widget }));
      person.solves(widget);
      await sendContactForm(agent);
    },
  };
}

export const PROOF_JOBS = [
  formWith("Altcha that starts on submit", () => altcha({ auto: "onsubmit", workMs: 500 }), 0, { puppeteer: true }),
  formWith("Altcha that starts on focus", () => altcha({ auto: "onfocus", workMs: 1500 }), 0, { puppeteer: true }),
  formWith("Altcha that starts on load", () => altcha({ auto: "onload", workMs: 2500 }), 0),
  formWith("Altcha that floats", () => altcha({ display: "floating" }), 0),
  formWith("Altcha that starts on load and fails", () => altcha({ auto: "onload", workMs: 1000, failures: 1 }), 1),
  formWith("Altcha that sets a cookie", () => altcha({ cookie: true }), 1),
  formWith("Altcha whose field is renamed", () => altcha({ field: "proof" }), 1),
  formWith("Cap whose field is renamed", () => cap({ field: "proof" }), 1),
  formWith("a slider", slider, 1, { puppeteer: true }),
  formWith("a picture", picture, 1, { puppeteer: true }),
  formWith("a picture whose box has no type", () => picture({ typed: false }), 1),
  formWith("a picture that is an inline svg", () => picture({ inline: true }), 1),
];
