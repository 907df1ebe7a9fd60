// The states of widgets, in Chromium: real Altcha, Cap, svg-captcha, rc-slider-captcha and Friendly, and others' markup.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { formSite } from "../jobs/site.mjs";
import { altcha, cap, picture, slider } from "../jobs/widgets/index.mjs";
import { frame, probedPage, RECAPTCHA } from "../support/probed-page.mjs";
import { until } from "../support/sighting.mjs";

const FRIENDLY_SDK = fileURLToPath(import.meta.resolve("@friendlycaptcha/sdk"));

describe("widgets", () => {
  const suite = probedPage("Playwright");
  const words = ({ provider, state, starts, proof }) => `${provider} ${state} ${starts} ${proof}`;
  async function widgets() {
    const { widgets, hidden } = await suite.glance();
    return [...widgets.map(words), ...hidden.map((widget) => `hidden ${words(widget)}`)].join(", ");
  }
  async function becomes(expected) {
    let seen;
    const isSo = async () => {
      seen = await widgets();
      return seen === expected;
    };
    await until(isSo, 300).catch(() => assert.equal(seen, expected));
  }
  async function open(t, widget) {
    const site = await formSite(widget);
    t.after(site.close);
    await suite.page.goto(site.url, { waitUntil: "domcontentloaded" });
    return widget;
  }
  /** Holds back the requests for `url` until the function that this gives is called. */
  async function delay(url) {
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    await suite.page.route(url, (route) => released.then(() => route.continue()), { times: 1 });
    return release;
  }

  test("Altcha loads, fails, works and is solved", async (t) => {
    const load = await delay("**/widget.js");
    const widget = await open(t, altcha({ failures: 1, field: "proof" }));
    await becomes("altcha loading manual token");
    load();
    await becomes("altcha unsolved manual token");
    await widget.solve(suite.page);
    await becomes("altcha failed manual token");
    const finish = await delay("**/challenge");
    await widget.solve(suite.page);
    await becomes("altcha working manual token");
    finish();
    await becomes("altcha solved manual token");
  });

  test("Altcha's token expires by its own clock", async (t) => {
    const widget = await open(t, altcha({ lifeMs: 60_000 }));
    await becomes("altcha unsolved manual token");
    // The widget's timer is the only long one on the page.
    await suite.page.evaluate(() => {
      const { setTimeout } = window;
      window.setTimeout = (run, ms) => (ms > 10_000 ? Object.assign(window, { expire: run }) : setTimeout(run, ms));
    });
    await widget.solve(suite.page);
    await becomes("altcha solved manual token");
    await suite.page.evaluate(() => window.expire());
    await becomes("altcha expired manual token");
  });

  test("an invisible Altcha starts when its form is sent", async (t) => {
    await open(t, altcha({ display: "invisible" }));
    await becomes("hidden altcha unsolved on_submit token");
  });

  test("Friendly Captcha 2, mounted from script, against a stand-in for its service", async () => {
    const { page, site } = suite;
    site.app.get("/friendly.js", (_, response) => response.sendFile(FRIENDLY_SDK, { dotfiles: "allow" }));
    site.app.get("/api/v2/captcha/:kind", ({ params, query }, response) => {
      const announcement = { _frc: 1, type: `${params.kind}_announce`, from_id: query.comm_id, to_id: "" };
      response.send(`<script>parent.postMessage(${JSON.stringify(announcement)}, "*")</script>`);
    });
    const answer = (state, response) =>
      page.evaluate(
        (message) =>
          window.postMessage({ _frc: 1, type: "root_set_response", to_id: "", widget_id: widget.id, ...message }),
        { state, response },
      );
    for (const [options, starts] of [
      [{}, "on_focus"],
      [{ startMode: "auto", formFieldName: "proof" }, "on_load"],
      [{ startMode: "none", formFieldName: null }, "manual"],
    ]) {
      const connect = await delay("**/captcha/widget?*");
      const mount = `<script type="module">import { FriendlyCaptchaSDK } from "/friendly.js";
        const element = document.querySelector("#mount");
        window.widget = new FriendlyCaptchaSDK({ apiEndpoint: location.origin })
          .createWidget({ element, sitekey: "k", ...${JSON.stringify(options)} })</script>`;
      await page.goto(suite.host(`<form><input><div id="mount"></div></form>${mount}`), { waitUntil: "commit" });
      await becomes(`friendly loading ${starts} token`);
      connect();
      await page.waitForSelector("iframe.frc-i-widget");
      for (const [state, response, expected] of [
        ["unactivated", ".UNSTARTED", "unsolved"],
        ["solving", ".SOLVING", "working"],
        ["completed", "token", "solved"],
        ["expired", ".EXPIRED", "expired"],
        ["error", ".ERROR.UNREACHABLE~details", "failed"],
      ]) {
        await answer(state, response);
        await becomes(`friendly ${expected} ${starts} token`);
      }
    }
  });

  test("Altcha with setCookie has no field, and shows its state", async (t) => {
    await open(t, altcha({ cookie: true, auto: "onload" }));
    await becomes("altcha solved on_load token");
  });

  test("Altcha's ways of starting, by attribute and by script", async (t) => {
    await open(t, altcha({ auto: "onfocus" }));
    await becomes("altcha unsolved on_focus token");
    await open(t, altcha());
    await becomes("altcha unsolved manual token");
    await suite.page.locator("altcha-widget").evaluate((element) => element.configure({ auto: "onsubmit" }));
    await becomes("altcha unsolved on_submit token");
  });

  for (const display of ["floating", "overlay", "bar"]) {
    test(`Altcha as a ${display} shows only once the form is sent, and is no wall`, async (t) => {
      await open(t, altcha({ display }));
      await becomes("hidden altcha unsolved on_submit token");
      await delay("**/challenge");
      await suite.page.click("#contact-send");
      await becomes("altcha working on_submit token");
      assert.equal((await suite.glance()).detection.kind, "widget");
      await suite.page.unrouteAll({ behavior: "ignoreErrors" });
    });
  }

  test("Cap works and is solved, under any field name", async (t) => {
    const widget = await open(t, cap({ field: "proof" }));
    await becomes("cap unsolved manual token");
    const finish = await delay("**/redeem");
    await widget.solve(suite.page);
    await becomes("cap working manual token");
    finish();
    await becomes("cap solved manual token");
  });

  test("the slider shows its success", async (t) => {
    const widget = await open(t, slider());
    await becomes("slider unsolved manual token");
    await widget.solve(suite.page);
    await becomes("slider solved manual token");
  });

  for (const inline of [false, true]) {
    test(`an answer to ${inline ? "an inline" : "a linked"} picture is typed, never solved`, async (t) => {
      await open(t, picture({ inline, typed: !inline }));
      await becomes("image unsolved manual typed");
      const marks = [];
      for (const answer of ["qzx", "qzxqzxqzxqzxqzxqzxqzx", "qzx"]) {
        await suite.page.fill("[name=captcha]", answer);
        const [{ state, solved, focused, tokenMark }] = (await suite.glance()).widgets;
        assert.deepEqual([state, solved, focused], ["typed", false, true]);
        marks.push(tokenMark);
      }
      assert.deepEqual(marks, [1, 2, 3]);
      assert.doesNotMatch(JSON.stringify(await suite.facts()), /qzx/);
      await suite.page.focus("#email");
      assert.equal((await suite.glance()).widgets[0].focused, false);

      // A new picture spends the answer that is left in the box.
      await suite.page.evaluate(() => {
        document.querySelector("svg path")?.remove();
        document.querySelector("img")?.setAttribute("src", "/captcha.svg?2");
      });
      await becomes("image unsolved manual typed");
      await suite.page.fill("[name=captcha]", "new");
      await becomes("image typed manual typed");
    });
  }

  const TURNSTILE = frame("http://challenges.cloudflare.com/turnstile");
  const IMAGE = '<img alt="captcha" width="150" height="50" style="display:block">';
  const typeIn = (name) => `<script>document.forms[0].${name}.value = "a"</script>`;
  const friendly = (start, value) =>
    `<div class="frc-captcha" ${start}><p>Check</p><input type="hidden" name="mine" value="${value}"></div>`;
  // biome-ignore format: one case a line
  const MARKUP = [
    [RECAPTCHA, "recaptcha unsolved manual token"],
    ['<div class="g-recaptcha" data-sitekey="k"></div>', "recaptcha loading manual token"],
    ['<div hidden><div class="g-recaptcha" data-sitekey="k"></div></div>', "hidden recaptcha loading manual token"],
    ['<div class="h-captcha" data-sitekey="k" data-size="invisible"></div>', "hidden hcaptcha loading on_submit token"],
    [`<div hidden>${RECAPTCHA}</div>`, "hidden recaptcha unsolved manual token"],
    [`<div class="cf-turnstile">${TURNSTILE}</div>`, "turnstile unsolved on_load none"],
    [`<div class="cf-turnstile">${TURNSTILE}<input type="hidden" name="mine" value="token"></div>`, "turnstile solved on_load token"],
    [`<div class="cf-turnstile">${TURNSTILE}</div><script>turnstile={getResponse:()=>"token"}</script>`, "turnstile solved on_load token"],
    [friendly("", ".UNSTARTED"), "friendly unsolved on_focus token"],
    [friendly('data-start="auto"', ".SOLVING"), "friendly working on_load token"],
    [friendly('data-start="none"', ".HEADLESS_ERROR"), "friendly failed manual token"],
    [friendly("", "token"), "friendly solved on_focus token"],
    [`<input name="code">${IMAGE}<input name="phone">${typeIn("code")}`, "image typed manual typed"],
    [`${IMAGE}<img alt="new captcha" width="16" height="16" style="display:block"><input name="captcha">${typeIn("captcha")}`, "image typed manual typed"],
    [`${IMAGE}<input name="captcha" value="the last wrong answer">`, "image unsolved manual typed"],
    [`<div class="cf-turnstile" data-execution="execute">${TURNSTILE}</div>`, "turnstile unsolved on_submit none"],
    ['What is two and two? <input name="captcha">', "image unsolved manual typed"],
    ['<input name="captcha" style="position:absolute;left:-9999px">', ""],
  ];
  test("widgets that need their vendor, from their documented markup", async () => {
    for (const [markup, expected] of MARKUP) {
      await suite.show(`<form><input type="email">${markup}<button>Send</button></form>`);
      assert.equal(await widgets(), expected, markup);
    }
  });

  // biome-ignore format: one case a line
  const WALLS = [
    [RECAPTCHA, true],
    [`${IMAGE}<input name="captcha">`, true],
    ["<button>Continue</button>", true],
    ["", false],
    [`<div>${TURNSTILE}<input type="hidden" name="cf-turnstile-response"></div>`, false],
    ['<altcha-widget auto="onload"><p>Verifying</p></altcha-widget>', false],
    ['<altcha-widget auto="onload"><p class="altcha" data-state="error">Failed</p></altcha-widget>', true],
    [frame("http://geo.captcha-delivery.com/interstitial/"), false],
    [frame("http://geo.captcha-delivery.com/captcha/"), true],
  ];
  test("a wall is interactive if a person has something to operate", async () => {
    for (const [markup, expected] of WALLS) {
      await suite.show(`<title>Just a moment...</title><p>Verify you are human</p>${markup}<script>void(0)</script>`, {
        status: 403,
      });
      const { detection, interactive } = await suite.glance();
      assert.deepEqual([detection.kind, interactive], ["challenge", expected], markup);
    }
  });
});
