// Each page of tests/corpus is served once to detectResponse and once to Chromium, and both must say the same.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { detect, detectResponse } from "captcha-gate";
import { playwrightPage } from "captcha-gate/playwright";
import { HOME_MADE, OTHER_FIELDS } from "../corpus/forms.mjs";
import { LOOK_ALIKES } from "../corpus/look-alikes.mjs";
import { WALLS } from "../corpus/walls.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { serve } from "../support/server.mjs";
import { factsOf, sighting } from "../support/sighting.mjs";

const PAGES = [...WALLS, ...LOOK_ALIKES, ...HOME_MADE, ...OTHER_FIELDS].map(
  ([name, expected, body, { status = 200, headers } = {}]) => ({
    name,
    expected,
    html: body.startsWith("{") ? body : `<!doctype html>${body}`,
    status,
    headers: { "content-type": "text/html; charset=utf-8", ...headers },
  }),
);

let browser;
let page;
let server;
let adapter;
before(async () => {
  server = await serve((request, response) => {
    const served = PAGES[/^\/pages\/(\d+)$/.exec(request.url)?.[1]];
    if (served) response.writeHead(served.status, served.headers);
    response.end(served?.html);
  });
  browser = await launchPlaywright();
  page = await browser.newPage();
  await page.route(/^https:/, (route) => route.fulfill({ contentType: "text/html", body: "<!-- a stand-in -->" }));
  adapter = playwrightPage(page);
});
after(async () => {
  await browser.close();
  await server.close();
});

const summary = ({ kind, provider, reason, retryAfterMs }) => ({ kind, provider, reason, retryAfterMs });

for (const [index, { name, expected, html, status, headers }] of PAGES.entries()) {
  test(name, async () => {
    const url = new URL(`/pages/${index}`, server.url).href;
    await page.goto(url);
    const found = {
      detect: summary(detect({ html, status, headers, url })),
      detectResponse: summary(await detectResponse(await fetch(url))),
      live: summary(sighting(await factsOf(adapter)).detection),
    };
    const wanted = summary(expected);
    assert.deepEqual(found, { detect: wanted, detectResponse: wanted, live: wanted });
    if (!html.includes("data-answer")) return;

    // The boxes that a person has to type in are the widgets' own, and no other is.
    const boxes = await page.$$eval("[data-answer]", (all) =>
      all.map((box) => Object.assign(box, { value: "7" }) && "typed"),
    );
    const { widgets } = sighting(await factsOf(adapter));
    assert.deepEqual(
      widgets.map(({ state }) => state),
      boxes,
    );
  });
}
