// Jobs with more than one tab: a captcha belongs to its own.

import { setTimeout as sleep } from "node:timers/promises";
import { blocked, persist } from "./advice.mjs";
import { ARTICLE, EMAIL, handIn, READ, SENT, sendContactForm } from "./steps.mjs";
import { altcha } from "./widgets/index.mjs";

/** Longer than a vanished captcha must stay away, so that a hold which ends wrongly has ended. */
const DISTRACTION_MS = 1800;

/** The first tab has a form with no captcha and its field in focus. The second has the contact form, ready to send. */
async function twoForms(site, agent) {
  site.page("/order", "Order", site.form("order", { fields: { item: "Item" } }));
  site.page("/", "Contact", site.form("contact", { widget: altcha() }));
  await agent.goto("/order");
  await agent.fill("#item", "piano");
  await agent.openTab("/");
  await agent.fill("#email", EMAIL);
}

export const TAB_JOBS = [
  {
    name: "a pop-up during a hold does not end it",
    puppeteer: true,
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.page("/", "Contact", site.form("contact", { widget }));
      site.page("/offer", "Offer", "<p>Ten percent off all this week.</p>");
      person.whenAsked(async (page) => {
        await page.evaluate(() => void open("/offer"));
        await sleep(DISTRACTION_MS);
        await page.bringToFront();
        await widget.solve(page);
      });
      await sendContactForm(agent);
    },
  },
  {
    name: "another tab's replaceState during a hold does not end it",
    asks: 1,
    log: [SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      const script = 'setInterval(() => history.replaceState(null, "", "?at=" + Date.now()), 300)';
      site.page("/news", "News", `<p>The news of the day.</p>${site.onCue(script)}`);
      site.page("/", "Contact", site.form("contact", { widget }));
      person.whenAsked(async (page) => {
        site.cue();
        await sleep(DISTRACTION_MS);
        await widget.solve(page);
      });
      await agent.goto("/news");
      await agent.openTab("/");
      await agent.fill("#email", EMAIL);
      await agent.click("#contact-send");
    },
  },
  {
    name: "a held Enter goes nowhere when the person closes the tab",
    puppeteer: true,
    asks: 1,
    log: [],
    async steps({ site, agent, person }) {
      person.whenAsked((page) => page.close());
      await twoForms(site, agent);
      await blocked(agent, "captcha_tab_closed", agent.press("Enter"));
    },
  },
  {
    name: "a held Enter goes nowhere when the browser dies, and work goes on in a new one",
    only: "model",
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      site.page("/hours", "Hours", ARTICLE);
      person.whenAsked(async (page) => {
        const session = await page.context().browser().newBrowserCDPSession();
        // The browser may go before it has answered.
        await Promise.allSettled([session.send("Browser.close")]);
      });
      await twoForms(site, agent);
      await blocked(agent, "captcha_tab_closed", agent.press("Enter"));
      await agent.goto("/hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "work in another tab while a person is awaited",
    options: { maxHoldMs: 2000 },
    puppeteer: true,
    asks: 1,
    log: ["search q=maps", SENT],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.page("/", "Contact", site.form("contact", { widget }));
      site.page("/find", "Find", site.form("search", { fields: { q: "Search" } }));
      person.whenAsked(async (page) => {
        await site.logged(1);
        await page.bringToFront();
        await widget.solve(page);
      });
      await blocked(agent, "captcha_still_waiting", sendContactForm(agent));
      await agent.openTab("/find");
      await agent.enter("#q", "maps");
      await agent.switchTab(0);
      await persist(() => agent.click("#contact-send"));
    },
  },
  {
    name: "read a pop-up that opens on a wall",
    puppeteer: true,
    asks: 1,
    log: [READ],
    async steps({ site, agent, person }) {
      const widget = altcha();
      site.wall("/hours", { widget });
      site.page("/hours", "Hours", ARTICLE);
      site.page("/", "Library", '<a id="hours" href="/hours" target="_blank">Hours</a>');
      person.solves(widget);
      await agent.goto("/");
      await agent.followToPopup("#hours");
      handIn(site, await agent.read());
    },
  },
  {
    name: "close a pop-up with its own button",
    puppeteer: true,
    asks: 0,
    log: ["agreed"],
    async steps({ site, agent }) {
      site.page(
        "/terms",
        "Terms",
        `<button id="agree" onclick="fetch('/note/agreed').then(() => window.close())">Agree</button>`,
      );
      site.page("/", "Library", `<button id="terms" onclick="window.open('/terms')">Terms</button>`);
      await agent.goto("/");
      await agent.followToPopup("#terms");
      await agent.click("#agree");
    },
  },
];
