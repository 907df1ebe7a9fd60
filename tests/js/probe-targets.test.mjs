// How an action's target stands to a widget, in Chromium. reCAPTCHA's frame is a stand-in.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ARTICLE, DRIVERS, frame, probedPage, RECAPTCHA } from "../support/probed-page.mjs";

const click = (element) => ({ element });
const press = (key, element) => ({ element, key });
const fill = (element) => ({ element, gesture: "fill" });

const FORM = `<a id="link" href="/news">News</a><button id="like">Like</button><p id="words">Words</p>
  <form id="search"><input id="query" name="q"><button id="find">Find</button></form>
  <form id="join"><label id="caption">Email <input id="email"></label><textarea id="message"></textarea>
    <input id="agree" type="checkbox"><label id="agreed" for="agree">I agree to the <a id="terms" href="/terms">terms</a></label>
    <button id="show" type="button">Show password</button><button id="plus" type="button">+</button>
    <button id="reset" type="reset">Start over</button><button id="code" type="button">Send me a code</button>
    ${RECAPTCHA}
    <button id="send"><b id="icon">→</b></button><label id="proxy" for="send">Off you go</label>
    <button id="borrowed" form="search">Find</button></form>
  <input id="outside" form="join"><button id="remote" form="join">Finish</button>`;

/** Each page, then each target with its relation to the page's first widget. */
// biome-ignore format: one case a line
const PAGES = {
  "a form among other things": [FORM, [
    [click("#link"), "elsewhere"], [click("#like"), "elsewhere"], [click("#words"), "elsewhere"],
    [click("#find"), "elsewhere"], [press("Enter", "#query"), "elsewhere"], [click("#borrowed"), "elsewhere"],
    [click("#email"), "fills"], [fill("#email"), "fills"], [click("#caption"), "fills"], [press("a", "#email"), "fills"],
    [press(" ", "#email"), "fills"], [press("Enter", "#message"), "fills"], [click("#agreed"), "fills"],
    [press("Space", "#agree"), "fills"], [click("#terms"), "elsewhere"], [press("Enter", "#terms"), "elsewhere"],
    [click("#show"), "fills"], [click("#plus"), "fills"], [click("#reset"), "fills"], [fill("#outside"), "fills"],
    [press("Tab", "#send"), "elsewhere"], [press("PageDown", "#email"), "elsewhere"],
    [{ element: "#send", gesture: "hover" }, "fills"], [{ element: "iframe", gesture: "hover" }, "fills"],
    [click("#send"), "sends"], [click("#icon"), "sends"], [click("#proxy"), "sends"], [click("#code"), "sends"],
    [press("Enter", "#email"), "sends"], [press("NumpadEnter", "#agree"), "sends"], [press("Space", "#send"), "sends"],
    [press("CTRL+Enter", "#message"), "sends"], [click("#remote"), "sends"], [press("Enter", "#outside"), "sends"],
    [click("iframe"), "widget"], [click(".g-recaptcha"), "widget"],
    [click("#nothing"), null], [click("button"), null], [click("<<junk"), null], [press("Enter", "#nothing"), null],
    [fill("#nothing"), "fills"], [{ gesture: "fill" }, "fills"], [press("Tab", "#nothing"), "elsewhere"],
  ]],
  "a form that only a script sends": [
    `<form><input id="email"><button id="eye" type="button" aria-pressed="false">◉</button>${RECAPTCHA}
      <a id="go" href="#">Lähetä</a></form><button id="like">Like</button>`,
    [[click("#go"), "sends"], [click("#eye"), "fills"], [click("#like"), "elsewhere"]],
  ],
  "a form whose button is in the dialog's footer": [
    `<nav><button id="menu">☰</button></nav><div role="dialog"><form><input>${RECAPTCHA}</form>
      <footer><button id="cancel">Cancel</button><button id="ok">OK</button></footer></div>`,
    [[click("#ok"), "sends"], [click("#cancel"), "fills"], [click("#menu"), "elsewhere"]],
  ],
  "a box with no form": [
    `<div><input id="place"><button id="go">Go</button></div><p><button id="cart">Add to cart</button></p>
      <div><p><input id="email"><button id="show">Show</button></p><div>${RECAPTCHA}</div><button id="join">Join us</button>
      <a id="link" href="/privacy">Privacy</a></div>`,
    [[click("#join"), "sends"], [press("Enter", "#email"), "sends"], [fill("#email"), "fills"], [click("#show"), "fills"],
      [click("#link"), "elsewhere"], [click("#go"), "elsewhere"], [press("Enter", "#place"), "elsewhere"], [click("#cart"), "elsewhere"]],
  ],
  "a flat page with no form": [
    `<header><button id="menu">☰</button></header><form><input name="q"><button id="find">Find</button></form>
      <input id="email">${RECAPTCHA}<div id="send">Send</div><span id="pointer" style="cursor:pointer">➤</span>`,
    [[click("#send"), "sends"], [click("#pointer"), "sends"], [press("Enter", "#email"), "sends"], [click("#menu"), "elsewhere"], [click("#find"), "elsewhere"]],
  ],
  "a form around the whole page": [
    `<form><h1>Shop</h1><div><input id="place"><button id="go">Go</button></div>${ARTICLE}<input id="cart" type="submit" value="Buy">
      <div><input id="email">${RECAPTCHA}<input id="join" type="submit" value="Join"></div></form>`,
    [[click("#join"), "sends"], [press("Enter", "#email"), "sends"], [click("#go"), "elsewhere"], [press("Enter", "#place"), "elsewhere"], [click("#cart"), "elsewhere"]],
  ],
  "a long form that is its whole page": [
    `<form><h1>Apply</h1><fieldset><input id="name"></fieldset><fieldset><input>${RECAPTCHA}</fieldset>
      <footer><button id="send">Apply</button></footer></form>`,
    [[press("Enter", "#name"), "sends"], [click("#send"), "sends"]],
  ],
  "a picture and its answer box": [
    `<form><input id="email"><img id="captcha" width="150" height="50" alt="captcha" style="display:block"><input id="guess" name="guess"><button>Go</button></form>`,
    [[fill("#guess"), "widget"], [press("a", "#guess"), "widget"], [press("Enter", "#guess"), "sends"], [click("#captcha"), "widget"], [fill("#email"), "fills"]],
  ],
  "an invisible widget on the form's button": [
    '<form><input><button id="send" class="g-recaptcha" data-sitekey="k">Go</button></form>',
    [[click("#send"), "sends"]],
  ],
};

