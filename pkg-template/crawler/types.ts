// The parts of Crawlee's context and of Playwright that the adapter uses.

import type { PlaywrightPage } from "../adapters/playwright.js";

export interface Cookie {
  name: string;
  value: string;
  domain: string;
  path: string;
}

export interface CookieJar {
  cookies(url: string): Promise<Cookie[]>;
  addCookies(cookies: Cookie[]): Promise<void>;
}

export interface Response {
  status(): number;
  frame(): unknown;
  request(): { isNavigationRequest(): boolean };
}

export interface CrawledPage extends PlaywrightPage {
  context(): CookieJar & ReturnType<PlaywrightPage["context"]>;
  goto(url: string, options?: object): Promise<unknown>;
  reload(options?: object): Promise<unknown>;
  on(event: "response", listener: (response: Response) => void): unknown;
}

export interface CrawlingContext {
  page: CrawledPage;
  request: { id?: string; url: string; method: string };
  response?: Response;
  session?: { setCookies(cookies: Cookie[], url: string): void };
  browserController: { lastPageOpenedAt: number; launchContext: { launchOptions?: { headless?: boolean } } };
  crawler: {
    requestQueue?: {
      requestLockSecs: number;
      client: { prolongRequestLock(id: string, options: { lockSecs: number }): Promise<unknown> };
    };
  };
  log: { warning(message: string): void };
}
