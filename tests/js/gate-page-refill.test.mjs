// gatePage puts back what a script filled in, and sends again, when a scripted gate says so.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import * as playwright from "captcha-gate/playwright";
import * as puppeteer from "captcha-gate/puppeteer";
import { openSite } from "../jobs/site.mjs";
import { launchPlaywright, launchPuppeteer } from "../support/browser.mjs";

const FILE = fileURLToPath(import.meta.url);
const REFUSED = { decision: "block", reasonCode: "captcha_not_cleared", form: "refused", next: "repeat" };

const site = await openSite();
after(() => site.close());
// The form comes back empty, under an error that moves it.
const form = (
  error = "",
) => `${error}<input id="search" oninput="sessionStorage.searches = +(sessionStorage.searches ?? 0) + 1">
  <form method="post" action="/join" onsubmit="this.sent.value = this.photo.files[0]?.name ?? ''">
  <input id="user" name="user"><input id="password" name="password" type="password">
  <textarea id="about" name="about">I am </textarea> <input id="terms" name="terms" type="checkbox">
  <input id="news" name="news" type="checkbox" checked> <select id="plan" name="plan"><option>free<option>paid</select>
  <input id="photo" type="file"><input type="hidden" name="sent"> <input id="code" name="code" autocomplete="one-time-code">
  <input id="captcha" name="captcha"> <button id="send">Join</button></form>`;
site.page("/", "Join", form());
site.app.post("/join", ({ body, headers }, response) => {
  const values = Object.entries(body).filter(([, value]) => value);
  site.note(
    `${headers.referer.includes("join") ? "again" : "first"} ${values.map((pair) => pair.join("=")).join(" ")}`,
  );
  response.send(form('<p style="height:90px">Try again</p>'));
});

/** Refuses the first form that reaches the site. With `isLate`, it says so only to a later call. */
function refusingGate(raw, { page = "not_clear", isLate = false }) {
  const gate = { closed: new AbortController().signal, checks: [] };
  let isTold = false;
  let isSending = false;
  let loaded;
  gate.check = async ({ target, isRepeat, canRepeat }) => {
    isSending = gate.isArmed && (target.key === "Enter" || ["click", "submit"].includes(target.gesture));
    if (isSending) {
      gate.checks.push({ isRepeat, canRepeat });
      loaded = raw.waitForNavigation();
    }
    return { decision: "allow", page };
  };
  gate.checkAfter = async ({ isPassive }) => {
    if (isSending && !isPassive) await loaded;
    if (site.log.length === 0 || isTold || isLate !== Boolean(isPassive)) return { decision: "allow", page };
    isTold = true;
    return REFUSED;
  };
  return gate;
}

const centre = async (page, selector) => {
  const { x, y, width, height } = await (await page.$(selector)).boundingBox();
  return [x + width / 2, y + height / 2];
};

const SENDS = {
  "a locator": (page) => page.locator("#send").click(),
  "a handle": async (page) => (await page.$("#send")).click(),
  "a point": async (page) => page.mouse.click(...(await centre(page, "#send"))),
  async Enter(page) {
    await page.focus("#password");
    await page.keyboard.press("Enter");
  },
};

const DRIVERS = {
  Playwright: {
    ...playwright,
    launch: launchPlaywright,
    async fillChoices(page) {
      await page.locator("#terms").check();
      await page.selectOption("#plan", { label: "paid" });
      await page.setInputFiles("#photo", FILE);
    },
  },
  Puppeteer: {
    ...puppeteer,
    launch: launchPuppeteer,
    async fillChoices(page) {
      await page.locator("#terms").fill(true);
      await page.select("#plan", "paid");
      await (await page.$("#photo")).uploadFile(FILE);
    },
  },
};

