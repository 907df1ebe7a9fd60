// Each page adapter in Chromium, with real widgets where they run offline.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createGate } from "captcha-gate";
import { playwrightPage } from "captcha-gate/playwright";
import { puppeteerPage } from "captcha-gate/puppeteer";
import { build } from "esbuild";
import { altchaSite, openForm, tickBox } from "../support/altcha.mjs";
import { launchPlaywright, launchPuppeteer } from "../support/browser.mjs";
import { offlineWidgets } from "../support/offline-widgets.mjs";
import { factsOf, judge, until } from "../support/sighting.mjs";

let site;
let altcha;
before(async () => {
  [site, altcha] = await Promise.all([offlineWidgets(), altchaSite()]);
});
after(() => Promise.all([site.close(), altcha.close()]));

const STRICT = { "content-security-policy": "default-src 'self'; require-trusted-types-for 'script'" };
const anchor = () => `<iframe src="/recaptcha/api2/anchor" width="304" height="78"></iframe>`;
const frame = (url, more = "") => `<iframe src="${url}" width="500" height="300" ${more}></iframe>`;
const WALL = '<p>Hold the button</p><div id="px-captcha" style="height:80px"></div>';

const DRIVERS = [
  ["Playwright", launchPlaywright, playwrightPage, (browser) => browser.newContext()],
  ["Puppeteer", launchPuppeteer, puppeteerPage, (browser) => browser.createBrowserContext()],
];

