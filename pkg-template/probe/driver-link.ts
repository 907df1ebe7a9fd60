// A tab that Playwright or Puppeteer drives. Its requests are taken from the driver, which is sent them anyway.

import { onAbort } from "../common/abort.js";
import { type Emitter, tabId } from "../common/tabs.js";
import type { Plan } from "../generated/Plan.js";
import type { ProbeTarget } from "../target.js";
import type { FrameAccess } from "./access.js";
import { DriverElements, twinOf } from "./cdp/driver-elements.js";
import type { FrameTree } from "./cdp/frame-tree.js";
import type { CdpSession } from "./cdp/session.js";
import { openSession, quietly } from "./driver-session.js";
import { evaluateAccess } from "./evaluate-access.js";
import type { Emit, TabFrame, TabRequest, TabResponse } from "./events.js";
import { withoutFragment } from "./network.js";
import type { DriverFrame, LocalPage } from "./public-types.js";
import { type Reach, Tab, type TabLink } from "./tab.js";

interface DriverRequest {
  url(): string;
  method(): string;
  frame(): DriverFrame | null;
  resourceType(): string;
  headers(): Record<string, string>;
  isNavigationRequest(): boolean;
  postData(): string | null | undefined;
  response(): DriverResponse | null | Promise<DriverResponse | null>;
  /** Playwright's. */
  redirectedFrom?(): DriverRequest | null;
  /** Puppeteer's. */
  redirectChain?(): DriverRequest[];
  fetchPostData?(): Promise<string | undefined>;
}

interface DriverResponse {
  status(): number;
  headers(): Record<string, string>;
  request(): DriverRequest;
  text(): Promise<string>;
}

/** What is used of either driver's page, beyond what a user's types must show. */
interface Driven extends LocalPage, Emitter {
  /** Playwright's. */
  requests?(): Promise<DriverRequest[]>;
  context?(): unknown;
  /** Puppeteer's. */
  browser?(): { connected: boolean };
}

/** A driver throws where a request has no frame, as a service worker's hasn't, or its browser has gone or doesn't say. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const tabs = new WeakMap<object, Tab>();

/** A page has one `Tab`, however many adapters and gates use it. */
export function tabOfPage(page: LocalPage): Tab {
  const tab = tabs.get(page) ?? new Tab(new DriverLink(page as Driven));
  tabs.set(page, tab);
  return tab;
}

class DriverLink implements TabLink {
  readonly id: string;
  readonly page: Driven;
  readonly hasOwnConnection = false;
  readonly #requests = new WeakMap<DriverRequest, TabRequest>();
  readonly #bringToFront: () => Promise<void>;
  /** Set while the tab has a session, which then tells its navigations and downloads better. */
  #tree: FrameTree | undefined;

  constructor(page: Driven) {
    this.id = tabId(page);
    this.page = page;
    this.#bringToFront = page.bringToFront?.bind(page);
  }

  url(): string {
    return orNothing(() => this.page.mainFrame().url()) ?? "";
  }

  isClosed(): boolean {
    return this.page.isClosed() || this.page.browser?.().connected === false;
  }

  screenshot(): Promise<Uint8Array> {
    return quietly(this.page, () => this.page.screenshot());
  }

