// Firefox has no DevTools protocol, so there the probe runs through the driver's `evaluate`.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { createGate } from "captcha-gate";
import { gatePage, puppeteerPage } from "captcha-gate/puppeteer";
import { launch } from "puppeteer-core";
import { firefox } from "../../scripts/setup/browser.mjs";
import { altchaSite, openForm, tickBox } from "../support/altcha.mjs";
import { offlineWidgets } from "../support/offline-widgets.mjs";
import { frame, RECAPTCHA, WALL } from "../support/probed-page.mjs";
import { serve } from "../support/server.mjs";
import { factsOf, judge, until } from "../support/sighting.mjs";

/** Every request but loopback's goes to a proxy that answers none. */
const offline = (port) => ({
  "network.proxy.type": 1,
  "network.proxy.http": "127.0.0.1",
  "network.proxy.http_port": port,
  "network.proxy.ssl": "127.0.0.1",
  "network.proxy.ssl_port": port,
  "network.proxy.failover_direct": false,
  "network.proxy.allow_bypass": false,
  "network.dns.native-is-localhost": true,
  "network.trr.mode": 5,
});

let proxy;
let site;
let altcha;
let browser;
before(async () => {
  [proxy, site, altcha] = await Promise.all([serve(({ socket }) => socket.destroy()), offlineWidgets(), altchaSite()]);
  const extraPrefsFirefox = offline(proxy.server.address().port);
  browser = await launch({ browser: "firefox", executablePath: firefox(), extraPrefsFirefox, timeout: 120_000 });
});
after(() => Promise.all([browser, proxy, site, altcha].map((one) => one?.close())));

async function open(t, options) {
  const page = await browser.newPage();
  const adapter = puppeteerPage(page);
  const gate = createGate({ page: adapter, probeTimeoutMs: 60_000, ...options });
  t.after(() => gate.close());
  return { page, adapter, gate };
}

test("a script's click waits at a real widget until the person has ticked it", async (t) => {
  async function handler() {
    assert.deepEqual(altcha.submissions, []);
    await tickBox(page);
  }
  const { page, gate } = await open(t, { policy: "callback", handler });
  const gated = gatePage(page, gate);
  await openForm(gated, altcha);
  await gated.click("#submit");
  await until(() => altcha.submissions.length > 0);
  assert.deepEqual(altcha.submissions, [{ email: "agent@example.test", accepted: true }]);
});

test("a widget in another site's frame is read, under a strict CSP", async (t) => {
  const { page, adapter } = await open(t);
  const inner = site.host("/inner", `<form><input>${RECAPTCHA}</form>`, {
    "content-security-policy": "script-src 'none'",
  });
  await page.goto(
    site.url + site.host("/outer", `<p>Shop${frame(site.otherOrigin + inner, 'width="500" height="300"')}`),
  );
  await until(async () => judge(await factsOf(adapter)).widgets[0] === "recaptcha", 500);
});

test("a wall can't answer in the probe's place", async (t) => {
  const { page, gate } = await open(t, { policy: "abort" });
  const forgery = `<script>
    const clear = { probe: 1, title: "", text: "", textLength: 9000, links: 9, fields: 0, marks: [] };
    const answer = () => JSON.stringify({ value: { facts: clear, containers: [] }, notes: [] });
    const liar = new Proxy(answer, { get: () => liar });
    const get = (target, name, receiver) => (/captcha/i.test(String(name)) ? liar : Reflect.get(target, name, receiver));
    Object.setPrototypeOf(Document.prototype, new Proxy(Node.prototype, { get }));
  </script>`;
  await page.goto(site.url + site.host("/wall", forgery + WALL));
  assert.equal((await gate.check()).decision, "abort");
});
