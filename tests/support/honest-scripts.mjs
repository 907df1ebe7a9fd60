// Pieces of ordinary scripts for the honest site. Each begins and ends on a loaded page that has the site's controls,
// so that any may follow any, and what each gives does not depend on timing.
import { fileURLToPath } from "node:url";
import { pick } from "./dice.mjs";

const FILE = fileURLToPath(import.meta.url);
/** Only for what never comes. */
const SHORT = { timeout: 300 };

const next = (emitter, event) => new Promise((resolve) => emitter.once(event, resolve));
const values = (page) => page.$eval("#order", (form) => String(new URLSearchParams(new FormData(form))));

/** `note(promise)` records a call's result or error. `roll` makes each piece's choices. */
const SHARED = {
  async "goto a page"({ page, note, roll, url }) {
    await note(page.goto(url + pick(roll, ["/next", "/moved", "/missing", "/framed"])));
    await note(page.title());
  },
  async "goto a blank page with no script"({ page, note, url }) {
    await note(page.goto(`${url}/blank`));
    await note(page.title());
    await page.goto(url);
  },
  async "goto something that is no page of the site"({ page, note, roll, url }) {
    await note(page.goto(url + pick(roll, ["/data", "/empty"])));
    await note(page.evaluate(() => document.body.textContent));
    await page.goto(url);
  },
  async "goto a page whose script never arrives"({ page, note, site, url }) {
    await Promise.all([site.asked("/never"), note(page.goto(`${url}/stalled`, { timeout: 1000 }))]);
    await note(page.url());
    await page.goto(url);
  },
  async history({ page, note, url }) {
    await page.goto(`${url}/first`);
    await page.goto(`${url}/second`);
    await note(page.click("#route"));
    for (const move of ["goBack", "goBack", "goForward", "reload"]) {
      await note(page[move]().then(() => page.url()));
    }
  },
  async "follow a link"({ page, note, roll }) {
    await note(Promise.all([page.waitForNavigation(), page.click(pick(roll, ["#next", "#moved", "#framed"]))]));
  },
  async "a link that goes nowhere"({ page, note, site }) {
    await Promise.all([site.asked("/empty"), note(page.click("#empty"))]);
    await note(page.waitForSelector("#nothing", SHORT));
    await note(page.waitForNavigation(SHORT));
  },
  async "type and send"({ page, note, roll }) {
    await note(page.type("#note", pick(roll, ["one line", "two\nlines\n"])));
    await note(page.click("#gift"));
    await note(page.focus("#name"));
    await note(page.keyboard.type("Ada"));
    await note(values(page));
    const send = pick(roll, [
      () => page.click("#send"),
      () => page.keyboard.press("Enter"),
      () => page.type("#name", "!\n"),
      async () => (await page.$("#send")).click(),
      () => page.$eval("#order", (form) => form.requestSubmit()),
      () => page.evaluate(() => document.querySelector("#order").submit()),
    ]);
    await note(Promise.all([page.waitForNavigation(), send()]));
  },
  async "a dialog"({ page, note, roll, site }) {
    const accepts = roll(2) === 0;
    page.once("dialog", (dialog) => (accepts ? dialog.accept() : dialog.dismiss()));
    await Promise.all([site.asked(`/answer/${accepts}`), note(page.click("#ask"))]);
  },
  async "a pop-up that closes"({ page, note }) {
    const [popup] = await Promise.all([next(page, "popup"), page.click("#popup")]);
    await popup.waitForSelector("#accept", { state: "attached" });
    await note(popup.title());
    await popup.close();
    await note(popup.hover("#send").catch(() => Promise.reject(new RangeError("the driver's error"))));
    await page.bringToFront();
  },
  async "a frame"({ page, note, url }) {
    await page.goto(`${url}/framed`);
    const frame = await (await page.$("#inner")).contentFrame();
    await note(frame.click("button"));
    await note(frame.$eval("button", (button) => button.textContent));
  },
  async "an element that comes or wakes late"({ page, note, roll }) {
    const [first, late] = pick(roll, [
      ["#later", "#late"],
      ["#wake", "#asleep"],
    ]);
    await page.click(first);
    await note(page.locator(late).click());
  },
  async "the mouse"({ page, note }) {
    const { x, y } = await (await page.$("#gift")).boundingBox();
    await note(page.mouse.move(x + 4, y + 4));
    await note(page.mouse.down());
    await note(page.mouse.up());
    await note(values(page));
  },
  async "mistakes of the script's own"({ page, note }) {
    await note(page.evaluate(() => null.value));
    await note(page.$eval("#nothing", (button) => button.click()));
    await note(page.click("button[", SHORT));
    await note(page.goto("no address"));
    await note(page.keyboard.press("NoSuchKey"));
  },
};

