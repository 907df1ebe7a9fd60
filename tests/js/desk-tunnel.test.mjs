// The desk's tunnel, against stand-ins that print what cloudflared and tailscale do. The PATH has nothing else.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { openDesk } from "captcha-gate/desk";
import { deskFor, socketTo, tokenOf, waitingAgent } from "../support/desk.mjs";
import { startDeskCommand } from "../support/desk-command.mjs";
import { until } from "../support/sources.mjs";

const CLOUDFLARED = `process.on("SIGTERM", () => {});
  console.error("ERR retrying https://api.trycloudflare.com/tunnel\\nINF |  https://quiet-owl.trycloudflare.com  |");
  setTimeout(() => { note({ connected: true }); console.error("INF Registered tunnel connection connIndex=0") }, 200);`;
const TAILSCALE = `note({ connected: true });
  console.log("Available within your tailnet:\\n\\nhttps://box.tail1.ts.net/\\n|-- proxy http://127.0.0.1");`;

/** Makes `program` the only one on the PATH. Returns a function for what it noted of its run. */
function install(t, program, script) {
  const folder = mkdtempSync(join(tmpdir(), "captcha-gate-"));
  const [path, notes] = [process.env.PATH, join(folder, "notes.json")];
  const note = `const note = (more) => require("node:fs").writeFileSync(${JSON.stringify(notes)},
    JSON.stringify({ pid: process.pid, args: process.argv.slice(2), ...more }))`;
  writeFileSync(join(folder, program), `#!${process.execPath}\n${note}; setInterval(() => {}, 1000); ${script}`, {
    mode: 0o755,
  });
  process.env.PATH = folder;
  t.after(() => {
    process.env.PATH = path;
    rmSync(folder, { recursive: true });
  });
  return () => JSON.parse(readFileSync(notes, "utf8"));
}

for (const [tunnel, script, origin, argsFor] of [
  [
    "cloudflared",
    CLOUDFLARED,
    "https://quiet-owl.trycloudflare.com",
    (port) => `tunnel --no-autoupdate --url http://127.0.0.1:${port}`,
  ],
  ["tailscale", TAILSCALE, "https://box.tail1.ts.net", (port) => `serve ${port}`],
]) {
  test(`${tunnel} is started, waited for, used for links and stopped`, async (t) => {
    const noted = install(t, tunnel, script);
    const desk = await deskFor(t, { tunnel });
    const { pid, args, connected } = noted();
    assert.deepEqual([args.join(" "), connected], [argsFor(desk.port), true]);
    const link = await waitingAgent(t, desk).link();
    assert.ok(link.startsWith(`${origin}/view#`) && desk.url.startsWith(`${origin}/#`));
    const headers = { host: new URL(origin).host };
    await socketTo(`http://127.0.0.1:${desk.port}/view#${tokenOf(link)}`, { origin, headers }).takeOver();
    await desk.close();
    assert.throws(() => process.kill(pid, 0), /ESRCH/);
    assert.equal(await desk.closed, undefined);
  });
}

test("a program that is missing, or ends before it is ready, is named", async (t) => {
  install(t, "tailscale", 'console.error("Logged out."); process.exit(3)');
  await assert.rejects(openDesk({ tunnel: "cloudflared" }), /cloudflared is not installed/);
  await assert.rejects(openDesk({ tunnel: "tailscale" }), /tailscale has ended with exit code 3.*Logged out/s);
  await assert.rejects(openDesk({ tunnel: "tailscale", publicUrl: "https://desk.test" }), /not both/);
  await assert.rejects(startDeskCommand(["--tunnel", "ssh"], {}), /--tunnel takes "cloudflared" or "tailscale"/);
});

test("a tunnel that dies is named, and its waits pass to the next handler", async (t) => {
  const [noted, next] = [install(t, "tailscale", TAILSCALE), t.mock.fn()];
  const warn = t.mock.method(console, "warn", () => {});
  const desk = await deskFor(t, { tunnel: "tailscale" });
  const agent = waitingAgent(t, desk, { next: [next] });
  await agent.link();
  process.kill(noted().pid, "SIGKILL");
  await until(() => next.mock.callCount() === 1);
  for (const said of [
    agent.gate.stats().lastHandlerError,
    warn.mock.calls[0].arguments[1],
    (await desk.closed).message,
  ]) {
    assert.match(said, /tailscale has ended with SIGKILL/);
  }
});

test("the command starts the tunnel, and stops it when it is stopped", async (t) => {
  const noted = install(t, "cloudflared", CLOUDFLARED);
  const desk = await startDeskCommand(["--port", "0", "--tunnel", "cloudflared"], { PATH: process.env.PATH });
  assert.equal(await desk.stop("SIGTERM"), 0);
  assert.match(desk.listUrl, /^https:\/\/quiet-owl\.trycloudflare\.com\/#/);
  assert.throws(() => process.kill(noted().pid, 0), /ESRCH/);
});