for (const [driver, launch, adapt, newContext] of DRIVERS) {
  describe(driver, () => {
    let browser;
    before(async () => {
      browser = await launch();
    });
    after(() => browser.close());

    async function open(t, path) {
      const context = await newContext(browser);
      t.after(() => context.close());
      const page = await context.newPage();
      const adapter = adapt(page);
      if (path) await page.goto(site.url + path);
      const glance = async () => judge(await factsOf(adapter));
      // On a busy machine a frame may miss its deadline.
      const look = async (tries = 200) => {
        const seen = await glance();
        return seen.unsettled && tries > 0 ? sleep(50).then(() => look(tries - 1)) : seen;
      };
      return { context, page, adapter, glance, look };
    }

    test("the real Altcha and Cap widgets go from unsolved to solved, and Friendly's never does", async (t) => {
      const { page, look } = await open(t);
      await openForm(page, altcha);
      assert.deepEqual((await look()).widgets, ["altcha"]);
      await tickBox(page);
      await until(async () => (await look()).widgets[0] === "altcha solved");

      await page.goto(`${site.url}/cap`);
      assert.deepEqual((await look()).widgets, ["cap"]);
      await page.evaluate(() => document.querySelector("cap-widget").solve());
      assert.deepEqual((await look()).widgets, ["cap solved"]);

      await page.goto(`${site.url}/friendly`);
      const state = () => page.evaluate(() => document.querySelector("[name=frc-captcha-solution]")?.value);
      await until(async () => (await state()) === ".UNSTARTED");
      assert.deepEqual((await look()).widgets, ["friendly"]);
      await page.click(".frc-button");
      await until(async () => /ERROR/.test(await state()));
      assert.deepEqual((await look()).widgets, ["friendly"]);
    });

    test("it reads nested and cross-origin frames, under a strict CSP", async (t) => {
      const inner = site.host(
        "/inner",
        `<input>${anchor()}<textarea hidden name="g-recaptcha-response">token</textarea>`,
        STRICT,
      );
      const middle = site.host("/middle", frame(site.url + inner));
      const { page, look } = await open(t, site.host("/outer", `<p>Shop</p>${frame(site.otherOrigin + middle)}`));
      assert.deepEqual(await look(), {
        kind: "widget",
        provider: "recaptcha",
        widgets: ["recaptcha solved"],
        unsettled: false,
      });
      await page.evaluate(() => {
        document.querySelector("iframe").hidden = true;
      });
      assert.deepEqual((await look()).widgets, []);
      await page.goto(site.url + inner);
      assert.deepEqual((await look()).widgets, ["recaptcha solved"]);
    });

    test("it finds a frame in a closed shadow root through the browser's list", async (t) => {
      const { look } = await open(
        t,
        site.host("/closed", `<input><div><template shadowrootmode="closed">${anchor()}</template></div>`),
      );
      assert.deepEqual((await look()).widgets, ["recaptcha"]);
    });

    test("a frame that hangs leaves the rest readable, and the page unsettled", async (t) => {
      const stuck = site.host(
        "/stuck",
        "<p>Advert<input><script>onmessage = () => { parent.postMessage(1, '*'); setTimeout(() => { for (;;); }) }</script>",
      );
      const lazy = `<div style="height:9000px"></div>${frame("/never", 'loading="lazy"')}`;
      const { page, glance, look } = await open(
        t,
        site.host("/ads", `<input>${anchor()}${frame(site.otherOrigin + stuck)}${lazy}`),
      );
      assert.deepEqual((await look()).widgets, ["recaptcha"]);
      await page.evaluate(
        () =>
          new Promise((resolve) => {
            window.onmessage = () => resolve();
            window.frames[1].postMessage(1, "*");
          }),
      );
      await until(async () => (await glance()).unsettled);
      assert.deepEqual((await glance()).widgets, ["recaptcha"]);
    });

    test("a navigation in mid-probe gives the next page, and a closed page gives an error", async (t) => {
      const { page, adapter, look } = await open(t, site.host("/start", "<p>Start"));
      await look();
      await page.evaluate(`location = "${site.host("/wall", WALL)}"`);
      assert.equal((await look()).kind, "challenge");
      await page.close();
      assert.equal((await factsOf(adapter)).closed, true);
    });

    test("it follows the agent from tab to tab, unless given a function", async (t) => {
      const { context, page, look } = await open(t, site.host("/start", "<p>Start"));
      const pinned = adapt(() => page);
      const second = await context.newPage();
      await second.goto(site.url + site.host("/wall", WALL));
      assert.equal((await look()).kind, "challenge");
      assert.equal(judge(await factsOf(pinned)).kind, "none");
      await page.bringToFront();
      assert.equal((await look()).kind, "none");
      await second.reload();
      assert.equal((await look()).kind, "challenge");
      await second.close();
      assert.equal((await look()).kind, "none");
    });

    test("a held call is released by the watch, with no poll due", async (t) => {
      const { page, adapter } = await open(t, site.host("/wall", WALL));
      let held = false;
      const onTrace = ({ type }) => (held ||= type === "hold");
      const gate = createGate({ page: adapter, pollMs: 600_000, timeoutMs: 900_000, probeTimeoutMs: 60_000, onTrace });
      t.after(() => gate.close());
      const verdict = gate.check();
      await until(() => held);
      const picture = await adapter.screenshot();
      assert.equal(Buffer.from(picture).toString("latin1", 1, 4), "PNG");
      await page.evaluate(() => document.querySelector("#px-captcha").remove());
      assert.equal((await verdict).decision, "allow");
    });

    test("what is not a page is refused", () => {
      assert.throws(() => adapt(browser), new RegExp(`takes a ${driver} page`));
    });

    test("a script in the page reports under a CSP that forbids eval and WebAssembly", async (t) => {
      const stdin = {
        contents: 'import * as api from "captcha-gate/in-page"; window.api = api',
        resolveDir: import.meta.dirname,
      };
      const { outputFiles } = await build({ stdin, bundle: true, write: false });
      site.script("/in-page.js", outputFiles[0].text);
      const inner = site.host("/form", `<input>${anchor()}`);
      const host = `<div><div><template shadowrootmode="closed">${frame("/box")}</template><input type="hidden" name="cf-turnstile-response"></div></div>`;
      const { page } = await open(
        t,
        site.host("/self", `<script src="/in-page.js"></script><form>${host}</form>${frame(inner)}`, STRICT),
      );
      const posted = await page.evaluate(async () => JSON.stringify(await window.api.pageReport()));
      assert.deepEqual(judge(JSON.parse(posted)).widgets, ["turnstile", "recaptcha"]);

      const changes = await page.evaluate(
        () =>
          new Promise((resolve) => {
            const stop = new AbortController();
            let count = 0;
            const changed = () => {
              document.querySelector("[name=cf-turnstile-response]").value = "token";
              if (++count === 2) stop.abort();
            };
            window.api
              .inPage()
              .watch(changed, stop.signal)
              .then(() => resolve(count));
          }),
      );
      assert.equal(changes, 2);
    });
  });
}
