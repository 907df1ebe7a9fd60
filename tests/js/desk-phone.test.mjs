// Whole jobs: a headless agent meets a real widget, and a person passes it on an emulated phone, through the viewer alone.
import assert from "node:assert/strict";
import { after, test as nodeTest } from "node:test";
import { playwrightPage } from "captcha-gate/playwright";
import { puppeteerPage } from "captcha-gate/puppeteer";
import { formSite, openSite } from "../jobs/site.mjs";
import { altcha, picture, slider } from "../jobs/widgets/index.mjs";
import { launchPlaywright, launchPuppeteer } from "../support/browser.mjs";
import { closing, gateAt, socketTo } from "../support/desk.mjs";
import { openDesks, testOnBoth } from "../support/desk-hosts.mjs";
import { DESKTOP, openPhone } from "../support/phone.mjs";
import { pressAndHold } from "../support/press-and-hold.mjs";
import { until } from "../support/sources.mjs";

const [browser, desks] = await Promise.all([launchPlaywright(), openDesks()]);
after(() => Promise.all([browser.close(), desks.close()]));

/** A gate at a desk would wait ten minutes for a phone that has missed. */
const test = (name, body) => nodeTest(name, { timeout: 90_000 }, body);

const CHECKBOX = "altcha-widget input[type=checkbox]";
const SENT = ["contact email=a@example.test"];
const boxOf = async (page, selector) => (await page.waitForSelector(selector)).boundingBox();

/** An agent that is held at the form's Send button, and a person who has taken over. */
async function heldAtForm(t, site, ready, { page, adapter = playwrightPage, device, ...options } = {}) {
  page ??= await closing(t, browser.newPage());
  const phone = await closing(t, openPhone(browser, device));
  await page.goto(site.url);
  await page.type("#email", "a@example.test");
  await page.waitForSelector(ready);
  const { gate, link } = gateAt(t, desks.of(t), { page: adapter(page), ...options });
  const held = gate.run(() => page.click("#contact-send"), { target: "#contact-send" });
  held.catch(() => {});
  await phone.takeOver(await link());
  async function assertSent() {
    await held;
    await site.logged(1);
    assert.deepEqual(site.log, SENT);
  }
  return { page, phone, gate, held, assertSent };
}

testOnBoth("a tap passes Altcha, far down a page, and the viewer says so by itself", async (t) => {
  const site = await closing(t, openSite());
  const form = site.form("contact", { widget: altcha(), beforeWidget: '<div style="height: 2000px"></div>' });
  site.page("/", "Contact us", form);
  const { page, phone, assertSent } = await heldAtForm(t, site, CHECKBOX, { runId: "newsletter" });
  for (const text of [new URL(site.url).host, "Run newsletter", /^(9|10):\d\d left$/]) await phone.sees(text);
  const box = await boxOf(page, CHECKBOX);
  assert.ok((await phone.find(box)).scale > 0.8, "the viewer is zoomed to the captcha");
  assert.deepEqual(await page.evaluate(() => [innerWidth, innerHeight]), [1280, 720]);
  await phone.tap(box);
  await assertSent();
  await phone.sees("Verified");
  assert.ok(await phone.picture.isHidden());
});

test("typing and Done pass svg-captcha, and what was typed is recorded nowhere", async (t) => {
  const [widget, trace] = [picture(), []];
  const site = await closing(t, formSite(widget));
  const { page, phone, gate, held, assertSent } = await heldAtForm(t, site, "img", { onTrace: (it) => trace.push(it) });
  await phone.button("Done").tap();
  await phone.sees("still showing");

  await phone.openKeyboardAt(await boxOf(page, "[name=captcha]"));
  const { answer } = widget;
  await phone.compose(answer[0], `${answer[0]}é`, answer.slice(0, 3));
  await phone.page.keyboard.type("x");
  await phone.page.keyboard.press("Backspace");
  await phone.page.keyboard.type(answer.slice(3));
  const during = gate.snapshot();
  await phone.button("Done").tap();
  await assertSent();
  // The person hears the outcome although the script has not asked for it.
  await phone.sees("The form went with your answer");
  assert.equal((await gate.checkAfter()).form, "sent");
  assert.ok(!JSON.stringify([trace, during, gate.stats(), await held]).includes(answer));
});

testOnBoth("a drag passes rc-slider-captcha, along the finger's own path", async (t) => {
  const widget = slider();
  const site = await closing(t, formSite(widget));
  const { page, phone, assertSent } = await heldAtForm(t, site, ".rc-slider-captcha-jigsaw-bg");
  await phone.dragRight(await boxOf(page, ".rc-slider-captcha-button"), widget.distance);
  await assertSent();
  assert.equal(widget.trails.length, 1);
  assert.ok(widget.trails[0].length > 2);
});

test("a long press passes a press-and-hold wall, and a tap does not", async (t) => {
  const site = await closing(t, openSite());
  site.wall("/", { widget: pressAndHold() });
  site.page("/", "Contact us", site.form("contact"));
  const [page, phone] = await Promise.all([closing(t, browser.newPage()), closing(t, openPhone(browser))]);
  await page.goto(site.url);
  const { gate, link } = gateAt(t, desks.of(t), { page: playwrightPage(page) });
  const held = gate.run(() => page.fill("#email", "a@example.test"));
  await phone.takeOver(await link());
  const button = await boxOf(page, "#hold");
  await phone.tap(button);
  assert.equal((await gate.check({ maxHoldMs: 1200 })).reasonCode, "captcha_still_waiting");
  await phone.touch("Start", await phone.find(button));
  await held;
  await page.click("#contact-send");
  await site.logged(1);
  assert.deepEqual(site.log, SENT);
  await phone.sees("Verified");
});

