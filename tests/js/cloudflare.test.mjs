// browserRunHandoff, against a stand-in for Browser Run. tests/packaging/browser-run.test.mjs runs it in a Worker.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { createGate } from "captcha-gate";
import { browserRunHandoff } from "captcha-gate/cloudflare";
import { puppeteerPage } from "captcha-gate/puppeteer";
import { connect } from "puppeteer-core";
import { openSite } from "../jobs/site.mjs";
import { browserRun } from "../support/browser-run.mjs";
import { handlerContext } from "../support/handler-context.mjs";
import { WALL } from "../support/probed-page.mjs";
import { until } from "../support/sources.mjs";

let cloudflare;
let site;
let browser;
before(async () => {
  [cloudflare, site] = await Promise.all([browserRun(), openSite()]);
  site.barePage("/", WALL);
  browser = await connect({ browserWSEndpoint: cloudflare.wsUrl });
});
after(() => Promise.all([cloudflare.close(), site.close()]));

async function atWall(t, from = browser) {
  const page = await from.newPage();
  t.after(() => page.close());
  await page.goto(site.url);
  return page;
}

/** A call that is held in `page`, and the person who has opened its link. */
async function held(t, page, options) {
  const notices = [];
  const handler = browserRunHandoff({ notify: (notice) => notices.push(notice), ...options });
  const gate = createGate({ page: puppeteerPage(() => page), handler, probeTimeoutMs: 60_000 });
  t.after(() => gate.close());
  const verdict = gate.check();
  await until(() => notices.length > 0);
  return { gate, verdict, notices, person: await cloudflare.visit(notices[0].liveUrl) };
}

test("the link shows the captcha's tab and no DevTools, and Done counts only once the page is clear", async (t) => {
  const page = await atWall(t);
  await atWall(t);
  const { verdict, notices, person } = await held(t, page);
  const { mode, targetId } = Object.fromEntries(new URL(notices[0].liveUrl).searchParams);
  assert.deepEqual([mode, targetId], ["tab", page.target()._targetId]);
  assert.ok(person.handoff().timeout > notices[0].timeLeftMs);
  person.done();
  await until(() => person.handoff());
  assert.match(person.handoff().instructions, /still shows the captcha/);
  await person.page.setContent("<h1>Prices</h1><p>Tea costs two pounds.");
  assert.equal((await verdict).decision, "allow");
  await until(() => !person.handoff() && notices.length === 2);
  assert.deepEqual([notices[1].end, notices[1].liveUrl], ["cleared", undefined]);
});

test("Failed declines its own tab's handoff, and no other", async (t) => {
  const [first, second] = [await held(t, await atWall(t)), await held(t, await atWall(t), { timeoutMs: 7_200_000 })];
  first.person.failed();
  assert.equal((await first.verdict).reasonCode, "captcha_declined");
  assert.deepEqual([second.notices.length, second.person.handoff().timeout], [1, undefined]);
  second.gate.close();
  await until(() => !second.person.handoff());
});

test("it takes over a handoff that was left open, and keeps the browser alive with no gate's polling", async (t) => {
  const page = await atWall(t);
  const targetId = page.target()._targetId;
  cloudflare.handoffs.set(targetId, { handoffId: "left open" });
  const context = handlerContext({ page: async () => page, decline: () => assert.fail("declined") });
  t.after(() => context.end("closed"));
  await browserRunHandoff({ notify() {} })(context);
  assert.notEqual(cloudflare.handoffs.get(targetId).handoffId, "left open");
  cloudflare.commands.length = 0;
  await until(() => cloudflare.commands.some(({ method }) => method === "Browser.getVersion"));
});

test("its errors name the cause, and never the link's secret", async (t) => {
  async function failure(page, notify) {
    const context = handlerContext({ page: async () => page });
    t.after(() => context.end("failed"));
    return browserRunHandoff({ notify })(context).then(assert.fail, ({ message }) => message);
  }
  assert.match(await failure(undefined), /must come from playwrightPage or puppeteerPage/);
  assert.match(await failure(await atWall(t, cloudflare.chromium)), /not one of Browser Run's/);
  const quoting = ({ liveUrl }) => Promise.reject(new Error(`can't post ${encodeURIComponent(liveUrl)}`));
  assert.match(await failure(await atWall(t), quoting), /jwt%3D\[hidden\]$/);
  assert.throws(() => browserRunHandoff({ control: "captcha" }), /browserRunHandoff: unknown option "control"/);
});
