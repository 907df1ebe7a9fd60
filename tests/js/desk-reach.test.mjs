// What a link lets a person operate. The input comes from a bare socket, so only the agent's side can refuse it.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { playwrightPage } from "captcha-gate/playwright";
import { html, openSite } from "../jobs/site.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { closing, gateAt, showTab, socketTo } from "../support/desk.mjs";
import { openDesks } from "../support/desk-hosts.mjs";
import { until } from "../support/sources.mjs";

const [browser, desks, site] = await Promise.all([launchPlaywright(), openDesks(), openSite()]);
after(() => Promise.all([browser.close(), desks.close(), site.close()]));

const otherSite = site.url.replace("127.0.0.1", "localhost");
/** Notes each press that the page gets, and acts on none that would leave it. */
const WATCH = `<script>pressed = [];
  addEventListener("pointerdown", ({ target }) => pressed.push(target.id), true);
  addEventListener("submit", (event) => event.preventDefault());</script>`;
const PICTURE =
  '<img id="picture" alt="captcha" src="data:," style="display: inline-block; width: 150px; height: 50px">';
const ANSWER = '<input id="answer" name="captcha">';
const WALL = "<p>Verify you are human to continue.</p>";

site.page(
  "/join",
  "Join",
  `${WATCH}<a id="away" href="/account">Account</a><form action="/join" method="post">
  <p><label id="label">Email <input id="email" name="email"></label> <input id="coupon" name="coupon" placeholder="Coupon">
  <p><input id="password" name="password" type="password"> <span id="eye" style="cursor: pointer">👁</span>
    <button id="show" type="button">Show password</button> <label><input id="news" type="checkbox"> Newsletter</label>
  <div>${PICTURE} <a id="renew" href="#">New picture</a> ${ANSWER} <button id="erase" type="button">Delete my data</button></div>
  <p><label>What colour is the sky? <input id="sky" name="q2"></label> <label><input id="offers" type="checkbox"> Send offers?</label>
  <p><button id="send">Join</button> <button id="preview">Preview</button> <button id="draft">Keep for later</button></form>
  <form action="/letter"><input id="other" name="letter_captcha"> <button id="subscribe">Subscribe</button></form>`,
);
site.page("/account", "Your account", `${WATCH}<button id="delete">Delete my data</button>`);

/** A gate that waits at `path`, and a socket that has taken over. */
async function takenOver(t, path, { prepare, ask = (gate) => gate.check(), handoff } = {}) {
  const page = await closing(t, browser.newPage());
  await page.goto(site.url + path);
  await prepare?.(page);
  const { gate, link } = gateAt(t, desks.of(t), { page: playwrightPage(page), handoff });
  ask(gate).catch(() => {});
  const viewer = socketTo(await link());
  viewer.socket.on("message", (_, isFrame) => isFrame && viewer.send({ type: "frame-shown" }));
  await viewer.takeOver();
  await until(() => viewer.frames.length > 0);

  const input = (input) => viewer.send({ type: "input", input });
  const refusals = () => viewer.messages.filter(({ type }) => type === "refused").map(({ why }) => why);
  async function centerOf(selector, frame = page) {
    const rectOf = (element) => element.getBoundingClientRect().toJSON();
    const { x, y, width, height } = await frame.locator(selector).evaluate(rectOf);
    const point = { x: x + width / 2, y: y + height / 2 };
    if (frame === page || !frame.parentFrame()) return point;
    // Playwright's own boxes leave out a frame's transform.
    return (await frame.frameElement()).evaluate((owner, { x, y }) => {
      const { left, top, width } = owner.getBoundingClientRect();
      const scale = width / owner.offsetWidth;
      return { x: left + (x + owner.clientLeft) * scale, y: top + (y + owner.clientTop) * scale };
    }, point);
  }
  const tapAt = (point) => ["down", "up"].map((phase) => input({ kind: "pointer", phase, ...point }));
  /** Does `act`, and resolves to why it was refused, or to "allowed" once `hasEffect` holds. */
  async function attempt(act, hasEffect) {
    const before = refusals().length;
    act();
    const ended = () => viewer.latest("state").summary.status !== "taken" && "the turn ended";
    await until(async () => refusals().length > before || ended() || (await hasEffect()));
    return refusals()[before] ?? (ended() || "allowed");
  }
  return {
    page,
    viewer,
    input,
    centerOf,
    tapAt,
    attempt,
    async tap(selector, frame = page) {
      const [point, before] = [await centerOf(selector, frame), await frame.evaluate(() => pressed.length)];
      return attempt(
        () => tapAt(point),
        () => frame.evaluate((before) => pressed.length > before, before),
      );
    },
    type: (text, selector, frame = page) =>
      attempt(
        () => input({ kind: "text", text }),
        async () => (await frame.inputValue(selector)).includes(text),
      ),
    press: (key) => ["down", "up"].map((phase) => input({ kind: "key", phase, key })),
  };
}

