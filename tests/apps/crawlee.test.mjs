// What only a crawler meets: many pages behind one wall, its sessions, its timeouts and its retries.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gateCrawler } from "captcha-gate/crawlee";
import { html, openSite } from "../jobs/site.mjs";
import { altcha } from "../jobs/widgets/index.mjs";
import { socketTo } from "../support/desk.mjs";
import { watchTerminal } from "../support/terminal.mjs";
import { crawlerWith } from "./tools/crawler.mjs";

const ITEMS = Array.from({ length: 30 }, (_, index) => `Item ${index}`);

/** Gives the titles that the handler saw, the errors that Crawlee saw, and how often a person was asked. */
async function crawl(urls, help, options = {}) {
  const seen = { titles: [], errors: [], asks: 0, sessions: new Set() };
  const onError = (_, error) => void seen.errors.push(error.message);
  const crawler = crawlerWith(
    {
      async requestHandler({ page, session, response }) {
        seen.titles.push(`${response.status()} ${await page.title()}`);
        seen.sessions.add(session.id);
      },
      errorHandler: onError,
      failedRequestHandler: onError,
      ...options,
    },
    help && {
      async handler(context) {
        seen.asks++;
        await help(await context.page(), context);
      },
    },
  );
  await crawler.run(urls);
  return seen;
}

async function shop(t) {
  const [site, widget] = [await openSite(), altcha()];
  t.after(site.close);
  site.wall("/item/:number", { widget });
  site.app.get("/item/:number", ({ params }, response) =>
    response.send(html(ITEMS[params.number], "<p>In stock.</p>")),
  );
  return { widget, urls: ITEMS.map((_, index) => `${site.url}/item/${index}`) };
}

describe("Crawlee", { concurrency: 2 }, () => {
  test("30 items behind one wall ask once, of a person who outlasts the timeouts", async (t) => {
    const { widget, urls } = await shop(t);
    // Crawlee gives a request these two and 10 s more. The pool changes its browser on the way.
    const limits = { navigationTimeoutSecs: 10, requestHandlerTimeoutSecs: 5 };
    const options = { ...limits, minConcurrency: 4, browserPoolOptions: { retireBrowserAfterPageCount: 20 } };
    const seen = await crawl(urls, (page) => sleep(26_000).then(() => widget.solve(page)), options);
    assert.deepEqual(seen.titles.sort(), ITEMS.map((title) => `200 ${title}`).sort());
    assert.deepEqual([seen.asks, seen.errors, seen.sessions.size], [1, [], 1]);
  });

  test("by default a headless crawler prints a link, and a person who declines there is not asked again", async (t) => {
    const { urls } = await shop(t);
    const { notices, first } = watchTerminal(t);
    const crawling = crawl(urls.slice(0, 2), undefined, { maxRequestRetries: 1 });
    await first;
    const viewer = socketTo(/\S+\/view#\S+/.exec(notices[0])[0]);
    await viewer.takeOver();
    viewer.send({ type: "decline" });
    const { titles, errors } = await crawling;
    assert.deepEqual([notices.filter((text) => /needs you/.test(text)).length, titles, errors.length], [1, [], 4]);
  });

  test("a rate limit and a refusal reach Crawlee's own retries, and ask nobody", async (t) => {
    const site = await openSite();
    t.after(site.close);
    const refusal = html(
      "Access denied",
      "<p>You have been blocked. You don't have permission to access this site.</p>",
    );
    const firstAnswers = { busy: [429, html("Too many requests")], refused: [403, refusal] };
    site.app.get("/:name", ({ params: { name } }, response) => {
      const [status, page] = firstAnswers[name] ?? [200, html(name, "<p>Here it is.</p>")];
      delete firstAnswers[name];
      response.status(status).send(page);
    });
    const seen = await crawl([`${site.url}/busy`, `${site.url}/refused`], () => {});
    assert.deepEqual([seen.asks, seen.titles.sort()], [0, ["200 busy", "200 refused"]]);
    assert.deepEqual(
      seen.errors.sort(),
      [403, 429].map((status) => `Request blocked - received ${status} status code.`),
    );
  });

  test("a wrong argument is refused by name", () => {
    assert.throws(() => gateCrawler(crawlerWith({})), /takes the options, not the crawler/);
    assert.throws(() => gateCrawler({}, { timeout: 5 }), /"timeout"/);
  });
});
