// examples/desk-worker on local workerd.
import { createHash, randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { connectDesk } from "captcha-gate/desk";
import { root } from "../../scripts/shell.mjs";
import { buildWorker } from "./workerd.mjs";

const EXAMPLE = join(root, "examples/desk-worker");
/** An `entry` that lets a test watch the desk's objects, and change their clock. */
export const WATCHED = join(root, "tests/support/watched-desk-worker.mjs");
const wrangler = JSON.parse(readFileSync(join(EXAMPLE, "wrangler.json"), "utf8"));

/** Runs it with the example's own settings and with `variables`. `restart()` closes every socket, as a deploy does. */
export async function startDeskWorker(variables, entry = join(EXAMPLE, wrangler.main)) {
  const folder = mkdtempSync(join(tmpdir(), "captcha-gate-"));
  const [{ name, class_name }] = wrangler.durable_objects.bindings;
  const bindings = Object.entries(variables)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `(name = "${key}", text = ${JSON.stringify(value)})`);
  const start = await buildWorker(
    { path: (file) => resolve(folder, file) },
    entry,
    `compatibilityDate = "${wrangler.compatibility_date}",
     compatibilityFlags = ${JSON.stringify(wrangler.compatibility_flags)},
     durableObjectNamespaces = [(className = "${class_name}", uniqueKey = "desk", enableSql = true)],
     durableObjectStorage = (localDisk = "storage"),
     bindings = [(name = "${name}", durableObjectNamespace = "${class_name}"), ${bindings}]`,
  );
  let worker = await start();
  const port = Number(new URL(worker.url).port);
  return {
    port,
    local: `${worker.url}/`,
    storage: join(folder, "workerd/storage"),
    pid: () => worker.pid,
    stop: () => worker.kill(),
    async start() {
      worker = await start(port);
    },
    async restart() {
      await worker.kill();
      worker = await start(port);
    },
    async close() {
      await worker.kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Takes what `openDesk` takes, and gives what it gives, for an agent in this process. */
export async function openWorkerDesk({ secret = randomUUID(), listSecret = randomUUID(), publicUrl, entry } = {}) {
  const variables = {
    CAPTCHA_GATE_DESK_SECRET: secret,
    CAPTCHA_GATE_DESK_LIST_SECRET: listSecret,
    CAPTCHA_GATE_DESK_PUBLIC_URL: publicUrl,
  };
  const worker = await startDeskWorker(variables, entry);
  const view = await connectDesk(worker.local, { secret, reconnectTimeoutMs: 60_000 });
  const listKey = createHash("sha256").update(listSecret).digest("base64url").slice(0, 22);
  return {
    ...worker,
    secret,
    url: `${publicUrl?.replace(/\/?$/, "/") ?? worker.local}#${listKey}`,
    open: view.open,
    close: () => view.close().then(worker.close),
  };
}