export const PLAYWRIGHT_PIECES = {
  ...SHARED,
  async "waitUntil commit"({ page, note, site, url }) {
    await Promise.all([site.asked("/never"), note(page.goto(`${url}/stalled`, { waitUntil: "commit" }))]);
    await note(page.goto(`${url}/hop`, { waitUntil: "commit" }));
    await page.waitForURL("**/next");
  },
  async "noWaitAfter on a link that never answers"({ page, note, site, url }) {
    await Promise.all([site.asked("/never"), note(page.click("#never", { noWaitAfter: true }))]);
    await page.goto(url);
  },
  async "a click that ends before its page has loaded"({ page, note, site, url }) {
    await Promise.all([site.asked("/never"), note(page.click("#stalled"))]);
    await note(page.waitForLoadState("load", SHORT));
    await page.goto(url);
  },
  async "elements that can't be pressed"({ page, note, roll }) {
    const method = pick(roll, ["click", "dblclick", "hover", "check"]);
    await note(page.locator(".twin")[method]());
    await note(page.locator("#nothing")[method](SHORT));
    await note(page[method]("#nothing", SHORT));
    await note(page.locator("#hidden").click(SHORT));
    await note(page.locator("#hidden").click({ force: true }));
    await note(page.locator("#nothing").click({ signal: AbortSignal.abort() }));
    // How much is in its call log depends on timing.
    const aborted = page.locator("#nothing").press("Enter", { signal: AbortSignal.timeout(200) });
    await note(aborted.catch(({ name, message, cause }) => [name, message.split("\n")[0], cause.name]));
  },
  async "options and results"({ page, note, roll }) {
    await note(page.locator("#send").click({ trial: true }));
    await note(page.click(".twin", { position: { x: 2, y: 2 }, modifiers: ["Shift"] }));
    await note(page.selectOption("#size", pick(roll, ["M", { index: 2 }])));
    await note(page.locator("#gift").setChecked(roll(2) === 0));
    await note(page.locator("#name").clear());
    await note(page.locator("#photo").setInputFiles(FILE));
    await note(page.locator(".twin").setInputFiles(FILE));
    await note(page.locator("#photo").setInputFiles([]));
    await note(page.locator(".twin").evaluate((button) => button.id));
    await note(values(page));
  },
  async "a default timeout"({ page, note }) {
    page.setDefaultTimeout(SHORT.timeout);
    await note(page.getByText("Nothing").click());
    await note(page.getByText("Nothing").fill("x"));
    page.setDefaultTimeout(30_000);
  },
  async "a locator handler"({ page, note }) {
    await page.click("#cover");
    await page.addLocatorHandler(page.locator("#accept"), (accept) => note(accept.click()), { times: 1 });
    await note(page.locator("#part").click());
  },
  async "a download"({ page, note }) {
    const [download] = await Promise.all([page.waitForEvent("download"), note(page.click("#file"))]);
    await note(download.suggestedFilename());
  },
};

export const PUPPETEER_PIECES = {
  ...SHARED,
  async "a link that never answers"({ page, note, site, url }) {
    await Promise.all([site.asked("/never"), note(page.locator("#never").click())]);
    await page.goto(url);
  },
  async "elements that can't be pressed"({ page, note }) {
    await note(page.click("#nothing"));
    await note(page.click("#hidden"));
    await note(page.locator("#nothing").setTimeout(SHORT.timeout).click());
    await note(page.locator("#nothing").setTimeout(SHORT.timeout).fill("x"));
    await note(page.locator("#asleep").setTimeout(SHORT.timeout).click());
    await note(page.locator("#nothing").click({ signal: AbortSignal.timeout(200) }));
  },
  async "options and results"({ page, note, roll }) {
    await note(page.select("#size", pick(roll, ["M", "L"])));
    await note(page.locator("#name").fill("Ada"));
    const locator = page.locator(".twin").on("action", () => note("action event"));
    await note(locator.click({ count: 2 }));
    const [chooser] = await Promise.all([page.waitForFileChooser(), page.click("#photo")]);
    await note(chooser.accept([FILE]));
    await note(page.$eval("#photo", ({ files }) => files.length));
    await note(values(page));
  },
};
