// The desk, on loopback and over a slow link: how soon a person sees the tab and their own touch, and what a still page and waiting cost.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { createGate, humanHandoff } from "captcha-gate";
import { connectDesk } from "captcha-gate/desk";
import { playwrightPage } from "captcha-gate/playwright";
import { openSite } from "../tests/jobs/site.mjs";
import { altcha } from "../tests/jobs/widgets/altcha.mjs";
import { launchPlaywright } from "../tests/support/browser.mjs";
import { SECRET, socketTo } from "../tests/support/desk.mjs";
import { startDeskCommand } from "../tests/support/desk-command.mjs";
import { openPhone } from "../tests/support/phone.mjs";
import { slowLink } from "../tests/support/slow-link.mjs";
import { until } from "../tests/support/sources.mjs";
import { median, printTable } from "./timing.mjs";

const TAKE_OVERS = 7;
const TAPS = 41;
const STILL_SECONDS = 10;
const SESSIONS = 1000;
const SLOW = { delayMs: 150, bitsPerSecond: 1_000_000 };

const cell = (values) => `${median(values).toFixed(0)} (worst ${Math.max(...values).toFixed(0)})`;
const residentMb = (pid) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

/** With `link`, viewers come through it, and the agent does not. */
async function withDesk(use, link) {
  const flags = ["--port", "0", ...(link ? ["--public-url", link.url] : [])];
  const desk = await startDeskCommand(flags, { CAPTCHA_GATE_DESK_SECRET: SECRET });
  link?.leadTo(desk.port);
  const view = await connectDesk(`http://127.0.0.1:${desk.port}`, { secret: SECRET });
  try {
    await use(view, desk);
  } finally {
    await desk.stop("SIGTERM");
  }
}

/** Resolves once the gate waits for a person. */
function handOff(view, options) {
  return new Promise((resolve) => {
    const notify = ({ liveUrl }) => resolve({ gate, link: liveUrl });
    const gate = createGate({ handler: humanHandoff({ view, notify }), ...options });
    gate.check().catch(() => {});
  });
}

/** Runs in the viewer. Notes the time of each touch and each picture, by one clock, and the bytes received. */
function instrument() {
  Object.assign(window, { touches: [], pictures: [], sizes: [], bytes: 0 });
  addEventListener("pointerdown", (event) => touches.push(event.timeStamp), true);
  const { drawImage } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.drawImage = function (...args) {
    drawImage.apply(this, args);
    pictures.push(performance.now());
  };
  window.WebSocket = class extends WebSocket {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => {
        bytes += data.size ?? data.length;
        if (data.size !== undefined) sizes.push(data.size);
      });
    }
  };
}

async function touchToPicture(phone, touch) {
  const before = await phone.page.evaluate(() => pictures.length);
  await touch();
  await sleep(300);
  await phone.page.waitForFunction((count) => pictures.length > count, before);
  return phone.page.evaluate((count) => ({ ms: pictures[count] - touches.at(-1), bytes: sizes[count] }), before);
}

/** Runs in the agent's tab. Covers the widget with a pad that changes its colour at each click, and at nothing else. */
function addPad(widget) {
  const { x, y, height } = widget.firstElementChild.getBoundingClientRect();
  // The element is as wide as the page, and the viewer zooms to the part that is drawn.
  const width = 200;
  // Inside the widget, so that it is within the link's reach.
  const pad = widget.firstElementChild.appendChild(document.createElement("div"));
  pad.style = `position: fixed; left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px; user-select: none`;
  pad.style.zIndex = 9;
  let hue = 0;
  pad.onclick = () => {
    hue += 137;
    pad.style.background = `hsl(${hue} 80% 50%)`;
  };
  return { x, y, width, height };
}

/** The least that a link allows: one round trip, and one picture's bytes. */
const floorOf = ({ bytes }, { delayMs, bitsPerSecond }) => 2 * delayMs + (8000 * bytes) / bitsPerSecond;

async function measureViewer(view, browser, site, speed) {
  const [page, phone] = await Promise.all([browser.newPage(), openPhone(browser)]);
  await phone.page.addInitScript(instrument);
  await page.goto(site.url);
  await page.waitForSelector("altcha-widget input[type=checkbox]");

  await page.fill("#email", "agent@example.test");

  const firstPictures = [];
  let handoff;
  for (let round = 0; round < TAKE_OVERS; round++) {
    handoff?.gate.close();
    handoff = await handOff(view, { page: playwrightPage(page) });
    await phone.page.goto("about:blank");
    await phone.page.goto(handoff.link);
    firstPictures.push(await touchToPicture(phone, () => phone.button("Take over").tap()));
  }

  const received = () => phone.page.evaluate(() => bytes);
  await sleep(2000);
  const before = await received();
  await sleep(STILL_SECONDS * 1000);
  const stillBytes = ((await received()) - before) / STILL_SECONDS;

  // The caret's pictures would be taken for answers to a touch.
  await page.locator("#email").blur();
  const pad = await page.locator("altcha-widget").evaluate(addPad);
  await sleep(500);
  const taps = [];
  for (let round = 0; round < TAPS; round++) taps.push(await touchToPicture(phone, () => phone.tap(pad)));
  handoff.gate.close();

  await Promise.all([page.close(), phone.close()]);

  const row = (name, runs) => [
    `${name}, median ms of ${runs.length}`,
    cell(runs.map(({ ms }) => ms)),
    (median(runs.map(({ bytes }) => bytes)) / 1000).toFixed(0),
    speed ? median(runs.map((run) => run.ms / floorOf(run, speed))).toFixed(2) : "",
  ];
  const over = speed ? `at ${speed.delayMs} ms each way and ${speed.bitsPerSecond / 1e6} Mbit/s` : "on loopback";
  printTable(`The viewer on an emulated phone, of a 1280 by 720 tab, ${over}`, [
    ["measure", "result", "picture, kB", "to one round trip and one picture"],
    row('"Take over" to the first picture', firstPictures),
    row("touch to changed picture", taps),
    [`a still page with a caret, message bytes a second over ${STILL_SECONDS} s`, stillBytes.toFixed(1), "", ""],
  ]);
}

async function measureMemory(view, desk) {
  const empty = residentMb(desk.pid);
  const list = socketTo(desk.listUrl);
  const handoffs = [];
  for (let index = 0; index < SESSIONS; index++) {
    const page = () => ({ widgets: ["hcaptcha"], url: `https://shop-${index % 50}.test/checkout` });
    handoffs.push(await handOff(view, { page, runId: `run-${index}` }));
  }
  await until(() => list.rows().length === SESSIONS);
  // Past two heartbeats.
  await sleep(11_000);
  const waiting = list.rows().filter(({ status }) => status === "waiting").length;
  printTable("Resident memory of `captcha-gate desk`, with one list open", [
    ["waiting sessions", "MB"],
    [0, empty.toFixed(0)],
    [waiting, residentMb(desk.pid).toFixed(0)],
  ]);
  for (const { gate } of handoffs) gate.close();
}

const [browser, site, link] = await Promise.all([launchPlaywright(), openSite(), slowLink(SLOW)]);
// An empty page would make a picture far smaller than a real site's.
const text = "<p>We answer every letter within two working days, in the order in which they came.</p>".repeat(12);
site.page("/", "Contact us", site.form("contact", { widget: altcha() })() + text);
try {
  await withDesk((view) => measureViewer(view, browser, site));
  await withDesk((view) => measureViewer(view, browser, site, SLOW), link);
} finally {
  await Promise.all([browser.close(), site.close(), link.close()]);
}
await withDesk(measureMemory);
