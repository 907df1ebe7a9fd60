// `captcha-gate mcp -- COMMAND` on the wire, with no browser: what passes through, and how it ends.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { GATED, root, tempFolder, textOf } from "../support/mcp-client.mjs";

const SERVER = [process.execPath, join(root, "tests/support/scripted-server.mjs")];

function start(t, command, flags = ["--executable-path", "no-such-browser"]) {
  // No program is on this path, so no tunnel can start.
  const env = { XDG_CACHE_HOME: tempFolder(), PATH: tempFolder() };
  const child = spawn(process.execPath, [...GATED, ...flags, "--", ...command], { env });
  t.after(() => child.stdin.end());
  const [lines, changes] = [[], new EventEmitter()];
  createInterface(child.stdout).on("line", (line) => changes.emit("line", lines.push(line)));
  const write = (line) => child.stdin.write(`${line}\n`);
  async function line(isWanted) {
    while (!lines.some((one) => isWanted(JSON.parse(one)))) await once(changes, "line");
    return lines.find((one) => isWanted(JSON.parse(one)));
  }
  const message = async (isWanted) => JSON.parse(await line(isWanted));
  const send = (fields) => write(JSON.stringify({ jsonrpc: "2.0", ...fields }));
  return {
    child,
    lines,
    write,
    line,
    message,
    send,
    heard: (pattern) => message(({ method, params }) => method === "heard" && pattern.test(params.line)),
    request(id, method, params) {
      send({ id, method, params });
      return message((one) => one.id === id && !one.method);
    },
    ended: Promise.all([text(child.stderr), once(child, "exit")]).then(([stderr, [code]]) => ({ stderr, code })),
  };
}

test("everything passes through", async (t) => {
  const proxy = start(t, [...SERVER, "--at={cdp}"]);
  const { request, send, heard, message } = proxy;

  await t.test("requests of any kind and revision, byte for byte", async () => {
    const line =
      '{"jsonrpc":"2.0",  "id":"a","method":"initialize","params":{"protocolVersion":"2031-01-01","n":1.10}}';
    proxy.write(line);
    assert.equal((await heard(/2031/)).params.line, line);
    for (const method of ["server/discover", "resources/read", "prompts/get", "future/thing"]) {
      const { result } = await request(method, method, {});
      assert.equal(result.echo, method);
      assert.match(result.args[0], /^--at=http:\/\/127\.0\.0\.1:\d+$/);
    }
  });

  await t.test("the help tool ends the last page of the list", async () => {
    const pages = [await request(1, "tools/list"), await request(2, "tools/list", { cursor: "2" })];
    const names = pages.map(({ result }) => result.tools.map(({ name }) => name));
    assert.deepEqual(names, [["exact"], ["slow", "browser_request_help"]]);
  });

  await t.test("a tool's result and its error, and no browser is launched for them", async () => {
    await request(3, "tools/call", { name: "exact" });
    assert.match(await proxy.line(({ id }) => id === 3), /"2.0", "id":3,.*12345678901234567890/);
    const { error } = await request(4, "tools/call", { name: "broken" });
    assert.deepEqual(error, { code: -32000, message: "out of order", data: 7 });
  });

  await t.test("progress, cancellation and the server's own requests", async () => {
    send({ id: 5, method: "tools/call", params: { name: "slow", _meta: { progressToken: "p" } } });
    const { params } = await message(({ method }) => method === "notifications/progress");
    assert.deepEqual(params, { progressToken: "p", progress: 1, total: 4 });
    send({ method: "notifications/cancelled", params: { requestId: 5 } });
    await heard(/cancelled.*"requestId":5/);

    send({ id: 6, method: "tools/call", params: { name: "ask" } });
    const { id } = await message(({ method }) => method === "sampling/createMessage");
    send({ id, result: { model: "scripted" } });
    await heard(/"sample-6".*scripted/);
  });

  await t.test("a call in a batch is gated too, and the gate's own answer is in the call's revision", async () => {
    const _meta = { "io.modelcontextprotocol/protocolVersion": "2026-07-28" };
    const params = { name: "browser_request_help", _meta };
    proxy.write(JSON.stringify([{ jsonrpc: "2.0", id: 7, method: "tools/call", params }]));
    const { result } = await message(({ id }) => id === 7);
    assert.deepEqual([result.resultType, result.isError], ["complete", true]);
    assert.match(textOf(result), /No page is open/);
  });

  await t.test("a server that navigates some other browser is said to", async () => {
    const navigation = { name: "browser_navigate", arguments: { url: "http://127.0.0.1:1/" } };
    assert.match(textOf((await request(8, "tools/call", navigation)).result), /^Navigated\n.*another browser/);
    const { result } = await request(9, "tools/call", { name: "browser_request_help" });
    assert.match(textOf(result), /another browser/);
  });

  proxy.child.stdin.end();
  const { code, stderr } = await proxy.ended;
  assert.equal(code, 0);
  assert.match(stderr, /not JSON-RPC, and was left out: "Scripted server, ready"/);
});

/** A process that nobody has reaped yet still has its id. */
function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test("a server that dies fails its calls by name, and leaves no child", async (t) => {
  const proxy = start(t, SERVER);
  const { error } = await proxy.request(1, "tools/call", { name: "die" });
  assert.match(error.message, /server exited with code 3/);
  const { code, stderr } = await proxy.ended;
  assert.equal(code, 2);
  assert.match(stderr, /server exited with code 3/);
  const { pid } = (await proxy.message(({ method }) => method === "child")).params;
  while (isRunning(pid)) await sleep(20);
});

test("a wrong command line is refused by name", { concurrency: true }, async (t) => {
  const cases = [
    [["no-such-server"], [], /could not start "no-such-server": there is no such program/],
    [[], [], /give the server's command/],
    [SERVER, ["--caps", "vision"], /unknown option "--caps"/],
    [SERVER, ["--cdp-endpoint", "9222"], /--cdp-endpoint takes/],
    [SERVER, ["--control", "all"], /--control takes captcha or tab/],
    [SERVER, ["--desk-tunnel", "cloudflared"], /cloudflared/],
    [SERVER, ["--notify-url", "http://127.0.0.1:1", "--notify-format", "telegram"], /chat_id/],
    [[process.execPath, "--eval", "console.log('<html>')"], [], /not JSON-RPC.*<html>/],
  ];
  for (const [command, flags, expected] of cases) {
    const { ended, lines } = start(t, command, flags);
    const { code, stderr } = await ended;
    assert.match(stderr, expected);
    assert.deepEqual([code, lines], [2, []]);
  }
});

test("with no command, it serves a client that speaks only the revision of server/discover", async (t) => {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const args = [...GATED, "--executable-path", "no-such-browser"];
  const folder = tempFolder();
  const env = { XDG_CACHE_HOME: folder };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: folder, env }));
  t.after(() => client.close());
  const names = (await client.listTools()).tools.map(({ name }) => name);
  assert.ok(names.includes("browser_click") && names.includes("browser_request_help"));
  const result = await client.callTool({ name: "browser_snapshot", arguments: {} });
  assert.equal(result.isError, true);
  assert.match(textOf(result), /could not be opened.*no-such-browser/s);
});
