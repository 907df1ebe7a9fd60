// Ordinary Playwright and Puppeteer scripts. All that they know of the gate is one call to gatePage.
import { createGate, humanHandoff } from "captcha-gate";
import * as playwright from "captcha-gate/playwright";
import * as puppeteer from "captcha-gate/puppeteer";

/** Wraps the steps so that `told` has the latest error's message. */
function remembering({ page, personsTab, personSays, personIsShown, ...steps }) {
  const agent = { isModel: false, history: [], page, personsTab, personSays, personIsShown };
  for (const [name, step] of Object.entries(steps)) {
    agent[name] = async (...args) => {
      agent.history.push(`${name} ${JSON.stringify(args)}`);
      try {
        return await step(...args);
      } catch (error) {
        agent.told = error.message;
        agent.history.push(agent.told);
        throw error;
      }
    };
  }
  return agent;
}

function gated(raw, adapter, gatePage, { options, onNotice, after }) {
  const handoff = humanHandoff({ notify: ({ text }) => onNotice(text) });
  let latest;
  const handler = (context) => {
    latest = context;
    return handoff(context);
  };
  const gate = createGate({ page: adapter(raw), handler, ...options });
  after(() => gate.close());
  return { page: gatePage(raw, gate), gate, handoff: () => latest };
}

const contextOf = (page) => page.context?.() ?? page.browserContext();

/** The steps that are the same in both drivers. `tab.page` is the page that the script is on. */
function commonSteps(tab, rawContext, origin) {
  return {
    goto: (path) => tab.page.goto(origin + path),
    back: () => tab.page.goBack(),
    async requestHelp() {
      const { decision, message } = await tab.gate.requestHelp({ tab: tab.page });
      if (decision !== "allow") throw new Error(message);
    },
    read: () => tab.page.evaluate(() => document.body.textContent),
    evaluate: (script) => tab.page.evaluate(script),
    hover: (selector) => tab.page.hover(selector),
    press: (key) => tab.page.keyboard.press(key),
    clickAt: (x, y) => tab.page.mouse.click(x, y),
    async openTab(path) {
      tab.page = await contextOf(tab.page).newPage();
      await tab.page.goto(origin + path);
    },
    async switchTab(index) {
      tab.page = (await contextOf(tab.page).pages())[index];
      await tab.page.bringToFront();
    },
    async followToPopup(selector) {
      const popup = new Promise((resolve) => tab.page.once("popup", resolve));
      await tab.page.click(selector);
      tab.page = await popup;
      await tab.page.waitForSelector("h1");
    },
    page: () => tab.page,
    personSays: (type) => tab.handoff()[type](),
    personIsShown: () => tab.handoff().showCaptcha(),
    personsTab: async (url) => (await rawContext.pages()).findLast((page) => page.url().split(/[?#]/)[0] === url),
  };
}

/** With `gate: false` the same script runs with no gate, and gives up on an element sooner. */
export function playwrightScript(browser, { gate = true } = {}) {
  return async (job) => {
    const context = await browser.newContext();
    job.after(() => context.close());
    if (!gate) context.setDefaultTimeout(5000);
    const raw = await context.newPage();
    const tab = gate ? gated(raw, playwright.playwrightPage, playwright.gatePage, job) : { page: raw };
    const find = (selector, frame) => (frame ? tab.page.frameLocator(frame) : tab.page).locator(selector);
    return remembering({
      ...commonSteps(tab, context, job.origin),
      click: (selector, frame) => find(selector, frame).click(),
      follow: (selector) => tab.page.click(selector),
      clickNamed: (role, name) => tab.page.getByRole(role, { name }).click(),
      fill: (selector, text, frame) => find(selector, frame).fill(text),
      enter: (selector, text) => find(selector).pressSequentially(`${text}\n`),
      select: (selector, value) => tab.page.selectOption(selector, value),
      waitForText: (text) => tab.page.getByText(text).waitFor(),
    });
  };
}

export function puppeteerScript(browser, { gate = true } = {}) {
  return async (job) => {
    const context = await browser.createBrowserContext();
    job.after(() => context.close());
    const raw = await context.newPage();
    if (!gate) raw.setDefaultTimeout(5000);
    const tab = gate ? gated(raw, puppeteer.puppeteerPage, puppeteer.gatePage, job) : { page: raw };
    const within = async (frame) => (frame ? (await tab.page.$(frame)).contentFrame() : tab.page);
    return remembering({
      ...commonSteps(tab, context, job.origin),
      click: async (selector, frame) => (await within(frame)).locator(selector).click(),
      follow: (selector) => Promise.all([tab.page.waitForNavigation(), tab.page.click(selector)]),
      clickNamed: (role, name) => tab.page.click(`::-p-aria([name="${name}"][role="${role}"])`),
      fill: async (selector, text, frame) => (await within(frame)).type(selector, text),
      enter: (selector, text) => tab.page.type(selector, `${text}\n`),
      select: (selector, value) => tab.page.select(selector, value),
      waitForText: (text) => tab.page.waitForSelector(`::-p-text(${text})`),
    });
  };
}
