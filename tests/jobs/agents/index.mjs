// The three agents that do whole jobs.
import { launchPlaywright, launchPuppeteer, shellPath } from "../../support/browser.mjs";
import { gatedServers, model, plainServers } from "./model.mjs";
import { playwrightScript, puppeteerScript } from "./scripts.mjs";

/** Each function takes `{ gate, browserArgs }`, and gives `{ start, close }`, where `start` is for `runJob`. */
export const AGENTS = {
  async Playwright({ browserArgs, ...options } = {}) {
    const browser = await launchPlaywright(browserArgs);
    return { start: playwrightScript(browser, options), close: () => browser.close() };
  },
  async Puppeteer({ browserArgs, ...options } = {}) {
    const browser = await launchPuppeteer(browserArgs, { executablePath: shellPath });
    return { start: puppeteerScript(browser, options), close: () => browser.close() };
  },
  async MCP({ browserArgs, gate = true } = {}) {
    const servers = (gate ? gatedServers : plainServers)(browserArgs);
    return { start: model(servers), close: () => servers.close() };
  },
};
