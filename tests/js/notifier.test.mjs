// The URL notifier, against loopback stand-ins for ntfy, Slack, Telegram and Discord.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { humanHandoff, urlNotifier } from "captcha-gate";
import { handlerContext } from "../support/handler-context.mjs";
import { serve } from "../support/server.mjs";
import { until } from "../support/sources.mjs";

const liveSessionUrl = "https://live.test/view?session=1&jwt=2";

/** Answers with `statuses` in turn, and then with 200. */
async function receiver(t, ...statuses) {
  const posts = [];
  const { url, close } = await serve(async (request, response) => {
    posts.push({ headers: request.headers, body: await text(request) });
    response.writeHead(statuses.shift() ?? 200).end();
  });
  t.after(close);
  return { url: `${url}/hidden-topic`, posts };
}

test("both notices are posted as plain text, with retries, and the first opens the link when tapped", async (t) => {
  const { url, posts } = await receiver(t, 503, 429, 200, 500);
  const context = handlerContext({ liveSessionUrl, runId: "nächtlicher Import" });
  await humanHandoff({ notify: urlNotifier(url, { retryDelayMs: 1, headers: { authorization: "Bearer a" } }) })(
    context,
  );
  context.end("cleared");
  await until(() => posts.length === 5);
  const [needed, ended] = [posts[2], posts[4]];
  assert.match(needed.body, /^A captcha needs you.*Run: +nächtlicher Import\n.*session=1&jwt=2/s);
  assert.deepEqual(
    [needed.headers["content-type"], needed.headers.click, needed.headers.authorization],
    ["text/plain; charset=utf-8", liveSessionUrl, "Bearer a"],
  );
  assert.match(ended.body, /^The wait of run nächtlicher Import at \S+ has ended/);
  assert.equal(ended.headers.click, undefined);
});

test("Slack gets its JSON form, with markup and previews off", async (t) => {
  const { url, posts } = await receiver(t);
  const notify = urlNotifier(url, { format: "slack" });
  await humanHandoff({ notify, message: "<!channel>" })(handlerContext({ liveSessionUrl }));
  const { text, ...flags } = JSON.parse(posts[0].body);
  assert.match(text, /^&lt;!channel&gt;\n.*session=1&amp;jwt=2/s);
  assert.deepEqual(flags, { mrkdwn: false, unfurl_links: false, unfurl_media: false });
});

test("a notice that can't be delivered fails the handler, without naming the URL", async (t) => {
  const { url } = await receiver(t, 403);
  await assert.rejects(humanHandoff({ notify: urlNotifier(url) })(handlerContext()), {
    message: "urlNotifier: the webhook failed on attempt 1: HTTP 403",
  });
});

test("wrong arguments throw at once", () => {
  assert.throws(() => urlNotifier("ntfy.test/topic"), /http or https URL/);
  assert.throws(() => urlNotifier("https://me:pw@ntfy.test/"), /credentials/);
  assert.throws(() => urlNotifier("https://ntfy.test/", { format: "xml" }), /"format" takes/);
  assert.throws(() => humanHandoff({ view: Promise.resolve() }), /"view" takes a desk: await/);
});

const TELEGRAM = "/bot1:token/sendMessage?chat_id=-100";

for (const [format, path, tooSoon, length, textField, fixed] of [
  [
    "telegram",
    TELEGRAM,
    { ok: false, error_code: 429, parameters: { retry_after: 1 } },
    4096,
    "text",
    { chat_id: "-100", link_preview_options: { is_disabled: true } },
  ],
  [
    "discord",
    "/api/webhooks/1/token",
    { message: "You are being rate limited.", retry_after: 0.75, global: false },
    2000,
    "content",
    { flags: 4, allowed_mentions: { parse: [] } },
  ],
]) {
  test(`${format}: previews and mentions are off, a long message keeps its link, and a 429's wait is kept`, async (t) => {
    const posts = [];
    const { url, close } = await serve(async (request, response) => {
      posts.push({ path: request.url, body: JSON.parse(await text(request)), at: performance.now() });
      if (posts.length === 1) response.writeHead(429).end(JSON.stringify(tooSoon));
      else response.end("{}");
    });
    t.after(close);
    const notify = urlNotifier(url + path, { format, retryDelayMs: 1 });
    await humanHandoff({ notify, message: `@everyone ${"x".repeat(5000)}` })(handlerContext({ liveSessionUrl }));
    const { [textField]: sent, ...rest } = posts[1].body;
    assert.deepEqual([rest, sent.length, sent.includes(liveSessionUrl)], [fixed, length, true]);
    if (format === "discord") assert.equal(posts[1].path, `${path}?wait=true`);
    else assert.doesNotMatch(sent, /@\w/);
    assert.ok(posts[1].at - posts[0].at > 700);
  });
}

test("a service's own host chooses its format", async (t) => {
  const fetched = t.mock.method(globalThis, "fetch", async () => new Response());
  for (const [url, key] of [
    [`https://api.telegram.org${TELEGRAM}`, "chat_id"],
    ["https://discord.com/api/webhooks/1/token", "allowed_mentions"],
    ["https://hooks.slack.com/services/1", "mrkdwn"],
  ]) {
    await humanHandoff({ notify: urlNotifier(url) })(handlerContext());
    assert.ok(key in JSON.parse(fetched.mock.calls.at(-1).arguments[1].body), url);
  }
  assert.throws(() => urlNotifier("https://api.telegram.org/bot1:token/sendMessage"), /chat_id/);
});

test("an endpoint that hangs on the news of the end gets one request, and the program ends", async (t) => {
  let requests = 0;
  const { url, close } = await serve((_, response) => ++requests === 1 && response.end());
  t.after(close);
  const program = `import { createGate, humanHandoff, urlNotifier } from "captcha-gate";
    const post = urlNotifier("${url}", { attemptTimeoutMs: 3_600_000 });
    const notify = (notice) => post(notice).then(() => setTimeout(() => gate.close(), 10));
    const gate = createGate({ page: () => ({ widgets: ["hcaptcha"] }), handler: humanHandoff({ notify }) });
    await gate.check();`;
  await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], { timeout: 25_000 });
  assert.equal(requests, 2);
});
