// Which tab and document the probe read, how ready that was, and what it was served with.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createGate, detectResponse } from "captcha-gate";
import { ARTICLE, DRIVERS, frame, probedPage, RECAPTCHA, WALL } from "../support/probed-page.mjs";
import { factsOf, sighting, until } from "../support/sighting.mjs";

for (const driver of Object.keys(DRIVERS)) {
  describe(driver, () => {
    const suite = probedPage(driver);
    const kind = async (request) => (await suite.look(request)).detection.kind;

    /** A path that answers only when the test says so. */
    let slowPaths = 0;
    function slowPath() {
      const path = `/slow-${++slowPaths}`;
      return { path, asked: new Promise((resolve) => suite.site.app.all(path, (_, response) => resolve(response))) };
    }

    test("a document keeps its id through pushState, and not through a reload or document.write", async () => {
      const { page } = suite;
      const ids = [];
      const steps = [
        () => suite.show("<p>One<script>Math.random = () => 0.5</script>"),
        () => page.evaluate(() => history.pushState(null, "", "?two")),
        () => page.reload(),
        () => page.setContent("<p>Three"),
      ];
      for (const step of steps) {
        await step();
        ids.push((await suite.facts()).document);
      }
      assert.deepEqual(
        ids.map((id) => ids.indexOf(id)),
        [0, 0, 2, 3],
      );
    });

    test("a read that names its tab is not confused by others, and says when it has closed", async (t) => {
      const { adapter, page, context } = suite;
      await suite.show("<p>Start");
      const walled = await context.newPage();
      await walled.goto(suite.host(WALL));
      const tab = adapter.tabOf(walled);
      await page.evaluate(() => history.replaceState(null, "", "?moved"));
      assert.equal(adapter.tabOf(), tab);
      await page.bringToFront();
      assert.deepEqual([await kind({ tab }), await kind()], ["challenge", "none"]);
      assert.deepEqual([(await suite.facts({ tab })).tab, await adapter.page(tab)], [tab, walled]);
      assert.equal(adapter.tabOf(walled.mainFrame()), tab);
      assert.equal(adapter.tabOf(await walled.$("p")), tab);
      if (driver === "Playwright") assert.equal(adapter.tabOf(walled.locator("p")), tab);

      const otherContext = await suite.newContext();
      t.after(() => otherContext.close());
      const stranger = adapter.tabOf(await otherContext.newPage());
      assert.equal(new Set([tab, stranger, adapter.tabOf(page)]).size, 3);
      assert.equal((await suite.glance({ tab: stranger })).readiness, "blank");
      await walled.close();
      assert.equal((await suite.facts({ tab })).closed, true);
    });

    test("a tab can be named by its address, as a tool in another process tells it", async (t) => {
      const { adapter, page, context } = suite;
      const url = suite.host("<p>Twins");
      await page.goto(url);
      const twin = await context.newPage();
      t.after(() => twin.close());
      await twin.goto(url);
      const second = { url, nth: 1 };
      const named = [{ url, nth: 0 }, second, { url, nth: 2 }, { opener: true }].map(adapter.tabOf);
      assert.deepEqual(named, [adapter.tabOf(page), adapter.tabOf(twin), undefined, adapter.tabOf(page)]);
      await twin.goto(suite.host("<p>Moved on"));
      assert.equal(adapter.tabOf(second), adapter.tabOf(twin));
      assert.equal(suite.adapt(() => page).tabOf(second), undefined);
    });

    test("a browser that has gone closes its tabs", async () => {
      const browser = await DRIVERS[driver].launch();
      const adapter = suite.adapt(await browser.newPage());
      const tab = adapter.tabOf();
      await browser.close();
      assert.equal((await factsOf(adapter, { tab, targets: [] })).closed, true);
    });

    test("a page is loading from the click until a slow script in its head has run", async () => {
      const [next, script] = [slowPath(), slowPath()];
      await suite.show(`<form action="${next.path}" method="post"><button>Go</button></form>`);
      await suite.look();
      await suite.page.evaluate(() => document.querySelector("button").click());
      assert.equal((await suite.glance()).readiness, "loading");
      (await next.asked).send(`<script src="${script.path}"></script>${WALL}`);
      const scriptResponse = await script.asked;
      assert.equal((await suite.glance()).readiness, "loading");
      scriptResponse.type("js").send("");
      assert.equal(await kind(), "challenge");
    });

    test("a navigation that comes to nothing leaves the page as it was", async () => {
      const { path, asked } = slowPath();
      await suite.show(`${WALL}<a href="${path}">Download</a>`);
      await suite.page.evaluate(() => document.querySelector("a").click());
      (await asked).sendStatus(204);
      assert.equal(await kind(), "challenge");
    });

    test("the browser's error page is told as that", async () => {
      await suite.page.goto("http://nowhere.test/").catch(() => {});
      await until(async () => (await suite.glance()).readiness === "error_page");
    });

    test("an open dialog gives the last reading at once", async () => {
      const { page } = suite;
      await suite.show(WALL);
      await suite.look();
      const opened = new Promise((resolve) => page.once("dialog", resolve));
      await page.evaluate(() => void setTimeout(() => alert("Hello")));
      const dialog = await opened;
      const { detection, readiness } = await suite.glance();
      assert.deepEqual([detection.kind, readiness], ["challenge", "partial"]);
      await dialog.dismiss();
      assert.equal(await kind(), "challenge");
    });

    test("a page's own globals and names hide nothing", async () => {
      const names =
        "matches parentElement parentNode localName firstChild nextSibling shadowRoot children getAttribute nodeType ownerDocument getBoundingClientRect querySelectorAll assignedSlot checkVisibility";
      const documentNames =
        "querySelectorAll createTreeWalker body documentElement defaultView title readyState elementFromPoint contentType";
      const named = (list, tag) =>
        list
          .split(" ")
          .map((name) => `<${tag} name="${name}">`)
          .join("");
      for (const trouble of [
        "<script>function Map(){} function Set(){} function WeakMap(){} function Node(){} function Element(){} JSON = {}</script>",
        "<script>Promise = Symbol = Reflect = Proxy = MutationObserver = performance = null; Object.prototype.toJSON = () => 1</script>",
        "<script>Map = undefined; eval = () => {}</script>",
        "<script>var Map = {}, Set = {}, innerWidth = 0, innerHeight = 0, scrollY = -999, scrollX = -999</script>",
        "<script>Object.prototype.extra = 1; Array.prototype.extra = 1; Array.from = () => []</script>",
        named(documentNames, "img"),
      ]) {
        await suite.show(`${trouble}<form>${named(names, "input")}${RECAPTCHA}</form>`);
        const { widgets } = await suite.glance();
        assert.deepEqual(
          widgets.map(({ provider, inView }) => [provider, inView]),
          [["recaptcha", true]],
          trouble,
        );
      }
    });

    test("a page's own Map hides neither a target nor a frame", async () => {
      const ownMap = "<script>function Map(options) { this.zoom = options.zoom }</script>";
      const form = `<form><input>${RECAPTCHA}<button id="send">Go</button></form>`;
      await suite.show(`${ownMap}<a href="/">Home</a>${ARTICLE}${form}`);
      const targets = [{ element: "a" }, { element: "#send" }];
      assert.deepEqual((await suite.look({ targets })).targets, [["elsewhere"], ["sends"]]);
      for (const [outer, inner] of [
        [ownMap, ""],
        ["", ownMap],
        [ownMap, ownMap],
      ]) {
        await suite.show(`${outer}<p>Shop${frame(suite.host(inner + form), 'width="600" height="300"')}`);
        assert.equal(await kind(), "widget");
      }
    });

    test("a page that is only a frame is loading until that has come", async () => {
      const { path, asked } = slowPath();
      const shown = suite.show(frame(path));
      const response = await asked;
      await until(async () => (await suite.facts()).url === suite.page.url());
      assert.equal((await suite.glance()).readiness, "loading");
      response.send(WALL);
      await shown;
      assert.equal(await kind(), "challenge");
    });

    test("a rate limit with no body is told, though the browser shows its own error page", async () => {
      suite.site.app.get("/limited", (_, response) => response.status(429).set("retry-after", "9").end());
      await suite.page.goto(`${suite.site.url}/limited`).catch(() => {});
      await until(async () => (await suite.glance()).detection.retryAfterMs === 9000, 300);
    });

    test("a wall that is drawn in a frame of another site is seen", async () => {
      await suite.show(`<p>News</p>${frame(suite.abroad(suite.host("<p>Advert")))}`);
      assert.equal(await kind(), "none");
      await suite.page.frames()[1].evaluate((wall) => document.body.insertAdjacentHTML("afterbegin", wall), WALL);
      assert.equal(await kind(), "challenge");
    });

    test("the watch reports a token that no event announces, a new frame's change and a navigation", async (t) => {
      const { page, adapter } = suite;
      await suite.show(`<form><input>${RECAPTCHA}</form>`);
      const stop = new AbortController();
      t.after(() => stop.abort());
      let latest;
      const changed = () =>
        suite.facts().then(
          (facts) => (latest = facts),
          () => {},
        );
      adapter.watch(changed, stop.signal);
      const told = (holds) => until(() => latest && holds(sighting(latest)));
      await told(({ widgets }) => widgets[0]?.solved === false);
      await page.evaluate(() => {
        document.querySelector("textarea").value = "token";
      });
      await told(({ widgets }) => widgets[0]?.solved);
      const late = `<p>Advert<script>setTimeout(() => document.body.innerHTML = '${WALL}', 300)</script>`;
      await page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), frame(suite.host(late)));
      await told(({ detection }) => detection.kind === "challenge");
      await suite.show("<p>Thanks");
      await told(({ detection, readiness }) => detection.kind === "none" && readiness === "read");
    });

    test("the watch passes over a countdown, and slows down on a page that never stops changing", async (t) => {
      const { page, adapter } = suite;
      await suite.show(`${WALL}<p id="clock">100</p><div id="spinner"><button>Wait</button></div>`);
      await suite.look();
      const stop = new AbortController();
      t.after(() => stop.abort());
      const changed = t.mock.fn();
      adapter.watch(changed, stop.signal);
      await until(() => changed.mock.callCount() === 1);
      const repeat = (change) =>
        page.evaluate(`(async () => {
          for (let step = 0; step < 100; step++) await new Promise((next) => setTimeout(next, 5, ${change}));
        })()`);
      await repeat("clock.textContent = 100 + step");
      assert.equal(changed.mock.callCount(), 1);
      const started = performance.now();
      await repeat("spinner.innerHTML += ''");
      // The pauses grow by 25 ms, so their number goes with the root of the time.
      const most = 16 + Math.sqrt((performance.now() - started) / 12);
      assert.ok(changed.mock.callCount() > 1 && changed.mock.callCount() < most, `${changed.mock.callCount()} times`);
    });

    // biome-ignore format: one case a line
    const RESPONSES = [
      ["<p>Un instant", { status: 403, headers: { "cf-mitigated": "challenge" } }, "challenge"],
      ["<p>Nope", { status: 403, headers: { "x-vercel-mitigated": "deny" } }, "blocked"],
      ["<p>Too many requests", { status: 429, headers: { "retry-after": "30" } }, "blocked"],
      ["<p>No such page", { status: 404 }, "none"],
      [ARTICLE, { headers: { server: "cloudflare" } }, "none"],
    ];
    test("the live gate and detectResponse agree", async () => {
      for (const [body, response, expected] of RESPONSES) {
        const url = suite.host(body, response);
        await suite.page.goto(url);
        const told = ({ kind, provider, reason, retryAfterMs }) => ({ kind, provider, reason, retryAfterMs });
        const live = told((await suite.look()).detection);
        assert.deepEqual(live, told(await detectResponse(await fetch(url))));
        assert.equal(live.kind, expected);
      }
    });

    test("an adapter that is attached late still has the status", async (t) => {
      const context = await suite.newContext();
      t.after(() => context.close());
      const page = await context.newPage();
      await page.goto(suite.host("<p>Slow down", { status: 429 }));
      assert.equal((await factsOf(suite.adapt(page))).response.status, 429);
    });

    test("a wall's response no longer counts once its scripts have replaced it", async () => {
      await suite.show(...RESPONSES[0]);
      assert.equal(await kind(), "challenge");
      await suite.page.evaluate(() => document.body.replaceChildren("Your orders"));
      assert.equal(await kind(), "none");
    });

    test("the page's own request, answered with a captcha, is told until it succeeds", async () => {
      let status = 403;
      const refusal = { url: "https://geo.captcha-delivery.com/captcha/?cid=1" };
      suite.site.app.get("/api", (_, response) => response.status(status).json(status === 403 ? refusal : {}));
      const request = () => suite.page.evaluate(() => fetch("/api").then((response) => response.text()));
      await suite.show("<p>Shop");
      await request();
      suite.site.app.post("/beacon", (_, response) => response.sendStatus(202));
      await suite.page.evaluate(async () => {
        for (let count = 0; count < 20; count++) await fetch(`/beacon?${count}`, { method: "POST" });
      });
      await until(async () => (await suite.look()).refusedRequest?.provider === "datadome");
      status = 200;
      await request();
      await until(async () => !(await suite.look()).refusedRequest);
    });

    test("no header's value reaches a trace or a snapshot", async () => {
      const headers = { "set-cookie": "id=s3cr3t", "x-request-id": "s3cr3t", "cf-mitigated": "challenge" };
      await suite.show("<p>Un instant", { status: 403, headers });
      const events = [];
      const gate = createGate({
        page: suite.adapter,
        policy: "abort",
        probeTimeoutMs: 60_000,
        onTrace: (event) => events.push(event),
      });
      assert.equal((await gate.check()).decision, "abort");
      assert.doesNotMatch(JSON.stringify([events, gate.snapshot()]), /s3cr3t/);
      gate.close();
      assert.doesNotMatch((await suite.facts()).response.headers, /cookie/);
    });
  });
}
