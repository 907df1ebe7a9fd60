// What gatePage asks a gate, and what it does with the answers. The browser is real and the gate is scripted;
// jobs.test.mjs has both real.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CaptchaError } from "captcha-gate";
import * as playwright from "captcha-gate/playwright";
import * as puppeteer from "captcha-gate/puppeteer";
import { expect } from "playwright/test";
import { errors } from "playwright-core";
import { TimeoutError } from "puppeteer-core";
import { openSite } from "../jobs/site.mjs";
import { launchPlaywright, launchPuppeteer } from "../support/browser.mjs";

const site = await openSite();
const form = site.form("contact");
site.page(
  "/",
  "Home",
  `${form()}<button id="plain">Plain</button> <a id="next" href="/next">Next</a>
  <a id="popup" href="/next" target="_blank">Open</a> <iframe src="/next"></iframe>`,
);
site.page("/next", "Next", '<button id="inner">Inner</button>');
after(() => site.close());

const ALLOW = { decision: "allow" };
const BLOCK = { decision: "block", reasonCode: "captcha_wait_timeout", message: "Time ran out." };

async function describeTarget({ element, focused, key, gesture } = {}) {
  const place = element?.evaluate
    ? `#${await element.evaluate(({ id }) => id)}`
    : element && `${element.x},${element.y}`;
  return [key ?? gesture, focused ? "focused" : place].filter(Boolean).join(" ");
}

/** `asked` has a line for each `check`. `next.check` and `next.checkAfter` answer one call each. */
function scriptedGate() {
  const gate = { asked: [], tabs: [], afters: 0, next: {} };
  async function answer(name) {
    const scripted = gate.next[name];
    gate.next[name] = undefined;
    return (await scripted?.()) ?? ALLOW;
  }
  gate.check = async ({ action, target, tab }) => {
    gate.asked.push(action === "act" ? await describeTarget(target) : action);
    gate.tabs.push(tab);
    return answer("check");
  };
  gate.checkAfter = () => {
    gate.afters++;
    return answer("checkAfter");
  };
  return gate;
}

const SHARED_CALLS = [
  [(page) => page.click("#plain"), ["click #plain"]],
  [(page) => page.hover("#plain"), ["hover #plain"]],
  [(page) => page.type("#email", "ab"), ["fill #email"]],
  [(page) => page.locator("#email").fill("ab"), ["fill #email"]],
  [(page) => page.locator("#plain").click(), ["click #plain"]],
  [async (page) => (await page.$("#email")).press("Tab"), ["Tab #email"]],
  [async (page) => (await page.$$("button"))[1].click(), ["click #plain"]],
  [async (page) => (await page.evaluateHandle("window.plain")).asElement().click(), ["click #plain"]],
  [(page) => page.frames()[1].click("#inner"), ["click #inner"]],
  [async (page) => (await (await page.$("iframe")).contentFrame()).click("#inner"), ["click #inner"]],
  [(page) => page.keyboard.press("ArrowDown"), ["ArrowDown focused"]],
  [(page) => page.keyboard.type("ab"), ["fill focused"]],
  [(page) => page.mouse.click(3, 4), ["click 3,4"]],
  [(page) => page.touchscreen.tap(3, 4), ["click 3,4"]],
  [(page) => page.$eval("#plain", (button) => button.click()), ["click #plain"]],
  [async (page) => page.evaluate((button) => button.click(), await page.$("#plain")), ["click #plain"]],
  [(page) => page.evaluate(() => document.querySelector("#plain").click()), ["click"]],
  [(page) => page.reload(), ["navigate"]],
];

