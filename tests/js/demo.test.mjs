// The two programs that a newcomer runs, each as a process of its own.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { socketTo } from "../support/desk.mjs";
import { kernelStandIn } from "../support/kernel.mjs";
import { until } from "../support/sources.mjs";

function start(args, env) {
  const options = { cwd: new URL("../..", import.meta.url), env: { ...process.env, ...env }, timeout: 180_000 };
  return promisify(execFile)(process.execPath, args, options);
}

const run = async (args, env) => (await start(args, env)).stdout;

test("the demo shows a solve that clears, one that fails and a person at a phone, and exits by itself", async () => {
  const output = await run(["examples/demo/main.mjs"]);
  const [, cleared, failed, phone] = output.split(/^ {2}\d\. .*$/m);
  assert.match(cleared, /holds the call.*resumes it.*The model is told.*accepts the form.*✓/s);
  assert.match(failed, /holds the call.*blocks it.*The model is told:.*fail.*reached the page: 0/s);
  assert.equal(failed.slice(failed.indexOf("browser_click")).match(/blocks it/g).length, 3, "each click is blocked");
  assert.match(phone, /holds the click.*Live view: http.*Take over.*accepts the form.*✓/s);
  assert.match(phone, /sees "Verified"/);
  assert.ok(!output.includes("\x1b"), "a pipe gets no escape codes");
});

test("with --me, the demo prints a link and a QR code, and waits for whoever opens it", async (t) => {
  const demo = start(["examples/demo/main.mjs", "--me"]);
  t.after(() => demo.child.kill());
  let notices = "";
  demo.child.stderr.on("data", (text) => {
    notices += text;
  });
  await Promise.race([demo, until(() => notices.includes("█"))]);
  const viewer = socketTo(notices.match(/Live view: (\S+)/)[1]);
  await viewer.takeOver();
  await until(() => viewer.frames.length > 0);
  viewer.send({ type: "decline" });
  assert.match((await demo).stdout, /blocks it.*captcha_declined.*accepted by the server: 0/s);
});

test("the browser-loop example gates its agent and deletes its browser, with a stand-in for the package", async (t) => {
  const server = await kernelStandIn();
  t.after(server.close);
  const { baseURL, apiKey } = server.clientOptions;
  const output = await run(["--import", "./tests/support/browser-loop.mjs", "examples/kernel-browser-loop.mjs", "Go"], {
    KERNEL_BASE_URL: baseURL,
    KERNEL_API_KEY: apiKey,
  });
  assert.match(output, /^Finished\.$/m);
  // Before and after the click, and before the snapshot.
  assert.equal(JSON.parse(output.match(/^Gate: (.*)$/m)[1]).calls, 3);
  assert.ok(server.requests.some(({ pathname }) => pathname === `/browsers/${server.sessionId}`));
});
