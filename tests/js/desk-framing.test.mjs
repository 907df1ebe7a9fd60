// The viewer frames what a person needs, and follows it. The person knows only the picture, and never pans or zooms.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { openSite } from "../jobs/site.mjs";
import { takeOverFrom } from "../support/at-the-desk.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { closing } from "../support/desk.mjs";
import { openDesks } from "../support/desk-hosts.mjs";
import { arkose, geetest, hcaptcha, openVendors, recaptcha, turnstile } from "../vendors/index.mjs";

const vendors = await openVendors();
const [browser, desks] = await Promise.all([launchPlaywright(vendors.browserArgs), openDesks()]);
after(() => Promise.all([browser.close(), desks.close(), vendors.close()]));

const PARTS = {
  tick: "input[type=checkbox], .geetest_btn_click, .tick",
  verify: "body > button, .geetest_submit, .verify",
  puzzle: 'iframe[src*="/bframe"], iframe[src*="frame=challenge"], iframe.inline, .geetest_box, .grid',
};
const FAR_DOWN = '<div style="height: 1500px"></div>';

/** The rules know its box, and none marks its grid, which is `"beside"` or `"inside"` it. */
function widgetWithGrid(place) {
  const grid = `<div id="grid" class="grid" style="width: 396px; padding: 12px" hidden>
    ${'<canvas width="130" height="130"></canvas>'.repeat(9)}<div class="verify" style="width: 90px; height: 40px"
    onclick="grid.hidden = true; token.value = 'x'.repeat(99)">Verify</div></div>`;
  const box = `<div class="frc-captcha" data-sitekey="key" data-start="none" style="width: fit-content">
    <input type="hidden" id="token" name="frc-captcha-solution">
    <div class="tick" style="width: 40px; height: 40px" onclick="grid.hidden = false"></div>I am human`;
  return {
    routes: (_request, _response, next) => next(),
    accepts: async ({ body }) => body["frc-captcha-solution"],
    html: () => (place === "inside" ? `${box}${grid}</div>` : `${box}</div>${grid}`),
  };
}

async function atForm(t, widget) {
  const site = await closing(t, openSite());
  site.page("/", "Contact us", site.form("contact", { widget, beforeWidget: FAR_DOWN }));
  const scene = await takeOverFrom(t, { browser, desk: desks.of(t) }, PARTS, async (page) => {
    await page.goto(site.url);
    await page.fill("#email", "a@example.test");
    await page.click("#contact-send");
  });
  async function assertSent() {
    await Promise.all([scene.finished, site.logged(1), scene.phone.sees(/^(Verified|Sent)$/)]);
    assert.deepEqual([site.log, scene.asks()], [["contact email=a@example.test"], 1]);
  }
  return { ...scene, assertSent };
}

/** Each tap is on the first of its parts, when the picture shows all of them. */
const [TICK, SOLVE] = [["tick"], ["verify", "puzzle"]];

describe("the viewer's framing", { concurrency: 2, timeout: 240_000 }, () => {
  for (const [what, widget, taps] of [
    ["reCAPTCHA's box, and then its puzzle", recaptcha(), [TICK, SOLVE]],
    ["invisible reCAPTCHA's puzzle, and not its badge", recaptcha({ mode: "invisible" }), [SOLVE]],
    ["hCaptcha's box, and then its puzzle", hcaptcha(), [TICK, SOLVE]],
    ["Turnstile's box, in its closed shadow root", turnstile({ conduct: "tick" }), [TICK]],
    ["GeeTest's button, and then its pop-up", geetest({ mode: "popup" }), [TICK, SOLVE]],
    ["floating GeeTest", geetest(), [TICK, SOLVE]],
    ["bound GeeTest", geetest({ mode: "bind" }), [SOLVE]],
    ["inline Arkose", arkose(), [SOLVE]],
    ["the content of Arkose's frame, which fills the viewport", arkose({ mode: "lightbox" }), [["verify"]]],
    ["a grid that is unhidden", widgetWithGrid("beside"), [TICK, SOLVE]],
    ["a widget that grows into a grid", widgetWithGrid("inside"), [TICK, SOLVE]],
  ]) {
    test(what, async (t) => {
      const scene = await atForm(t, widget);
      for (const parts of taps) await scene.phone.tapOn(...parts.map((name) => scene[name]));
      await scene.assertSent();
    });
  }

  test("a puzzle that closed unsolved is opened again in the same view", async (t) => {
    const { phone, raw, verify, puzzle, assertSent } = await atForm(t, hcaptcha({ mode: "invisible" }));
    await phone.spot(puzzle);
    await raw.mouse.click(3, 3);
    await phone.sees("That did not go through. Try again (2 of 3)");
    await phone.tapOn(verify, puzzle);
    await assertSent();
  });
});
