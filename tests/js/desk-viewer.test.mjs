// The viewer's picture and gestures, against real tabs of both drivers. No gate is involved.
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { openSite } from "../jobs/site.mjs";
import { args, executablePath, launchPuppeteer } from "../support/browser.mjs";
import { closing, deskFor, showTab, socketTo, tokenOf } from "../support/desk.mjs";
import { openDesks, testOnBoth } from "../support/desk-hosts.mjs";
import { DESKTOP, openPhone, PHONE } from "../support/phone.mjs";
import { serve } from "../support/server.mjs";
import { until } from "../support/sources.mjs";

const tracesDir = mkdtempSync(join(tmpdir(), "captcha-gate-"));
const [browser, puppeteer, desks, site] = await Promise.all([
  chromium.launch({ executablePath, args: [...args, "--site-per-process"], tracesDir }),
  launchPuppeteer(),
  openDesks(),
  openSite(),
]);
after(async () => {
  await Promise.all([browser.close(), puppeteer.close(), desks.close(), site.close()]);
  rmSync(tracesDir, { recursive: true, force: true });
});

const otherSite = site.url.replace("127.0.0.1", "localhost");
const at = ({ x, y, width, height }) =>
  `style="position: absolute; box-sizing: border-box; border: 0; left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px"`;
const inside = (outer, box) => ({ ...box, x: outer.x + box.x, y: outer.y + box.y });

const FRAME = { x: 30, y: 200, width: 300, height: 180 };
const PAD = { x: 20, y: 20, width: 60, height: 60 };
const FIELD = { x: 20, y: 110, width: 200, height: 40 };
const CONTROLS = `<button id="pad" ${at(PAD)}></button><input id="field" ${at(FIELD)}>
  <style>html { height: 3000px } #pad { background: rgb(255 0 0); touch-action: none } #pad.down { background: rgb(0 0 255) }</style>
  <script>
    events = [];
    pad.onpointerdown = (event) => { pad.setPointerCapture(event.pointerId); pad.className = "down" };
    const note = (event) => events.push([event.type, event.x, event.y, event.pointerType]);
    onpointerdown = onpointerup = pad.onclick = field.onclick = note;
  </script>`;
const FIT_PHONE = '<meta name="viewport" content="width=device-width">';
site.page("/controls", "", CONTROLS);
site.page("/framed", "", `${FIT_PHONE}<iframe src="${otherSite}/controls" ${at(FRAME)}></iframe>`);
site.page("/moving", "", '<p id="count"></p><script>setInterval(() => count.textContent++, 10)</script>');

/** A tab at `path`, and a person who has taken it over. */
async function takenOver(
  t,
  path,
  { tab = browser.newPage(), device = PHONE, view = desks.of(t), captcha = FRAME } = {},
) {
  const [page, phone] = await Promise.all([closing(t, tab), closing(t, openPhone(browser, device))]);
  await page.goto(site.url + path);
  const { link, end } = await showTab(t, view, page, captcha);
  await phone.takeOver(link);
  return { page, phone, link, end, frame: page.frames().at(-1) };
}

/** The same, with a bare socket in place of the phone. */
async function watched(t, path, tab = browser.newPage(), control = "captcha") {
  const page = await closing(t, tab);
  await page.goto(site.url + path);
  const { link, end } = await showTab(t, desks.of(t), page, undefined, control);
  const viewer = socketTo(link);
  await viewer.takeOver();
  await until(() => viewer.frames.length > 0);
  return { page, viewer, link, end, input: (input) => viewer.send({ type: "input", input }) };
}

const eventsIn = (frame) => frame.evaluate(() => events);
const typesIn = async (frame) => (await eventsIn(frame)).map(([type]) => type).join();
const typedIn = (frame) => frame.evaluate(() => field.value);
const near = (actual, wanted) => assert.ok(Math.abs(actual - wanted) <= 2, `${actual} is not about ${wanted}`);