const AT_JOIN = {
  async prepare(page) {
    await page.fill("#email", "a@example.test");
    await page.fill("#password", "hidden");
  },
  ask: (gate) => gate.check({ target: "#send" }),
};

async function assertTaps(tap, wanted, frame) {
  const got = {};
  for (const id of Object.keys(wanted)) got[id] = await tap(`#${id}`, frame);
  assert.deepEqual(got, wanted);
}
const all = (result, ...ids) => Object.fromEntries(ids.map((id) => [id, result]));

describe("a link's reach", { concurrency: 2 }, () => {
  test("in a form, it is the captcha, its further question, what renews it and the send button", async (t) => {
    const { page, tap, type, press } = await takenOver(t, "/join", AT_JOIN);
    assert.equal(await type("x", "#password"), "no-field", "the agent left the focus in its password");
    await assertTaps(tap, {
      ...all("outside", "away", "label", "email", "coupon", "eye", "show", "news", "erase", "preview", "draft"),
      ...all("outside", "offers", "other", "subscribe"),
      password: "secret",
      ...all("allowed", "picture", "renew", "send", "answer"),
    });
    assert.equal(await type("kwqm", "#answer"), "allowed");
    press("Tab");
    assert.equal(await type(" ", "#answer"), "no-field", "the focus is on the button that deletes");
    press("Tab");
    assert.equal(await type("blue", "#sky"), "allowed");
    assert.deepEqual(await page.evaluate(() => [pressed, email.value, password.value]), [
      ["picture", "renew", "send", "answer"],
      "a@example.test",
      "hidden",
    ]);
  });

  test("the only button that sends is the one that the agent is about to press", async (t) => {
    const ask = (gate) => gate.check({ target: "#draft" });
    const { tap, attempt, press } = await takenOver(t, "/join", { ...AT_JOIN, ask });
    await assertTaps(tap, { ...all("outside", "send", "preview"), ...all("allowed", "draft", "answer") });
    const refusal = await attempt(
      () => press("Enter"),
      () => false,
    );
    assert.equal(refusal, "enter", "Enter would press Join");
  });

  test("it is ruled on the page as it is at each touch and key, whatever the page's scripts pretend", async (t) => {
    const { page, tap, type, tapAt, centerOf, attempt, input } = await takenOver(t, "/join", AT_JOIN);
    const box = await centerOf("#answer");
    assert.equal(await tap("#answer"), "allowed");
    await page.evaluate(() => {
      Object.defineProperty(Document.prototype, "activeElement", { get: () => answer });
      Document.prototype.elementFromPoint = () => answer;
      answer.oninput = () => email.focus();
    });
    assert.equal(await type("ab", "#answer"), "no-field");

    await page.evaluate(() => {
      erase.onpointerup = () => pressed.push("released on erase");
      renew.onpointerup = () => pressed.push("released on renew");
    });
    for (const id of ["#erase", "#renew"]) {
      const [from, to] = [await centerOf("#picture"), await centerOf(id)];
      for (const [phase, point] of Object.entries({ down: from, move: to, up: to })) {
        input({ kind: "pointer", phase, ...point });
      }
    }
    await page.waitForFunction(() => pressed.includes("released on renew"));

    await page.evaluate(() => answer.before(erase));
    const cover = { x: (await centerOf("#erase")).x, y: box.y };
    assert.equal(
      await attempt(
        () => tapAt(cover),
        () => false,
      ),
      "outside",
    );
    assert.deepEqual(await page.evaluate(() => [pressed.filter((id) => /erase/.test(id)), email.value]), [
      [],
      "a@example.test",
    ]);
  });

  test("Enter doesn't press a form's first button if that is not the one that sends", async (t) => {
    const prepare = (page) => page.evaluate(() => send.before(preview));
    const { tap, press, attempt } = await takenOver(t, "/join", { ...AT_JOIN, prepare });
    await tap("#answer");
    assert.equal(
      await attempt(
        () => press("Enter"),
        () => false,
      ),
      "enter",
    );
  });

  test("a captcha that only its words name is in reach, and a field with a like hint is not", async (t) => {
    const own = '<p><label>Name, of at most 20 characters <input id="who" name="who"></label>';
    const questions = `<div>To show that you are human: who wrote Hamlet?<br><input id="one" name="a"></div>
      <div>What is frozen water?<br><input id="two" name="b"></div><div>How did you hear of us?<br><input id="source"></div>`;
    const hold = `<p>Show that you are not a robot.</p>
      <button id="one" type="button" onclick="previousElementSibling.remove()">Hold to confirm</button>`;
    for (const [path, captcha, wanted] of [
      ["/questions", questions, { ...all("allowed", "one", "two"), source: "outside" }],
      ["/hold", hold, { one: "allowed" }],
    ]) {
      site.page(path, "Join", `${WATCH}<form>${own}</p>${captcha}<p><button id="send">Join</button></form>`);
      const { tap } = await takenOver(t, path, { ask: AT_JOIN.ask });
      await assertTaps(tap, { ...wanted, who: "outside" });
      assert.equal(await tap("#one"), "allowed", "its words may have gone");
    }
  });

  test('control: "tab" gives the whole tab', async (t) => {
    const { tap, type } = await takenOver(t, "/join", { ...AT_JOIN, handoff: { control: "tab" } });
    await assertTaps(tap, all("allowed", "erase", "show", "password"));
    assert.equal(await type("more", "#password"), "allowed");
  });

  test("what covers the captcha can be dismissed, in the page and in a frame, and nothing else of it", async (t) => {
    const buttons = `${WATCH}<a id="policy" href="/account">Policy</a> <button id="offer">Start my trial</button>
      <button id="close">No thanks</button>`;
    site.barePage("/offer", buttons);
    const { page, tap } = await takenOver(t, "/join", AT_JOIN);
    const cover = (inner) =>
      page.evaluate((inner) => {
        document.querySelector("#cover")?.remove();
        const layers = `<div id="cover"><div style="position: fixed; inset: 0; background: #0008"></div>
          <div style="position: fixed; top: 40%; left: 50%; background: white">${inner}</div></div>`;
        document.body.insertAdjacentHTML("beforeend", layers);
      }, inner);
    const wanted = { ...all("outside", "policy", "offer"), close: "allowed" };
    await cover(buttons);
    await assertTaps(tap, { ...wanted, answer: "outside" });

    await cover(`<iframe src="${otherSite}/offer"></iframe>`);
    await page.frameLocator("iframe").locator("#close").waitFor();
    await assertTaps(tap, wanted, page.frames()[1]);
  });

  test("on a wall it is that document, but for password and payment fields, wherever they are", async (t) => {
    const fields = `${WATCH}<input id="word"> <input id="secret" type="password"> <input id="card" autocomplete="cc-number">
      <label>Your password <input id="plain"></label> <input id="dots" style="-webkit-text-security: disc">`;
    site.barePage("/fields", fields);
    const closedRoot = `<div id="host"></div><script>inner = document.createElement("input"); inner.type = "password";
      host.attachShadow({ mode: "closed" }).append(inner)</script>`;
    const frame = `<iframe src="${otherSite}/fields" style="width: 900px; transform: scale(0.7)"></iframe>`;
    site.page("/dressed", "Just a moment...", WALL + fields + closedRoot + frame);
    const { page, tap, type, attempt, input } = await takenOver(t, "/dressed", { ask: (gate) => gate.requestHelp() });
    for (const frame of page.frames()) {
      await assertTaps(tap, { ...all("secret", "secret", "card", "plain", "dots"), word: "allowed" }, frame);
      assert.equal(await type("a", "#word", frame), "allowed");
      await frame.focus("#secret");
      assert.equal(await type("b", "#secret", frame), "secret");
    }
    await page.evaluate(() => inner.focus());
    const typing = () => input({ kind: "text", text: "c" });
    assert.equal(await attempt(typing, () => page.evaluate(() => inner.value)), "secret");
  });

  test("it pauses on another page or route, which is not shown, and goes on if the captcha comes back", async (t) => {
    // No gate ends this handoff, as none would in the moment before its next look.
    const page = await closing(t, browser.newPage());
    await page.goto(`${site.url}/join`);
    const { link } = await showTab(t, desks.of(t), page);
    const viewer = socketTo(link);
    viewer.socket.on("message", (_, isFrame) => isFrame && viewer.send({ type: "frame-shown" }));
    await viewer.takeOver();
    const stageIs = (stage) => until(() => viewer.latest("state").summary.progress.stage === stage);
    const route = () => {
      history.pushState(null, "", "/account");
      document.forms[0].outerHTML =
        '<form action="/close"><input name="captcha"><button id="delete">Send</button></form>';
    };
    for (const leave of [() => page.goto(`${site.url}/account`), () => page.evaluate(route)]) {
      await until(() => viewer.frames.length > 0);
      await leave();
      await stageIs("away");
      const [frames, refusals] = [viewer.frames.length, viewer.types().length];
      const { x, y } = await page.locator("#delete").boundingBox();
      for (const phase of ["down", "up"])
        viewer.send({ type: "input", input: { kind: "pointer", phase, x: x + 5, y: y + 5 } });
      await page.evaluate(() => document.body.prepend("A change"));
      await until(() => viewer.types().slice(refusals).includes("refused"));
      assert.deepEqual([await page.evaluate(() => pressed), viewer.frames.length], [[], frames]);
      await page.goto(`${site.url}/join`);
      await stageIs("open");
      await until(() => viewer.frames.length > frames);
    }
  });

  test("the page behind a wall is neither shown nor operated, though it has the wall's address", async (t) => {
    let isPassed = false;
    site.app.get("/walled", (_, response) => {
      const place = 'style="position: fixed; inset: 0"';
      if (isPassed) response.send(html("Your account", `${WATCH}<button id="delete" ${place}>Delete my data</button>`));
      else response.status(403).send(html("Just a moment...", `${WALL}<button ${place}>Press &amp; Hold</button>`));
    });
    const { page, viewer, tapAt } = await takenOver(t, "/walled");
    const shown = viewer.frames.length;
    await page.reload();
    await until(() => viewer.frames.length > shown);

    isPassed = true;
    await page.reload();
    await until(() => tapAt({ x: 100, y: 100 }) && viewer.roundTrip().then(() => viewer.latest("state").summary.end));
    assert.deepEqual([await page.evaluate(() => pressed), viewer.latest("state").summary.end], [[], "cleared"]);
  });

  test("the desk's reading gives the page no user activation, and leaves nothing that it can see", async (t) => {
    const report = `<script>const names = () => [window, document].flatMap(Reflect.ownKeys).length, before = names();
      fetch("/cue").then(() => fetch("/note/" + navigator.userActivation.hasBeenActive + "," + (names() - before)))</script>`;
    const own = await closing(t, openSite());
    own.page("/", "Join", `<form>${PICTURE}${ANSWER}</form>${report}`);
    const page = await closing(t, browser.newPage());
    await page.goto(own.url);
    const viewer = socketTo((await showTab(t, desks.of(t), page)).link);
    await viewer.takeOver();
    await until(() => viewer.latest("layout")?.layout.fields.length === 1);
    viewer.send({ type: "input", input: { kind: "text", text: "a" } });
    await until(() => viewer.latest("refused"));
    own.cue();
    await own.logged(1);
    assert.deepEqual(own.log, ["false,0"]);
  });
});
