// One browser and one loopback site for a suite of probe tests, under either driver.
import { after, before } from "node:test";
import { playwrightPage } from "captcha-gate/playwright";
import { puppeteerPage } from "captcha-gate/puppeteer";
import { openSite } from "../jobs/site.mjs";
import { launchPlaywright, launchPuppeteer } from "./browser.mjs";
import { factsOf, sighting, until } from "./sighting.mjs";

export const DRIVERS = {
  Playwright: { launch: launchPlaywright, adapt: playwrightPage, newContext: (browser) => browser.newContext() },
  Puppeteer: { launch: launchPuppeteer, adapt: puppeteerPage, newContext: (browser) => browser.createBrowserContext() },
};

export const frame = (src, size = 'width="304" height="78"') => `<iframe src="${src}" ${size}></iframe>`;
/** reCAPTCHA's documented markup, around a stand-in for its frame. */
export const RECAPTCHA = `<div class="g-recaptcha" data-sitekey="k"><div>${frame("/recaptcha/api2/anchor")}</div>
  <textarea hidden name="g-recaptcha-response"></textarea></div>`;
export const WALL = '<p>Hold the button</p><div id="px-captcha" style="height:80px"></div>';
export const ARTICLE = "<p>A river runs from the hills to the sea.</p>".repeat(150);

/** Call it inside a suite. The result is filled in before the suite's first test. */
export function probedPage(driver) {
  const { launch, adapt, newContext } = DRIVERS[driver];
  let pages = 0;
  const suite = {
    adapt,
    newContext: () => newContext(suite.browser),

    /** Serves a page, and gives its address. */
    host(body, { status = 200, headers = {} } = {}) {
      const path = `/page-${++pages}`;
      suite.site.app.get(path, (_, response) => {
        response.status(status).type("html").set(headers).send(`<!doctype html>${body}`);
      });
      return suite.site.url + path;
    },

    /** The same address at another origin. */
    abroad: (url) => url.replace("127.0.0.1", "localhost"),
    show: (body, response) => suite.page.goto(suite.host(body, response)),
    facts: (request) => factsOf(suite.adapter, { targets: [], ...request }),
    glance: async (request) => sighting(await suite.facts(request)),

    /** Reads until the whole page has answered, since a frame may miss its deadline on a busy machine. */
    async look(request) {
      let seen;
      await until(async () => {
        seen = await suite.glance(request);
        return seen.readiness === "read";
      });
      return seen;
    },
  };

  before(async () => {
    [suite.browser, suite.site] = await Promise.all([launch(), openSite()]);
    suite.site.app.get(/recaptcha/, (_, response) => response.send('<input type="checkbox" id="tick">'));
    suite.context = await suite.newContext();
    suite.page = await suite.context.newPage();
    suite.adapter = adapt(suite.page);
  });
  after(() => Promise.all([suite.browser.close(), suite.site.close()]));
  return suite;
}
