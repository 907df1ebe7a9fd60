// What `connectDesk` makes of an address that has no desk, and of one whose desk is down.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connectDesk } from "captcha-gate/desk";
import { closing, deskFor, SECRET, waitingAgent } from "../support/desk.mjs";
import { testOnBoth } from "../support/desk-hosts.mjs";
import { serve } from "../support/server.mjs";
import { until } from "../support/sources.mjs";

const PATH = "/a-private-path";
const AS_A_WORKER = { service: { fetch: (url, { headers, ...init }) => fetch(url, init) } };

/** Answers `atPage` at its own address, and `below` anywhere under it. */
async function answering(t, atPage, below) {
  const server = await closing(
    t,
    serve(({ url }, response) => response.writeHead(url === `${PATH}/` ? atPage : below, { location: "/" }).end()),
  );
  return server.url + PATH;
}

function assertNoDesk(url, options) {
  return assert.rejects(connectDesk(url, { secret: SECRET, ...options }), ({ message }) => {
    assert.match(message, /^connectDesk: there is no desk at this address/);
    return !message.includes(PATH) && !message.includes(SECRET);
  });
}

testOnBoth("a wrong path on a desk's host is refused at once", async (t) => {
  const { port } = await deskFor(t, { secret: SECRET });
  for (const path of [PATH, "//", "/view"]) await assertNoDesk(`http://127.0.0.1:${port}${path}`);
});

test("another application's address is refused at once", async (t) => {
  for (const [atPage, below] of [
    [200, 404],
    [302, 404],
    [200, 403],
    [200, 200],
    [302, 302],
  ]) {
    const url = await answering(t, atPage, below);
    await assertNoDesk(url);
    await assertNoDesk(url, AS_A_WORKER);
  }
});

test("what a proxy or a tunnel answers for a desk that is down draws a warning, and the handler says why", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const hangsUp = await closing(
    t,
    serve(({ socket }) => socket.destroy()),
  );
  for (const [url, cause] of [
    [await answering(t, 404, 404), "HTTP 404, so its address is wrong, or its tunnel or proxy is down"],
    [await answering(t, 200, 502), "HTTP 502"],
    [await answering(t, 200, 429), "HTTP 429"],
    [hangsUp.url, "the connection was cut"],
    [hangsUp.url.replace("http", "https"), "the secure connection failed"],
  ]) {
    const view = await closing(t, connectDesk(url, { secret: SECRET }));
    const problem = `the desk can't be reached: ${cause}`;
    assert.ok(warn.mock.calls.at(-1).arguments[0].includes(problem), problem);
    const { gate } = waitingAgent(t, view);
    await until(() => gate.stats().lastHandlerError);
    assert.equal(gate.stats().lastHandlerError, problem);
  }
});
