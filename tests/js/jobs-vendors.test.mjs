// The jobs trust the vendors' stand-ins. Here they run with no gate.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { formSite } from "../jobs/site.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { until } from "../support/sources.mjs";
import { arkose, geetest, hcaptcha, openVendors, recaptcha, turnstile } from "../vendors/index.mjs";
import { tokens } from "../vendors/tokens.mjs";

const vendors = await openVendors();
const browser = await launchPlaywright(vendors.browserArgs);
after(() => Promise.all([browser.close(), vendors.close()]));

const nobody = (widget) => until(() => tokens.issued(widget.key) > 0);
const person = (widget, page) => widget.solve(page);

/** Each has the widget, who passes it, and whether the send starts it. */
const WIDGETS = {
  "reCAPTCHA's checkbox": [recaptcha(), person],
  "invisible reCAPTCHA": [recaptcha({ mode: "invisible" }), person, true],
  "reCAPTCHA that loads on focus": [recaptcha({ mode: "onFocus", conduct: "pass" }), nobody, true],
  "reCAPTCHA v3": [recaptcha({ mode: "score", conduct: "pass" }), nobody, true],
  "hCaptcha's checkbox": [hcaptcha(), person],
  "invisible hCaptcha": [hcaptcha({ mode: "invisible" }), person, true],
  "Turnstile with no field": [turnstile({ mode: "noField" }), nobody],
  "Turnstile that runs on send": [turnstile({ mode: "onSend", conduct: "tick" }), person, true],
  "inline Arkose": [arkose(), person],
  "Arkose's lightbox": [arkose({ mode: "lightbox", field: false }), person, true],
  "floating GeeTest": [geetest(), person],
  "bound GeeTest": [geetest({ mode: "bind" }), person, true],
};

describe("a stand-in's token is accepted once", { concurrency: 4 }, () => {
  for (const [name, [widget, passer, startsOnSend]] of Object.entries(WIDGETS)) {
    test(name, { timeout: 120_000 }, async (t) => {
      const [site, page] = await Promise.all([formSite(widget), browser.newPage()]);
      t.after(() => Promise.all([page.close(), site.close()]));
      await page.goto(site.url);
      await page.fill("#email", "a@example.test");
      const posted = page.waitForRequest("**/contact", { timeout: 0 });
      if (startsOnSend) await page.click("#contact-send");
      await passer(widget, page);
      // The token takes a moment to reach the page.
      if (!startsOnSend) await page.waitForTimeout(1500).then(() => page.click("#contact-send"));
      const request = await posted;
      await site.logged(1);
      await page.request.post(request.url(), { form: request.postDataJSON() });
      assert.deepEqual(site.log, ["contact email=a@example.test", "rejected contact"]);
    });
  }
});