  bringToFront(): Promise<void> {
    return quietly(this.page, this.#bringToFront);
  }

  /** Playwright follows a click or a key press on an element with a round trip of its own. */
  confirms({ element, gesture = "click" }: ProbeTarget): boolean {
    return this.page.context !== undefined && element !== undefined && gesture === "click";
  }

  listen(emit: Emit, signal: AbortSignal): void {
    const { page } = this;
    const added: [event: never, listener: never][] = [];
    const on = <T>(event: string, listener: (payload: T) => void) => added.push([event as never, listener as never]);
    /** The frames whose next document has been answered. `pushState` is a navigation too, but has no request. */
    const answered = new WeakSet<DriverFrame>();
    on("request", (request: DriverRequest) => emit({ type: "request", request: this.#requestOf(request) }));
    on("response", (response: DriverResponse) => {
      const request = this.#requestOf(response.request());
      const frame = request.isNavigation && orNothing(() => response.request().frame());
      if (frame) answered.add(frame);
      request.response = this.#responseOf(response);
      emit({ type: "response", request });
    });
    for (const event of ["requestfinished", "requestfailed"]) {
      const failed = event === "requestfailed";
      on(event, (request: DriverRequest) => emit({ type: "requestEnded", request: this.#requestOf(request), failed }));
    }
    on("framenavigated", (frame: DriverFrame) => {
      const url = frame.url();
      const sameDocument = !answered.delete(frame) && /^https?:/.test(url);
      if (!this.#tree) emit({ type: "navigated", frame, isTop: frame === page.mainFrame(), url, sameDocument });
    });
    on("download", (download: { url(): string }) => this.#tree || emit({ type: "download", url: download.url() }));
    on("framedetached", () => emit({ type: "changed" }));
    // Playwright's name for it, then Puppeteer's.
    for (const event of ["crash", "error"]) on(event, () => emit({ type: "crashed" }));
    on("close", () => emit({ type: "closed" }));
    for (const pair of added) page.on(...pair);
    onAbort(signal, () => {
      for (const pair of added) page.off(...pair);
    });
    this.#hearFronting(emit, signal);
  }

  async openSession(): Promise<CdpSession | undefined> {
    return openSession(this.page).catch(() => undefined);
  }

  follow(tree: FrameTree, _emit: Emit, signal: AbortSignal): void {
    const use = () => {
      if (!signal.aborted) this.#tree = tree;
    };
    tree.ready().then(use, () => {});
    onAbort(signal, () => {
      this.#tree = undefined;
    });
  }

  reach(plan: Plan, { worlds, subscribe, emit, signal }: Reach): FrameAccess<TabFrame> {
    if (!worlds) return evaluateAccess(this.page, plan, emit, signal);
    const elements = new DriverElements(this.page, worlds.tree, 2 * plan.limits.frameTimeoutMs);
    subscribe((event) => elements.hear(event), signal);
    const access: ReturnType<typeof worlds.access> = worlds.access((element) => elements.find(access, element));
    return access;
  }

  /** A pop-up's first response comes before anybody can listen. Playwright keeps the latest requests. */
  findResponse(url: string): Promise<TabResponse | undefined> {
    return quietly(this.page, async () => {
      const requests = (await this.page.requests?.().catch(() => [])) ?? [];
      const request = requests.findLast((one) => one.isNavigationRequest() && withoutFragment(one.url()) === url);
      const response = await request?.response();
      return response ? this.#responseOf(response) : undefined;
    });
  }

  /** There is no event for this, and a headless tab always claims to be in front. */
  #hearFronting(emit: Emit, signal: AbortSignal): void {
    const { page } = this;
    const own = Object.getOwnPropertyDescriptor(page, "bringToFront");
    const value = () => {
      emit({ type: "fronted" });
      return this.#bringToFront();
    };
    Object.defineProperty(page, "bringToFront", { value, configurable: true, writable: true });
    onAbort(signal, () => {
      if (own) Object.defineProperty(page, "bringToFront", own);
      else Reflect.deleteProperty(page, "bringToFront");
    });
  }

  #responseOf(response: DriverResponse): TabResponse {
    const text = () => quietly(this.page, () => response.text());
    return { status: response.status(), headers: () => response.headers(), text };
  }

  #requestOf(request: DriverRequest): TabRequest {
    const known = this.#requests.get(request);
    if (known) return known;
    const frame = orNothing(() => request.frame()) ?? undefined;
    const earlier = request.redirectedFrom?.() ?? request.redirectChain?.().findLast((other) => other !== request);
    const made: TabRequest = {
      url: request.url(),
      method: request.method(),
      resourceType: orNothing(() => request.resourceType()) ?? "other",
      isNavigation: request.isNavigationRequest(),
      isTop: frame === this.page.mainFrame(),
      hasReferrer: Boolean(request.headers().referer),
      redirectedFrom: earlier && this.#requests.get(earlier),
      frame: () => (frame && this.#tree ? twinOf(this.#tree, frame) : frame),
      // Puppeteer is not sent a long body, or one with a file, until it asks.
      postData: async () => orNothing(() => request.postData()) ?? request.fetchPostData?.().catch(() => undefined),
    };
    this.#requests.set(request, made);
    return made;
  }
}
