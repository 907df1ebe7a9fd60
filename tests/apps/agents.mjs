// The three agents that do each job on the real applications.
import { gatedServers, model, plainServers } from "../jobs/agents/model.mjs";
import { playwrightScript, puppeteerScript } from "../jobs/agents/scripts.mjs";
import { launchPlaywright, launchPuppeteer } from "../support/browser.mjs";

/** A server's browser does many jobs, and cookies know no ports. */
const signedOut = (startAgent) => async (job) => {
  const agent = await startAgent(job);
  await agent.read();
  await (await agent.personsTab("about:blank")).context().clearCookies();
  return agent;
};

/** Each function gives `{ start, close }`, where `start` is for `runJob`. */
export const AGENTS = {
  async Playwright(options) {
    const browser = await launchPlaywright();
    return { start: playwrightScript(browser, options), close: () => browser.close() };
  },
  async Puppeteer(options) {
    const browser = await launchPuppeteer();
    return { start: puppeteerScript(browser, options), close: () => browser.close() };
  },
  async MCP({ gate = true } = {}) {
    const servers = gate ? gatedServers() : plainServers();
    return { start: signedOut(model(servers)), close: () => servers.close() };
  },
};
