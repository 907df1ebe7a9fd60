// `captcha-gate exec` around the real agent-browser. tests/apps/tools.test.mjs has whole jobs with both CLIs.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { formSite } from "../jobs/site.mjs";
import { altcha } from "../jobs/widgets/index.mjs";
import { AGENT_BROWSER, notifier, shell, tabAt } from "../support/browser-tools.mjs";
import { socketTo } from "../support/desk.mjs";
import { GATED } from "../support/mcp-client.mjs";

const keepersIn = (folder) => join(folder, `captcha-gate-${process.getuid()}`);

test("a session of agent-browser", async (t) => {
  const { exec, bare, folder } = shell();
  const [widget, notices] = [altcha(), await notifier(t)];
  const site = await formSite(widget);
  const tool = [...AGENT_BROWSER, "--session", "work"];
  t.after(() => Promise.all([site.close(), bare([...tool, "close"])]));
  const links = [];
  notices.on("notice", (text) => links.push(...(/\S+\/view#\S+/.exec(text) ?? [])));
  const outputs = [];
  async function gated(words, flags = []) {
    outputs.push(await exec(flags, [...tool, ...words]));
    return outputs.at(-1);
  }
  const BRIEFLY = ["--max-hold-ms", "300"];

  assert.equal((await gated(["open", site.url], notices.flags)).code, 0);
  const page = await tabAt(t, (await bare([...tool, "get", "cdp-url"])).stdout.trim(), site.url);
  await page.waitForSelector("altcha-widget input");

  await t.test("output and exit codes are the tool's own", async () => {
    for (const words of [
      ["get", "title", "--json"],
      ["batch", "get title", "get nothing", "get url"],
    ]) {
      const [own, through] = [await bare([...tool, ...words]), await gated(words)];
      assert.deepEqual([through.code, through.stdout], [own.code, own.stdout]);
      assert.ok(through.stderr.startsWith(own.stderr), through.stderr);
    }
    assert.deepEqual(
      outputs.map(({ code }) => code),
      [0, 0, 1],
    );
  });

  await t.test("a batch that is still waiting goes on where it stopped, and asks once", async () => {
    const batch = ["batch", "--json", "type #email a@example.test", "click #contact-send"];
    const asked = once(notices, "notice");
    const first = await gated(batch, BRIEFLY);
    assert.deepEqual([first.code, JSON.parse(first.stdout).length], [75, 1]);
    assert.match(first.stderr, /Still waiting.*same command.*1 of the 2/s);
    await asked;
    await widget.solve(page);
    const second = await gated(batch);
    assert.deepEqual([second.code, JSON.parse(second.stdout).map(({ success }) => success)], [0, [true, true]]);
    await site.logged(1);
    assert.deepEqual([site.log.splice(0), links.length], [["contact email=a@example.test"], 1]);
  });

  await t.test("the link outlives its command, and a decline there blocks", async () => {
    await gated(["open", site.url]);
    await page.waitForSelector("altcha-widget input");
    const click = ["find", "role", "button", "click", "--name", "Send"];
    assert.equal((await gated(click, BRIEFLY)).code, 75);
    while (links.length < 2) await once(notices, "notice");
    const viewer = socketTo(links[1]);
    t.after(() => viewer.socket.terminate());
    await viewer.takeOver();
    viewer.send({ type: "decline" });
    const { code, stdout, stderr } = await gated(click);
    assert.deepEqual([code, stdout, site.log, links.length], [77, "", [], 2]);
    assert.match(stderr, /declined/);
  });

  await t.test("no output has a link, and the list of them is not printed to a pipe", async () => {
    const { code, stdout } = await bare([process.execPath, GATED[0], "waiting"]);
    assert.deepEqual([code, stdout], [2, ""]);
    for (const link of links) assert.ok(!JSON.stringify(outputs).includes(link.split("#")[1]));
  });

  await t.test("what stays running is private, and ends with the browser", async () => {
    assert.deepEqual([statSync(keepersIn(folder)).mode & 0o777, readdirSync(keepersIn(folder)).length], [0o700, 1]);
    await bare([...tool, "close"]);
    while (readdirSync(keepersIn(folder)).length > 0) await sleep(50);
    while (await fetch(links[0]).catch(() => false)) await sleep(50);
  });
});

test("a session keeps the flags that a command leaves out, and can be closed during a wait", async (t) => {
  const { exec, bare } = shell();
  const [notices, site] = [await notifier(t), await formSite(altcha())];
  const tool = [...AGENT_BROWSER, "--session", "flags"];
  t.after(() => Promise.all([site.close(), bare([...tool, "close"])]));
  await exec(notices.flags, [...tool, "open", site.url]);
  const asked = once(notices, "notice");
  const help = await exec(["--request-help", "--timeout-ms", "900000", "--max-hold-ms", "300"], tool);
  assert.equal(help.code, 75);
  assert.match((await asked)[0], /Time left: 1[45] min/);
  assert.equal((await exec([], [...tool, "close"])).code, 0);
});

test("a wrong command is refused by name, and leaves nothing running", async () => {
  const { exec, folder } = shell();
  const cases = [
    [[], [], 2, /give the command after --/],
    [["--json"], AGENT_BROWSER, 2, /unknown option "--json"/],
    [[], ["echo", "ran"], 2, /neither agent-browser nor playwright-cli/],
    [["--cdp-endpoint", "http://127.0.0.1:1"], ["echo", "ran"], 2, /could not reach the browser/],
    [[], ["./agent-browser", "snapshot"], 127, /no such program/],
  ];
  for (const [flags, command, expected, words] of cases) {
    const { code, stdout, stderr } = await exec(flags, command);
    assert.match(stderr, words);
    assert.deepEqual([code, stdout], [expected, ""]);
  }
  assert.deepEqual(readdirSync(keepersIn(folder)), []);
});

test("a folder for sockets that others can enter is refused", async () => {
  const { exec, folder } = shell();
  mkdirSync(keepersIn(folder));
  chmodSync(keepersIn(folder), 0o755);
  const { code, stderr } = await exec([], [...AGENT_BROWSER, "snapshot"]);
  assert.equal(code, 2);
  assert.match(stderr, /yours alone/);
});