test("after a wrong answer at a wall, the same link shows the new picture, wherever it is", async (t) => {
  const [site, widget] = [await closing(t, openSite()), picture()];
  let shown = 0;
  const html = () => `<div style="margin: ${shown++ ? "300px 0 0 800px" : 0}">${widget.html()}</div>`;
  site.wall("/", { widget: { ...widget, html } });
  site.page("/", "Welcome");
  const [page, phone] = await Promise.all([closing(t, browser.newPage()), closing(t, openPhone(browser))]);
  await page.goto(site.url);
  const { gate, link, notices } = gateAt(t, desks.of(t), { page: playwrightPage(page) });
  const verdict = gate.checkAfter();
  await phone.takeOver(await link());
  for (const answer of [() => "wrong", () => widget.answer]) {
    const field = () => boxOf(page, "[name=captcha]");
    await until(async () => phone.find(await field()).catch(() => false));
    await phone.openKeyboardAt(await field());
    await Promise.all([page.waitForNavigation(), phone.page.keyboard.type(`${answer()}\n`)]);
  }
  assert.deepEqual([(await verdict).decision, await page.title()], ["allow", "Welcome"]);
  assert.deepEqual(
    notices.map(({ type }) => type),
    ["needed", "ended"],
  );
});

test("Done passes a captcha that only the agent saw, as the person's word", async (t) => {
  const site = await closing(t, openSite());
  site.page("/", "Shop", `<canvas style="background: teal" onclick="fetch('/note/touched')"></canvas>`);
  const [page, phone] = await Promise.all([closing(t, browser.newPage()), closing(t, openPhone(browser))]);
  await page.goto(site.url);
  const { gate, link } = gateAt(t, desks.of(t), { page: playwrightPage(page) });
  const verdict = gate.requestHelp();
  await phone.takeOver(await link());
  const canvas = await boxOf(page, "canvas");
  await until(async () => (await phone.find(canvas).catch(() => undefined))?.scale > 0.8);
  await phone.tap(canvas);
  await site.logged(1);
  await phone.button("Done").tap();
  assert.equal((await verdict).decision, "allow");
  await phone.sees("resumes with your answer");
});

for (const [driver, open, adapter] of [
  ["Playwright", async () => browser, playwrightPage],
  ["Puppeteer", (t) => closing(t, launchPuppeteer()), puppeteerPage],
]) {
  test(`${driver}: a tap passes Altcha in a form that is in a cross-origin frame`, async (t) => {
    const [site, phone] = await Promise.all([closing(t, formSite(altcha())), closing(t, openPhone(browser))]);
    const frameStyle = "margin: 900px 0 0 380px; width: 360px; height: 300px";
    site.page("/outer", "Support", `<iframe src="${site.url}" style="${frameStyle}"></iframe>`);
    const page = await (await open(t)).newPage();
    t.after(() => page.close().catch(() => {}));
    await page.goto(`${site.url.replace("127.0.0.1", "localhost")}/outer`);
    const frame = page.frames().at(-1);
    await frame.type("#email", "a@example.test");
    await frame.waitForSelector(CHECKBOX);
    await page.evaluate(() => scrollTo(0, 0));
    const { gate, link } = gateAt(t, desks.of(t), { page: adapter(page) });
    const send = await frame.$("#contact-send");
    const held = gate.run(() => send.click(), { target: send });
    await phone.takeOver(await link());
    await phone.tap(await boxOf(frame, CHECKBOX));
    await held;
    await site.logged(1);
    assert.deepEqual(site.log, SENT);
  });
}

test("from Take over, the agent's reads of that tab wait, also while the phone is away", async (t) => {
  const site = await closing(t, formSite(altcha()));
  const [page, other] = await Promise.all([closing(t, browser.newPage()), closing(t, browser.newPage())]);
  await page.goto(site.url);
  await page.waitForSelector(CHECKBOX);
  const { gate, link } = gateAt(t, desks.of(t), { page: playwrightPage(page) });
  const held = gate.check({ target: "#contact-send" });
  const read = async (tab) => (await gate.check({ action: "observe", tab, maxHoldMs: 300 })).decision;
  const viewer = socketTo(await link());
  assert.equal(await read(page), "allow");

  await viewer.takeOver();
  await until(() => viewer.frames.length > 0);
  assert.deepEqual([await read(page), await read(other)], ["block", "allow"]);
  viewer.socket.terminate();
  assert.equal(await read(page), "block");

  const waiting = gate.check({ action: "observe", tab: page });
  await altcha().solve(page);
  assert.deepEqual([(await held).decision, (await waiting).decision], ["allow", "allow"]);
});

test("a mouse passes Altcha in a Puppeteer tab that is in the background", async (t) => {
  const [site, other] = await Promise.all([closing(t, formSite(altcha())), closing(t, launchPuppeteer())]);
  const page = await other.newPage();
  const adapter = (tab) => ({ ...puppeteerPage(() => tab), bringToFront: () => other.newPage() });
  const { phone, assertSent } = await heldAtForm(t, site, CHECKBOX, { page, adapter, device: DESKTOP });
  const { x, y } = await phone.find(await boxOf(page, CHECKBOX));
  await phone.page.mouse.click(x, y);
  await phone.sees("Verified");
  await page.bringToFront();
  await assertSent();
});

test('"I can\'t" blocks the action', async (t) => {
  const site = await closing(t, formSite(altcha()));
  const { phone, held } = await heldAtForm(t, site, CHECKBOX);
  await phone.button("I can't").tap();
  await assert.rejects(held, (error) => error.verdict.reasonCode === "captcha_declined");
  await phone.sees("declined");
  assert.deepEqual(site.log, []);
});
