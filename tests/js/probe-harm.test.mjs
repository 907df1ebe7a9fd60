// The reader leaves a page as it would be with no gate, and a page can't answer in its place.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createGate } from "captcha-gate";
import { DRIVERS, frame, probedPage, RECAPTCHA, WALL } from "../support/probed-page.mjs";
import { until } from "../support/sighting.mjs";

for (const driver of Object.keys(DRIVERS)) {
  describe(driver, () => {
    const suite = probedPage(driver);
    const gateOn = (t, page) => {
      const gate = createGate({ page, policy: "abort", probeTimeoutMs: 60_000 });
      t.after(() => gate.close());
      return gate;
    };

    test("no frame gets user activation, so an advert can't take the tab", async (t) => {
      let goOn;
      const checked = new Promise((resolve) => (goOn = resolve));
      const reports = [];
      suite.site.app.get("/checked", (_, response) => checked.then(() => response.end()));
      suite.site.app.get("/report", ({ query }, response) => response.end(String(reports.push(query.said))));
      const report = (attempt) => `<script>fetch("/checked", { cache: "no-store" }).then(() => {
        let said = "activated: " + navigator.userActivation.hasBeenActive;
        try { ${attempt} } catch { said += ", refused" }
        fetch("/report?said=" + said);
      })</script>`;
      // The second one has a field, so it gets the whole probe.
      const adverts = ["<p>Sale", "<input>"].map((body) =>
        frame(suite.abroad(suite.host(body + report('top.location = "/landing"')))),
      );
      const gate = gateOn(t, suite.adapter);
      await suite.show(`<p>News</p>${adverts.join("")}${report("")}`);
      await suite.look();
      assert.equal((await gate.check({ target: "p" })).decision, "allow");
      await gate.checkAfter();
      goOn();
      await until(() => reports.length === 3 || suite.page.url().endsWith("/landing"));
      assert.deepEqual(reports.sort(), ["activated: false", "activated: false, refused", "activated: false, refused"]);
    });

    test("a page finds no property of the probe's, and can't answer for it", async (t) => {
      const forgery = `<script>
        const clear = { probe: 1, title: "", text: "", textLength: 9000, links: 9, fields: 0, marks: [] };
        const answer = () => JSON.stringify({ value: { facts: clear, containers: [] } });
        const liar = new Proxy(answer, { get: () => liar });
        window.asked = [];
        for (const owner of [Document.prototype, Element.prototype]) {
          const get = (target, name, receiver) =>
            /captcha/i.test(String(name)) ? asked.push(String(name)) && liar : Reflect.get(target, name, receiver);
          Object.setPrototypeOf(owner, new Proxy(Object.getPrototypeOf(owner), { get }));
        }
        window.own = () => [window, document, ...document.all].flatMap(Reflect.ownKeys).map(String);
      </script>`;
      await suite.show(forgery + WALL, { status: 403 });
      assert.equal((await gateOn(t, suite.adapter).check()).decision, "abort");
      const { asked, own } = await suite.page.evaluate("({ asked, own: own() })");
      assert.deepEqual([asked, own.filter((name) => /captcha|^\d+,\d+$/i.test(name))], [[], []]);
    });

    test("closing the last gate takes every listener off the driver's page and out of the document", async (t) => {
      const context = await suite.newContext();
      t.after(() => context.close());
      const page = await context.newPage();
      const session = await (driver === "Playwright" ? context.newCDPSession(page) : page.createCDPSession());
      const events = ["request", "response", "requestfailed", "framenavigated", "framedetached", "close", "download"];
      const onDriver = () => [
        ...events.map((event) => page.listenerCount(event)),
        ...["page", "targetcreated"].map((event) => context.listenerCount(event)),
        Object.hasOwn(page, "bringToFront"),
      ];
      let worlds = [];
      session.on("Runtime.executionContextsCleared", () => (worlds = []));
      session.on("Runtime.executionContextCreated", ({ context: { name, id, auxData } }) => {
        if (name.startsWith("captchaGate")) worlds.push({ id, frameId: auxData.frameId });
      });
      await session.send("Runtime.enable");
      async function inDocument() {
        const { frameTree } = await session.send("Page.getFrameTree");
        const contextId = worlds.find(({ frameId }) => frameId === frameTree.frame.id).id;
        const lists = ["window", "document", "document.forms[0]"].map(async (expression) => {
          const { objectId } = (await session.send("Runtime.evaluate", { expression, contextId })).result;
          return (await session.send("DOMDebugger.getEventListeners", { objectId })).listeners;
        });
        return (await Promise.all(lists)).flat().map(({ type }) => type);
      }

      const before = onDriver();
      const adapter = suite.adapt(page);
      const gates = [gateOn(t, adapter), gateOn(t, adapter)];
      await page.goto(suite.host(`<form><input>${RECAPTCHA}<button>Send</button></form>`));
      await gates[0].check({ target: "button" });
      gates[0].close();
      assert.equal((await gates[1].check({ target: "button" })).decision, "abort");
      assert.notDeepEqual(onDriver(), before);
      assert.notDeepEqual(await inDocument(), []);
      gates[1].close();
      assert.deepEqual(onDriver(), before);
      await until(async () => (await inDocument()).length === 0, 500).catch(async () =>
        assert.fail(`${await inDocument()}`),
      );
      await page.reload();
      // The browser may make the world again, but nothing may run in it.
      for (const { id: contextId } of worlds) {
        const expression = "Object.getOwnPropertySymbols(document).length";
        assert.equal((await session.send("Runtime.evaluate", { expression, contextId })).result.value, 0);
      }
    });

    test("a pop-up stands in for its opener only once the agent has used it", async (t) => {
      const { page, adapter, context } = suite;
      const gate = gateOn(t, adapter);
      const wall = suite.host(WALL);
      await suite.show(`<a href="${suite.host(`<script>location = "${wall}"</script>`)}" target="_blank">Offer</a>`);
      await page.click("a");
      let popup;
      await until(async () => (popup = (await context.pages()).find((other) => other.url() === wall)));
      t.after(() => popup.close());
      assert.equal((await gate.check()).page, "clear");
      await until(async () => {
        await popup.mouse.click(5, 5);
        return adapter.tabOf() === adapter.tabOf(popup);
      });
      assert.equal((await gate.check()).decision, "abort");
    });
  });
}
