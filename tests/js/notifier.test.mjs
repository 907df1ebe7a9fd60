// The URL notifier, against loopback stand-ins for ntfy and Slack.
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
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