for (const [name, openTab, pointerType] of [
  ["Playwright", () => browser.newPage(), "mouse"],
  ["Playwright, as a phone", () => browser.newPage(PHONE), "touch"],
  ["Puppeteer", () => puppeteer.newPage(), "mouse"],
]) {
  test(`${name}: a tap, a drag and typing land in a cross-origin frame, and the picture shows them`, async (t) => {
    const { page, phone, frame } = await takenOver(t, "/framed", { tab: openTab() });
    const size = await page.evaluate(() => [innerWidth, innerHeight]);
    const pad = inside(FRAME, PAD);
    assert.equal(frame.url(), `${otherSite}/controls`);
    await phone.seesColor(pad, [255, 0, 0]);
    await phone.openKeyboardAt(inside(FRAME, FIELD));
    await phone.compose("k", "ka", "か");
    await phone.page.keyboard.type("A 7x");
    await phone.page.keyboard.press("Backspace");
    await until(async () => (await typedIn(frame)) === "かA 7");

    await frame.evaluate(() => events.splice(0));
    await phone.tap(pad);
    await phone.seesColor(pad, [0, 0, 255]);
    await until(async () => (await typesIn(frame)) === "pointerdown,pointerup,click");
    await phone.dragRight(pad, 150);
    await until(async () => (await eventsIn(frame)).length >= 5);
    const [, , , down, up] = await eventsIn(frame);
    for (const [actual, wanted] of [
      [down[1], 50],
      [down[2], 50],
      [up[1], 200],
    ])
      near(actual, wanted);
    assert.equal(down[3], pointerType);
    assert.deepEqual(await page.evaluate(() => [innerWidth, innerHeight]), size);
  });
}

test("a page that a phone's browser has scaled down is shown and tapped in the right place", async (t) => {
  const { phone, frame } = await takenOver(t, "/controls", { tab: browser.newPage(PHONE), captcha: PAD });
  await phone.seesColor(PAD, [255, 0, 0]);
  await phone.tap(PAD);
  await until(async () => (await eventsIn(frame)).length > 0);
  const [[, x, y]] = await eventsIn(frame);
  near(x, 50);
  near(y, 50);
});

test("a pinch zooms and a swipe pans, then scrolls the page", async (t) => {
  const { page, phone } = await takenOver(t, "/controls", { captcha: PAD });
  const scale = () => phone.picture.evaluate((picture) => picture.getBoundingClientRect().width / picture.offsetWidth);
  const point = (x, y) => ({ x, y });
  const before = await scale();
  await phone.swipe([point(170, 300), point(140, 300)], [point(230, 300), point(260, 300)]);
  near(((await scale()) / before) * 10, 20);
  assert.equal(await page.evaluate(() => scrollY), 0);

  await until(async () => {
    await phone.swipe([point(300, 550), point(300, 100)]);
    return page.evaluate(() => scrollY > 0);
  });
  await phone.button("Whole page").tap();
  near((await scale()) * 1280, PHONE.viewport.width);
});

test("on a desktop, the mouse, the wheel and the keys work", async (t) => {
  const { page, phone } = await takenOver(t, "/controls", { device: DESKTOP });
  const { x, y } = await phone.find(FIELD);
  await phone.page.mouse.click(x, y);
  for (const key of ["a", "c", "ArrowLeft", "Shift+B"]) await phone.page.keyboard.press(key);
  await until(async () => (await typedIn(page)) === "aBc");
  await phone.page.mouse.wheel(0, 300);
  await until(() => page.evaluate(() => scrollY > 0));
});

testOnBoth("a slow viewer gets the newest picture, and one that is not watching gets none", async (t) => {
  const { page, viewer } = await watched(t, "/moving");
  await until(() => viewer.frames.length === 2);
  await sleep(300);
  assert.equal(viewer.frames.length, 2, "no more are sent until one has been shown");

  await page.evaluate(() => document.body.replaceChildren());
  await sleep(300);
  const confirm = () => viewer.send({ type: "frame-shown" });
  viewer.socket.on("message", (_, isFrame) => isFrame && confirm());
  confirm();
  await until(() => viewer.frames.length > 2 && viewer.frames.at(-1).length < viewer.frames[1].length);
  await sleep(300);
  assert.ok(viewer.frames.length <= 6, "what came in between was dropped, and a still page sends nothing");

  viewer.send({ type: "watch", watching: false });
  await viewer.roundTrip();
  const count = viewer.frames.length;
  await page.goto(`${site.url}/moving`);
  await sleep(200);
  assert.equal(viewer.frames.length, count);
  viewer.send({ type: "watch", watching: true });
  await until(() => viewer.frames.length > count + 2);
});

