import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { createGate, externalResolver, humanHandoff, visionCheck } from "captcha-gate";
import { handlerContext } from "../support/handler-context.mjs";
import { watchTerminal } from "../support/terminal.mjs";

const helpers = [
  ["humanHandoff", (options) => humanHandoff({ notify() {}, ...options }), "human"],
  ["externalResolver", (options) => externalResolver(() => "a token", options), "customer_system"],
  ["visionCheck", (options) => visionCheck(() => "gone", options), "customer_system"],
];

for (const [name, make, handledBy] of helpers) {
  test(`${name} takes the common options, and refuses wrong ones at once`, async () => {
    assert.equal((await make({ handledBy: undefined })(handlerContext())).handledBy, handledBy);
    const options = { message: "Help", handledBy: "unknown", timeoutMs: 5, pollMs: 6 };
    const { verify: _, ...resolution } = await make(options)(handlerContext());
    assert.deepEqual(resolution, { action: "wait_until_cleared", ...options });
    for (const wrong of [{ message: 1 }, { handledBy: "me" }, { timeoutMs: NaN }, { pollMs: 0 }, { timeout: 5 }]) {
      assert.throws(() => make(wrong), new RegExp(`${name}: .*"${Object.keys(wrong)}"`));
    }
  });
}

test("the terminal notice has the page, provider, live view and time left, and says when the wait ends", async (t) => {
  const printed = watchTerminal(t).notices;
  const context = handlerContext({
    url: "https://shop.test/pay%d0?token=1#top",
    liveSessionUrl: "https://live.test/?jwt=1&b=2",
    bringToFront: t.mock.fn(() => new Promise(() => {})),
  });
  await humanHandoff({ timeoutMs: 90_000 })(context);
  await settle();
  assert.equal(printed.length, 1);
  assert.deepEqual(printed[0].split("\n").slice(1), [
    "  Page:      https://shop.test/pay%d0",
    "  Provider:  altcha",
    "  Live view: https://live.test/?jwt=1&b=2",
    "  Time left: 1 min 30 s",
  ]);
  assert.equal(context.bringToFront.mock.callCount(), 1);
  context.end("timeout");
  await settle();
  assert.deepEqual(printed.slice(1), ["[captcha-gate] The wait at https://shop.test/pay%d0 has ended: time ran out."]);
});

test("page text stays text in both notices", async () => {
  const hostile = "\x1b]8;;x\x07\x1b[2J\x9b\r\n\u2028\u202e\ud800<!channel>@everyone`*[a](b)|&lt;";
  for (const url of [`https://shop.test/${hostile}`, hostile, `data:text/html,${hostile}`, "x".repeat(1e6)]) {
    const notices = await noticesOf({ url, captcha: { provider: hostile } });
    assert.deepEqual(
      notices.map(({ text }) => text.split("\n").length),
      [4, 1],
    );
    for (const { text, url, provider } of notices) {
      assert.doesNotMatch(text + url + provider, /[^\n -~]|[<>@`*[\]|&]/);
      assert.ok(text.length < 1000);
    }
  }
});

/** Both notices of a wait that ends with `end`. */
async function noticesOf(fields, end = "cleared") {
  const notices = [];
  const context = handlerContext(fields);
  await humanHandoff({ notify: (notice) => notices.push(notice) })(context);
  context.end(end);
  await settle();
  return notices;
}

test("each end that the core knows has words of its own, and only an abort is told as one", async () => {
  const union = readFileSync(new URL("../../pkg-template/generated/EpisodeEnd.ts", import.meta.url), "utf8");
  const ends = [...union.matchAll(/"(\w+)"/g)].map(([, end]) => end);
  const reasons = new Set();
  for (const end of ends) {
    const [, { text }] = await noticesOf({}, end);
    reasons.add(text.match(/has ended: (.+)/)[1]);
    assert.equal(text.includes("aborted"), end === "aborted", text);
    assert.equal(text.includes("resumes"), end === "cleared", text);
  }
  assert.ok(ends.includes("aborted"));
  assert.equal(reasons.size, ends.length);
});

test("the end is told after a slow first notice, and its failure goes nowhere", async () => {
  const context = handlerContext();
  const told = [];
  await humanHandoff({
    async notify({ type }) {
      context.end("cleared");
      if (type === "needed") await settle();
      told.push(type);
      if (type === "ended") throw new Error("chat is down");
    },
  })(context);
  await settle();
  assert.deepEqual(told, ["needed", "ended"]);
});

function gateOnWidget(t, handler, { page, ...options } = {}) {
  const probe = () => ({ widgets: ["hcaptcha"] });
  const gate = createGate({ page: { probe, ...page }, policy: "callback", handler, pollMs: 10, ...options });
  t.after(() => gate.close());
  return gate;
}

test("a notice that nobody got passes the episode down the chain", async (t) => {
  const notify = t.mock.fn(() => Promise.reject(new Error("chat is down")));
  const verdict = await gateOnWidget(t, [humanHandoff({ notify }), "abort"]).check();
  assert.deepEqual([verdict.decision, notify.mock.callCount()], ["abort", 1]);
});

test("a resolver's word is not clearance", async (t) => {
  const resolver = externalResolver(() => ({ solved: true }), { timeoutMs: 50 });
  assert.equal((await gateOnWidget(t, resolver).check()).reasonCode, "captcha_wait_timeout");
});

/** The DOM shows a captcha once, and is blind to it from the first screenshot on. */
function fadingPage() {
  let widgets = ["hcaptcha"];
  return {
    probe: () => ({ widgets }),
    async screenshot() {
      widgets = [];
      return Uint8Array.of(1);
    },
  };
}

test("visionCheck holds through showing, unsure, nonsense and a throw, and clears on gone", async (t) => {
  const answers = [() => "showing", () => "unsure", () => true, assert.fail, () => "gone"];
  const times = [];
  const judge = (png) => {
    assert.deepEqual(png, Uint8Array.of(1));
    return answers[times.push(performance.now()) - 1]();
  };
  const verdict = await gateOnWidget(t, visionCheck(judge, { pollMs: 50 }), { page: fadingPage() }).check();
  assert.deepEqual([verdict.decision, times.length], ["allow", 5]);
  assert.ok(verdict.heldMs >= 4 * 50);
});

test("a judge can't clear a captcha that the DOM still shows", async (t) => {
  const judge = t.mock.fn(() => "gone");
  const page = { screenshot: async () => Uint8Array.of(1) };
  const verdict = await gateOnWidget(t, visionCheck(judge, { pollMs: 10, timeoutMs: 300 }), { page }).check();
  assert.equal(verdict.reasonCode, "captcha_wait_timeout");
  assert.ok(judge.mock.callCount() > 0);
});

test("with no screenshot the judge is not asked", async (t) => {
  const judge = t.mock.fn();
  const context = handlerContext();
  await assert.rejects(visionCheck(judge)(context).verify(context.signal), /no screenshot/);
  assert.equal(judge.mock.callCount(), 0);
});
