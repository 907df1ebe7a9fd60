// An agent in a Worker, with either of Cloudflare's drivers. Each request is one job, in a browser of its own.
import { launch } from "@cloudflare/playwright";
import puppeteer from "@cloudflare/puppeteer";
import { createGate, humanHandoff } from "captcha-gate";
import { browserRunHandoff } from "captcha-gate/cloudflare";
import { connectDesk } from "captcha-gate/desk";
import * as forPlaywright from "captcha-gate/playwright";
import * as forPuppeteer from "captcha-gate/puppeteer";

const DRIVERS = {
  Playwright: { launch, adapt: forPlaywright.playwrightPage, gatePage: forPlaywright.gatePage },
  Puppeteer: { launch: puppeteer.launch, adapt: forPuppeteer.puppeteerPage, gatePage: forPuppeteer.gatePage },
};

const describeError = ({ name, message, reasonCode }) => reasonCode ?? `${name}: ${message.split("\n")[0]}`;

const SCRIPTS = {
  async send(page) {
    await page.type("#email", "ada@example.test");
    await page.click("#contact-send");
    await page.waitForSelector("#contact-send", { state: "detached", hidden: true });
    return page.title();
  },
  read: (page) => page.title(),
  async blunder(page) {
    const calls = [
      () => page.click("#nothing", { timeout: 200 }),
      () => page.waitForSelector("#nothing", { timeout: 200 }),
      () => page.evaluate("null.value"),
      () => page.goto("no address"),
    ];
    const errors = [];
    for (const call of calls) errors.push(await call().catch(describeError));
    return errors;
  },
};

async function handlerFor({ noticeUrl, desk }) {
  const notify = (notice) => fetch(noticeUrl, { method: "POST", body: JSON.stringify(notice) });
  if (!desk) return browserRunHandoff({ notify });
  return humanHandoff({ notify, view: await connectDesk(desk.url, { secret: desk.secret }) });
}

async function run(job, env) {
  const { launch, adapt, gatePage } = DRIVERS[job.driver];
  const handler = await handlerFor(job);
  const browser = await launch(env.BROWSER);
  const raw = await browser.newPage();
  const gate = job.ungated ? undefined : createGate({ page: adapt(raw), handler, probeTimeoutMs: 60_000 });
  try {
    const page = gate ? gatePage(raw, gate) : raw;
    await page.goto(job.url);
    return await SCRIPTS[job.script](page);
  } finally {
    gate?.close();
    await raw.close();
    await browser.close();
  }
}

export default {
  fetch: async (request, env) => Response.json(await run(await request.json(), env).catch(describeError)),
};
