import { homedir } from "node:os";
import { join } from "node:path";
import { Failure, isProgram, onPath, root } from "../shell.mjs";
import { apt, cached, command } from "./installers.mjs";
import { forSystem, inside, majorOf, tool } from "./tool.mjs";

const macApp = (folder, name) => join(folder, `${name}.app`, "Contents/MacOS", name);
const downloaded = (product) => inside(cached("browsers", product)).flatMap(inside);

/** Google's own builds, fetched by Puppeteer's installer, for a user who can't run apt-get. */
const chromeForTesting = (spec) =>
  command("Chrome for Testing", join(root, "node_modules/.bin/browsers"), [
    "install",
    spec,
    "--path",
    cached("browsers"),
  ]);

function chromiumCandidates() {
  const chosen = process.env.CHROME_PATH;
  if (chosen && !isProgram(chosen)) throw new Failure(`CHROME_PATH names ${chosen}, which is not a program`);
  if (chosen) return [chosen];
  return [
    ...onPath("chromium", "google-chrome", "google-chrome-stable", "chromium-browser"),
    ...["/Applications", join(homedir(), "Applications")].flatMap((folder) =>
      ["Chromium", "Google Chrome"].map((name) => macApp(folder, name)),
    ),
    ...downloaded("chrome").flatMap((folder) => [join(folder, "chrome"), macApp(folder, "Google Chrome for Testing")]),
  ];
}

/** The browser's path if there is one. Installs nothing. */
export const findChromium = () => chromiumCandidates().find(isProgram);

export const chromium = tool({
  name: "Chromium",
  candidates: chromiumCandidates,
  installer: () => apt("chromium", "fonts-liberation") ?? chromeForTesting("chrome@stable"),
  advice: forSystem({ mac: "brew install --cask google-chrome", linux: "sudo apt-get install chromium" }),
});

const shell = tool({
  name: "Chromium's headless shell",
  candidates: () => onPath("chromium-headless-shell", "chrome-headless-shell"),
  installer: () => apt("chromium-headless-shell"),
});

/** Playwright's default browser, which opens a window at a fraction of the cost. Without it, the whole Chromium serves. */
export function headlessShell() {
  if (process.env.CHROME_PATH) return chromium();
  try {
    return shell();
  } catch (error) {
    if (error instanceof Failure) return chromium();
    throw error;
  }
}

export const firefox = tool({
  name: "Firefox",
  candidates: () => [...onPath("firefox-esr", "firefox"), "/Applications/Firefox.app/Contents/MacOS/firefox"],
  installer: () => apt("firefox-esr"),
  advice: forSystem({ mac: "brew install --cask firefox", linux: "sudo apt-get install firefox-esr" }),
});

export const chromedriver = tool({
  name: "chromedriver",
  candidates: () => [...onPath("chromedriver"), ...downloaded("chromedriver").map((dir) => join(dir, "chromedriver"))],
  works: (file) => majorOf(file) === majorOf(chromium()),
  installer: () => apt("chromium-driver") ?? chromeForTesting(`chromedriver@${majorOf(chromium())}`),
  advice: forSystem({ mac: "brew install --cask chromedriver", linux: "sudo apt-get install chromium-driver" }),
});
