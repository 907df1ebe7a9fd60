// cdpPage beside another client of the same Chromium, through a relay that can cut it off.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { createGate } from "captcha-gate";
import { cdpPage } from "captcha-gate/cdp";
import { WebSocketServer } from "ws";
import { cdpRelay, relayTo } from "../support/cdp-relay.mjs";
import { serve } from "../support/server.mjs";
import { until } from "../support/sighting.mjs";

const WIDGET = `<div class="g-recaptcha" data-sitekey="k"><iframe src="/recaptcha/api2/anchor" width="304" height="78"></iframe>
  <textarea hidden name="g-recaptcha-response"></textarea></div>`;
const PAGES = {
  "/plain": '<p>Opening hours</p><a href="/refusal" target="_blank">More</a>',
  "/wall": '<p>Hold the button</p><div id="px-captcha" style="height:80px"></div>',
  "/form": `<a id="help" href="/plain">Help</a><form><input name="email">${WIDGET}<button id="send">Send</button></form>`,
};

let relay;
let site;
before(async () => {
  relay = await cdpRelay();
  site = await serve(({ url }, response) => {
    // Only its header says that this is a wall.
    if (url === "/refusal") response.writeHead(403, { "content-type": "text/html", "cf-mitigated": "challenge" });
    else response.writeHead(200, { "content-type": "text/html" });
    const framed = `<p>Contact</p><iframe width="600" height="400" src="${site.url.replace("127.0.0.1", "localhost")}/form"></iframe>`;
    response.end(`<!doctype html>${url === "/framed" ? framed : (PAGES[url] ?? "<p>Wait")}`);
  });
});
after(() => Promise.all([relay.close(), site.close()]));

async function open(t, path) {
  const page = await relay.chromium.newPage();
  t.after(() => page.close().catch(() => {}));
  await page.goto(site.url + path);
  return page;
}

function gateOn(t, page, options) {
  const gate = createGate({ page, policy: "abort", probeTimeoutMs: 60_000, ...options });
  t.after(() => gate.close());
  return gate;
}

test("it starts on the tab that last loaded, and hears the first response of a new one", async (t) => {
  const first = await open(t, "/plain");
  await open(t, "/plain");
  await first.goto(`${site.url}/wall`);
  const adapter = cdpPage(relay.url);
  const gate = gateOn(t, adapter);
  assert.equal((await gate.check()).decision, "abort");
  const paths = () => adapter.tabs().map(({ url }) => url.replace(site.url, ""));
  assert.deepEqual(paths(), ["about:blank", "/wall", "/plain"]);

  await first.goto(`${site.url}/plain`);
  await first.bringToFront();
  await first.click("a");
  await until(() => paths().includes("/refusal"));
  assert.equal((await gate.check()).page, "clear");
  const tab = adapter.tabs().at(-1).id;
  assert.equal((await gate.check({ tab })).provider, "cloudflare");
  await (await relay.chromium.pages()).find((page) => page.url().endsWith("/refusal")).close();
  await until(() => !paths().includes("/refusal"));
  assert.equal((await gate.check({ tab })).reasonCode, "captcha_tab_closed");
});

test("a selector or an XPath finds its element, also in another site's frame", async (t) => {
  const adapter = await cdpPage(relay.wsUrl);
  const decide = async (target) => (await gateOn(t, adapter).check({ target })).decision;
  const page = await open(t, "/form");
  for (const path of ["/form", "/framed"]) {
    await page.goto(site.url + path);
    await until(async () => (await decide("#send")) === "abort");
    assert.equal(await decide("xpath=//a"), "allow");
    const element = { asElement: () => null, expression: 'document.querySelector("#help")' };
    assert.equal(await decide(element), "allow");
  }
});

test("it leaves a dialog to the other client, and disconnects with its gate", async (t) => {
  const page = await open(t, "/plain");
  const gate = gateOn(t, await cdpPage(relay.url));
  await gate.check();
  const opened = new Promise((resolve) => page.once("dialog", resolve));
  const answer = page.evaluate(() => prompt("Your name?"));
  const dialog = await opened;
  assert.equal((await gate.check()).decision, "allow");
  await dialog.accept("Ada");
  assert.equal(await answer, "Ada");
  gate.close();
  await until(() => relay.clients.size === 0);
});

test("a held call outlives a dropped connection, and ends when the browser has gone", async (t) => {
  const own = await relayTo(relay.chromium.wsEndpoint());
  const page = await open(t, "/wall");
  const adapter = await cdpPage(own.url);
  const gate = gateOn(t, adapter, { policy: "wait", pollMs: 600_000, timeoutMs: 900_000 });
  const hold = () =>
    new Promise((resolve) => {
      const verdict = gate.check({ onHold: () => resolve([verdict]) });
    });
  const [released] = await hold();
  const [cut] = own.clients;
  cut.terminate();
  await until(() => own.clients.size === 1 && !own.clients.has(cut));
  await page.evaluate(() => document.querySelector("#px-captcha").remove());
  assert.equal((await released).decision, "allow");

  await page.reload();
  const [ended] = await hold();
  await own.close();
  await adapter.closed;
  assert.equal((await ended).reasonCode, "captcha_tab_closed");
});

test("a wrong or dead endpoint gets an error that names the cause, and not the address", async (t) => {
  assert.throws(() => cdpPage("localhost:9222"), /takes the browser's http\(s\) or ws\(s\) address/);
  assert.throws(() => cdpPage(`${relay.wsUrl}/devtools/page/1`), /address of one tab/);
  assert.throws(() => cdpPage(relay.url, { header: {} }), /unknown option "header"/);
  const dead = await serve();
  await dead.close();
  const locked = await serve(({ headers }, response) => response.writeHead(headers.authorization ? 404 : 401).end());
  const echo = await serve();
  new WebSocketServer({ server: echo.server }).on("connection", (peer) =>
    peer.on("message", (data) => peer.send(data)),
  );
  t.after(() => Promise.all([locked.close(), echo.close()]));
  const asSocket = ({ url }) => url.replace("http", "ws");
  for (const [address, cause, headers] of [
    [dead.url, /nothing listens/],
    [asSocket(dead), /nothing listens/],
    [site.url, /no browser's DevTools endpoint .*HTTP 200/],
    [locked.url, /refused access/],
    [asSocket(locked), /refused access/],
    [asSocket(locked), /HTTP 404/, { authorization: "Bearer 1" }],
    [asSocket(echo), /doesn't speak the DevTools protocol/],
  ]) {
    const isClear = ({ message }) => cause.test(message) && !message.includes("secret");
    await assert.rejects(cdpPage(`${address}/?key=secret`, { headers }), isClear);
  }
});
