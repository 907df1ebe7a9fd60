// The probe where it has no driver of its own: as a script in the page, and as source beside a remote browser.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import Kernel from "@onkernel/sdk";
import { kernelPage } from "captcha-gate/kernel";
import { build } from "esbuild";
import { kernelStandIn } from "../support/kernel.mjs";
import { ARTICLE, frame, probedPage, RECAPTCHA } from "../support/probed-page.mjs";
import { sighting } from "../support/sighting.mjs";
import { assertRelations, PAGES } from "../support/target-pages.mjs";

describe("hosts", () => {
  const suite = probedPage("Playwright");
  let kernel;
  let server;
  let bundle;
  before(async () => {
    server = await kernelStandIn({ page: () => suite.page });
    kernel = kernelPage(new Kernel(server.clientOptions), server.sessionId);
    const contents = 'import { inPage } from "captcha-gate/in-page"; window.adapter = inPage(); window.kept = {}';
    const stdin = { contents, resolveDir: import.meta.dirname };
    bundle = (await build({ stdin, bundle: true, write: false })).outputFiles[0].text;
  });
  after(() => server.close());

  const signal = new AbortController().signal;
  const HOSTS = {
    Kernel: {
      probe: (targets) => kernel.probe(signal, undefined, { targets }),
      showCaptcha: (widget) => kernel.showCaptcha(undefined, undefined, widget),
      restoreTarget: (target) => kernel.restoreTarget(target),
    },
    // Equal targets become one object in the page, as those of a held call are.
    "in the page": {
      install: () => suite.page.evaluate(bundle),
      probe: (targets) =>
        suite.page.evaluate((given) => {
          const same = (target) => (kept[JSON.stringify(target)] ??= target);
          return adapter.probe(undefined, undefined, { targets: given.map(same) });
        }, targets),
      showCaptcha: (widget) => suite.page.evaluate((own) => adapter.showCaptcha(undefined, undefined, own), widget),
      restoreTarget: (target) =>
        suite.page.evaluate((given) => adapter.restoreTarget(kept[JSON.stringify(given)]), target),
    },
  };

  test("Kernel: a page's own Map hides nothing", async () => {
    await suite.show(`<script>var Map = {}</script><form><input>${RECAPTCHA}</form>`);
    assert.equal(sighting(await HOSTS.Kernel.probe([])).detection.kind, "widget");
  });

  for (const [name, host] of Object.entries(HOSTS)) {
    const look = async (targets = []) => sighting(await host.probe(targets));
    async function show(...page) {
      await suite.show(...page);
      await host.install?.();
    }

    test(`${name}: each target stands to its widget as it does with a driver`, async () => {
      for (const [html, cases] of Object.values(PAGES)) {
        await show(html);
        await assertRelations(cases, look);
      }
    });

    test(`${name}: the status comes from the page's navigation timing`, async () => {
      await show("<p>Not so fast", { status: 429 });
      const { kind, reason } = (await look()).detection;
      assert.deepEqual([kind, reason], ["blocked", "rate_limit"]);
    });

    test(`${name}: a widget in a frame is shown, and the focus and the scrolling are put back`, async () => {
      const { page } = suite;
      const form = suite.host(`<form><input id="email"><button>Go</button>${ARTICLE}${RECAPTCHA}</form>`);
      await show(`${frame(form, 'width="600" height="400" style="position:absolute;top:0;left:0"')}${ARTICLE}`);
      const inner = page.frames()[1];
      await inner.focus("#email");
      const { x, y } = await inner.locator("button").boundingBox();
      const targets = [{ focused: true, key: "Enter" }, { point: { x: x + 5, y: y + 5 } }];
      const [widget] = (await look(targets)).widgets;
      assert.equal(widget.inView, false);

      await host.showCaptcha(widget.element);
      await inner.focus("iframe");
      const shown = await look(targets);
      assert.deepEqual([shown.widgets[0].inView, shown.targets], [true, [["sends"], ["sends"]]]);

      for (const target of targets) await host.restoreTarget(target);
      assert.deepEqual(await inner.evaluate(() => [document.activeElement.id, window.scrollY]), ["email", 0]);
    });
  }
});