testOnBoth("a page that blinks between two pictures sends each once, and the viewer still shows both", async (t) => {
  const page = await closing(t, browser.newPage());
  const phone = await closing(t, openPhone(browser));
  const sizes = [];
  phone.page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => Buffer.isBuffer(payload) && sizes.push(payload.length)),
  );
  await page.goto(`${site.url}/controls`);
  await phone.takeOver((await showTab(t, desks.of(t), page)).link);
  for (let blink = 1; blink <= 6; blink++) {
    await page.evaluate(() => pad.classList.toggle("down"));
    await phone.seesColor(PAD, blink % 2 ? [0, 0, 255] : [255, 0, 0]);
  }
  assert.equal(sizes.filter((size) => size > 0).length, 2);
});

test("when Chromium drops the last frames of a change, the viewer still gets its end", async (t) => {
  const context = await closing(t, browser.newContext());
  const open = context.newCDPSession.bind(context);
  let framesToPass = Infinity;
  t.mock.method(context, "newCDPSession", async (target) => {
    const session = await open(target);
    const [emit, send] = [session.emit.bind(session), session.send.bind(session)];
    session.send = (method, params) => {
      if (method === "Page.startScreencast" && framesToPass <= 0) framesToPass = Infinity;
      return send(method, params);
    };
    session.emit = (name, event) =>
      name === "Page.screencastFrame" && framesToPass-- <= 0
        ? send("Page.screencastFrameAck", { sessionId: event.sessionId }).catch(() => {})
        : emit(name, event);
    return session;
  });
  const { page, phone } = await takenOver(t, "/controls", { tab: context.newPage() });
  await phone.seesColor(PAD, [255, 0, 0]);
  await sleep(1000);
  framesToPass = 1;
  await page.evaluate(() => {
    pad.style.transition = "background 0.2s";
    pad.className = "down";
  });
  await phone.seesColor(PAD, [0, 0, 255]);
  assert.equal(framesToPass, Infinity);
});

test("a drag that arrives in one burst takes as long in the page as it did on the phone", async (t) => {
  const { page, input } = await watched(t, "/controls");
  await page.evaluate(() => {
    window.times = [];
    for (const type of ["pointerdown", "pointerup"]) addEventListener(type, (event) => times.push(event.timeStamp));
  });
  for (const [step, phase] of ["down", "move", "move", "up"].entries()) {
    input({ kind: "pointer", phase, x: 50 + 20 * step, y: 50, heldMs: 300 * step });
  }
  await page.waitForFunction(() => times.length === 2);
  assert.ok((await page.evaluate(() => times[1] - times[0])) > 450);
});

testOnBoth("a press is let go, without a click, when the connection drops or the wait ends", async (t) => {
  for (const interrupt of [({ viewer }) => viewer.socket.terminate(), ({ end }) => end("timeout")]) {
    const tab = await watched(t, "/controls");
    tab.input({ kind: "pointer", phase: "down", x: FIELD.x + 5, y: FIELD.y + 5 });
    await until(async () => (await typesIn(tab.page)) === "pointerdown");
    interrupt(tab);
    await until(async () => (await typesIn(tab.page)).includes("pointerup"));
    assert.equal(await typesIn(tab.page), "pointerdown,pointerup");
  }
});

