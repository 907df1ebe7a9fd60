// The same whole jobs through each real tool that drives a browser from a process of its own, and through Crawlee.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { runJob } from "../jobs/run.mjs";
import { ARTICLE, EMAIL, handIn, READ, SENT } from "../jobs/steps.mjs";
import { altcha } from "../jobs/widgets/index.mjs";
import { closeApplications, DJANGO_SIGN_UP, formJob } from "./jobs.mjs";
import { PEOPLE } from "./people.mjs";
import { crawlerAgent } from "./tools/crawler.mjs";
import { modelAt, TOOLS } from "./tools/models.mjs";

/** Most people take less than this, and the slow one waits until a call has ended. */
const MAX_HOLD_MS = 8000;
const TEXT = `<p>${"Write to us, and we answer. ".repeat(60)}</p>`;

function contactPage(site, before = "") {
  const widget = altcha();
  const form = site.form("contact", { widget });
  site.page("/", "Contact", () => before + TEXT + form());
  return widget;
}

async function sendForm(agent) {
  await agent.goto("/");
  await agent.fill('textbox "Email"', EMAIL);
  await agent.click('button "Send"');
}

const DJANGO_NAMES = ["Username:", "Email address:", "Password:", "Password confirmation:"];
const byName = (fields) => Object.values(fields).map((value, index) => [`textbox "${DJANGO_NAMES[index]}"`, value]);
const DJANGO_BY_NAMES = {
  ...DJANGO_SIGN_UP,
  fields: (name) => Object.fromEntries(byName(DJANGO_SIGN_UP.fields(name))),
  send: 'button "Sign up"',
};

const JOBS = [
  {
    name: "a wall",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.wall("/hours", { widget });
      site.page("/hours", "Hours", ARTICLE);
      person.solves(widget);
      await agent.goto("/hours");
      while (/Still waiting/.test(agent.told ?? "") && !/Reference/.test(await agent.read()))
        await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "a link beside a captcha asks nobody",
    asks: 0,
    log: [READ],
    async steps({ site, agent }) {
      const form = site.form("contact", { widget: altcha() });
      site.page("/", "Contact", () => `${form()}<a href="/hours">Hours</a>${TEXT}`);
      site.page("/hours", "Hours", ARTICLE);
      await agent.goto("/");
      await agent.follow('link "Hours"');
      handIn(site, await agent.read());
    },
  },
  {
    name: "a form is sent once",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      person.solves(contactPage(site));
      await sendForm(agent);
    },
  },
  {
    name: "a page's own dialog is left to the agent",
    asks: 0,
    log: ["asking", "true"],
    async steps({ site, agent }) {
      const ask = `navigator.sendBeacon('/note/asking'); fetch('/note/' + confirm('Unsubscribe?'))`;
      contactPage(site, `<button onclick="${ask}">Unsubscribe</button>`);
      await agent.goto("/");
      await agent.openDialog('button "Unsubscribe"');
      assert(site.log.length <= 1, "the dialog was answered for the agent");
      await agent.acceptDialog();
      await site.logged(2);
      site.log.sort();
    },
  },
  {
    name: "a person takes longer than one call",
    options: { maxHoldMs: MAX_HOLD_MS },
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = contactPage(site);
      let outlasted;
      person.whenAsked((page) => (agent.isModel ? outlasted : agent.outlastOneCall()).then(() => widget.solve(page)));
      if (agent.isModel) outlasted = agent.outlastOneCall();
      await sendForm(agent);
    },
  },
  formJob(DJANGO_BY_NAMES, PEOPLE.wrongThenDone),
];

describe("real tools", { concurrency: 5 }, () => {
  after(closeApplications);
  for (const name of Object.keys(TOOLS)) {
    test(name, async (t) => {
      const start = await modelAt(name, t, MAX_HOLD_MS);
      for (const job of JOBS) await t.test(`${name}: ${job.name}`, () => runJob(job, start, 180_000));
    });
  }
  test("Crawlee", async (t) => {
    for (const job of JOBS) await t.test(`Crawlee: ${job.name}`, () => runJob(job, crawlerAgent, 180_000));
  });
});
