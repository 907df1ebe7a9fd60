// Runs a script that needs the built package and Chromium: `node scripts/with-browser.mjs [NODE OPTIONS] FILE [ARGS]`.
import { spawnSync } from "node:child_process";
import { buildPackage } from "./build/package.mjs";
import { chromium, findChromium } from "./setup/browser.mjs";
import { npmPackages } from "./setup/packages.mjs";
import { linker } from "./setup/rust.mjs";
import { inBackground, main } from "./shell.mjs";

/** One of Chromium's installers is an npm package, and the other can't run while apt-get installs the linker. */
function startInstallingChromium() {
  npmPackages();
  linker();
  return inBackground("setup/browser.mjs", "chromium");
}

await main(async () => {
  const installed = findChromium() ? undefined : startInstallingChromium();
  await buildPackage();
  await installed?.();
  const env = { ...process.env, CHROME_PATH: chromium() };
  process.exitCode = spawnSync(process.execPath, process.argv.slice(2), { stdio: "inherit", env }).status ?? 1;
});
