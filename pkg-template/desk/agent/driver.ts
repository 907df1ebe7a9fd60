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

interface PlaywrightCdp extends Cdp {
  _wrapApiCall?(call: () => Promise<unknown>, options: { internal: boolean }): Promise<unknown>;
}

interface PlaywrightPage extends CommonPage {
  context(): { newCDPSession(page: unknown): Promise<PlaywrightCdp> };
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

/** Rejects outside Chromium. */
export async function openCdp(page: Page): Promise<Cdp> {
  if ("createCDPSession" in page) return page.createCDPSession();
  const session = await page.context().newCDPSession(page);
  return {
    // Playwright's traces hold each command, and so each key, unless it is marked as internal. No public call does that.
    send(method, params) {
      const send = () => session.send(method, params);
      return session._wrapApiCall?.(send, { internal: true }) ?? send();
    },
    on: (event, listener) => session.on(event, listener),
    detach: () => session.detach(),
  };
}

/**
 * A background tab paints nothing and takes no keys. This helps until `cdp` detaches, and leaves the agent's own tab
 * in front. Playwright does it for every tab, and our detaching would undo that.
 */
export function emulateFocus(page: Page, cdp: Cdp): void {
  if ("createCDPSession" in page) cdp.send("Emulation.setFocusEmulationEnabled", { enabled: true }).catch(() => {});
}

/** The host and port, without `www.`. For an address with no host, such as `about:blank`, its scheme. */
export function siteOf(address: string | undefined): string {
  if (!address || !URL.canParse(address)) return "unknown site";
  const { host, protocol } = new URL(address);
  return host.replace(/^www\./, "") || protocol;
}