const DRIVERS = {
  Playwright: {
    gatePage: playwright.gatePage,
    launch: launchPlaywright,
    open: async (browser) => (await browser.newContext({ hasTouch: true })).newPage(),
    contextOf: (page) => page.context(),
    TimeoutError: errors.TimeoutError,
    clickWithin: (locator, timeout) => locator.click({ timeout }),
    calls: [
      [(page) => page.press("#email", "Tab"), ["Tab #email"]],
      [(page) => page.click("button:not(form *), a"), ["click #plain"]],
      [(page) => page.getByLabel("Email").pressSequentially("ab"), ["fill #email"]],
      [(page) => page.frameLocator("iframe").getByRole("button").click(), ["click #inner"]],
      [(page) => page.locator("iframe").contentFrame().locator("button").click(), ["click #inner"]],
      [(page) => page.locator("#plain").dragTo(page.locator("#email")), ["click #plain"]],
      [
        (page) =>
          page
            .locator("p")
            .filter({ has: page.locator("#email") })
            .locator("input")
            .clear(),
        ["fill #email"],
      ],
    ],
  },
  Puppeteer: {
    gatePage: puppeteer.gatePage,
    launch: launchPuppeteer,
    open: async (browser) => (await browser.createBrowserContext()).newPage(),
    contextOf: (page) => page.browserContext(),
    TimeoutError,
    clickWithin: (locator, timeout) => locator.setTimeout(timeout).click(),
    calls: [
      [(page) => page.click("::-p-text(Plain)"), ["click #plain"]],
      [async (page) => (await page.$("#plain")).asLocator().click(), ["click #plain"]],
      [(page) => page.keyboard.sendCharacter("a"), ["fill focused"]],
    ],
  },
};

