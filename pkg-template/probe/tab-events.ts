// Follows what a tab is doing, where reading it would hang or mislead: a navigation, a dialog, a crash.

import {
  DeniedRequests,
  type DriverRequest,
  type DriverResponse,
  type Served,
  servedBy,
  withoutFragment,
} from "./network.js";
import type { DriverPage } from "./public-types.js";

interface Session {
  on(event: string, listener: (payload: never) => void): unknown;
  send(method: string, params?: object): Promise<unknown>;
}

/** What is used of either driver's page, beyond what a user's types must show. */
interface Driven extends DriverPage {
  on?(event: string, listener: (payload: never) => void): unknown;
  /** Playwright's. */
  context?(): { newCDPSession(page: unknown): Promise<Session> };
  requests?(): Promise<DriverRequest[]>;
  /** Puppeteer's. */
  createCDPSession?(): Promise<Session>;
  browser?(): { connected: boolean };
}

/** A link or a form has asked for a navigation, and its request is expected within this time. */
const REQUEST_DELAY_MS = 500;

export class TabEvents {
  readonly denied = new DeniedRequests();
  readonly #page: Driven;
  readonly #listeners = new Set<() => void>();
  readonly #session: Promise<Session | undefined>;
  #navigation: { request: DriverRequest; served?: Served } | undefined;
  #requested: ReturnType<typeof setTimeout> | undefined;
  #served: Served | undefined;
  /** An error status with no body fails its request, and the browser shows an error page of its own. */
  #failed: Served | undefined;
  #searchedFor: string | undefined;
  #hasDialog = false;
  #hasCrashed = false;

  /** `committed` is called when the tab shows a new document. */
  constructor(page: DriverPage, committed: () => void) {
    this.#page = page;
    const on = <T>(event: string, listener: (payload: T) => void) => this.#page.on?.(event, listener);
    on("request", (request: DriverRequest) => {
      if (!request.isNavigationRequest() || !this.#isOwn(request)) return;
      this.#navigation = { request };
      this.#clearRequested();
    });
    on("response", (response: DriverResponse) => {
      const request = response.request();
      if (this.#navigation?.request === request) this.#navigation.served = servedBy(response);
      else if (this.#isOwn(request)) this.denied.note(response);
    });
    // A download, a 204 or a cancelled navigation leaves the document as it was.
    on("requestfailed", (request: DriverRequest) => {
      if (this.#navigation?.request !== request) return;
      this.#failed = this.#navigation.served;
      this.#navigation = undefined;
      this.#notify();
    });
    on("framenavigated", (frame: unknown) => {
      // `pushState` and `replaceState` cause this event too, but with no request.
      const isNew = this.#navigation?.served || !/^https?:/.test(page.mainFrame().url());
      if (frame === page.mainFrame() && isNew) {
        this.#commit();
        committed();
      }
      this.#notify();
    });
    on("requestfinished", (request: DriverRequest) => {
      // The commit should follow at once. If it never comes, the tab must not count as loading for ever.
      const navigation = this.#navigation;
      if (navigation?.request !== request) return;
      setTimeout(() => this.#navigation === navigation && this.#commit(), REQUEST_DELAY_MS);
    });
    // Playwright's name for it, then Puppeteer's.
    for (const event of ["crash", "error"]) {
      on(event, () => {
        this.#hasCrashed = true;
        this.#notify();
      });
    }
    for (const event of ["close", "framedetached"]) on(event, () => this.#notify());
    this.#session = this.#openSession().catch(() => undefined);
  }

  get isClosed(): boolean {
    return this.#page.isClosed() || this.#page.browser?.().connected === false;
  }

  get hasCrashed(): boolean {
    return this.#hasCrashed;
  }

  /** Chromium answers no script until the navigation commits or fails. */
  get isNavigating(): boolean {
    return this.#navigation !== undefined || this.#requested !== undefined;
  }

  /** No script runs while an alert, a confirm or a prompt is open. */
  get hasDialog(): boolean {
    return this.#hasDialog;
  }

  /** Calls `listener` after each event, until the function that this returns is called. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The response of the document that was loaded from `url`, if the driver saw it. */
  async servedAt(address: string, status?: number): Promise<Served | undefined> {
    const url = withoutFragment(address);
    // A document that the browser has kept for going back comes with no response, and may be older than these.
    const known = [this.#served, this.#failed].find((one) => one?.url === url && one.status === (status ?? one.status));
    if (known) return known;
    if (status === 200 || this.#searchedFor === url) return undefined;
    // A pop-up's first response comes before anybody can listen. Playwright keeps the latest requests.
    this.#searchedFor = url;
    const requests = (await this.#page.requests?.().catch(() => [])) ?? [];
    const request = requests.findLast((one) => one.isNavigationRequest() && withoutFragment(one.url()) === url);
    const response = await request?.response();
    if (!response) return undefined;
    this.#served = servedBy(response);
    return this.#served;
  }

  async evaluateDirectly(expression: string): Promise<unknown> {
    const params = { expression, awaitPromise: true, returnByValue: true };
    const answer = await (await this.#session)?.send("Runtime.evaluate", params);
    return (answer as { result?: { value?: unknown } } | undefined)?.result?.value;
  }

  /** Chromium only. Playwright's own `dialog` event won't do, since a listener stops it from dismissing dialogs. */
  async #openSession(): Promise<Session | undefined> {
    const page = this.#page;
    const session = await (page.createCDPSession?.() ?? page.context?.().newCDPSession(page));
    if (!session) return undefined;
    const setDialog = (isOpen: boolean) => () => {
      this.#hasDialog = isOpen;
      this.#notify();
    };
    session.on("Page.javascriptDialogOpening", setDialog(true));
    session.on("Page.javascriptDialogClosed", setDialog(false));
    // A tab's target has the id of its top frame.
    const { targetInfo } = (await session.send("Target.getTargetInfo")) as { targetInfo: { targetId: string } };
    session.on("Page.frameRequestedNavigation", (event: { frameId: string; disposition: string; url: string }) => {
      const isOwn = event.frameId === targetInfo.targetId && event.disposition === "currentTab";
      if (!isOwn || this.#navigation || !/^https?:/.test(event.url)) return;
      clearTimeout(this.#requested);
      this.#requested = setTimeout(() => this.#clearRequested(), REQUEST_DELAY_MS);
      this.#notify();
    });
    session.send("Page.enable").catch(() => {});
    return session;
  }

  #isOwn(request: DriverRequest): boolean {
    try {
      return request.frame() === this.#page.mainFrame();
    } catch {
      // A service worker's request has no frame.
      return false;
    }
  }

  #commit(): void {
    this.#served = this.#navigation?.served ?? this.#served;
    this.#navigation = undefined;
    this.#searchedFor = undefined;
    this.#hasCrashed = false;
    this.#hasDialog = false;
    this.denied.clear();
    this.#clearRequested();
  }

  #clearRequested(): void {
    clearTimeout(this.#requested);
    this.#requested = undefined;
    this.#notify();
  }

  #notify(): void {
    for (const listener of [...this.#listeners]) listener();
  }
}
