// What is left of a page's address where it leaves the gate.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createGate, externalResolver, humanHandoff } from "captcha-gate";
import { webhookEndpoint } from "../support/webhook.mjs";

/** Meets a captcha at `url`, which is gone once `handler` has returned. */
async function meet(url, handler) {
  let widgets = ["altcha"];
  async function once(context) {
    await handler(context);
    widgets = [];
  }
  const gate = createGate({ page: () => ({ widgets, url }), handler: once, pollMs: 5 });
  assert.equal((await gate.check()).decision, "allow");
  gate.close();
}

test("a notice has the address without its secrets", async () => {
  for (const [url, shown] of [
    ["https://me:pw@shop.test/pay?token=1#top", /^https:\/\/shop.test\/pay$/],
    ["https://shop.test/cart;v=1;jsessionid=hidden/pay", /^https:\/\/shop.test\/cart$/],
    ["https://shop.test/reset-password/hunter", /^https:\/\/shop.test\/reset-password\/masked-\w{4}$/],
    ["https://shop.test/u/ada%40example.com/edit", /^https:\/\/shop.test\/u\/masked-\w{4}\/edit$/],
  ]) {
    const notices = [];
    await meet(url, humanHandoff({ notify: (notice) => notices.push(notice) }));
    assert.match(notices[0].url, shown);
    assert.equal(notices[0].context.url, url);
  }
});

test("a webhook posts the whole address only with fullUrl", async (t) => {
  const { url, secret, requests } = await webhookEndpoint(t, (response) => response.end());
  const whole = "https://shop.test/invite/0b9d5c1e-7a42-4f6b-9c3d-5e1f00c4a7d2?session=1";
  for (const fullUrl of [undefined, true]) await meet(whole, externalResolver(url, { secret, fullUrl }));
  assert.match(requests[0].payload.data.url, /^https:\/\/shop.test\/invite\/masked-\w{4}$/);
  assert.equal(requests[1].payload.data.url, whole);
});

test("two masked addresses are still two pages, also after a restore from a snapshot that has them whole", async () => {
  let url = "https://shop.test/invite/first";
  const options = { page: () => ({ widgets: ["altcha"], url }), policy: "abort", allowedHosts: ["shop.test"] };
  const first = createGate({ ...options, policy: "wait" });
  await first.check();
  first.dismiss();
  const stored = JSON.stringify(first.snapshot()).replace(/masked-\w{4}/g, "first");
  assert.match(stored, /invite\/first/);
  const gate = createGate({ ...options, restore: JSON.parse(stored) });
  assert.doesNotMatch(JSON.stringify(gate.snapshot()), /invite\/first/);
  assert.equal((await gate.check()).decision, "allow");
  url = "https://shop.test/invite/second";
  assert.equal((await gate.check()).decision, "abort");
});
