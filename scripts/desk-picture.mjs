// Draws the README's picture of the desk: screenshots of the viewer on an emulated phone, in one real handoff.
import { createGate, humanHandoff } from "captcha-gate";
import { openDesk } from "captcha-gate/desk";
import { playwrightPage } from "captcha-gate/playwright";
import { CHECKBOX, newsletterSite } from "../examples/demo/newsletter.mjs";
import { launchPlaywright } from "../tests/support/browser.mjs";
import { openPhone } from "../tests/support/phone.mjs";
import { until } from "../tests/support/sources.mjs";

const PICTURE = "docs/images/phone.png";
const ORIGIN = "https://loaf.example";
const STYLE = `body { margin: 0 } main { display: inline-flex; gap: 28px; padding: 4px }
  img { width: 270px; border: 7px solid #2c3342; border-radius: 26px }`;

const [browser, desk, site] = await Promise.all([launchPlaywright(), openDesk(), newsletterSite()]);
const page = await browser.newPage();
const notices = [];
const handler = humanHandoff({ view: desk, notify: (notice) => notices.push(notice) });
const gate = createGate({ page: playwrightPage(page), handler, runId: "newsletter" });

try {
  // The local site, under a name that reads better than a port.
  await page.route(`${ORIGIN}/**`, async (route) => {
    await route.fulfill({ response: await route.fetch({ url: route.request().url().replace(ORIGIN, site.url) }) });
  });
  await page.goto(ORIGIN);
  await page.waitForSelector(CHECKBOX);
  await page.fill("#email", "agent@example.test");
  await page.locator("#email").blur();
  const verdict = gate.check();

  const phone = await openPhone(browser);
  const shots = [];
  async function shootWhen(shown) {
    await shown.waitFor();
    shots.push(`<img src="data:image/png;base64,${(await phone.page.screenshot()).toString("base64")}">`);
  }
  await until(() => notices.length > 0);
  await phone.page.goto(notices[0].liveUrl);
  await shootWhen(phone.button("Take over"));
  await phone.button("Take over").tap();
  await shootWhen(phone.picture);
  await phone.tap(await page.locator(CHECKBOX).boundingBox());
  await verdict;
  await shootWhen(phone.page.getByText("Verified"));

  const sheet = await browser.newPage({ deviceScaleFactor: 2 });
  await sheet.setContent(`<style>${STYLE}</style><main>${shots.join("")}</main>`);
  await sheet.locator("main").screenshot({ path: PICTURE, omitBackground: true });
  console.log(`Wrote ${PICTURE}`);
} finally {
  gate.close();
  await Promise.all([browser.close(), desk.close(), site.close()]);
}
