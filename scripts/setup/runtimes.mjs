// The runtimes that the packed tarball is tested in. workerd is a devDependency.
import { onPath } from "../shell.mjs";
import { conda, installedAs, npm } from "./installers.mjs";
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
