// `captcha-gate mcp` beside @playwright/mcp itself, on the same flags, variables and file. Then how it starts and ends.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { args, executablePath } from "../support/browser.mjs";
import { connect, GATED, launch, PLAIN, root, tempFolder, textOf } from "../support/mcp-client.mjs";
import { serve } from "../support/server.mjs";

function writeFiles(files, folder = tempFolder()) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(join(folder, name, ".."), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

test("both servers answer alike on the same flags, variables and file", async (t) => {
  const reached = [];
  const forbidden = await serve((request, response) => response.end(String(reached.push(request.url))));
  const site = await serve(({ headers }, response) => {
    response.setHeader("content-type", "text/html");
    response.end(`<title>Account</title><p>cookie ${headers.cookie}</p><p>agent ${headers["user-agent"]}</p>
      <p>password hunter2</p><button data-qa="go" onclick="this.textContent = 'Went'">Go</button>`);
  });
  t.after(() => Promise.all([site.close(), forbidden.close()]));

  const cookie = { name: "session", value: "saved", domain: "127.0.0.1", path: "/", expires: -1, sameSite: "Lax" };
  const browser = {
    isolated: true,
    initScript: ["init.js"],
    launchOptions: { executablePath, args },
    contextOptions: { storageState: "state.json", userAgent: "from-file", locale: "de-DE" },
  };
  const files = {
    "conf/config.json": `\uFEFF${JSON.stringify({ browser, timeouts: { settle: 50 } })}`,
    "conf/init.js": "window.started = 'by init.js'",
    "conf/state.json": JSON.stringify({ cookies: [{ ...cookie, httpOnly: false, secure: false }], origins: [] }),
    "secrets.env": "PASSWORD=hunter2\n",
    "work/.keep": "",
  };
  const flags = "--headless --no-sandbox --viewport-size=700x500 --caps vision,tracing --test-id-attribute data-qa";
  const env = {
    PLAYWRIGHT_MCP_CONFIG: "conf/config.json",
    PLAYWRIGHT_MCP_SECRETS_FILE: "secrets.env",
    PLAYWRIGHT_MCP_BLOCKED_ORIGINS: forbidden.url,
    PLAYWRIGHT_MCP_USER_AGENT: "from-variable",
    PLAYWRIGHT_MCP_VIEWPORT_SIZE: "100x100",
  };

  async function session(command) {
    const folder = writeFiles(files);
    const { client, call } = await connect(t, flags.split(" "), { command, folder, env, capabilities: { roots: {} } });
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: `${pathToFileURL(folder)}/work` }] }));
    const { tools } = await client.listTools();
    const results = [
      await call("start_tracing"),
      await call("navigate", { url: site.url }),
      await call("click", { target: "getByTestId('go')" }),
      await call("snapshot"),
      await call("evaluate", { function: "() => [window.started, innerWidth, navigator.language].join()" }),
      await call("click", { target: 7 }),
    ];
    const hidden = textOf(await call("evaluate", { function: "() => navigator.webdriver" }));
    const blocked = textOf(await call("navigate", { url: forbidden.url }));
    const traced = readdirSync(join(folder, "work/.playwright-mcp/traces")).length > 0;
    await client.close();
    const timeless = results.map((result) => textOf(result).replace(/(page|console|trace)-\d[\w-]+/g, "$1"));
    return { tools, timeless, hidden, blocked, traced };
  }

  const [plain, gated] = await Promise.all([session(PLAIN), session(GATED)]);
  assert.deepEqual(gated.tools.slice(0, -1), plain.tools);
  assert.equal(gated.tools.at(-1).name, "browser_request_help");
  assert.deepEqual(gated.timeless, plain.timeless);
  const all = gated.timeless.join("\n");
  for (const expected of [
    "session=saved",
    "from-variable",
    "<secret>PASSWORD</secret>",
    "Went",
    "by init.js,700,de-DE",
  ]) {
    assert.ok(all.includes(expected), expected);
  }
  assert.match(gated.blocked, /ERR_BLOCKED_BY_CLIENT/);
  assert.deepEqual([reached, gated.traced], [[], true]);
  // The one difference that is meant.
  assert.match(plain.hidden, /Result\nfalse/);
  assert.match(gated.hidden, /Result\ntrue/);
});

function start(flags, { command = GATED, env = {}, cwd, input = "ignore" } = {}) {
  const child = spawn(process.execPath, [...command, ...flags], { stdio: [input, "pipe", "pipe"], env, cwd });
  const parts = [text(child.stdout), text(child.stderr), once(child, "exit")];
  return Promise.all(parts).then(([stdout, stderr, [code]]) => ({ stdout, stderr, code }));
}

test("what is wrong or not supported is refused by name at start", async () => {
  const hiding = ["--disable-blink-features=AutomationControlled"];
  const cwd = writeFiles({
    "hiding.json": JSON.stringify({ browser: { launchOptions: { args: hiding } } }),
    "broken.json": "{",
    "wide.json": Buffer.from("\uFEFF{}", "utf16le"),
  });
  const cases = [
    [["--solve"], /--solve/],
    [["--max-hold-ms", "soon"], /--max-hold-ms/],
    [["--config", "broken.json"], /--config broken.json/],
    [["--config", "wide.json"], /wide.json: save it as UTF-8/],
    [["--desk-url", "http://127.0.0.1:1"], /CAPTCHA_GATE_DESK_SECRET/],
    [
      ["--browser", "firefox", "--extension", "--endpoint", "name", "--config", "hiding.json"],
      /--browser.*--extension.*--endpoint.*PLAYWRIGHT_MCP_PORT.*hiding automation/,
      { PLAYWRIGHT_MCP_PORT: "0" },
    ],
  ];
  for (const [flags, expected, env] of cases) {
    const { code, stderr, stdout } = await start(flags, { cwd, env });
    assert.match(stderr, expected);
    assert.deepEqual([code, stdout], [2, ""]);
  }
});

test("a missing @playwright/mcp gets the install command, and --help needs none", async () => {
  const bare = tempFolder();
  for (const name of ["dist", "package.json"]) cpSync(join(root, name), join(bare, name), { recursive: true });
  const command = [join(bare, "dist/cli/main.js"), "mcp"];
  const { code, stderr } = await start([], { command });
  assert.equal(code, 2);
  assert.match(stderr, /npm install @playwright\/mcp\n/);
  assert.match((await start(["--help"], { command })).stdout, /--cdp-endpoint/);
});

test("it exits by itself when its input ends", async () => {
  assert.deepEqual(await start([]), { code: 0, stdout: "", stderr: "" });
});

test("on SIGHUP it exits, and closes its browser", async (t) => {
  const { client, call, tab, pid } = await launch(t);
  await call("snapshot");
  const browser = (await tab("about:blank")).context().browser();
  const ends = [
    new Promise((resolve) => browser.once("disconnected", resolve)),
    new Promise((resolve) => (client.onclose = resolve)),
  ];
  process.kill(pid, "SIGHUP");
  await Promise.all(ends);
  assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });
});

test("a browser that can't be opened is the call's error", async (t) => {
  const { call } = await connect(t, ["--executable-path", "no-such-browser"]);
  const result = await call("snapshot");
  assert.equal(result.isError, true);
  assert.match(textOf(result), /could not be opened.*no-such-browser/s);
});
