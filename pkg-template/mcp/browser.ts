// The browser that @playwright/mcp drives and the gate reads, and which of its tabs the agent is on.

import type { Browser, BrowserContext, Page } from "playwright-core";
import { playwrightSelector } from "../tools/targets.js";
import type { Config, OpenedBrowser, PlaywrightBundle } from "./peers.js";

interface Session extends OpenedBrowser {
  context: BrowserContext;
  isHeadless: boolean;
}

export interface BrowserHooks {
  /** Who the browser is for. Traces and downloads go under `cwd`. */
  client(): Promise<{ cwd: string; clientName: string }>;
  /** Called for each tab, before the agent can navigate it. */
  onPage(page: Page): void;
}

/** The languages in which @playwright/mcp accepts a locator, in the order that it tries them. */
const LOCATOR_LANGUAGES = ["javascript", "python", "java", "csharp"];

/** @playwright/mcp would keep one, so a user who comes from there may expect their logins. */
const TEMPORARY_PROFILE = "[captcha-gate] The browser's profile is temporary. To keep logins, give --user-data-dir.";

/** For a browser that somebody else launched. */
async function saysHeadless(browser: Browser): Promise<boolean> {
  const session = await browser.newBrowserCDPSession();
  const { userAgent } = await session.send("Browser.getVersion");
  await session.detach();
  return userAgent.includes("Headless");
}

export class SharedBrowser {
  #opening: Promise<Session> | undefined;
  #session: Session | undefined;
  #closing: Promise<unknown> | undefined;
  #users = 0;

  constructor(
    private readonly playwright: PlaywrightBundle,
    private readonly config: Config,
    private readonly hooks: BrowserHooks,
  ) {}

  /** Opens the browser on first use, and again after it was closed. */
  async context(): Promise<BrowserContext> {
    await this.#closing;
    this.#opening ??= this.#open().catch((error) => {
      this.#opening = undefined;
      throw error;
    });
    return (await this.#opening).context;
  }

  /** The tab that @playwright/mcp's next tool will act on, or `undefined` if it will open a blank one. */
  get currentTab(): Page | undefined {
    if (!this.#session) return undefined;
    const { browser, context } = this.#session;
    for (const page of browser.contexts().flatMap((each) => each.pages())) {
      const known = this.playwright.tools.Tab.forPage(page);
      if (!known) continue;
      const current = known.context.currentTab();
      return current?.crashed ? undefined : current?.page;
    }
    // It knows no tab before its first call, and will start on the first.
    return context.pages()[0];
  }

  /** The browser has no window on this machine's screen. */
  get isHeadless(): boolean {
    return this.#session?.isHeadless ?? false;
  }

  /** The selector that @playwright/mcp will use for a tool's `target`. Finding it takes no new snapshot. */
  selectorOf(target: string): string | undefined {
    const text = playwrightSelector(target);
    for (const language of LOCATOR_LANGUAGES) {
      const selector = this.playwright.iso.locatorOrSelectorAsSelector(language, text, this.config.testIdAttribute);
      if (selector) return selector;
    }
    return undefined;
  }

  /** Stops the idle timer until the returned function is called, so that the browser stays open during a hold. */
  keepOpen(): () => void {
    this.#users++;
    this.#session?.idleTimer?.dispose();
    return () => {
      if (--this.#users === 0) this.#session?.idleTimer?.poke();
    };
  }

  /** Whether `context` has closed, or does within `ms`. */
  async closesWithin(context: BrowserContext, ms: number): Promise<boolean> {
    if (this.#session?.context === context) await context.waitForEvent("close", { timeout: ms }).catch(() => {});
    return this.#session?.context !== context;
  }

  /** Closes a browser that we launched; only disconnects from one that we attached to. */
  async close(): Promise<void> {
    const session = await this.#opening?.catch(() => undefined);
    if (session) this.#end(session);
    await this.#closing;
  }

  async #open(): Promise<Session> {
    if (this.config.browser.userDataDir === "" && !this.config.browser.cdpEndpoint) console.error(TEMPORARY_PROFILE);
    const client = await this.hooks.client();
    const name = { title: client.clientName, workspaceDir: client.cwd };
    const opened = await this.playwright.tools.createBrowserWithInfo(this.config, client, {}, name);
    const { browser } = opened;
    const { isolated, contextOptions, launchOptions } = this.config.browser;
    let context = isolated ? undefined : browser.contexts()[0];
    try {
      context ??= await browser.newContext(contextOptions);
    } catch (error) {
      await browser.close();
      throw error;
    }
    const isHeadless =
      launchOptions.headless || (opened.ownership === "attached" && (await saysHeadless(browser).catch(() => false)));
    const session = { ...opened, context, isHeadless };
    this.#session = session;
    context.once("close", () => this.#end(session));
    this.#follow(context);
    browser.on("context", (added) => this.#follow(added));
    return session;
  }

  #follow(context: BrowserContext): void {
    for (const page of context.pages()) this.hooks.onPage(page);
    context.on("page", (page) => this.hooks.onPage(page));
  }

  #end(session: Session): void {
    if (this.#session !== session) return;
    this.#session = undefined;
    this.#opening = undefined;
    session.idleTimer?.dispose();
    this.#closing = this.#shutDown(session);
  }

  async #shutDown({ browser, context, ownership }: Session): Promise<void> {
    // Closing the context first writes its videos and HAR files. Either may be gone already.
    if (ownership === "own" || this.config.browser.isolated) await context.close().catch(() => {});
    await browser.close().catch(() => {});
  }
}
