// What gatePage asks a gate, and what it does with the answers. The browser is real and the gate is scripted;
// the jobs and the differential test have both real.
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
  <a id="popup" href="/next" target="_blank">Open</a> <iframe src="/next"></iframe> <input id="file" type="file">`,
);
site.page("/next", "Next", '<button id="inner">Inner</button>');
after(() => site.close());

const ALLOW = { decision: "allow", page: "clear" };
const BLOCK = { decision: "block", reasonCode: "captcha_wait_timeout", message: "Time ran out." };

/** Resolves a target as a page adapter does. */
async function describeTarget({ element, focused, key, gesture } = {}) {
  let place = focused && "focused";
  if (element?.x !== undefined) place = `${element.x},${element.y}`;
  else if (element) {
    const handle =
      element.asElement?.() ?? (await (element.waitHandle?.() ?? element.elementHandles().then(([one]) => one)));
    place = handle && `#${await handle.evaluate((node) => node.getAttribute("id") ?? node.localName)}`;
  }
  return [key ?? gesture, place].filter(Boolean).join(" ");
}

/** `asked` has a line for each `check`. `next.check` and `next.checkAfter` answer one call each, after a hold. */
function scriptedGate() {
  const gate = { asked: [], tabs: [], afters: 0, next: {}, closed: new AbortController().signal };
  async function answer(name, options) {
    options.signal?.throwIfAborted();
    const scripted = gate.next[name];
    gate.next[name] = undefined;
    if (scripted) options.onHold();
    return (await scripted?.(options)) ?? ALLOW;
  }
  gate.check = async (options) => {
    const { action, target, tab } = options;
    gate.asked.push(action === "act" ? await describeTarget(target) : action);
    gate.tabs.push(tab);
    return answer("check", options);
  };
  gate.checkAfter = (options) => {
    gate.afters++;
    return answer("checkAfter", options);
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
  [(page) => page.evaluate(() => document.querySelector("#plain").click()), ["click #plain"]],
  [(page) => page.evaluate(() => window.plain.click()), ["click"]],
  [(page) => page.evaluate(() => window.absent?.submit()), ["submit"]],
  [(page) => page.evaluate("0 && document.getElementById('email').requestSubmit()"), ["submit #email"]],
  [(page) => page.$eval("form", (form) => form.dispatchEvent(new Event("submit"))), ["submit #form"]],
  [(page) => page.$eval("h1", () => document.forms[1]?.submit()), ["submit"]],
  [(page) => page.addScriptTag({ content: "window.plain.click()" }), ["click"]],
  [(page) => page.reload(), ["navigate"]],
];

const chooser = async (page, opened) => (await Promise.all([opened, page.click("#file")]))[0];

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
      [(page) => page.click("#contact-send", { trial: true }), ["hover #contact-send"]],
      [(page) => page.locator("form").dispatchEvent("submit"), ["submit #form"]],
      [(page) => page.webmcp.callTool("absent", {}, { timeout: 1 }).catch(() => {}), ["click"]],
      [
        async (page) => (await chooser(page, page.waitForEvent("filechooser"))).setFiles([]),
        ["click #file", "fill #file"],
      ],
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
      [async (page) => (await page.touchscreen.touchStart(3, 4)).end(), ["click 3,4", "click 3,4"]],
      [async (page) => (await chooser(page, page.waitForFileChooser())).accept([]), ["click #file", "fill #file"]],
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
      assert.deepEqual(gate.asked, ["fill #text", "Enter focused", "fill focused", "Enter focused"]);
    });

    test("an element that comes late is checked when it comes; one that never does is never the target", async (t) => {
      const { raw, page, gate } = await open(t);
      const draw = (markup) => raw.evaluate((html) => document.body.insertAdjacentHTML("afterbegin", html), markup);
      gate.next.check = async () => {
        await draw(`<button id="late" onclick="fetch('/note/pressed')">Late</button>`);
        gate.next.check = () => BLOCK;
      };
      await assert.rejects(page.locator("#late").click(), CaptchaError);
      assert.deepEqual(gate.asked.splice(0), ["hover", "click #late"]);
      await assert.rejects(driver.clickWithin(page.locator("#never"), 100), driver.TimeoutError);
      assert.deepEqual([...new Set(gate.asked.splice(0))], ["hover"]);
      await assert.rejects(
        page.$eval("#never", (button) => button.click()),
        /#never/,
      );
      assert.equal(gate.asked.at(-1), "hover");
      assert.deepEqual(site.log, []);
    });

    test("a late element has one timeout for being found and being pressed", async (t) => {
      const { raw, page, gate } = await open(t);
      // A second timeout would end long after the button wakes, and press it.
      const click = driver.clickWithin(page.locator("#late"), 2000);
      const timedOut = assert.rejects(
        click,
        (error) => error instanceof driver.TimeoutError && /2000 ?ms/.test(error.message),
      );
      await sleep(1500);
      await raw.evaluate(() => {
        document.body.insertAdjacentHTML("afterbegin", '<button id="late" disabled>Late</button>');
        setTimeout(() => window.late.removeAttribute("disabled"), 1500);
      });
      await timedOut;
      assert.ok(gate.asked.length > 0);
    });

    test("a page that is a proxy for the current tab is checked as that tab", async (t) => {
      const { raw, gate } = await open(t);
      let current = raw;
      const live = new Proxy(Object.create(Object.getPrototypeOf(raw)), {
        get: (_, name) => (typeof current[name] === "function" ? current[name].bind(current) : current[name]),
      });
      const page = driver.gatePage(live, gate);
      await page.click("#plain");
      const second = await driver.contextOf(raw).newPage();
      await second.goto(`${site.url}/next`);
      current = second;
      gate.next.checkAfter = () => BLOCK;
      await assert.rejects(page.title(), CaptchaError);
      await page.locator("#inner").click();
      await page.keyboard.press("a");
      assert.deepEqual(gate.asked, ["click #plain", "click #inner", "a focused"]);
      assert.ok([raw, second, second].every((tab, index) => tab === gate.tabs[index]));
    });

    test("a timeout keeps its class, and gains the gate's news of that page", async (t) => {
      const { page, gate } = await open(t);
      const message = "A request was answered with a captcha.";
      const isExplained = (error) =>
        error instanceof driver.TimeoutError && error.stack.includes(message) && error.message.endsWith(message);
      gate.next.checkAfter = () => ({ ...ALLOW, message });
      await page.click("#plain");
      await assert.rejects(page.waitForSelector("#never", { timeout: 50 }), isExplained);
      await assert.rejects(driver.clickWithin(page.locator("#never"), 50), isExplained);
      await page.reload();
      await assert.rejects(
        page.waitForSelector("#never", { timeout: 50 }),
        (error) => !error.message.includes(message),
      );
    });

    test("a call's signal ends its hold", async (t) => {
      const { page, gate } = await open(t);
      const stop = new AbortController();
      gate.next.check = async ({ signal }) => {
        await sleep(1);
        stop.abort(new RangeError("enough"));
        signal.throwIfAborted();
      };
      await assert.rejects(page.goto(`${site.url}/next`, { signal: stop.signal }), RangeError);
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
        page.waitForURL && expect(page).toHaveTitle("Next", { timeout }),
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

    test("wrong arguments are named", async (t) => {
      const { raw, gate } = await open(t);
      assert.throws(() => driver.gatePage(gate, raw), /first argument must be a page/);
      assert.throws(() => driver.gatePage(raw), /second argument must be a gate/);
      assert.throws(() => driver.gatePage(raw, { check: gate.check }), { name: "TypeError", message: /checkAfter/ });
      assert.throws(() => driver.gatePage(raw, gate, { onHold: 1 }), /"onHold" takes a function/);
    });

    if (name !== "Playwright") return;

    test("a test that times out while its element is missing gets the driver's error and call log", async (t) => {
      const { raw, page, gate } = await open(t);
      const click = page.getByText("Absent").click({ timeout: 0 });
      const message = /^locator\.click: Time is up\nCall log:\n.*waiting for getByText\('Absent'\)[^.]/;
      const failed = assert.rejects(click, { message });
      while (gate.asked.length < 2) await sleep(20);
      Object.assign(gate, { closed: AbortSignal.abort(), check: async () => ({ ...BLOCK, decision: "abort" }) });
      await sleep(100);
      await raw.context().close({ reason: "Time is up" });
      await failed;
    });

    test("gated objects work with expect, and inside arguments", async (t) => {
      const { page } = await open(t);
      await expect(page).toHaveTitle("Home");
      await expect(page).toHaveURL(`${site.url}/`);
      await expect(page.getByRole("heading")).toHaveText("Home");
      assert.equal(await page.evaluate(({ button }) => button.id, { button: await page.$("#plain") }), "plain");
    });
  });
}
