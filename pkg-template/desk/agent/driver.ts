// The part of a page adapter's `page` that the desk uses: Playwright's, Puppeteer's or `cdpPage`'s.

import { hasMethod } from "../../common/values.js";
import { type CdpSession, tell } from "../../probe/cdp/session.js";

export type Page = { url(): string } & (
  | { context(): object }
  | { browserContext(): object; createCDPSession: unknown }
);

export function asPage(value: unknown): Page | undefined {
  const isPage = hasMethod(value, "url") && (hasMethod(value, "context") || hasMethod(value, "createCDPSession"));
  return isPage ? (value as Page) : undefined;
}

/** The same object for pages that share cookies. */
export const contextOf = (page: Page): object => ("createCDPSession" in page ? page.browserContext() : page.context());

/**
 * A background tab paints nothing and takes no keys. This helps until `cdp` detaches, and leaves the agent's own tab
 * in front. Playwright does it for every tab, and our detaching would undo that.
 */
export function emulateFocus(page: Page, cdp: CdpSession): void {
  if ("createCDPSession" in page) tell(cdp, "Emulation.setFocusEmulationEnabled", { enabled: true });
}

/** The host and port, without `www.`. For an address with no host, such as `about:blank`, its scheme. */
export function siteOf(address: string | undefined): string {
  if (!address || !URL.canParse(address)) return "unknown site";
  const { host, protocol } = new URL(address);
  return host.replace(/^www\./, "") || protocol;
}

/** An address without a fragment that only names a place in the page. */
export const routeOf = (address: string) => address.replace(/#(?![!/]).*/s, "");
