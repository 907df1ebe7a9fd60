// Handoffs in Chromium, on the real Altcha widget. The test plays whoever ticks the box.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { createGate, externalResolver, humanHandoff, visionCheck } from "captcha-gate";
import { playwrightPage } from "captcha-gate/playwright";
import { altchaSite, openForm, tickBox } from "../support/altcha.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { importExample } from "../support/example.mjs";
import { serve } from "../support/server.mjs";
import { watchTerminal } from "../support/terminal.mjs";
import { webhookEndpoint } from "../support/webhook.mjs";

const [browser, site] = await Promise.all([launchPlaywright(), altchaSite()]);
after(() => Promise.all([browser.close(), site.close()]));
const liveSessionUrl = "https://live.test/view?session=1&jwt=2";

async function newPage(t) {
  const page = await browser.newPage();
  t.after(() => page.close());
  return page;
}

async function gatedForm(t, handler) {
  const page = await newPage(t);
  await openForm(page, site);
  const front = t.mock.method(page, "bringToFront");
  const gate = createGate({ page: playwrightPage(page), policy: "callback", handler, liveSessionUrl });
  t.after(() => gate.close());
  return { page, gate, front, submit: () => gate.run(() => page.click("#submit")) };
}

/** Nothing has been sent; after the tick, `held` ends by itself and the server accepts the form. */
async function assertResumesOnTick(page, held) {
  assert.deepEqual(site.submissions, []);
  await tickBox(page);
  await held;
  await page.waitForURL("**/submit");
  assert.deepEqual(site.submissions.splice(0), [{ email: "agent@example.test", accepted: true }]);
}

function latch() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

test("a person sees one notice for several held calls, ticks the box, and the action resumes", async (t) => {
  const { notices, first } = watchTerminal(t);
  const { page, gate, front, submit } = await gatedForm(t, humanHandoff());
  const held = Promise.all([submit(), gate.check(), gate.check()]);
  await first;
  await assertResumesOnTick(page, held);
  assert.equal(notices.length, 2);
  for (const part of [site.url, "altcha", liveSessionUrl, "Time left: "]) assert.ok(notices[0].includes(part), part);
  assert.match(notices[1], /has ended: the captcha is gone/);
  assert.equal(front.mock.callCount(), 1);
});

test("a webhook gets one verified request; its 200 clears nothing, and the tick does", async (t) => {
  const answered = latch();
  const endpoint = await webhookEndpoint(t, (response) => response.end('{"solved":true}', answered.open));
  const handler = externalResolver(endpoint.url, { secret: endpoint.secret, screenshot: true });
  const { page, gate, submit } = await gatedForm(t, handler);
  const held = submit();
  await answered.opened;
  assert.equal((await gate.check({ maxHoldMs: 300 })).reasonCode, "captcha_still_waiting");
  await assertResumesOnTick(page, held);

  assert.equal(endpoint.requests.length, 1);
  const [{ headers, payload }] = endpoint.requests;
  const { episodeId, url, captcha, screenshot } = payload.data;
  assert.deepEqual([headers["webhook-id"], url, captcha.provider], [episodeId, `${site.url}/`, "altcha"]);
  assert.match(episodeId, /^[\w-]+$/, "the signature scheme forbids a full stop in an id");
  assert.equal(Buffer.from(screenshot, "base64").toString("latin1", 1, 4), "PNG");
});

test("a failed webhook escalates to the Slack example", async (t) => {
  const endpoint = await webhookEndpoint(t, (response) => response.writeHead(410).end());
  const [posts, asked, ended] = [[], latch(), latch()];
  const slack = await serve(async (request, response) => {
    posts.push(await json(request));
    response.end("ok", (posts.length === 1 ? asked : ended).open);
  });
  t.after(slack.close);
  const { slackHandoff } = await importExample("slack-handoff");
  const chain = [externalResolver(endpoint.url, { secret: endpoint.secret }), slackHandoff(slack.url), "abort"];
  const { page, submit } = await gatedForm(t, chain);
  const held = submit();
  await asked.opened;
  await assertResumesOnTick(page, held);
  await ended.opened;
  assert.deepEqual([endpoint.requests.length, posts.length], [1, 2]);
  assert.match(posts[0].text, /Live view: https:\/\/live\.test\/view\?session=1&amp;jwt=2\n/);
  assert.match(posts[1].text, /the captcha is gone/);
});

test("visionCheck shows the judge real screenshots, and resumes when they change", async (t) => {
  const looked = latch();
  let before;
  const judge = (png) => {
    before ??= Buffer.from(png);
    looked.open();
    return before.equals(png) ? "showing" : "gone";
  };
  const { page, submit } = await gatedForm(t, visionCheck(judge, { pollMs: 200 }));
  const held = submit();
  await looked.opened;
  assert.equal(before.toString("latin1", 1, 4), "PNG");
  await assertResumesOnTick(page, held);
});

test("the Playwright example pauses for the person", async (t) => {
  const { subscribe } = await importExample("playwright");
  const [page, { first }] = [await newPage(t), watchTerminal(t)];
  const held = subscribe(page, site.url, "agent@example.test");
  await Promise.race([first, held]);
  await assertResumesOnTick(page, held);
});