for (const [name, driver] of Object.entries(DRIVERS)) {
  const browser = await driver.launch();
  const raw = await browser.newPage();

  async function open(options = {}) {
    await raw.goto(site.url);
    site.log.length = 0;
    const gate = refusingGate(raw, options);
    const send = (how) => {
      gate.isArmed = true;
      return how(page);
    };
    const page = driver.gatePage(raw, gate);
    return { page, gate, send };
  }

  describe(name, () => {
    after(() => browser.close());

    test("every kind of field is put back, but not the captcha's box or a field outside the form", async () => {
      const { page, gate, send } = await open();
      await page.type("#search", "shoes");
      await page.locator("#user").fill("adam");
      await page.keyboard.press("End");
      await page.keyboard.press("Backspace");
      await page.keyboard.press("Tab");
      await page.keyboard.type("secret");
      await page.focus("#about");
      await page.keyboard.press("End");
      await page.keyboard.type("Ada");
      await page.click("#news");
      await driver.fillChoices(page);
      await page.type("#captcha", "old");
      await send(SENDS["a locator"]);
      const values = "user=ada password=secret about=I am Ada terms=on plan=paid sent=gate-page-refill.test.mjs";
      assert.deepEqual(site.log, [`first ${values} captcha=old`, `again ${values}`]);
      assert.equal(await raw.evaluate("sessionStorage.searches"), "5");
      assert.deepEqual(gate.checks, [
        { isRepeat: false, canRepeat: true },
        { isRepeat: true, canRepeat: true },
      ]);
    });

    for (const [how, press] of Object.entries(SENDS)) {
      test(`a form that had no captcha at first is sent again by ${how}`, async () => {
        const { page, send } = await open({ page: "clear" });
        await page.type("#user", "a");
        await page.type("#user", "da");
        await (await page.$("#password")).type("secret");
        await driver.fillChoices(page);
        await send(press);
        assert.match(site.log[0], /^first user=ada password=secret .* terms=on news=on plan=paid sent=gate/);
        assert.deepEqual(site.log.slice(1), [site.log[0].replace("first", "again")]);
      });
    }

    test("a refusal that comes after the click has ended is mended during the next read", async () => {
      const { page, send } = await open({ isLate: true });
      await page.type("#password", "secret");
      await send(SENDS["a locator"]);
      assert.equal(site.log.length, 1);
      await page.title();
      assert.match(site.log[1], /^again password=secret/);
    });

    test("two waits that hear of one late refusal send the form once more, not twice", async () => {
      const { page, gate, send } = await open({ isLate: true });
      await page.type("#password", "secret");
      await send(SENDS["a locator"]);
      const { checkAfter } = gate;
      let told = 0;
      gate.checkAfter = async (options) =>
        options.isPassive && options.canRepeat && told++ < 2 ? REFUSED : checkAfter({ isPassive: false });
      await Promise.all([page.title(), page.content()]);
      assert.deepEqual([told, site.log.length, gate.checks.length], [2, 2, 2]);
    });

    test("a one-time code is not put back, and the form is not sent again", async () => {
      const { page, send } = await open();
      await page.type("#code", "123456");
      await assert.rejects(send(SENDS["a locator"]), { name: "CaptchaError", reasonCode: REFUSED.reasonCode });
      assert.deepEqual([site.log.length, await raw.$eval("#code", ({ value }) => value)], [1, ""]);
    });

    test("a skipped click resolves, and waitForNavigation then finds the page that the person reached", async () => {
      const { page, gate } = await open();
      gate.check = async ({ onHold }) => {
        onHold();
        await raw.goto(`${site.url}/?sent`);
        return { decision: "block", reasonCode: "captcha_already_sent", next: "skip" };
      };
      assert.equal(await page.click("#send"), undefined);
      assert.equal((await page.waitForNavigation()).url(), `${site.url}/?sent`);
      assert.deepEqual(site.log, []);
    });

    test("goto goes to its address again when somebody left its wall by a link", async () => {
      const { page, gate } = await open();
      gate.checkAfter = async ({ isRepeat }) => {
        if (isRepeat) return { decision: "allow", page: "clear" };
        await raw.goto(`${site.url}/?elsewhere`);
        return { decision: "block", reasonCode: "captcha_page_changed", next: "repeat" };
      };
      assert.equal((await page.goto(`${site.url}/?wanted`)).url(), `${site.url}/?wanted`);
      assert.equal(page.url(), `${site.url}/?wanted`);
      await assert.rejects(page.reload(), { reasonCode: "captcha_page_changed" });
    });
  });
}
