import assert from "node:assert/strict";
import { test } from "node:test";
import { createGate, externalResolver } from "captcha-gate";
import { Webhook } from "standardwebhooks";
import { handlerContext } from "../support/handler-context.mjs";
import { until } from "../support/sources.mjs";
import { secretOf, webhookEndpoint } from "../support/webhook.mjs";

const post = ({ url, secret }, options, context = handlerContext()) =>
  externalResolver(`${url}/hook?key=hidden`, { secret, retryDelayMs: 1, ...options })(context);
const always = (status, headers) => (response) => response.writeHead(status, headers).end();

test("the payload is the handler's context, and the answer is ignored", async (t) => {
  const endpoint = await webhookEndpoint(t, (response) => response.end('{"action":"abort","solved":true}'));
  const fields = {
    runId: "run",
    stepIndex: 3,
    stepId: "pay",
    liveSessionUrl: "https://live.test/1",
    meta: { né: "☃" },
  };
  const context = handlerContext({ ...fields, screenshot: async () => Uint8Array.of(0, 255, 128) });
  const resolution = await post(endpoint, { screenshot: true, headers: { "X-Team": "a", "Webhook-Id": "x" } }, context);
  assert.deepEqual(resolution, { action: "wait_until_cleared", handledBy: "customer_system" });
  const [{ payload, headers }] = endpoint.requests;
  const { episodeId, url, captcha, timeLeftMs } = context;
  assert.deepEqual(payload.data, { episodeId, url, captcha, timeLeftMs, ...fields, screenshot: "AP+A" });
  assert.deepEqual([payload.type, headers["webhook-id"], headers["x-team"]], ["captcha.detected", episodeId, "a"]);
});

test("two resolvers in one chain send different ids, so a shared receiver sees the escalation", async (t) => {
  const { url, secret, requests } = await webhookEndpoint(t, (response, count) =>
    always(count > 1 ? 200 : 410)(response),
  );
  const handler = ["first", "second"].map((message) => externalResolver(url, { secret, message }));
  const gate = createGate({ page: () => ({ widgets: requests.length < 2 ? ["altcha"] : [] }), handler, pollMs: 10 });
  t.after(() => gate.close());
  assert.equal((await gate.check()).decision, "allow");
  const [first, second] = requests.map(({ headers, payload }) => ({ id: headers["webhook-id"], ...payload.data }));
  assert.deepEqual([first.id, first.message, second.message], [second.episodeId, "first", "second"]);
  assert.notEqual(second.id, first.id);
  assert.match(second.id, /^[\w-]+$/);
});

test("a restored gate does not reuse the id that another process may have sent", async (t) => {
  const endpoint = await webhookEndpoint(t);
  await post(endpoint, {}, handlerContext({ episodeId: "from-a-snapshot", restored: true }));
  assert.notEqual(endpoint.requests[0].headers["webhook-id"], "from-a-snapshot");
});

test("the end of a wait is reported only on request, signed, retried and under an id of its own", async (t) => {
  const endpoint = await webhookEndpoint(t, (response, count) => always(count === 3 ? 503 : 200)(response));
  for (const reportEnd of [undefined, true]) {
    const context = handlerContext({ episodeId: `end-${reportEnd}`, runId: "run" });
    await post(endpoint, { reportEnd }, context);
    context.end("timeout");
  }
  await until(() => endpoint.requests.length === 4);
  const [, detected, ...ended] = endpoint.requests;
  for (const { payload, headers } of ended) {
    assert.equal(payload.type, "captcha.ended");
    assert.deepEqual(payload.data, { episodeId: "end-true", runId: "run", end: "timeout" });
    assert.notEqual(headers["webhook-id"], detected.headers["webhook-id"]);
  }
});

test("a key under 24 bytes is refused, without being quoted", () => {
  const ofBytes = (length) => `whsec_${Buffer.alloc(length, "k").toString("base64")}`;
  externalResolver("https://hooks.test/", { secret: ofBytes(24) });
  assert.throws(
    () => externalResolver("https://hooks.test/", { secret: [ofBytes(32), ofBytes(23)] }),
    ({ message }) => message.includes("24 bytes") && !message.includes("a2tr"),
  );
});

