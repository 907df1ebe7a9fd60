// The runtimes that the packed tarball is tested in. workerd is a devDependency.
import { readFileSync } from "node:fs";
import { onPath } from "../shell.mjs";
import { cached, conda, installedAs, npm } from "./installers.mjs";
import { atLeast, majorOf, tool } from "./tool.mjs";

function runtime(name, program, version, works, condaName = program) {
  const folder = `${program}-${version}`;
  return tool({
    name,
    candidates: () => [...onPath(program), ...installedAs(folder, program)],
    works,
    installer: () => conda(folder, `${condaName}=${version}`) ?? npm(folder, `${program}@${version}`),
    advice: `npm install --global ${program}@${version}`,
  });
}

const node = (major) => runtime(`Node ${major}`, "node", major, (file) => majorOf(file) === major, "nodejs");

export const node20 = node(20);
export const node24 = node(24);
export const deno = runtime("Deno", "deno", "2.8", atLeast("2"));
export const bun = runtime("Bun", "bun", "1.3", atLeast("1.2"));

const WRANGLER = "4.173.1";
const wranglerFile = (name) => cached("wrangler", "node_modules/wrangler", name);

/** A script for `node24()`. It is no devDependency, since it brings a second workerd that only one test would need. */
export const wrangler = tool({
  name: "Wrangler",
  candidates: () => [wranglerFile("bin/wrangler.js")],
  works: () => JSON.parse(readFileSync(wranglerFile("package.json"), "utf8")).version === WRANGLER,
  installer: () => npm("wrangler", `wrangler@${WRANGLER}`),
  advice: `npm install --prefix ${cached("wrangler")} wrangler@${WRANGLER}`,
});
