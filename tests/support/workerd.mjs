// A Worker on local workerd, bundled with the export conditions that Wrangler uses.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";
import { root } from "../../scripts/shell.mjs";

const WORKERD = createRequire(import.meta.url)("workerd").default;

/**
 * `settings` is Cap'n Proto text for the worker. Returns a function that starts it, on a free port or a given one.
 * What Durable Objects store outlives each start. `outside` has the address of each server that the worker's
 * bindings name as a service.
 */
export async function buildWorker(project, entry, settings, { outside = {} } = {}) {
  const out = project.path("workerd");
  mkdirSync(`${out}/storage`, { recursive: true });
  await build({
    entryPoints: { worker: project.path(entry) },
    outdir: out,
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*", "node:*"],
    nodePaths: [join(root, "node_modules")],
    keepNames: true,
    loader: { ".wasm": "copy" },
    tsconfigRaw: {},
  });
  const wasm = readdirSync(out)
    .filter((name) => name.endsWith(".wasm"))
    .map((name) => `(name = "${name}", wasm = embed "${name}")`);
  const servers = Object.entries(outside).map(
    ([name, url]) => `(name = "${name}", external = (address = "${new URL(url).host}", http = ())),`,
  );
  writeFileSync(
    `${out}/config.capnp`,
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
      services = [
        (name = "storage", disk = (path = "storage", writable = true)),
        (name = "internet", network = (allow = ["127.0.0.1/32"])),
        ${servers.join("")}
        (name = "main", worker = (
          modules = [(name = "worker.js", esModule = embed "worker.js"), ${wasm}],
          ${settings}
        )),
      ],
    );`,
  );

  return async (port = 0) => {
    const stdio = ["ignore", "inherit", "inherit", "pipe"];
    const args = ["serve", "config.capnp", "--control-fd=3", `--socket-addr=http=127.0.0.1:${port}`];
    const child = spawn(WORKERD, args, { cwd: out, stdio });
    const exited = once(child, "exit");
    for await (const line of createInterface(child.stdio[3])) {
      return {
        url: `http://127.0.0.1:${JSON.parse(line).port}`,
        pid: child.pid,
        /** With no warning, as in a crash or an eviction. */
        kill: () => child.kill("SIGKILL") && exited,
      };
    }
    throw new Error("workerd did not start");
  };
}
