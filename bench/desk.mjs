// The desk, on loopback and over a slow link: how soon a person sees the tab and their own touch, and what a still page costs.
import { setTimeout as sleep } from "node:timers/promises";
import { connectDesk } from "captcha-gate/desk";
import { playwrightPage } from "captcha-gate/playwright";
import { launchPlaywright } from "../tests/support/browser.mjs";
import { SECRET } from "../tests/support/desk.mjs";
import { startDeskCommand } from "../tests/support/desk-command.mjs";
import { openPhone } from "../tests/support/phone.mjs";
import { slowLink } from "../tests/support/slow-link.mjs";
import { addPad, handOff, instrument, openContactSite, touchToPicture } from "./desk-parts.mjs";
import { median, printTable } from "./timing.mjs";

const TAKE_OVERS = 7;
const TAPS = 41;
const STILL_SECONDS = 10;
const SLOW = { delayMs: 150, bitsPerSecond: 1_000_000 };

const cell = (values) => `${median(values).toFixed(0)} (worst ${Math.max(...values).toFixed(0)})`;

/** With `link`, viewers come through it, and the agent does not. */
async function withDesk(use, link) {
  const flags = ["--port", "0", ...(link ? ["--public-url", link.url] : [])];
  const desk = await startDeskCommand(flags, { CAPTCHA_GATE_DESK_SECRET: SECRET });
  link?.leadTo(desk.port);
  const view = await connectDesk(`http://127.0.0.1:${desk.port}`, { secret: SECRET });
  try {
    await use(view);
  } finally {
    await desk.stop("SIGTERM");
  }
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

const [browser, site, link] = await Promise.all([launchPlaywright(), openContactSite(), slowLink(SLOW)]);
try {
  await withDesk((view) => measureViewer(view, browser, site));
  await withDesk((view) => measureViewer(view, browser, site, SLOW), link);
} finally {
  await Promise.all([browser.close(), site.close(), link.close()]);
}