test("control of a whole tab goes on within the site, and ends for good when the tab leaves it", async (t) => {
  const { page, viewer, input } = await watched(t, "/moving", browser.newPage(), "tab");
  const tap = () => ["down", "up"].map((phase) => input({ kind: "pointer", phase, x: 50, y: 50 }));
  await page.goto(`${site.url}/controls`);
  await until(async () => tap() && (await typesIn(page)).includes("click"));

  await page.goto(`${otherSite}/controls`);
  await until(() => viewer.latest("state").summary.status === "left-site");
  const count = viewer.frames.length;
  for (const url of [otherSite, site.url]) {
    await page.goto(`${url}/controls`);
    for (const message of [{ type: "frame-shown" }, { type: "watch" }, { type: "watch", watching: true }]) {
      viewer.send(message);
    }
    tap();
    await sleep(200);
    assert.deepEqual([await eventsIn(page), viewer.frames.length], [[], count]);
  }
});

test("a handoff leaves the tab's emulation as the agent set it", async (t) => {
  const options = { ...PHONE, colorScheme: "dark", locale: "de-DE", timezoneId: "Asia/Tokyo", userAgent: "agent" };
  const context = await closing(t, browser.newContext(options));
  const read = () => ({
    screen: [innerWidth, devicePixelRatio, navigator.maxTouchPoints],
    dark: matchMedia("(prefers-color-scheme: dark)").matches,
    focused: document.hasFocus(),
    userAgent: navigator.userAgent,
    region: Intl.DateTimeFormat().resolvedOptions(),
  });
  const { page, viewer, end } = await watched(t, "/framed", context.newPage());
  const untouched = await context.newPage();
  await untouched.goto(page.url());
  end("cleared");
  await until(() => viewer.latest("state").summary.end);
  await sleep(300);
  assert.deepEqual(await page.evaluate(read), await untouched.evaluate(read));
});

test("a person's keys are not in Playwright's own trace", async (t) => {
  const { page, input, end } = await watched(t, "/controls");
  await page.context().tracing.start({ name: "keys" });
  await page.focus("#field");
  input({ kind: "text", text: "Ж" });
  await until(() => page.evaluate(() => field.value.length === 1));
  end("cleared");
  await page.context().tracing.stop({ path: join(tracesDir, "keys.zip") });
  const files = readdirSync(tracesDir).filter((file) => file.endsWith(".trace"));
  const trace = files.map((file) => readFileSync(join(tracesDir, file), "utf8")).join();
  assert.match(trace, /#field/);
  assert.doesNotMatch(trace, /Ж/);
});

for (const keepsPath of [true, false]) {
  testOnBoth(
    `behind a proxy that ${keepsPath ? "keeps" : "strips"} its path, it reconnects, puts no secret in a URL, and lists without the last slash`,
    async (t) => {
      const [seen, sockets] = [[], []];
      function pathFor({ url, headers }) {
        seen.push(url, headers.referer);
        return keepsPath ? url : url.replace(/^\/ops\/desk\/?/, "/");
      }
      const proxy = await closing(
        t,
        serve((incoming, response) => {
          const options = { host: "127.0.0.1", port: view.port, path: pathFor(incoming), headers: incoming.headers };
          request(options, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))).end();
        }),
      );
      proxy.server.on("upgrade", (incoming, socket) => {
        const upstream = connect(view.port, "127.0.0.1");
        const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
        upstream.write(`GET ${pathFor(incoming)} HTTP/1.1\r\n${headers.join("")}\r\n`);
        pipeline(socket, upstream, socket, () => {});
        sockets.push(socket);
      });
      const view = await deskFor(t, { publicUrl: `${proxy.url}/ops/desk` });
      const { phone, link, end } = await takenOver(t, "/controls", { view, captcha: PAD });
      assert.ok(link.startsWith(`${proxy.url}/ops/desk/view#`));

      sockets[0].destroy();
      await until(() => sockets.length === 2);
      await phone.page.getByText("Live", { exact: true }).waitFor();
      await phone.tap(PAD);
      await phone.seesColor(PAD, [0, 0, 255]);
      await phone.page.reload();
      await phone.seesColor(PAD, [0, 0, 255]);
      assert.ok(!seen.join().includes(tokenOf(link)));

      const other = await closing(t, openPhone(browser));
      await other.page.goto(link);
      await other.sees("Already in use");
      end("timeout");
      await phone.sees("Time ran out");
      await other.page.goto(view.url.replace("/#", "#"));
      await other.sees("Timed out");
      await view.close();
    },
  );
}
