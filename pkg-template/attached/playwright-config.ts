// @playwright/mcp and @playwright/cli launch their own browser, and take its arguments only from their file.
// So they get a copy of that file which also opens a DevTools port, for the gate to read the browser through.

import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import { parse, stringify } from "ini";
import { field, isRecord, parseJson, textOf } from "../common/values.js";

const ARGS = "browser.launchOptions.args";
const PORT_ARG = "--remote-debugging-port=";
/** These are relative to the file's own folder. */
const PATHS = [
  "outputDir",
  ...["userDataDir", "initPage", "initScript"].map((key) => `browser.${key}`),
  ...["executablePath", "tracesDir", "downloadsPath", "artifactsDir"].map((key) => `browser.launchOptions.${key}`),
  ...["storageState", "recordHar.path", "recordVideo.dir"].map((key) => `browser.contextOptions.${key}`),
];
const CERTIFICATE_PATHS = ["certPath", "keyPath", "pfxPath"];

/** The port is used later, so it is taken from below the range that systems hand out by themselves. */
async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(20_000, 32_000);
    const server = createServer().listen(port, "127.0.0.1");
    try {
      await once(server, "listening");
      await once(server.close(), "close");
      return port;
    } catch (error) {
      if (field(error, "code") !== "EADDRINUSE") throw error;
    }
  }
}

export class PlaywrightConfig {
  /** JSON nests its keys, and INI joins them with dots. */
  private constructor(
    private readonly values: Record<string, unknown>,
    private readonly format: "json" | "ini",
  ) {}

  /** Throws on a file that Playwright would read as empty, or would fail on without naming it. */
  static read(file: string | undefined): PlaywrightConfig {
    if (!file) return new PlaywrightConfig({}, "json");
    try {
      const text = new TextDecoder().decode(readFileSync(file));
      if (text.includes("\0")) throw new Error("save it as UTF-8");
      const json = text.trimStart().startsWith("{") ? JSON.parse(text) : parseJson(text);
      if (json !== undefined && !isRecord(json)) throw new Error("expected an object");
      const config = json ? new PlaywrightConfig(json, "json") : new PlaywrightConfig(parse(text), "ini");
      config.#resolvePaths(dirname(realpathSync(file)));
      return config;
    } catch (error) {
      throw new Error(`--config ${file}: ${(error as Error).message}`);
    }
  }

  get(path: string): unknown {
    return this.#keysOf(path).reduce(field, this.values);
  }

  set(path: string, value: unknown): void {
    const keys = this.#keysOf(path);
    let owner = this.values;
    for (const key of keys.slice(0, -1)) {
      if (!isRecord(owner[key])) owner[key] = {};
      owner = owner[key] as Record<string, unknown>;
    }
    owner[keys.at(-1) as string] = value;
  }

  get args(): string[] {
    return [this.get(ARGS) ?? []].flat().map(String);
  }

  addArg(arg: string): void {
    this.set(ARGS, [...this.args, arg]);
  }

  /**
   * Gives a function for the browser's address, once that runs. A port that the file names is kept. Port 0 is
   * kept if the profile's folder is known, since that is where Chromium writes the one that it chose.
   */
  async openPort(profile = textOf(this.get("browser.userDataDir"))): Promise<() => string> {
    const named = this.args.findLast((arg) => arg.startsWith(PORT_ARG))?.slice(PORT_ARG.length);
    const address = (port: unknown) => `http://127.0.0.1:${port}`;
    if (named === "0" && profile) {
      return () => address(Number.parseInt(readFileSync(join(profile, "DevToolsActivePort"), "utf8"), 10));
    }
    const port = Number(named) || (await freePort());
    if (!Number(named)) this.addArg(PORT_ARG + port);
    return () => address(port);
  }

  /** Gives the new file's name. The file may hold passwords, so it is private. */
  writeTo(stem: string): string {
    const file = `${stem}.${this.format}`;
    writeFileSync(file, this.format === "json" ? JSON.stringify(this.values) : stringify(this.values), { mode: 0o600 });
    return file;
  }

  #keysOf(path: string): string[] {
    return this.format === "json" ? path.split(".") : [path];
  }

  #resolvePaths(folder: string): void {
    const certificates = this.get("browser.contextOptions.clientCertificates");
    const inCertificates = (Array.isArray(certificates) ? certificates : []).filter(isRecord);
    const absolute = (value: unknown) => (textOf(value) ? resolve(folder, value as string) : value);
    for (const path of PATHS) {
      const value = this.get(path);
      if (value) this.set(path, Array.isArray(value) ? value.map(absolute) : absolute(value));
    }
    for (const certificate of inCertificates) {
      for (const key of CERTIFICATE_PATHS) certificate[key] = absolute(certificate[key]);
    }
  }
}
