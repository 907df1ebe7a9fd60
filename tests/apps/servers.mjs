// Starts the real applications on loopback. Each start has its own port and data, and can make no outside request.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { mediaWiki, PHP_OFFLINE, php, python, pythonPackages, WIKI_ADMIN } from "../../scripts/setup/apps.mjs";
import { cached } from "../../scripts/setup/installers.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const newFolder = () => mkdtempSync(join(tmpdir(), "gate-app-"));

const QUERY = `import json, sqlite3, sys
print(json.dumps([row[0] for row in sqlite3.connect(sys.argv[1], 60).execute(sys.argv[2], sys.argv[3:])]))`;

/** Resolves to `{ url, admin, column, close }`. `column(sql, ...values)` reads one column from the application's store. */
async function start([program, ...args], { env, folder, database, admin }) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const stop = () => child.kill();
  process.once("exit", stop);
  let printed = "";
  const url = await new Promise((resolve, reject) => {
    child.stderr.on("data", (chunk) => {
      printed = (printed + chunk).slice(-4000);
      const started = /\((http:\S+)\) started/.exec(printed);
      if (started) resolve(started[1]);
    });
    exited.then(() => reject(new Error(`${program} ended before it served anything:\n${printed}`)), reject);
  });
  return {
    url,
    admin,
    async column(sql, ...values) {
      const { stdout } = await promisify(execFile)(python(), ["-I", "-S", "-c", QUERY, database, sql, ...values]);
      return JSON.parse(stdout);
    },
    async close() {
      process.off("exit", stop);
      stop();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

function startPython(name, module, admin) {
  const folder = newFolder();
  const database = join(folder, "store.sqlite");
  const env = {
    PYTHONPATH: [pythonPackages(name), here(name)].join(delimiter),
    DATABASE: database,
    ADMIN_NAME: admin?.name,
    ADMIN_PASSWORD: admin?.password,
  };
  return start([python(), "-B", "-S", here("serve.py"), module], { env, folder, database, admin });
}

/** Sign-up is at `/signup/`, and Django's admin at `/admin/`. */
export const startDjango = () => startPython("django", "club", { name: "admin", password: "the-club-has-a-keeper" });

/** A project is made at `/create`, or on the home page. */
export const startIHateMoney = () => startPython("ihatemoney", "budget");

/** Pages are at `/index.php?title=`. A new account, a new link, and a sign-in after a wrong password have a captcha. */
export function startMediaWiki() {
  const { code, data } = mediaWiki();
  const folder = newFolder();
  cpSync(data, folder, { recursive: true });
  const cache = cached("apps", "mediawiki-messages");
  mkdirSync(cache, { recursive: true });
  const env = { MW_CONFIG_FILE: here("mediawiki/LocalSettings.php"), WIKI_DATA: folder, WIKI_CACHE: cache };
  const command = [php(), ...PHP_OFFLINE, "-dopcache.enable_cli=1", "-q", "-S", "127.0.0.1:0", "-t", code];
  return start(command, { env, folder, database: join(folder, "wiki.sqlite"), admin: WIKI_ADMIN });
}
