// How an action's target stands to a widget, in Chromium. reCAPTCHA's frame is a stand-in.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ARTICLE, DRIVERS, frame, probedPage, RECAPTCHA } from "../support/probed-page.mjs";
import { until } from "../support/sighting.mjs";
import { assertRelations, click, FORM, PAGES, press } from "../support/target-pages.mjs";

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
        await assertRelations(cases, (targets) => suite.look({ targets }));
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

    test("a point is put back over its element, though what is above it has grown", async () => {
      const { page, adapter } = suite;
      await suite.show(`<form><input>${RECAPTCHA}<p id="note"></p><button id="send">Go</button></form>${ARTICLE}`);
      const target = await middleOf(await page.$("#send"));
      assert.deepEqual(await relations(target), ["sends"]);
      await page.evaluate(() => document.querySelector("#note").append("Thank you"));
      await adapter.restoreTarget(target);
      assert.equal(await page.evaluate(({ x, y }) => document.elementFromPoint(x, y).id, target.point), "send");
    });

    test("a locator in a frame that hangs is unknown", async (t) => {
      const stuck = suite.host("<button>Buy</button><script>onmessage = () => { for (;;); }</script>");
      const context = await suite.newContext();
      t.after(() => context.close());
      const page = await context.newPage();
      await page.goto(suite.host(`${FORM}${frame(suite.abroad(stuck))}`));
      const targets = [click(page.frames().at(-1).locator("button")), click("#send")];
      await page.evaluate(() => window.frames[1].postMessage(1, "*"));
      const tab = suite.adapter.tabOf(page);
      await until(async () => (await suite.glance({ tab })).readiness !== "read");
      assert.deepEqual((await suite.glance({ tab, targets })).targets, [null, ["sends"]]);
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
