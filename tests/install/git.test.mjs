import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/shell.mjs";
import { emptyProject, GATED } from "../packaging/project.mjs";

/** A repository of the checkout's files as they are now, committed or not. */
async function repositoryIn(project) {
  const folder = project.path("repository");
  const listed = await project.run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: root,
  });
  for (const file of listed.split("\0").filter((name) => name && existsSync(join(root, name)))) {
    cpSync(join(root, file), join(folder, file));
  }
  const env = { GIT_CONFIG_GLOBAL: "/dev/null" };
  const git = (...args) => project.run("git", args, { cwd: folder, env });
  await git("init", "--quiet");
  await git("add", "--all");
  await git("-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "--quiet", "--message=Test");
  return `git+${pathToFileURL(folder)}`;
}

test("an install from a git URL builds the package, which gates a call", async (t) => {
  const project = emptyProject();
  t.after(project.remove);
  // The dependencies that cargo has compiled already are reused. The crate itself is compiled anew.
  const env = { CARGO_TARGET_DIR: resolve(root, process.env.CARGO_TARGET_DIR ?? "target") };
  const install = ["install", "--prefer-offline", "--no-audit", await repositoryIn(project)];
  await project.run("npm", install, { env, timeout: 840_000 });
  assert.deepEqual(JSON.parse(await project.run(process.execPath, ["main.mjs"])), GATED);
});
