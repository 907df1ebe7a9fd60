// What happens in a tab, in one form for Playwright, Puppeteer and a bare endpoint. `Tab.subscribe` gives these.

import type { PageNote } from "./page/scope.js";

/** One of the frames that the tab's reader knows. It can be compared, and passed to `TabReader.call`. */
export type TabFrame = object;

/** One object lasts from `request` to `requestEnded`. A redirect ends it, and begins another. */
export interface TabRequest {
  url: string;
  method: string;
  /** In lower case: `document`, `fetch`, `xhr`, `ping`, `image` and so on. */
  resourceType: string;
  isNavigation: boolean;
  /** It is the top frame's. */
  isTop: boolean;
  hasReferrer: boolean;
  /** A redirect led to it. */
  redirectedFrom?: TabRequest;
  frame(): TabFrame | undefined;
  /** A form's values are in it, so it must go no further than the adapter. */
  postData(): Promise<string | undefined>;
  /** Set once it has been answered. */
  response?: TabResponse;
}

export interface TabResponse {
  status: number;
  /** By names in lower case. */
  headers(): Record<string, string>;
  text(): Promise<string>;
}

export interface Navigated {
  type: "navigated";
  frame?: TabFrame;
  isTop: boolean;
  url: string;
  sameDocument: boolean;
  /** The last of the requests that brought the document. The browser's own pages, and kept ones, have none. */
  request?: TabRequest;
  /** That of its `navigationRequested`, or `browser` if the page did not ask for it. Unknown without a session. */
  reason?: string;
}

export type TabEvent =
  | { type: "request" | "response"; request: TabRequest }
  | { type: "requestEnded"; request: TabRequest; failed: boolean }
  /** Only on Chromium, and only while the last reading had a captcha. `frame` is the outermost of its process. */
  | { type: "socketSent"; frame?: TabFrame; data: string }
  /** Only on Chromium. `reason` and `disposition` are those of `Page.frameRequestedNavigation`. */
  | { type: "navigationRequested"; frame?: TabFrame; isTop: boolean; url: string; reason: string; disposition: string }
  | Navigated
  | { type: "download"; url: string }
  /** What a module of a frame's probe gave to `scope.note`. */
  | { type: "note"; frame: TabFrame; note: PageNote }
  /** Only an alert has its `message`. */
  | { type: "dialog"; isOpen: boolean; message?: string }
  /** `changed` is any other reason to look again, such as a frame that has gone. `fronted` is the agent's doing. */
  | { type: "crashed" | "closed" | "changed" | "fronted" };

export type Emit = (event: TabEvent) => void;
