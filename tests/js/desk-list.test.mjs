// The operator's list, and tabs that share a wall.
import assert from "node:assert/strict";
import { after } from "node:test";
import { playwrightPage } from "captcha-gate/playwright";
import { html, openSite } from "../jobs/site.mjs";
import { altcha } from "../jobs/widgets/index.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { agentSocket, CLOSE, closing, deskFor, gateAt, SECRET, socketTo, waitingAgent } from "../support/desk.mjs";
import { testOnBoth } from "../support/desk-hosts.mjs";
import { DESKTOP, openPhone } from "../support/phone.mjs";
import { until } from "../support/sources.mjs";

const browser = await launchPlaywright();
after(() => browser.close());

async function openList(t, url) {
  const list = await closing(t, openPhone(browser, DESKTOP));
  await list.page.goto(url);
  return list;
}

testOnBoth("the list is live, grouped by site and oldest first, and says how each wait ended", async (t) => {
  const desk = await deskFor(t);
  const list = await openList(t, desk.url);
  await list.sees("Nobody is waiting");
  const agents = {};
  for (const [runId, site] of Object.entries({ one: "shop.test", two: "bank.test", three: "www.shop.test" })) {
    agents[runId] = waitingAgent(t, desk, { runId, url: `https://${site}/pay?session=hidden` });
    await agents[runId].link();
  }
  const shown = () => list.page.locator("#sites :is(.site, .name)").allTextContents();
  await list.sees("3 tabs waiting");
  assert.deepEqual(await shown(), ["shop.test", "one", "three", "bank.test", "two"]);
  assert.doesNotMatch(await list.page.innerText("main"), /hidden/);

  agents.one.solve();
  await list.sees("2 tabs waiting");
  assert.deepEqual(await shown(), ["bank.test", "two", "shop.test", "three"]);

  const opening = list.page.context().waitForEvent("page");
  await list.page.getByRole("link", { name: "Open" }).first().click();
  const viewer = await opening;
  await viewer.getByRole("button", { name: "Take over" }).click();
  await viewer.getByText("The desk can't show this tab").waitFor();
  await list.sees("Taken over");
  await viewer.getByRole("button", { name: "I can't" }).click();
  await list.sees("1 tab waiting");
  const ended = await list.page.locator("#ended :is(.name, .status)").allTextContents();
  assert.deepEqual(ended, ["two · bank.test", "Declined", "one · shop.test", "Cleared"]);
});