test("every secret of a rotation verifies, and no other", async (t) => {
  const endpoint = await webhookEndpoint(t);
  await post(endpoint, { secret: [secretOf("next"), endpoint.secret] });
  const [{ body, headers, payload }] = endpoint.requests;
  assert.deepEqual(new Webhook(secretOf("next")).verify(body, headers), payload);
  assert.throws(() => new Webhook(secretOf("other")).verify(body, headers));
});

test("a cut socket, a 500 and a 429 are retried with one id and one body, backing off", async (t) => {
  const answers = [(response) => response.destroy(), always(500), always(429), always(204)];
  const endpoint = await webhookEndpoint(t, (response, count) => answers[count - 1](response));
  await post(endpoint, { retryDelayMs: 40 });
  const { requests } = endpoint;
  assert.equal(requests.length, 4);
  assert.equal(new Set(requests.map(({ headers, body }) => headers["webhook-id"] + body)).size, 1);
  assert.ok(requests[3].at - requests[2].at >= 110);
});

test("Retry-After is waited for", async (t) => {
  const endpoint = await webhookEndpoint(t, (response, count) =>
    always(count > 1 ? 200 : 503, { "retry-after": "1" })(response),
  );
  await post(endpoint);
  assert.ok(endpoint.requests[1].at - endpoint.requests[0].at >= 990);
});

for (const [name, answer, attempts, cause] of [
  ["a 400", always(400), 1, "HTTP 400"],
  ["a redirect", always(307, { location: "/elsewhere" }), 1, "HTTP 307"],
  ["a lasting 502 with a nonsense Retry-After", always(502, { "retry-after": "soon" }), 5, "HTTP 502"],
  ["a Retry-After past the deadline", always(429, { "retry-after": "3600" }), 1, "HTTP 429"],
  [
    "a date past the deadline",
    always(503, { "retry-after": new Date(Date.now() + 3.6e6).toUTCString() }),
    1,
    "HTTP 503",
  ],
]) {
  test(`${name} fails the handler on attempt ${attempts}, without naming the URL`, async (t) => {
    const endpoint = await webhookEndpoint(t, answer);
    const message = `externalResolver: the webhook failed on attempt ${attempts}: ${cause}`;
    await assert.rejects(post(endpoint), { message });
    assert.equal(endpoint.requests.length, attempts);
  });
}

test("a silent endpoint is given up on", async (t) => {
  const endpoint = await webhookEndpoint(t, () => {});
  await assert.rejects(post(endpoint, { attemptTimeoutMs: 20, maxAttempts: 2 }), /attempt 2: no answer in 20 ms/);
});

for (const [during, answer] of [
  ["a request", () => {}],
  ["a backoff", always(503, { "retry-after": "100" })],
]) {
  test(`the end of the episode stops ${during}`, async (t) => {
    const context = handlerContext();
    const endpoint = await webhookEndpoint(t, (response) => {
      answer(response);
      setTimeout(context.end, 50, "cleared");
    });
    await assert.rejects(post(endpoint, {}, context), (reason) => reason === "cleared");
    assert.equal(endpoint.requests.length, 1);
  });
}

test("wrong options throw at once, and quote no secret", () => {
  const [url, secret] = ["https://hooks.test/", secretOf("a")];
  for (const [target, options, message] of [
    [url, undefined, /needs the option "secret"/],
    [url, { secret: [] }, /needs the option "secret"/],
    [url, { secret: "whsec_hidden!" }, /option "secret" takes/],
    [url, { secret, maxAttempts: 0 }, /"maxAttempts" takes/],
    [url, { secret, headers: { authorization: "hidden\nx" } }, /"headers" takes/],
    ["ftp://hooks.test/hidden", { secret }, /http or https URL/],
    ["https://me:hidden@hooks.test/", { secret }, /credentials/],
    [() => {}, { secret }, /unknown option "secret"/],
  ]) {
    const fits = (error) => message.test(error.message) && !error.message.includes("hidden");
    assert.throws(() => externalResolver(target, options), fits);
  }
});
