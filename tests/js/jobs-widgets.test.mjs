// The jobs trust these sites' word that a captcha was completed.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { formSite } from "../jobs/site.mjs";
import { altcha, cap, picture, slider } from "../jobs/widgets/index.mjs";
import { launchPlaywright } from "../support/browser.mjs";

const browser = await launchPlaywright();
after(() => browser.close());

const WIDGETS = [
  ["Altcha", altcha(), "[data-state=verified]"],
  ["Altcha with a cookie", altcha({ cookie: true }), "[data-state=verified]"],
  ["Cap", cap(), "[data-state=done]"],
  ["svg-captcha", picture({ keyMs: 0 }), "svg, img"],
  ["rc-slider-captcha", slider(), ".rc-slider-captcha-control-success"],
];

for (const [name, widget, solved] of WIDGETS) {
  test(`a form with ${name} is accepted only once it is solved`, async (t) => {
    const [site, page] = await Promise.all([formSite(widget), browser.newPage()]);
    t.after(() => Promise.all([page.close(), site.close()]));
    for (const solves of [false, true]) {
      await page.goto(site.url);
      await page.fill("#email", "a@example.test");
      if (solves) {
        await widget.solve(page);
        await page.waitForSelector(solved);
      }
      await Promise.all([page.waitForURL("**/contact"), page.click("#contact-send")]);
    }
    assert.deepEqual(site.log, ["rejected contact", "contact email=a@example.test"]);
  });
}