for (const driver of Object.keys(DRIVERS)) {
  describe(driver, () => {
    const suite = probedPage(driver);
    const relations = async (...targets) => (await suite.look({ targets })).targets.map((to) => to?.[0] ?? null);
    const middleOf = async (handle) => {
      const { x, y, width, height } = await handle.boundingBox();
      return { point: { x: x + width / 2, y: y + height / 2 } };
    };

    for (const [name, [html, cases]] of Object.entries(PAGES).slice(0, driver === "Playwright" ? undefined : 1)) {
      test(name, async () => {
        await suite.show(html);
        const found = await relations(...cases.map(([target]) => target));
        const told = (relation, index) => `${JSON.stringify(cases[index][0])} ${relation}`;
        assert.deepEqual(
          found.map(told),
          cases.map(([, relation], index) => told(relation, index)),
        );
      });
    }

    test("each widget gets its own answer", async () => {
      await suite.show(
        `<form>${RECAPTCHA}<button>A</button></form><form><input>${RECAPTCHA}<button id="b">B</button></form>`,
      );
      assert.deepEqual((await suite.look({ targets: [click("#b")] })).targets, [["elsewhere", "sends"]]);
    });

    test("locators, handles and the driver's own selectors", async () => {
      const { page } = suite;
      await suite.show(FORM);
      const [send, gone] = [await page.$("#send"), await page.$("#like")];
      await gone.evaluate((element) => element.remove());
      const own = driver === "Playwright" ? 'role=button[name="Finish"s]' : "::-p-text(Finish)";
      const elements = [page.locator("#send"), send, own, page.locator("#link"), page.locator("#nothing"), gone];
      assert.deepEqual(await relations(...elements.map(click)), ["sends", "sends", "sends", "elsewhere", null, null]);
      assert.equal(await send.evaluate((element) => element.id), "send", "the user's handle is still usable");
    });

    test("points, the focus and handles reach into frames and shadow roots", async () => {
      const { page } = suite;
      // Playwright's own boxes leave out the edge of another origin's frame.
      const edge = driver === "Playwright" ? "border:0" : "border:20px solid;padding:20px";
      const inner = suite.host(`<div><template shadowrootmode="open"><form><input id="email">${RECAPTCHA}
        <button id="send">Go</button></form></template></div><a id="link" href="/">Home</a>`);
      await suite.show(
        `<p><button id="like">Like</button></p>${frame(suite.abroad(inner), `width="600" height="300" style="${edge}"`)}`,
      );
      const [, form, widget] = page.frames();
      const pierce = driver === "Playwright" ? "" : "pierce/";
      const handles = [
        await form.$(`${pierce}#send`),
        await form.$("#link"),
        await widget.$("#tick"),
        await page.$("#like"),
      ];
      const expected = ["sends", "elsewhere", "widget", "elsewhere"];
      assert.deepEqual(await relations(...handles.map(click)), expected);
      assert.deepEqual(await relations(...(await Promise.all(handles.map(middleOf)))), expected);
      await (await form.$(`${pierce}#email`)).focus();
      assert.deepEqual(await relations({ focused: true, key: "Enter" }, { focused: true, key: "x" }), [
        "sends",
        "fills",
      ]);
      await handles[2].focus();
      assert.deepEqual(await relations({ focused: true, key: "Space" }), ["widget"]);
    });

    test("a target keeps its element while a person moves the focus and scrolls, and both are put back", async () => {
      const { page, adapter } = suite;
      await suite.show(
        `<form><input id="email"><button id="send">Go</button>${ARTICLE}${RECAPTCHA}</form><a href="/">Home</a>`,
      );
      await page.focus("#email");
      const targets = [{ focused: true, key: "Enter" }, await middleOf(await page.$("#send"))];
      assert.deepEqual(await relations(...targets), ["sends", "sends"]);
      await page.focus("a");
      const position = () => page.evaluate(() => [document.activeElement.id, window.scrollY > 0]);
      assert.deepEqual(await position(), ["", true]);
      assert.deepEqual(await relations(...targets), ["sends", "sends"]);
      for (const target of targets) await adapter.restoreTarget(target);
      assert.deepEqual(await position(), ["email", false]);
    });

    test("the key that is pressed is not reported", async () => {
      await suite.show(FORM);
      assert.doesNotMatch(JSON.stringify(await suite.facts({ targets: [press("§", "#email")] })), /§/);
    });

    test("showCaptcha scrolls to a widget in a tall frame", async () => {
      const { page, adapter } = suite;
      const inner = suite.host(`<form><input>${ARTICLE}${RECAPTCHA}${ARTICLE}</form>`);
      await suite.show(
        `${ARTICLE}${frame(suite.abroad(inner), 'width="600" height="900" style="border:0"')}${ARTICLE}`,
      );
      const [{ element, inView }] = (await suite.look()).widgets;
      assert.equal(inView, false);
      for (const widget of [element, undefined]) {
        const { box } = await adapter.showCaptcha(undefined, undefined, widget);
        assert.equal((await suite.look()).widgets[0].inView, true);
        const { x, y } = await (await page.frames()[1].$("iframe")).boundingBox();
        assert.ok(Math.abs(box.x - x) < 2 && Math.abs(box.y - y) < 2, `${box.x},${box.y} is not ${x},${y}`);
        for (const one of page.frames()) await one.evaluate(() => window.scrollTo(0, 0));
      }
    });

    if (driver === "Playwright") {
      test("a snapshot's refs are selectors too", async () => {
        await suite.show(frame(suite.host(FORM), 'width="900" height="500"'));
        const snapshot = await suite.page.ariaSnapshot({ mode: "ai" });
        const [, ref] = snapshot.match(/button "Finish".*ref=(\w+)/);
        const missing = suite.page.frameLocator("#nothing").locator("a");
        assert.deepEqual(await relations(click(`aria-ref=${ref}`), click("aria-ref=f9e9"), click(missing)), [
          "sends",
          null,
          null,
        ]);
      });
    }
  });
}
