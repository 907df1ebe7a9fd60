// A desk's link is a credential: who may use it, for what, and where it may appear. No browser is needed.
import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { inspect } from "node:util";
import { humanHandoff } from "captcha-gate";
import { connectDesk, openDesk } from "captcha-gate/desk";
import { encode } from "uqr";
import { agentSocket, CLOSE, deskFor, SECRET, socketTo, tokenOf, waitingAgent } from "../support/desk.mjs";
import { testOn, testOnBoth } from "../support/desk-hosts.mjs";
import { handlerContext } from "../support/handler-context.mjs";
import { until } from "../support/sources.mjs";
import { watchTerminal } from "../support/terminal.mjs";

const TAP = { kind: "pointer", phase: "down", x: 1, y: 2, touch: true };

async function statusOf(url, headers) {
  const [response] = await once(get(url, { headers }), "response");
  response.resume();
  return response.statusCode;
}

testOnBoth("each handoff gets a link of its own, on loopback, with its secret in the fragment", async (t) => {
  const desk = await deskFor(t);
  const links = await Promise.all([waitingAgent(t, desk).link(), waitingAgent(t, desk).link()]);
  for (const link of links) assert.match(link, /^http:\/\/127\.0\.0\.1:\d+\/view#([\da-f]{2})?[\w-]{22}$/);
  assert.notEqual(links[0], links[1]);
  assert.equal(await socketTo(links[0].replace(/.{22}$/, "A".repeat(22))).closed, CLOSE.unknown);
});

testOnBoth("a terminal shows the link, the run, ten minutes and the link's QR code", async (t) => {
  const [desk, { notices, first }] = [await deskFor(t), watchTerminal(t)];
  waitingAgent(t, desk, { runId: "night import", handoff: { notify: undefined } });
  await first;
  const [notice] = notices;
  assert.match(notice, /Run: +night import\n.*Time left: 10 min 0 s\n.*only on the desk's machine/s);
  const lines = notice.split("\n").filter((line) => /^ {2}█[ █▀▄]+$/.test(line));
  const darkIn = (line, blocks) => [...line.slice(2)].map((block) => blocks.includes(block));
  const drawn = lines.flatMap((line) => [darkIn(line, " ▄"), darkIn(line, " ▀")]);
  const { data } = encode(notice.match(/Live view: (\S+)/)[1], { border: 2 });
  assert.deepEqual(drawn, data.slice(0, -1));
});

testOnBoth("a timeout that the operator set wins over the ten minutes", async (t) => {
  const desk = await deskFor(t);
  for (const options of [{ timeoutMs: 90_000 }, { handoff: { timeoutMs: 90_000 } }]) {
    const { notices, link } = waitingAgent(t, desk, options);
    await link();
    assert.ok(notices[0].timeLeftMs > 60_000 && notices[0].timeLeftMs <= 90_000);
  }
});

testOnBoth("opening a link changes nothing, and nothing is relayed either way before Take over", async (t) => {
  const desk = await deskFor(t, { secret: SECRET });
  const agent = agentSocket(desk.url);
  const link = await agent.register();
  assert.equal(await (await fetch(link)).text(), await (await fetch(link.replace(/#.*/, ""))).text());

  const preview = socketTo(link, { browser: "a-chat-app" });
  await preview.opened;
  for (const message of [{ type: "watch", watching: true }, { type: "input", input: TAP }, { type: "done" }]) {
    preview.send(message);
  }
  agent.socket.send(Buffer.from("a picture"));
  await Promise.all([preview.roundTrip(), agent.roundTrip()]);

  await socketTo(link).takeOver();
  await until(() => agent.latest("watch"));
  assert.deepEqual(agent.types(), ["registered", "taken", "watch"]);
  assert.deepEqual([await preview.closed, preview.frames], [CLOSE.taken, []]);
});

testOnBoth("Take over binds the link to one browser, which can reconnect", async (t) => {
  const link = await waitingAgent(t, await deskFor(t)).link();
  const first = socketTo(link);
  await first.takeOver();
  assert.equal(await socketTo(link, { browser: "another" }).closed, CLOSE.taken);

  const again = socketTo(link);
  await again.opened;
  assert.deepEqual([again.latest("state").taken, await first.closed], [true, CLOSE.replaced]);
  again.socket.terminate();
  assert.equal(await socketTo(link, { browser: "another" }).closed, CLOSE.taken, "a dropped socket frees nothing");
});

testOnBoth("a link dies with its handoff, and does not open the agent's next one", async (t) => {
  const agent = waitingAgent(t, await deskFor(t));
  const link = await agent.link();
  const viewer = socketTo(link);
  await viewer.opened;
  agent.solve();
  await until(() => viewer.latest("state").summary.end === "cleared");
  assert.equal(agent.notices[1].liveUrl, undefined);

  agent.meetCaptcha();
  await until(() => agent.notices.length === 3);
  assert.notEqual(agent.notices[2].liveUrl, link);
  viewer.send({ type: "take" });
  await viewer.roundTrip();
  assert.equal(viewer.latest("state").taken, false);
  assert.equal(await socketTo(link).closed, CLOSE.unknown);
});

testOnBoth("the link is in no verdict, trace, snapshot, counter or error, even if a notifier quotes it", async (t) => {
  const [desk, trace, links] = [await deskFor(t), [], []];
  function quoting({ text, liveUrl }) {
    links.push(liveUrl);
    throw new Error(`could not send ${encodeURIComponent(text)}`);
  }
  const working = humanHandoff({ view: desk, notify: ({ liveUrl }) => liveUrl && links.push(liveUrl) });
  const options = { handoff: { notify: quoting }, next: [working], onTrace: (event) => trace.push(event) };
  const { gate, verdict } = waitingAgent(t, desk, options);
  await until(() => links.length === 2);
  const viewer = socketTo(links[1]);
  await viewer.takeOver();
  const seen = [await gate.check({ maxHoldMs: 50 }), gate.snapshot()];
  viewer.send({ type: "decline" });
  seen.push(await verdict, await gate.run(() => {}).catch((error) => error), gate.stats(), trace);

  const text = inspect(seen, { depth: null, maxStringLength: null, maxArrayLength: null });
  assert.match(text, /could not send/);
  for (const link of links) assert.ok(!text.includes(tokenOf(link)));
});

testOnBoth("the list, the agents and a link each have a secret that opens nothing else", async (t) => {
  const desk = await deskFor(t, { secret: SECRET });
  const link = await waitingAgent(t, desk).link();
  const base = desk.url.replace(/#.*/, "");
  for (const wrong of [SECRET, tokenOf(link)]) assert.equal(await socketTo(`${base}#${wrong}`).closed, CLOSE.unknown);
  for (const wrong of [SECRET, tokenOf(desk.url)]) {
    assert.equal(await socketTo(`${base}view#${wrong}`).closed, CLOSE.unknown);
  }
  for (const secret of [tokenOf(desk.url), tokenOf(link)]) {
    await assert.rejects(connectDesk(base, { secret }), { message: "connectDesk: the desk refused the secret" });
  }
});

testOnBoth("one agent can't see or drive another's tab, even with its link", async (t) => {
  const desk = await deskFor(t, { secret: SECRET });
  const [first, second] = [agentSocket(desk.url), agentSocket(desk.url)];
  const link = await first.register();
  assert.notEqual(await second.register({ key: tokenOf(link) }), link);
  const viewer = socketTo(link);
  await viewer.takeOver();
  viewer.send({ type: "input", input: TAP });
  await until(() => first.latest("input"));

  second.socket.send(Buffer.from("second"));
  second.send({ type: "input", token: tokenOf(link), input: TAP });
  assert.equal(await second.closed, CLOSE.invalid);
  first.socket.send(Buffer.from("first"));
  await until(() => viewer.frames.length > 0);
  assert.deepEqual(viewer.frames.map(String), ["first"]);
  assert.deepEqual([first.types(), second.types()], [["registered", "taken", "watch", "input"], ["registered"]]);
});

testOn("Node", "a foreign Host is refused", async (t) => {
  const desk = await deskFor(t, { publicUrl: "https://desk.test" });
  const local = `http://127.0.0.1:${desk.port}/`;
  const link = `${local}view#${tokenOf(await waitingAgent(t, desk).link())}`;
  const hosts = ["desk.test", "localhost", "other.test", "desk.test.other.test"];
  assert.deepEqual(await Promise.all(hosts.map((host) => statusOf(local, { host }))), [200, 200, 403, 403]);
  for (const address of [link, `${local}#${tokenOf(desk.url)}`]) {
    assert.equal(await socketTo(address, { origin: "http://other.test", headers: { host: "other.test" } }).closed, 403);
  }
});

testOnBoth("a foreign Origin is refused", async (t) => {
  const desk = await deskFor(t, { secret: SECRET, publicUrl: "https://desk.test" });
  const local = `http://127.0.0.1:${desk.port}/`;
  const link = `${local}view#${tokenOf(await waitingAgent(t, desk).link())}`;
  for (const address of [link, `${local}#${tokenOf(desk.url)}`]) {
    for (const origin of ["https://other.test", "http://127.0.0.1:1", "null", undefined]) {
      assert.equal(await socketTo(address, { origin }).closed, 403, origin);
    }
    const proxied = socketTo(address, { origin: "https://desk.test" });
    await until(() => proxied.messages.length > 0);
  }
  assert.equal(await agentSocket(local, { origin: "https://desk.test" }).closed, 403);
});

testOnBoth("a viewer can send pointer and key input, and anything else closes its socket", async (t) => {
  const desk = await deskFor(t, { secret: SECRET });
  const agent = agentSocket(desk.url);
  const link = await agent.register();
  const input = (value) => JSON.stringify({ type: "input", input: value });
  for (const message of [
    JSON.stringify({ type: "navigate", url: "https://other.test/" }),
    JSON.stringify({ id: 1, method: "Page.reload" }),
    JSON.stringify({ type: "reload" }),
    input({ kind: "cdp", method: "Page.reload" }),
    input({ ...TAP, x: "1" }),
    input({ ...TAP, y: 1e9 }),
    input({ kind: "key", phase: "down", key: "F5" }),
    input({ kind: "key", phase: "down", key: "Control" }),
    input({ kind: "text", text: "a\nb" }),
    input({ kind: "text", text: "a".repeat(201) }),
    "null",
    "{",
    Buffer.from(input(TAP)),
  ]) {
    const viewer = socketTo(link);
    await viewer.takeOver();
    viewer.socket.send(message);
    assert.equal(await viewer.closed, CLOSE.invalid, String(message));
  }
  const viewer = socketTo(link);
  await viewer.takeOver();
  viewer.send({ type: "input", input: { kind: "key", phase: "down", key: "l", modifiers: 2, commands: ["paste"] } });
  await until(() => agent.latest("input"));
  assert.deepEqual(
    agent.messages.filter(({ type }) => type === "input"),
    [{ type: "input", input: { kind: "key", phase: "down", key: "l" } }],
  );
});

testOnBoth("both pages are served under a strict policy, with no referrer and no caching", async (t) => {
  const desk = await deskFor(t);
  for (const path of ["", "view"]) {
    const { headers } = await fetch(new URL(path, desk.url));
    const policy = headers.get("content-security-policy");
    assert.match(policy, /^default-src 'none'; script-src 'sha256-[^ ]+';.*frame-ancestors 'none'/);
    assert.doesNotMatch(policy, /unsafe|\*/);
    assert.deepEqual([headers.get("referrer-policy"), headers.get("cache-control")], ["no-referrer", "no-store"]);
  }
  assert.equal((await fetch(desk.url, { method: "POST" })).status, 405);
  assert.equal((await fetch(new URL("socket/list", desk.url))).status, 404);
});

testOnBoth("a hosted browser's own live view is made for each handoff, and given only after Take over", async (t) => {
  let made = 0;
  const agent = waitingAgent(t, await deskFor(t), { liveSessionUrl: () => `https://live.test/${++made}` });
  for (const count of [1, 2]) {
    await until(() => agent.notices.length === 2 * count - 1);
    const viewer = socketTo(agent.notices.at(-1).liveUrl);
    await viewer.takeOver();
    const given = viewer.messages.filter(({ type }) => type === "state").map(({ vendorUrl }) => vendorUrl);
    assert.deepEqual([given[0], given.at(-1)], [undefined, `https://live.test/${count}`]);
    agent.solve();
    await until(() => agent.notices.length === 2 * count);
    agent.meetCaptcha();
  }
});

testOn("Node", "wrong options throw at once, and a closed desk opens nothing", async (t) => {
  for (const [options, message] of [
    [{ port: "80" }, /"port" takes a whole number/],
    [{ publicUrl: "desk.test" }, /"publicUrl" takes an http or https URL/],
    [{ secret: "two words" }, /"secret" takes/],
    [{ secret: SECRET, listSecret: SECRET }, /must differ/],
    [{ prot: 1 }, /unknown option "prot"/],
  ]) {
    await assert.rejects(openDesk(options), message);
  }
  await assert.rejects(connectDesk("127.0.0.1:4180", { secret: SECRET }), /http or https URL/);
  const desk = await deskFor(t);
  await assert.rejects(connectDesk(desk.url), /needs the option "secret"/);
  await assert.rejects(openDesk({ port: desk.port }), /EADDRINUSE/);
  await desk.close();
  await assert.rejects(humanHandoff({ view: desk })(handlerContext()), /the desk has been closed/);
});
