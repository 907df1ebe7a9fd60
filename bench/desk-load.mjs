// The Node desk and the Worker desk side by side, each with thousands of waiting sessions, people at work, and restarts.
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { connectDesk } from "captcha-gate/desk";
import { playwrightPage } from "captcha-gate/playwright";
import { launchPlaywright } from "../tests/support/browser.mjs";
import { SECRET, socketTo, tokenOf } from "../tests/support/desk.mjs";
import { startDeskCommand } from "../tests/support/desk-command.mjs";
import { openPhone } from "../tests/support/phone.mjs";
import { openWorkerDesk } from "../tests/support/worker-desk.mjs";
import { openAnswered, PersonAtWork, PICTURE, TOUCH_GAP_MS, Waiting } from "./desk-crowd.mjs";
import { addPad, handOff, instrument, openContactSite, residentMb, touchToPicture } from "./desk-parts.mjs";
import { median, printTable } from "./timing.mjs";

const SESSIONS = Number(process.env.SESSIONS ?? 5000);
const PEOPLE = 50;
const TAPS = 21;
const RESTARTS = 3;
const IDLE_SECONDS = 10;
const GIVE_UP_MS = 60_000;

async function startOnNode() {
  const env = { CAPTCHA_GATE_DESK_SECRET: SECRET, CAPTCHA_GATE_DESK_LIST_SECRET: `${SECRET}-list` };
  const start = (port) => startDeskCommand(["--port", String(port), "--max-sessions", String(2 * SESSIONS)], env);
  let desk = await start(0);
  return {
    url: desk.listUrl,
    pid: () => desk.pid,
    close: () => desk.stop("SIGKILL"),
    async restart() {
      await desk.stop("SIGKILL");
      desk = await start(desk.port);
    },
  };
}

/** Only Linux tells it finely enough. */
function cpuMs(pid) {
  const file = `/proc/${pid}/stat`;
  const [user, system] = existsSync(file) ? readFileSync(file, "utf8").split(" ").slice(13, 15) : [];
  return 10 * (Number(user) + Number(system));
}

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Opens a list, and resolves to how many of `links` it lacks, once all but the `failed()` are there or time is up. */
async function missingFrom({ url }, links, failed = () => 0) {
  const missing = new Set([...links].map(tokenOf));
  const list = await openAnswered(() => socketTo(url));
  for (const giveUpAt = performance.now() + GIVE_UP_MS; performance.now() < giveUpAt; await sleep(10)) {
    for (const { token, status } of list.messages.splice(0).flatMap(({ changed = [] }) => changed)) {
      if (status === "waiting" || status === "taken") missing.delete(token);
    }
    if (missing.size <= failed()) break;
  }
  list.socket.close();
  return missing.size;
}

async function measureGrowth(hosts) {
  const rows = [];
  for (const count of [SESSIONS / 10, SESSIONS]) {
    const costs = new Map();
    for (const host of hosts) {
      const [before, added] = [cpuMs(host.desk.pid()), count - host.waiting.links.size];
      await host.waiting.growTo(count);
      const perSession = (cpuMs(host.desk.pid()) - before) / added;
      costs.set(host, [
        perSession.toFixed(2),
        (await timed(() => missingFrom(host.desk, host.waiting.links))).toFixed(0),
      ]);
    }
    const before = hosts.map(({ desk }) => cpuMs(desk.pid()));
    await sleep(IDLE_SECONDS * 1000);
    for (const [index, host] of hosts.entries()) {
      const idle = (cpuMs(host.desk.pid()) - before[index]) / IDLE_SECONDS;
      rows.push([host.name, count, ...costs.get(host), idle.toFixed(0), residentMb(host.desk.pid()).toFixed(0)]);
    }
  }
  printTable("What waiting sessions cost the desk's process", [
    ["desk", "sessions", "CPU ms to add one", "ms to open the list", "idle CPU, ms a second", "resident MB"],
    ...rows.sort(([one], [other]) => one.localeCompare(other)),
  ]);
}

/** One more person, with a real tab and the real viewer. Resolves to a function that times one tap. */
async function realPerson({ view }, browser, site) {
  const [page, phone] = await Promise.all([browser.newPage(), openPhone(browser)]);
  await phone.page.addInitScript(instrument);
  await page.goto(site.url);
  await page.waitForSelector("altcha-widget input[type=checkbox]");
  await phone.takeOver((await handOff(view, { page: playwrightPage(page) })).link);
  const pad = await page.locator("altcha-widget").evaluate(addPad);
  await sleep(500);
  return async () => (await touchToPicture(phone, () => phone.tap(pad))).ms;
}

async function measureTouches(hosts) {
  const [browser, site] = await Promise.all([launchPlaywright(), openContactSite()]);
  try {
    const taps = await Promise.all(hosts.map((host) => realPerson(host, browser, site)));
    await Promise.all(hosts.flatMap(({ people }) => people.map((person) => person.connect())));
    const real = hosts.map(() => []);
    for (let round = 0; round < TAPS; round++) {
      for (const [index, tap] of taps.entries()) real[index].push(await tap());
    }
    const bare = hosts.map(({ people }) => people.flatMap(({ times }) => times));
    const row = (name, [node, worker]) => [name, node.toFixed(1), worker.toFixed(1), (worker / node).toFixed(2)];
    const load = `${PEOPLE} viewers that each get ${PICTURE.length / 1000} kB every ${TOUCH_GAP_MS} ms`;
    printTable(`From a touch to its picture, beside ${SESSIONS} waiting sessions and ${load}`, [
      ["median ms", "Node", "Worker", "ratio"],
      row(`a real tab on an emulated phone, ${TAPS} taps`, real.map(median)),
      row("those viewers, which time only the relay", bare.map(median)),
    ]);
  } finally {
    await Promise.all([browser.close(), site.close()]);
  }
}

async function measureRestarts(hosts) {
  const rows = [];
  for (const { name, desk, waiting, people } of hosts) {
    const links = [...waiting.links, ...people.map(({ link }) => link)];
    const [seconds, lost] = [[], []];
    for (let round = 0; round < RESTARTS; round++) {
      const ms = await timed(async () => {
        await desk.restart();
        const listed = missingFrom(desk, links, () => waiting.failures);
        const [missing] = await Promise.all([listed, ...people.map((person) => person.connect())]);
        lost.push(missing);
      });
      seconds.push((ms / 1000).toFixed(1));
    }
    for (const person of people) person.leave();
    rows.push([name, seconds.join(", "), lost.join(", "), waiting.failures, waiting.notices - SESSIONS]);
    if (lost.some(Boolean) || waiting.failures > 0 || waiting.notices !== SESSIONS) process.exitCode = 1;
  }
  printTable(`${RESTARTS} restarts by SIGKILL, with ${SESSIONS} waiting sessions and ${PEOPLE} viewers`, [
    ["desk", "seconds until all are listed", "links missing", "handlers failed", "second notices"],
    ...rows,
  ]);
}

const hosts = [];
try {
  for (const [name, start] of Object.entries({ Node: startOnNode, Worker: () => openWorkerDesk({ secret: SECRET }) })) {
    const desk = await start();
    const view = await connectDesk(desk.url, { secret: SECRET });
    const people = Array.from({ length: PEOPLE }, () => new PersonAtWork(desk.url));
    hosts.push({ name, desk, view, people, waiting: new Waiting(view) });
  }
  await measureGrowth(hosts);
  await measureTouches(hosts);
  await measureRestarts(hosts);
} finally {
  await Promise.all(hosts.map(({ view, desk }) => view.close().then(desk.close)));
}