for (const [name, driver] of Object.entries(DRIVERS)) {
  const browser = await driver.launch();

  async function open(t, gate = scriptedGate()) {
    const raw = await driver.open(browser);
    t.after(() => driver.contextOf(raw).close());
    await raw.goto(site.url);
    const page = driver.gatePage(raw, gate);
    await page.title();
    site.log.length = 0;
    return { raw, page, gate };
  }

  describe(name, () => {
    after(() => browser.close());

    test("each action is checked with its target and tab, and again afterwards", async (t) => {
      const { raw, page, gate } = await open(t);
      for (const [call, asked] of [...SHARED_CALLS, ...driver.calls]) {
        gate.afters = 0;
        await call(page);
        assert.deepEqual(gate.asked.splice(0), asked, String(call));
        assert.ok(gate.afters >= 1, String(call));
      }
      assert.ok(gate.tabs.every((tab) => tab === raw));
    });

    test("a read asks nothing until the tab has navigated", async (t) => {
      const { raw, page, gate } = await open(t);
      gate.afters = 0;
      assert.equal(await page.$eval("h1", (heading) => heading.textContent), "Home");
      assert.deepEqual(await page.evaluate(() => [{ page: 1 }]), [{ page: 1 }]);
      assert.equal(gate.afters, 0);
      await raw.goto(`${site.url}/next`);
      gate.next.checkAfter = () => BLOCK;
      await assert.rejects(page.title(), CaptchaError);
      assert.equal(await page.title(), "Next");
      assert.deepEqual([gate.afters, gate.asked], [1, []]);
    });

    test("a blocked action throws, and does not run", async (t) => {
      const { page, gate } = await open(t);
      gate.next.check = () => BLOCK;
      await assert.rejects(page.click("#contact-send"), { name: "CaptchaError", reasonCode: BLOCK.reasonCode });
      await page.evaluate(() => fetch("/note/later"));
      assert.deepEqual(site.log, ["later"]);
    });

    test("the mouse's buttons act where it last went", async (t) => {
      const { page, gate } = await open(t);
      for (const move of [() => page.mouse.move(5, 6), () => page.hover("#plain")]) {
        await move();
        await page.mouse.down();
        await page.mouse.up();
      }
      assert.deepEqual(gate.asked, [
        "hover 5,6",
        "click 5,6",
        "click 5,6",
        "hover #plain",
        "click #plain",
        "click #plain",
      ]);
    });

    test("a typed line break is checked as Enter, after the text before it", async (t) => {
      const { raw, page, gate } = await open(t);
      await raw.evaluate(() => document.body.insertAdjacentHTML("beforeend", '<textarea id="text"></textarea>'));
      await page.type("#text", "a\nb\n");
      assert.equal(await raw.evaluate("text.value"), "a\nb\n");
      assert.deepEqual(gate.asked, ["fill #text", "Enter #text", "fill focused", "Enter focused"]);
    });

    test("an element that comes late is checked when it comes; one that never does asks nothing", async (t) => {
      const { raw, page, gate } = await open(t);
      const click = page.locator("#late").click();
      await sleep(100);
      await raw.evaluate(() => document.body.insertAdjacentHTML("afterbegin", '<button id="late">Late</button>'));
      await click;
      await assert.rejects(driver.clickWithin(page.locator("#never"), 100), driver.TimeoutError);
      await assert.rejects(
        page.$eval("#never", (button) => button.click()),
        /#never/,
      );
      assert.deepEqual(gate.asked, ["click #late"]);
    });

    test("pop-ups and new pages are gated, and objects keep their identity", async (t) => {
      const { raw, page, gate } = await open(t);
      const opened = new Promise((resolve) => page.once("popup", resolve));
      await page.click("#popup");
      const popup = await opened;
      await popup.locator("#inner").click();
      const added = await driver.contextOf(page).newPage();
      assert.equal((await added.goto(site.url)).frame(), added.mainFrame());
      assert.deepEqual(gate.asked, ["click #popup", "click #inner", "navigate"]);
      assert.equal(new Set(gate.tabs).size, 3);
      assert.ok((await driver.contextOf(page).pages()).includes(popup));
      assert.equal(popup.mainFrame().page(), popup);
      assert.equal(driver.gatePage(page, gate), page);
      assert.ok(page instanceof raw.constructor);

      const listener = () => {};
      const before = raw.listenerCount("load");
      assert.equal(page.on("load", listener).listenerCount("load"), before + 1);
      assert.equal(page.off("load", listener).listenerCount("load"), before);
    });

    test("goto gives the response of the page behind a wall", async (t) => {
      const { raw, page, gate } = await open(t);
      gate.next.checkAfter = async () => {
        await raw.goto(`${site.url}/next`);
        return { ...ALLOW, pageChanged: true };
      };
      assert.equal((await page.goto(`${site.url}/missing`)).url(), `${site.url}/next`);
    });

    test("timeouts stand still during a hold", async (t) => {
      const { page, gate } = await open(t);
      const timeout = 2000;
      gate.next.check = () => sleep(timeout + 1000);
      const [navigation, response] = await Promise.all([
        page.waitForNavigation({ timeout }),
        page.waitForResponse((answer) => answer.url().endsWith("/next"), { timeout }),
        page.waitForSelector("#inner", { timeout }),
        page.waitForURL?.("**/next", { timeout }),
        page.waitForEvent?.("load", { timeout }),
        page.click("#next"),
      ]);
      assert.equal(navigation, response);
    });

    test("a wait that never ends still times out with the driver's error, also while another tab is held", async (t) => {
      const { page, gate } = await open(t);
      const other = await driver.contextOf(page).newPage();
      let release;
      gate.next.check = () => new Promise((resolve) => (release = resolve));
      const held = other.goto(site.url);
      await assert.rejects(
        page.waitForSelector("#never", { timeout: 200 }),
        (error) => error instanceof driver.TimeoutError,
      );
      await assert.rejects(page.waitForNavigation({ timeout: 200 }), /200 ?ms/);
      release();
      await held;
    });

    test("a wait is blocked by a wall that comes while it waits", async (t) => {
      const { page, gate } = await open(t);
      gate.next.checkAfter = () => BLOCK;
      await assert.rejects(page.waitForSelector("#never"), CaptchaError);
    });

    test("waitForNavigation after a click finds the navigation that the check saw", async (t) => {
      const { raw, page, gate } = await open(t);
      gate.next.checkAfter = async () => void (await raw.goto(`${site.url}/?again`));
      await page.click("#plain");
      assert.equal((await page.waitForNavigation()).url(), `${site.url}/?again`);

      gate.next.checkAfter = async () => void (await raw.goto(site.url));
      await page.click("#plain");
      const [response] = await Promise.all([page.waitForNavigation(), page.click("#next")]);
      assert.equal(response.url(), `${site.url}/next`);
    });

    test("a gate with only check gets only the options that it knows", async (t) => {
      const asked = [];
      const check = async ({ signal: _, ...options }) => asked.push(options) && ALLOW;
      const { page } = await open(t, { check });
      await page.goto(site.url);
      await page.locator("#plain").click();
      assert.deepEqual(asked, [{ action: "navigate" }, { action: "act" }]);
    });

    test("wrong arguments are named", async (t) => {
      const { raw, gate } = await open(t);
      assert.throws(() => driver.gatePage(gate, raw), /first argument must be a page/);
      assert.throws(() => driver.gatePage(raw), /second argument must be a gate/);
    });

    if (name !== "Playwright") return;

    test("gated objects work with expect, and inside arguments", async (t) => {
      const { page } = await open(t);
      await expect(page).toHaveTitle("Home");
      await expect(page).toHaveURL(`${site.url}/`);
      await expect(page.getByRole("heading")).toHaveText("Home");
      assert.equal(await page.evaluate(({ button }) => button.id, { button: await page.$("#plain") }), "plain");
    });
  });
}
