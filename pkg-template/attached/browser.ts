// The gate's connection to a browser that a tool in another process drives. One browser may follow another.

import { type CdpPageAdapter, cdpPage } from "../adapters/cdp.js";
import { withTimeout } from "../common/abort.js";
import { socketUrl } from "../common/cdp-address.js";
import { field } from "../common/values.js";
import type { PageAdapter } from "../contracts.js";
import { builtInPlan } from "../generated/builtInPlan.js";
import { type Endpoint, hasDisplay } from "./settings.js";

const GLANCE_MS = 2000;
const DIAL_MS = 10_000;
const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];

export class Connection {
  isOpen = true;
  readonly closed: Promise<void>;

  constructor(
    readonly endpoint: Endpoint,
    readonly page: CdpPageAdapter,
  ) {
    this.closed = page.closed.then(() => {
      this.isOpen = false;
    });
  }

  async closesWithin(ms: number): Promise<boolean> {
    await withTimeout(ms, new AbortController().signal, () => this.closed);
    return !this.isOpen;
  }
}

export class AttachedBrowser {
  /** The last one, which may have closed. */
  connection: Connection | undefined;
  #attaching: Promise<unknown> = Promise.resolve();

  /** For a gate, which may outlive a browser or end before it. So it has no `open`, which would tie the two. */
  readonly adapter = new Proxy<PageAdapter>(
    { open: undefined, probe: (signal, plan, request) => this.#probe(signal, plan, request) },
    { get: (own, name: keyof PageAdapter) => (name in own ? own : this.connection?.page)?.[name] },
  );

  constructor(private readonly onClose: () => void = () => {}) {}

  get isOpen(): boolean {
    return this.connection?.isOpen ?? false;
  }

  /** The open tabs, oldest first. */
  get tabs(): { id: string; url: string }[] {
    return this.connection?.isOpen ? this.connection.page.tabs() : [];
  }

  has(tab: string | undefined): tab is string {
    return this.tabs.some(({ id }) => id === tab);
  }

  /** A connection that has dropped is dialled again for a moment. After this, `isOpen` and `tabs` are known. */
  async settle(): Promise<void> {
    const [tab] = this.tabs;
    if (tab) await Promise.resolve(this.connection?.page.page(tab.id)).catch(() => {});
  }

  /** Does nothing if it is attached there already. The error doesn't quote the address, which may hold a key. */
  attach(endpoint: Endpoint): Promise<void> {
    const attached = this.#attaching.then(async () => {
      if (this.isOpen && this.connection?.endpoint.url === endpoint.url) return;
      const { url, headers } = endpoint;
      // The socket's address names one browser, so a later one at the same port isn't taken for it.
      const socket = await socketUrl(url, { headers, signal: AbortSignal.timeout(DIAL_MS) }).catch(() => url);
      const page = await cdpPage(socket, { headers });
      const before = this.connection;
      this.connection = new Connection(endpoint, page);
      void this.connection.closed.then(this.onClose);
      await before?.page.close();
    });
    this.#attaching = attached.catch(() => {});
    return attached;
  }

  /** The browser stays open. */
  async detach(): Promise<void> {
    await this.#attaching;
    await this.connection?.page.close();
    await this.connection?.closed;
  }

  /** Without one, it doesn't matter what a call is aimed at, and the tool need not be asked. */
  async mayShowCaptcha(tab: string, signal: AbortSignal): Promise<boolean> {
    const read = async (limit: AbortSignal) => this.connection?.page.probe(limit, builtInPlan, { tab, targets: [] });
    const facts = await withTimeout(GLANCE_MS, signal, read).catch(() => undefined);
    // A tool can't answer while the page has a dialog open.
    if (!facts || facts.dialog) return !facts;
    // The probe reports forms only around a captcha.
    return facts.loading || facts.resources.length > 0 || field(facts, "forms") !== undefined;
  }

  /** Whether a person at this machine can see the browser. */
  async hasWindow(): Promise<boolean> {
    const address = this.connection && new URL(this.connection.endpoint.url);
    if (!address || !hasDisplay() || !LOOPBACK.includes(address.hostname)) return false;
    try {
      const response = await fetch(`http://${address.host}/json/version`, { signal: AbortSignal.timeout(GLANCE_MS) });
      const agent = field(await response.json(), "User-Agent");
      return typeof agent === "string" && !agent.includes("Headless");
    } catch {
      return false;
    }
  }

  /** With no tab there is no captcha, which is not the same as a page that can't be read. */
  #probe(...[signal, plan, request]: Parameters<PageAdapter["probe"]>): ReturnType<PageAdapter["probe"]> {
    const page = this.connection?.page;
    return page && (request?.tab !== undefined || this.tabs.length > 0)
      ? page.probe(signal, plan, request)
      : { widgets: [] };
  }
}
