// Chromium for tests. It can resolve no name but loopback's, so no request leaves the machine.
import { findChromium } from "../../scripts/setup/browser.mjs";

export const executablePath = findChromium();
/** The headless shell, where `npm test` has found one. */
export const shellPath = process.env.HEADLESS_SHELL_PATH ?? executablePath;

export const args = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--no-first-run",
  // Unlike Chromium, the shell would put a hung frame in its page's process.
  "--site-per-process",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

export async function launchPlaywright(moreArgs = [], options = {}) {
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: shellPath, args: [...args, ...moreArgs], ...options });
}

export async function launchPuppeteer(moreArgs = [], options = {}) {
  const { launch } = await import("puppeteer-core");
  // Each window would load these pages of the browser's own interface, which cost more than most tests.
  const noOwnPages = "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI";
  return launch({ executablePath, args: [...args, noOwnPages, ...moreArgs], ...options });
}
