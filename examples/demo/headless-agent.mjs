// A headless Playwright script, whose captcha a person passes through the desk.
import { CaptchaError, createGate, humanHandoff } from "captcha-gate";
import { gatePage, playwrightPage } from "captcha-gate/playwright";
import { openPhone } from "../../tests/support/phone.mjs";
import { CHECKBOX, newsletterSite } from "./newsletter.mjs";
import { conclude, say, showNotice } from "./terminal.mjs";

/** Resolves to the number of forms that the server accepted. */
async function subscribe(raw, handler) {
  const site = await newsletterSite();
  function narrated(context) {
    say("gate", "holds the click, and asks a person", "yellow");
    return handler(context);
  }
  const gate = createGate({ page: playwrightPage(raw), handler: narrated, runId: "newsletter" });
  const page = gatePage(raw, gate);
  try {
    await page.goto(site.url);
    await page.waitForSelector(CHECKBOX);
    say("script", "fills in the form. Nobody is asked yet");
    await page.fill("#email", "agent@example.test");
    say("script", "clicks Send");
    await page.click("#newsletter-send");
    await site.logged(1);
    const accepted = site.log.filter((entry) => !entry.startsWith("rejected")).length;
    say("gate", "has verified the page, and let the click run", "green");
    say("site", accepted ? "verifies the token and accepts the form" : "rejects the form");
    return accepted;
  } catch (error) {
    if (!(error instanceof CaptchaError)) throw error;
    say("gate", `blocks it: ${error.reasonCode}`, "red");
    return 0;
  } finally {
    gate.close();
    await site.close();
  }
}

/** The script reads where the box is, as eyes would. Its touch goes through the viewer alone. */
async function playPerson(phone, link, page) {
  say("phone", 'opens the link, and taps "Take over"');
  await phone.takeOver(link);
  say("phone", "sees the tab, zoomed to the captcha, and taps the box");
  await phone.tap(await page.locator(CHECKBOX).boundingBox());
  await phone.sees("Verified");
  say("phone", 'sees "Verified"');
}

export async function withScriptedPhone(browser, desk) {
  const [page, phone] = await Promise.all([browser.newPage(), openPhone(browser)]);
  let person;
  function notify({ type, text, liveUrl }) {
    if (type !== "needed") return;
    showNotice(text);
    person = playPerson(phone, liveUrl, page);
  }
  const accepted = await subscribe(page, humanHandoff({ view: desk, notify }));
  await person;
  conclude(accepted === 1, `Forms accepted by the server: ${accepted}.`);
}

export async function withYou(browser, desk) {
  const accepted = await subscribe(await browser.newPage(), humanHandoff({ view: desk }));
  // Declining is a right outcome too.
  conclude(true, `Forms accepted by the server: ${accepted}.`);
}
