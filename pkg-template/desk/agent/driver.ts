// The part of Playwright and Puppeteer that the desk uses.

import { hasMethod } from "../../common/values.js";
import type { Box } from "../../contracts.js";

export interface Cdp {
  send(method: string, params?: object): Promise<unknown>;
  on(event: string, listener: (params: never) => void): unknown;
  detach(): Promise<void>;
}

export interface Frame {
  evaluate(script: string): Promise<unknown>;
  frameElement(): Promise<{ boundingBox(): Promise<Box | null>; dispose(): Promise<void> } | null>;
}

interface CommonPage {
  url(): string;
  mainFrame(): Frame;
  frames(): Frame[];
  on(event: "framenavigated", listener: () => void): unknown;
  off(event: "framenavigated", listener: () => void): unknown;
}

interface PlaywrightPage extends CommonPage {
  context(): { newCDPSession(page: unknown): Promise<Cdp> };
}

interface PuppeteerPage extends CommonPage {
  browserContext(): object;
  createCDPSession(): Promise<Cdp>;
}

export type Page = PlaywrightPage | PuppeteerPage;

export function asPage(value: unknown): Page | undefined {
  const isPage = hasMethod(value, "frames") && (hasMethod(value, "context") || hasMethod(value, "createCDPSession"));
  return isPage ? (value as Page) : undefined;
}

/** The same object for pages that share cookies. */
export const contextOf = (page: Page): object => ("createCDPSession" in page ? page.browserContext() : page.context());

/** A session of our own, so that the driver's traces hold none of a person's input. Rejects outside Chromium. */
export const openCdp = async (page: Page): Promise<Cdp> =>
  "createCDPSession" in page ? page.createCDPSession() : page.context().newCDPSession(page);

/** The host and port, without `www.`. For an address with no host, such as `about:blank`, its scheme. */
export function siteOf(address: string | undefined): string {
  if (!address || !URL.canParse(address)) return "unknown site";
  const { host, protocol } = new URL(address);
  return host.replace(/^www\./, "") || protocol;
}
