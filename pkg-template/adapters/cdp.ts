// For a browser that another process drives. A second driver would dismiss that one's dialogs and move its downloads.

import { isCdpAddress } from "../common/cdp-address.js";
import { checkArgument, checkOptions, type OptionRule } from "../common/options.js";
import { isRecord } from "../common/values.js";
import { EndpointBrowser } from "../probe/endpoint/browser.js";
import { liveAdapter } from "../probe/live-adapter.js";
import type { LivePageAdapter } from "../probe/public-types.js";

export interface CdpPageOptions {
  /** Sent with each request to the endpoint, such as `authorization`. */
  headers?: Record<string, string>;
}

export interface CdpPageAdapter extends LivePageAdapter {
  /** The open tabs, oldest first. An `id` is the protocol's target id, and a value for a call's `tab`. */
  tabs(): { id: string; url: string }[];
  /** Resolves when the browser is no longer there, or at `close`. */
  readonly closed: Promise<void>;
  /** Disconnects for good. The browser stays open. Closing the last gate disconnects too. */
  close(): Promise<void>;
}

const CALLER = "cdpPage";
const headerList: OptionRule = [
  "an object of header names and values",
  (value) => isRecord(value) && Object.values(value).every((one) => typeof one === "string"),
];

function checkEndpoint(endpoint: unknown): void {
  checkArgument(isCdpAddress(endpoint), CALLER, "it takes the browser's http(s) or ws(s) address, as a string");
  const isTabs = new URL(endpoint).pathname.startsWith("/devtools/page/");
  checkArgument(
    !isTabs,
    CALLER,
    "that is the address of one tab. It takes the browser's, such as http://127.0.0.1:9222",
  );
}

/**
 * A value for the `page` option, for any Chromium, from its HTTP or WebSocket address. It answers no dialog and changes
 * no setting. It can be used at once. Awaiting it waits for the connection, and throws if there is none.
 */
export function cdpPage(endpoint: string, options: CdpPageOptions = {}): CdpPageAdapter & Promise<CdpPageAdapter> {
  checkEndpoint(endpoint);
  checkOptions(CALLER, options, { headers: headerList });
  let browser!: EndpointBrowser;
  let isClosedForGood = false;
  let markClosed = () => {};
  const closed = new Promise<void>((resolve) => {
    markClosed = resolve;
  });
  const current = () => browser.tracker.current() ?? browser.tracker.list().at(-1);

  const live = liveAdapter({
    begin() {
      browser = new EndpointBrowser({ address: endpoint, headers: options.headers }, markClosed);
      if (isClosedForGood) browser.tracker.end();
      // The first reading reports a failure.
      else browser.connect().catch(() => {});
      return browser.tracker;
    },
    async current() {
      if (isClosedForGood) throw new Error(`${CALLER}: the adapter is closed`);
      await browser.connect();
      const tab = current();
      if (!tab) throw new Error(`${CALLER}: the browser has no tab`);
      return tab;
    },
    currentId: () => (current()?.isClosed() === false ? current()?.id : undefined),
    async withId(_tracker, id) {
      if (isClosedForGood) return undefined;
      await browser.connect().catch((error) => error.isGone || Promise.reject(error));
      return browser.withId(id);
    },
    idOf: (tracker, described) => tracker.describedBy(described)?.id,
  });

  const adapter: CdpPageAdapter = {
    ...live,
    closed,
    tabs: () => browser.tracker.list().map(({ id, link }) => ({ id, url: link.url() })),
    async close() {
      isClosedForGood = true;
      browser.tracker.end();
      markClosed();
    },
  };
  const connected = browser.connect().then(() => adapter);
  connected.catch(() => {});
  return Object.assign(connected, adapter);
}
