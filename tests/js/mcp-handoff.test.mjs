// How `captcha-gate mcp` reaches a person: the client's dialog, a notifier and the desk.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { openDesk } from "captcha-gate/desk";
import { formSite } from "../jobs/site.mjs";
import { altcha } from "../jobs/widgets/index.mjs";
import { shellPath } from "../support/browser.mjs";
import { launch, textOf } from "../support/mcp-client.mjs";
import { serve } from "../support/server.mjs";

const SEND = { target: "#contact-send" };
const WITH_DIALOGS = { capabilities: { elicitation: { form: {} } } };

async function openForm(t, { call }) {
  const widget = altcha();
  const site = await formSite(widget);
  t.after(site.close);
  await call("navigate", { url: site.url });
  return { site, widget, url: `${site.url}/` };
}

/** Emits `dialog` with the message, a function to answer with, and the signal that takes the dialog away. */
function dialogsOf({ client }) {
  const dialogs = new EventEmitter();
  client.setRequestHandler(ElicitRequestSchema, ({ params }, { signal }) => {
    return new Promise((resolve) => {
      const answer = (action, readingMs = 1_100) => setTimeout(resolve, readingMs, { action, content: {} });
      dialogs.emit("dialog", { message: params.message, signal, answer });
    });
  });
  return async () => (await once(dialogs, "dialog"))[0];
}

test("a headless server", async (t) => {
  const posts = new EventEmitter();
  const notifier = await serve(async (request, response) => {
    posts.emit("post", await text(request));
    response.end();
  });
  t.after(notifier.close);
  const server = await launch(t, ["--notify-url", notifier.url, "--trace", "trace.jsonl"], WITH_DIALOGS);
  const { call, tab } = server;
  const nextDialog = dialogsOf(server);

  await t.test("gives the desk's link to the person everywhere, and never to the model", async (t) => {
    const { site, widget, url } = await openForm(t, server);
    const [asked, posted] = [nextDialog(), once(posts, "post")];
    const result = call("click", SEND);
    const [, link] = await server.printed(/Live view: (\S+)/);
    const dialog = await asked;
    assert.ok(dialog.message.includes(link) && (await posted)[0].includes(link));
    assert.equal((await fetch(link)).status, 200);

    await widget.solve(await tab(url));
    await result;
    await site.logged(1);
    assert.deepEqual(site.log, ["contact email="]);
    if (!dialog.signal.aborted) await once(dialog.signal, "abort");
    const seen = JSON.stringify(server.results) + readFileSync(join(server.folder, "trace.jsonl"), "utf8");
    assert.ok(!seen.includes(link.split("#").at(-1)) && !seen.includes(new URL(link).host));
  });

  await t.test("asks again after a Done that the page contradicts, and blocks on a decline", async (t) => {
    const { site } = await openForm(t, server);
    const [first, result] = [nextDialog(), call("click", SEND)];
    (await first).answer("accept");
    const second = await nextDialog();
    assert.match(second.message, /still shows the captcha/);
    second.answer("decline");
    assert.deepEqual([(await result).isError, site.log], [true, []]);
    assert.match(textOf(await result), /declin|can't|could not/i);
  });

  await t.test("goes on waiting when the client declines by itself", async (t) => {
    const { site, widget, url } = await openForm(t, server);
    const [asked, result] = [nextDialog(), call("click", SEND)];
    (await asked).answer("decline", 0);
    await widget.solve(await tab(url));
    assert.equal((await result).isError, undefined);
    await site.logged(1);
  });

  await t.test("lets the model ask about a check that the gate can't see, which ends on Done", async (t) => {
    const { site } = await openForm(t, server);
    site.page("/riddle", "A riddle", "<p>What has keys but no locks?</p>");
    await call("navigate", { url: `${site.url}/riddle` });
    const [asked, result] = [nextDialog(), call("request_help")];
    (await asked).answer("accept");
    assert.equal((await result).isError, undefined);
    assert.match(textOf(await result), /What has keys/);
  });
});

test("with --control tab, the client's dialog has no link", async (t) => {
  const server = await launch(t, ["--control", "tab"], { ...WITH_DIALOGS, browserPath: shellPath });
  const asked = dialogsOf(server)();
  await openForm(t, server);
  const result = server.call("click", SEND);
  const [, link] = await server.printed(/Live view: (\S+)/);
  const { message, answer } = await asked;
  answer("decline");
  assert.match(message, /needs you.*server's log/s);
  assert.ok(!(message + textOf(await result)).includes(link.split("#").at(-1)));
});

test("it joins a running desk, and --no-elicitation opens no dialog", async (t) => {
  const secret = "a-secret-that-only-this-test-knows";
  const desk = await openDesk({ secret });
  t.after(() => desk.close());
  const { origin } = new URL(desk.url);
  const options = { ...WITH_DIALOGS, env: { CAPTCHA_GATE_DESK_SECRET: secret } };
  const server = await launch(t, ["--desk-url", origin, "--no-elicitation", "--max-hold-ms", "500"], options);
  let dialog;
  dialogsOf(server)().then((shown) => (dialog = shown));
  await openForm(t, server);
  await server.call("click", SEND);
  const [, link] = await server.printed(/Live view: (\S+)/);
  await server.client.ping();
  assert.deepEqual([new URL(link).origin, dialog], [origin, undefined]);
});

test("a desk that flags ask for opens at start, under its public URL", async (t) => {
  const server = await launch(t, ["--desk-public-url", "https://desk.example.test/team"]);
  assert.match((await server.printed(/who is waiting: (\S+)/))[1], /^https:\/\/desk\.example\.test\/team\//);
});
