// The browser behind `captcha-gate mcp`: its kept profile, what happens when it quits, and a server that has another.
import assert from "node:assert/strict";
import { readdirSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { args, executablePath, shellPath } from "../support/browser.mjs";
import { DEVTOOLS, QUIET } from "../support/browser-tools.mjs";
import { connect, tempFolder, textOf } from "../support/mcp-client.mjs";
import { serve } from "../support/server.mjs";

async function signInSite(t) {
  const site = await serve(({ url, headers }, response) => {
    if (url === "/sign-in") response.setHeader("set-cookie", "user=ada; Max-Age=3600");
    response.setHeader("content-type", "text/html").end(`<title>Hello ${headers.cookie}</title><p>Your account</p>`);
  });
  t.after(site.close);
  return site.url;
}

/** Chromium's lock on its profile is a link that ends in its process id. */
async function quitBrowser(profile) {
  process.kill(Number(readlinkSync(join(profile, "SingletonLock")).split("-").at(-1)), "SIGINT");
  while (readdirSync(profile).includes("SingletonLock")) await sleep(20);
  // It gives up the lock shortly before it drops its connections.
  await sleep(1000);
}

const callOn = async ({ client }, name, input) => textOf(await client.callTool({ name, arguments: input }));

/** Neither is given a profile. `profiles` is where each keeps them. Only the whole Chromium locks one. */
const SERVERS = {
  "with no command": {
    flags(folder) {
      const browser = { launchOptions: { executablePath, args } };
      writeFileSync(join(folder, "config.json"), JSON.stringify({ browser }));
      return ["--headless", "--no-sandbox", "--config", "config.json"];
    },
    profiles: "ms-playwright-mcp",
    goto: (server, url) => callOn(server, "browser_navigate", { url }),
  },
  "in front of chrome-devtools-mcp": {
    flags: () => [
      ...["--headless", "--executable-path", executablePath, ...args.map((arg) => `--browser-arg=${arg}`)],
      ...["--", ...DEVTOOLS, "--browser-url", "{cdp}"],
    ],
    profiles: "captcha-gate-profiles",
    goto: (server, url) => callOn(server, "new_page", { url }),
  },
};

describe("the browser", { concurrency: true }, () => {
  for (const [how, { flags, profiles, goto }] of Object.entries(SERVERS)) {
    test(`${how}, it keeps sign-ins, and tells of a profile in use and of a browser that quit`, async (t) => {
      const [folder, url] = [tempFolder(), await signInSite(t)];
      const start = () => connect(t, flags(folder), { folder, env: QUIET });
      const [first, second] = await Promise.all([start(), start()]);
      await goto(first, `${url}/sign-in`);
      assert.match(await goto(second, url), /could not be opened.*in use/s);
      await first.client.close();
      const signedIn = await goto(second, url);
      assert.match(signedIn, /Hello user=ada/);
      assert.doesNotMatch(signedIn, /had quit/);

      const [profile] = readdirSync(join(folder, profiles));
      await quitBrowser(join(folder, profiles, profile));
      assert.match(await goto(second, url), /Hello user=ada.*browser had quit/s);
    });
  }

  test("a server that launched another is said to, with each result", async (t) => {
    const url = await signInSite(t);
    const own = [
      "--headless",
      "--isolated",
      "--executable-path",
      shellPath,
      ...args.map((arg) => `--chrome-arg=${arg}`),
    ];
    const server = await connect(t, ["--executable-path", "no-such-browser", "--", ...DEVTOOLS, ...own], {
      env: QUIET,
    });
    assert.match(await callOn(server, "navigate_page", { pageId: 1, url }), /Hello.*another browser/s);
    assert.match(await callOn(server, "take_snapshot", { pageId: 1 }), /Your account.*another browser/s);
    assert.match(await callOn(server, "browser_request_help", {}), /another browser/);
  });
});
