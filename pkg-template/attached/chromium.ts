// Finds and launches a Chromium for a tool that is given its address.

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readlinkSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { withTimeout } from "../common/abort.js";
import { type LaunchSettings, variable } from "./settings.js";

export interface Chromium {
  port: number;
  close(): Promise<void>;
}

const START_MS = 40_000;
const QUIT_MS = 5000;
const MAX_LOG_LENGTH = 2000;
const CHROME = ["/opt/google/chrome/chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"];
/** The last three keep a tab working while another is in front. */
const ARGS = [
  "--enable-automation",
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-background-networking",
  "--password-store=basic",
  "--use-mock-keychain",
  "--window-size=1280,800",
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
];

export const installedChrome = () => CHROME.find((file) => existsSync(file));

export function chromiumOnPath(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const files = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  return files.find((file) => existsSync(file));
}

function keptProfile(): string {
  const cache = variable("XDG_CACHE_HOME") ?? join(homedir(), ".cache");
  const name = createHash("sha256").update(process.cwd()).digest("hex").slice(0, 12);
  return join(cache, "captcha-gate-profiles", name);
}

/** Chromium's lock is a link that ends in its owner's process id. A second Chromium would hand over to that one. */
function isInUse(profile: string): boolean {
  try {
    return process.kill(Number(readlinkSync(join(profile, "SingletonLock")).split("-").at(-1)), 0);
  } catch {
    return false;
  }
}

export async function launchChromium(settings: LaunchSettings): Promise<Chromium> {
  const program = settings.executablePath ?? variable("CHROME_PATH") ?? installedChrome() ?? chromiumOnPath();
  if (!program) throw new Error("No Chrome or Chromium is installed. Install one, or give --executable-path.");
  const profile = settings.isolated
    ? mkdtempSync(join(tmpdir(), "captcha-gate-profile-"))
    : (settings.userDataDir ?? keptProfile());
  mkdirSync(profile, { recursive: true, mode: 0o700 });
  if (isInUse(profile)) {
    throw new Error(`The profile ${profile} is in use by another browser. Give --isolated or another --user-data-dir.`);
  }

  const args = [...ARGS, ...(settings.headless ? ["--headless"] : []), `--user-data-dir=${profile}`, ...settings.args];
  // Chromium quits when its pipe closes, so it can't outlive this process, however that ends.
  const child = spawn(program, [...args, "--remote-debugging-port=0", "--remote-debugging-pipe", "about:blank"], {
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
  });
  const [, , log, commands, answers] = child.stdio as [null, null, Readable, Writable, Readable];
  commands.on("error", () => {});
  answers.on("error", () => {}).resume();
  let said = "";
  const exited = new Promise<void>((resolve) => {
    child.once("exit", () => resolve());
    child.on("error", (error) => {
      said = error.message;
      resolve();
    });
  }).then(() => {
    for (const stream of [log, commands, answers]) stream.destroy();
    if (settings.isolated) rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  });
  const listening = new Promise<number>((resolve) => {
    log.on("data", (chunk) => {
      said = (said + chunk).slice(-MAX_LOG_LENGTH);
      const port = /DevTools listening on ws:\/\/127\.0\.0\.1:(\d+)\//.exec(said)?.[1];
      if (port) resolve(Number(port));
    });
  });

  async function close(): Promise<void> {
    commands.write(`${JSON.stringify({ id: 1, method: "Browser.close" })}\0`);
    const timer = setTimeout(() => child.kill("SIGKILL"), QUIT_MS);
    await exited.finally(() => clearTimeout(timer));
  }

  const port = await withTimeout(START_MS, new AbortController().signal, () => Promise.race([listening, exited]));
  if (port) return { port, close };
  await close();
  throw new Error(`${program} did not start: ${said.trim() || "it gave no reason"}`);
}
