// The real applications of tests/apps. Each is unpacked into the cache as its makers ship it.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Failure, onPath, output, root, run, say } from "../shell.mjs";
import { apt, cached, conda, installedAs } from "./installers.mjs";
import { atLeast, inside, tool, versionOf } from "./tool.mjs";

/** Debian drops a package's old revisions, so only the release series can be pinned. */
const MEDIAWIKI = "1.39";
const PHP_EXTENSIONS = ["intl", "mbstring", "pdo_sqlite", "xml"];
const PHP_PACKAGES = ["php-cli", "php-intl", "php-mbstring", "php-sqlite3", "php-xml"];

export const WIKI_ADMIN = { name: "Admin", password: "the-test-wiki-has-a-keeper" };

export const python = tool({
  name: "Python 3.11 or later, with pip",
  candidates: () => [...onPath("python3"), ...installedAs("python", "python3")],
  works: (file) => atLeast("3.11")(file) && output(file, "-c", "import pip, sqlite3") !== undefined,
  installer: () => conda("python", "python=3.11", "pip") ?? apt("python3-pip"),
  advice: "sudo apt-get install python3-pip",
});

export const php = tool({
  name: "PHP",
  candidates: () => onPath("php"),
  works: (file) => PHP_EXTENSIONS.every((name) => output(file, "-m")?.split("\n").includes(name)),
  installer: () => apt(...PHP_PACKAGES),
  advice: `sudo apt-get install --no-install-recommends ${PHP_PACKAGES.join(" ")}`,
});

/** Fills a folder of the cache under another name and then renames it, so that nobody sees it half full. */
function cachedFolder(name, fill) {
  const folder = cached("apps", name);
  if (existsSync(folder)) return folder;
  say(`Installing ${name}`);
  mkdirSync(cached("apps"), { recursive: true });
  const draft = mkdtempSync(`${folder}.part-`);
  try {
    fill(draft);
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

/** The folder with the packages of requirements/NAME.txt, for `PYTHONPATH`. */
export function pythonPackages(name) {
  const list = join(root, "scripts/setup/requirements", `${name}.txt`);
  const folder = `${name}-${contentId(list)}-python-${versionOf(python())}`;
  const quiet = ["--quiet", "--disable-pip-version-check", "--root-user-action=ignore"];
  return cachedFolder(folder, (draft) => {
    run(python(), ["-m", "pip", "install", ...quiet, "--no-deps", "--target", draft, "--requirement", list]);
  });
}

const contentId = (file) => createHash("sha256").update(readFileSync(file)).digest("hex").slice(0, 8);

/** Unpacks Debian's packages, since installing them would bring a web server and start it. */
function unpackMediaWiki(folder) {
  if (onPath("apt-get").length === 0) throw new Failure("MediaWiki comes from Debian 12, so its tests need apt-get.");
  if (process.getuid?.() === 0) run("apt-get", ["update"]);
  const packages = ["mediawiki", "mediawiki-classes"].map((name) => `${name}=1:${MEDIAWIKI}.*`);
  run("apt-get", ["download", ...packages], { cwd: folder });
  for (const archive of inside(folder)) {
    run("dpkg-deb", ["--extract", archive, folder]);
    rmSync(archive);
  }
}

/** `code` is MediaWiki itself, and `data` holds the SQLite files of a new wiki, to be copied. */
export function mediaWiki() {
  const parts = (folder) => ({ code: join(folder, "usr/share/mediawiki"), data: join(folder, "data") });
  const folder = cachedFolder(`mediawiki-${MEDIAWIKI}`, (draft) => {
    const { code, data } = parts(draft);
    const program = php();
    unpackMediaWiki(draft);
    const database = ["--dbtype=sqlite", "--dbname=wiki", `--dbpath=${data}`];
    const site = [`--confpath=${draft}`, `--pass=${WIKI_ADMIN.password}`, "Town wiki", WIKI_ADMIN.name];
    const env = { MW_CONFIG_FILE: join(draft, "LocalSettings.php") };
    run(program, [...PHP_OFFLINE, join(code, "maintenance/install.php"), "--scriptpath=", ...database, ...site], {
      env,
    });
  });
  return parts(folder);
}

/** Options that leave PHP no way to make a request of its own. */
export const PHP_OFFLINE = [
  "-dallow_url_fopen=0",
  "-ddisable_functions=curl_exec,curl_multi_exec,fsockopen,pfsockopen,stream_socket_client,socket_connect,mail",
];

export function applications() {
  pythonPackages("django");
  pythonPackages("ihatemoney");
  php();
  mediaWiki();
}
