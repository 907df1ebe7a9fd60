// A typed answer through the viewer: any keyboard, a menu, an alert, a lost connection, and what the person is told.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { launchPlaywright } from "../support/browser.mjs";
import { closing, deskFor, socketTo, tokenOf } from "../support/desk.mjs";
import { ANSWER, formAtDesk } from "../support/desk-form.mjs";
import { openDesks, testOnBoth } from "../support/desk-hosts.mjs";
import { slowLink } from "../support/slow-link.mjs";
import { until } from "../support/sources.mjs";

const [browser, desks] = await Promise.all([launchPlaywright(), openDesks()]);
after(() => Promise.all([browser.close(), desks.close()]));

const MENU = `<p><label>Which of these is a fruit? <select name="fruit"><option></option><option>Chair</option>
  <option>Pear</option></select></label>`;

const atForm = (t, options) => formAtDesk(t, { browser, view: desks.of(t), ...options });

describe("a typed answer", { concurrency: 2, timeout: 240_000 }, () => {
  test("a pinyin keyboard's draft never reaches the box, and the middle can be corrected", async (t) => {
    const { phone, keys, boxHolds, email, assertSent } = await atForm(t);
    await phone.draft("k", "k'w", "k'w'x", "k'w'x'm");
    await phone.sees("k'w'x'm");
    await phone.commit("kwxm");
    await boxHolds("kwxm");
    // As Android's keyboards do it: a slide along the space bar, and a deletion, both with no key.
    await phone.page.evaluate(() => getSelection().modify("move", "backward", "character"));
    await until(() => phone.page.evaluate(() => keys.selectionStart === keys.value.length / 2));
    await phone.page.evaluate(() => document.execCommand("delete"));
    await phone.compose("q");
    await boxHolds(ANSWER);

    await phone.button("Whole page").tap();
    await phone.tapOn({ ...email, isSmall: true });
    await phone.sees("That is not part of the captcha");
    await keys.press("Enter");
    await assertSent(`ada ${ANSWER}`);
  });

  testOnBoth(
    "a refusal is told in the same view and in the list, and a word that was never committed is sent",
    async (t) => {
      const { phone, keys, enterBox, assertSent } = await atForm(t);
      const list = socketTo(desks.of(t).url);
      t.after(() => list.socket.terminate());
      const row = () => list.rows().find(({ token }) => token === tokenOf(phone.page.url()));
      await keys.type("oops\n");
      await phone.sees("That was refused. Try again (2 of 3)");
      await until(() => row()?.progress.attempt === 2);
      await enterBox();
      await phone.draft("k", "k'w", "k'w'q", "k'w'q'm");
      await phone.button("Done").tap();
      await assertSent("ada oops", `ada ${ANSWER}`);
      await until(() => row().end);
      assert.equal(row().end, "sent");
    },
  );

  testOnBoth("a menu can be answered, and the page's alert is shown", async (t) => {
    const check = `<script>document.forms[0].onsubmit = () => code.value === "${ANSWER}" || !!alert("Wrong code")</script>`;
    const { phone, keys, menu, send, enterBox, assertSent } = await atForm(t, { more: MENU + check });
    await keys.type("kwq");
    await phone.tapOn(menu);
    await phone.button("Pear").tap();
    await phone.tapOn(send);
    await phone.sees("Wrong code");
    await phone.sees("That was refused. Try again (2 of 3)");
    await phone.button("OK").tap();
    await enterBox();
    await keys.type("m");
    await phone.tapOn(send);
    await assertSent(`ada ${ANSWER} Pear`);
  });

  test("Done waits for the keys that a slow page has not had yet", async (t) => {
    const slow = `<script>onkeydown = () => { const it = new XMLHttpRequest(); it.open("GET", "/slow", false); it.send() }</script>`;
    const { phone, keys, site, assertSent } = await atForm(t, { more: slow });
    site.app.get("/slow", (_, response) => setTimeout(() => response.end(), 1900));
    await keys.type(ANSWER);
    await phone.button("Done").tap();
    await assertSent(`ada ${ANSWER}`);
  });

  test("when the page itself is reloaded, the person is not thanked, and goes on in the new one", async (t) => {
    const { phone, raw, keys, site, enterBox, boxHolds, assertSent } = await atForm(t);
    await phone.page.evaluate(() => {
      window.titles = [];
      new MutationObserver(() => titles.push(title.textContent)).observe(title, { childList: true });
    });
    await keys.type("kw");
    await boxHolds("kw");
    await raw.reload();
    await until(async () => (await raw.inputValue("#email")) === "ada");
    await enterBox();
    await keys.type(ANSWER);
    await boxHolds(ANSWER);
    const praise = (await phone.page.evaluate(() => titles)).filter((text) => /Verified|Sent|Thank/.test(text));
    assert.deepEqual([praise, site.log], [[], []]);
    await keys.press("Enter");
    await assertSent(`ada ${ANSWER}`);
  });

  testOnBoth("a lost connection and a reload send nothing, and lose nothing", async (t) => {
    const link = await closing(t, slowLink());
    const view = await deskFor(t, { publicUrl: link.url });
    link.leadTo(view.port);
    const { phone, keys, site, box, boxHolds, assertSent } = await atForm(t, { view });
    await keys.type("k");
    await boxHolds("k");
    const mend = link.cut();
    await phone.sees("Reconnecting");
    await keys.type("w\n");
    mend();
    await boxHolds("kw");
    await phone.draft("q");
    await phone.page.reload();
    await phone.spot(box);
    await keys.type("m");
    await boxHolds(ANSWER);
    assert.deepEqual(site.log, []);
    await phone.button("Done").tap();
    await assertSent(`ada ${ANSWER}`);
  });

  testOnBoth(
    "a key that was on its way when the connection died arrives, and one that had arrived is not repeated",
    async (t) => {
      const link = await closing(t, slowLink({ delayMs: 200 }));
      const view = await deskFor(t, { publicUrl: link.url });
      link.leadTo(view.port);
      const { phone, keys, boxHolds, assertSent } = await atForm(t, { view });
      await keys.type("k");
      await boxHolds("k");
      await keys.type("w");
      const mend = link.cut();
      await phone.sees("Reconnecting");
      await keys.type("qm");
      mend();
      await phone.button("Done").tap();
      await assertSent(`ada ${ANSWER}`);
    },
  );
});
