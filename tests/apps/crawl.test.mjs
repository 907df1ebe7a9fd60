// Crawls each application as its administrator. The probe must find a captcha only on the pages that have one.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { playwrightPage } from "captcha-gate/playwright";
import { launchPlaywright } from "../support/browser.mjs";
import { factsOf, sighting } from "../support/sighting.mjs";
import { startDjango, startIHateMoney, startMediaWiki } from "./servers.mjs";

/** For each application. `CRAWL_PAGES=400` makes a long crawl. */
const MAX_PAGES = Number(process.env.CRAWL_PAGES ?? 50);
const REAL_CAPTCHAS = "#id_captcha_1, input#captcha, input[name=wpCaptchaWord], input[name=captchaWord]";
const NOT_FOLLOWED = /logout|exit|feed|export|\/lang\/|action=raw|printable|Special:Random|api\.php|\.(json|csv)$/i;

async function send(page, path, fields, button) {
  await page.goto(path);
  for (const [selector, value] of Object.entries(fields)) await page.fill(selector, value);
  await Promise.all([page.waitForNavigation(), page.click(button)]);
}

const wiki = (title, more = "") => `/index.php?title=${title}${more}`;

/** `starts` are read first, and have the pages that speak of captchas and blocks. */
const APPLICATIONS = {
  Django: {
    start: startDjango,
    signIn: (page, { name, password }) =>
      send(page, "/admin/", { "#id_username": name, "#id_password": password }, "[type=submit]"),
    starts: ["/admin/", "/signup/", "/admin/auth/user/?q=captcha", "/admin/auth/user/?q=are+you+human"],
  },
  "I Hate Money": {
    start: startIHateMoney,
    signIn(page) {
      const project = { "#id": "captcha", "#name": "Captcha", "#password": "x", "#contact_email": "a@example.com" };
      return send(page, "/create", { ...project, "#captcha": "euro" }, "form.form-horizontal [type=submit]");
    },
    starts: ["/captcha/", "/", "/dashboard", "/authenticate"],
  },
  MediaWiki: {
    start: startMediaWiki,
    signIn: (page, { name, password }) =>
      send(page, wiki("Special:UserLogin"), { "#wpName1": name, "#wpPassword1": password }, "#wpLoginAttempt"),
    starts: [
      wiki("Special:Captcha/help"),
      ...["captcha", "are+you+a+robot", "access+denied", "you+have+been+blocked", "too+many+requests"].map((words) =>
        wiki("Special:Search", `&search=${words}`),
      ),
      ...[
        "Blockedtext",
        "Autoblockedtext",
        "Actionthrottledtext",
        "Captcha-edit",
        "Captchahelp-text",
        "Proxyblockreason",
      ]
        .map((message) => wiki(`MediaWiki:${message}`))
        .flatMap((path) => [path, `${path}&action=edit&preview=yes`]),
      wiki("Special:AllMessages", "&prefix=captcha"),
      wiki("Special:Block"),
      wiki("Captcha"),
      wiki("Captcha", "&action=edit"),
      wiki("Special:SpecialPages"),
    ],
  },
};

/** Addresses that differ only in their figures, or in the values of most parameters, lead to the same kind of page. */
function kindOf(address) {
  const { pathname, searchParams } = new URL(address);
  const parts = [pathname, searchParams.get("title")?.split("/")[0], searchParams.get("action")];
  return [...parts, ...searchParams.keys()].join(" ").replace(/\d+/g, "");
}

const browser = await launchPlaywright();
after(() => browser.close());

describe("no false holds", { concurrency: true }, () => {
  for (const [name, { start, signIn, starts }] of Object.entries(APPLICATIONS)) {
    test(name, async (t) => {
      const app = await start();
      const page = await browser.newPage({ baseURL: app.url });
      t.after(() => page.close().then(app.close));
      page.setDefaultTimeout(0);
      const adapter = playwrightPage(page);
      await signIn(page, app.admin);

      const queue = starts.map((path) => app.url + path);
      const known = new Set(queue.map(kindOf));
      const wrong = [];
      for (const address of queue) {
        await page.goto(address);
        const { detection } = sighting(await factsOf(adapter));
        const expected = (await page.locator(REAL_CAPTCHAS).first().isVisible()) ? "widget" : "none";
        if (detection.kind !== expected) wrong.push(`${address} is ${expected}, not ${JSON.stringify(detection)}`);

        for (const link of await page.$$eval("a[href]", (links) => links.map(({ href }) => href.split("#")[0]))) {
          if (!link.startsWith(`${app.url}/`) || NOT_FOLLOWED.test(link) || known.has(kindOf(link))) continue;
          known.add(kindOf(link));
          if (queue.length < MAX_PAGES) queue.push(link);
        }
      }
      t.diagnostic(`${queue.length} pages`);
      assert.deepEqual(wrong, []);
      assert(queue.length > starts.length + 5, "the crawl found hardly any links");
    });
  }
});
