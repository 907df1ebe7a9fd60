// Wrangler builds examples/desk-worker from the packed tarball, and what it has built is a desk on local workerd.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { node24, wrangler } from "../../scripts/setup/runtimes.mjs";
import { root } from "../../scripts/shell.mjs";
import { closing, socketTo, waitingAgent } from "../support/desk.mjs";
import { serve } from "../support/server.mjs";
import { openWorkerDesk } from "../support/worker-desk.mjs";
import { tarballProject } from "./project.mjs";

test("wrangler deploy --dry-run builds the desk's example, with no network and no metrics", async (t) => {
  const project = await tarballProject();
  t.after(() => project.remove());
  cpSync(join(root, "examples/desk-worker"), project.path("desk"), { recursive: true });
  writeFileSync(project.path("connections.txt"), "");
  const env = {
    NODE_OPTIONS: `--require ${JSON.stringify(project.path("no-network.cjs"))}`,
    CLOUDFLARE_API_BASE_URL: "http://127.0.0.1:9",
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_SEND_ERROR_REPORTS: "false",
    // The banner looks for a newer version.
    WRANGLER_HIDE_BANNER: "true",
    HOME: project.folder,
    XDG_CONFIG_HOME: project.folder,
  };
  const args = [wrangler(), "deploy", "--dry-run", "--outdir", project.path("built")];
  const output = await project.run(node24(), args, { cwd: project.path("desk"), env });
  assert.match(output, /env\.DESK \(Desk\) +Durable Object/);
  const connections = () => readFileSync(project.path("connections.txt"), "utf8");
  assert.equal(connections(), "");
  const { url } = await closing(
    t,
    serve((_, response) => response.end()),
  );
  await assert.rejects(project.run(node24(), ["--eval", `fetch("${url}")`], { env }));
  assert.match(connections(), /a connection/, "this check can see a connection");

  const agent = waitingAgent(t, await closing(t, openWorkerDesk({ entry: project.path("built/worker.js") })));
  const viewer = socketTo(await agent.link());
  await viewer.takeOver();
  viewer.send({ type: "decline" });
  assert.equal((await agent.verdict).reasonCode, "captcha_declined");
});