testOnBoth("the list needs its secret", async (t) => {
  const listSecret = "-a+secret/in+base64=";
  const desk = await deskFor(t, { listSecret });
  await waitingAgent(t, desk).link();
  const list = await openList(t, desk.url.replace(/#.*/, ""));
  await list.sees("This address does not open the list");
  assert.doesNotMatch(await list.page.innerText("body"), /shop\.test/);
  await list.page.goto(desk.url.replace(/#.*/, `#${listSecret}`));
  await list.sees("1 tab waiting");
});

testOnBoth("text from a page or an agent stays text, on both pages", async (t) => {
  const desk = await deskFor(t, { secret: SECRET });
  const markup = '<img src="x" onerror="document.title = 1"><b>bold</b>';
  const link = await agentSocket(desk.url).register({ site: markup, run: markup, page: markup, provider: markup });
  for (const url of [desk.url, link]) {
    const { page } = await openList(t, url);
    await page.getByText(markup).first().waitFor();
    assert.equal(await page.locator("img, b").count(), 0);
    await assert.rejects(
      page.evaluate((text) => document.body.insertAdjacentHTML("beforeend", text), markup),
      /TrustedHTML/,
    );
  }
});

/** Four tabs of one browser context at one site's wall. A POST loaded the last. */
async function walledTabs(t) {
  const [desk, site, context] = await Promise.all([
    deskFor(t),
    closing(t, openSite()),
    closing(t, browser.newContext()),
  ]);
  site.wall("/item", { widget: altcha() });
  site.page("/item", "An item");
  site.page("/basket", "Basket", '<form method="post" action="/order"><button>Order</button></form>');
  site.app.post("/order", (_, response) => {
    site.note("order");
    response.status(403).send(html("Just a moment...", `<p>Verify you are human to continue.</p>${altcha().html()}`));
  });
  async function tabAt(path, runId, owner = context) {
    const page = await owner.newPage();
    await page.goto(site.url + path);
    if (path === "/basket") await Promise.all([page.waitForURL("**/order"), page.click("button")]);
    await page.waitForSelector("altcha-widget input[type=checkbox]");
    const agent = gateAt(t, desk, { page: playwrightPage(() => page), runId });
    const verdict = agent.gate.check();
    await until(() => list.rows().some(({ run }) => run === runId));
    return { ...agent, page, verdict };
  }
  const list = socketTo(desk.url);
  const tabs = [];
  for (const path of ["/item", "/item", "/item", "/basket"]) tabs.push(await tabAt(path, `tab ${tabs.length}`));
  const asked = () => tabs.map(({ notices }) => notices.filter(({ type }) => type === "needed").length);
  return { desk, site, tabs, tabAt, asked };
}

testOnBoth("tabs that share a wall make one notice, and one pass frees those that a GET loaded", async (t) => {
  const { site, tabs, tabAt, asked } = await walledTabs(t);
  const stranger = await tabAt("/item", "other cookies", await closing(t, browser.newContext()));
  await stranger.link();
  assert.deepEqual(asked(), [1, 0, 0, 0]);

  const phone = await closing(t, openPhone(browser));
  await phone.takeOver(await tabs[0].link());
  await phone.tap(await tabs[0].page.locator("altcha-widget input[type=checkbox]").boundingBox());
  await phone.button("Reload 3 other tabs").tap();
  await phone.sees("Reloaded 2 tabs. 1 tab could not be reloaded safely");
  for (const { verdict, page } of tabs.slice(0, 3)) {
    assert.deepEqual([(await verdict).decision, await page.title()], ["allow", "An item"]);
  }
  await tabs[3].link();
  assert.deepEqual(asked(), [1, 0, 0, 1], "the tab that is left gets a notice of its own");
  assert.deepEqual([site.log, await tabs[3].page.title()], [["order"], "Just a moment..."]);
  assert.equal(await stranger.page.title(), "Just a moment...");
});

/** Agents' sockets of one group. The first was announced. */
async function group(desk, size) {
  const agents = [];
  for (let index = 0; index < size; index++) {
    const agent = agentSocket(desk.url);
    agents.push({ ...agent, link: await agent.register({ group: "cookies shop.test", run: `tab ${index}` }) });
  }
  return agents;
}

testOnBoth("the list can reload the others too", async (t) => {
  const desk = await deskFor(t, { secret: SECRET });
  const [first, second] = await group(desk, 2);
  const list = await openList(t, desk.url);
  first.send({ type: "end", end: "cleared" });
  await list.button("Reload 1 other tab").click();
  await until(() => second.latest("reload"));
  second.send({ type: "reloaded", reloaded: true });
  await list.sees("Reloaded 1 tab.");
});

testOnBoth("a person who declines can decline the others, and only that person", async (t) => {
  const [first, second] = await group(await deskFor(t, { secret: SECRET }), 2);
  const phone = await closing(t, openPhone(browser));
  await phone.page.goto(first.link);
  await phone.button("I can't").tap();
  await until(() => first.latest("decline"));
  first.send({ type: "end", end: "declined" });
  await phone.button("Decline 1 other tab").waitFor();
  assert.equal(await socketTo(first.link, { browser: "another" }).closed, CLOSE.unknown);
  await phone.button("Decline 1 other tab").tap();
  await until(() => second.latest("decline"));
});

testOnBoth("when the announced tab's wait runs out, the oldest of the rest is announced", async (t) => {
  const desk = await deskFor(t, { secret: SECRET });
  const [first, second, third] = await group(desk, 3);
  assert.deepEqual(
    [first, second, third].map((agent) => agent.latest("registered").announce),
    [true, false, false],
  );
  first.send({ type: "end", end: "timeout" });
  await until(() => second.latest("announce"));
  await third.roundTrip();
  assert.deepEqual(third.types(), ["registered"]);
});
