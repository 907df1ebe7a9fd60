// A tab while a person has it: pictures go out, and input comes in.

import { sleep, withTimeout } from "../../common/abort.js";
import type { Box } from "../../contracts.js";
import type { Input } from "../input.js";
import type { Layout } from "../protocol.js";
import { type Cdp, emulateFocus, openCdp, type Page } from "./driver.js";
import { InputRelay } from "./input-relay.js";
import { LayoutTracker, trimmed } from "./layout.js";
import { Screencast } from "./screencast.js";

export interface TabHost {
  showCaptcha(): Promise<Box | undefined>;
  sendFrame(jpeg: Buffer): void;
  sendLayout(layout: Layout): void;
}

/** The least time between two measurements. A page that has not changed is not measured. */
const MEASURE_GAP_MS = 300;
const SLOW_PAGE_MS = 2000;
/** How many changes of a new document to wait through for its captcha, which may load late. */
const MAX_SEARCHES = 20;

function showCaptcha(page: Page, host: TabHost, signal = new AbortController().signal): Promise<Box | undefined> {
  return withTimeout(SLOW_PAGE_MS, signal, async () => trimmed(page, await host.showCaptcha())).catch(() => undefined);
}

export class LiveTab {
  readonly #page: Page;
  readonly #cdp: Cdp;
  readonly #host: TabHost;
  readonly #screencast: Screencast;
  readonly #input: InputRelay;
  readonly #tracker: LayoutTracker;
  readonly #closing = new AbortController();
  /** Where the captcha was scrolled to. It is placed once the next picture has given the viewport. */
  #captcha: Box | undefined;
  #searchesLeft: number;
  #sentLayout: string | undefined;
  #measuring = false;
  #changedSinceMeasured = false;

  static async open(page: Page, host: TabHost): Promise<LiveTab> {
    const [cdp, captcha] = await Promise.all([openCdp(page), showCaptcha(page, host)]);
    emulateFocus(page, cdp);
    return new LiveTab(page, cdp, host, captcha);
  }

  private constructor(page: Page, cdp: Cdp, host: TabHost, captcha: Box | undefined) {
    this.#page = page;
    this.#cdp = cdp;
    this.#host = host;
    this.#captcha = captcha;
    this.#searchesLeft = captcha ? 0 : MAX_SEARCHES;
    this.#tracker = new LayoutTracker(page);
    this.#input = new InputRelay(cdp);
    this.#screencast = new Screencast(cdp, (jpeg, viewport) => this.#onFrame(jpeg, viewport));
  }

  async watch(watching: boolean): Promise<void> {
    this.#sentLayout = undefined;
    if (watching) return this.#screencast.start();
    this.#screencast.stop();
    this.#input.release();
  }

  frameShown(): void {
    this.#screencast.confirm();
  }

  relay(input: Input): void {
    this.#input.relay(input);
  }

  async inputSettled(): Promise<void> {
    await withTimeout(SLOW_PAGE_MS, this.#closing.signal, () => this.#input.settled());
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#screencast.stop();
    await withTimeout(SLOW_PAGE_MS, new AbortController().signal, () => this.#input.stop());
    await this.#cdp.detach().catch(() => {});
  }

  #onFrame(jpeg: Buffer, viewport: Box): void {
    this.#tracker.setViewport(viewport);
    this.#tracker.setCaptcha(this.#captcha);
    this.#captcha = undefined;
    this.#sendLayout();
    this.#host.sendFrame(jpeg);
    this.#changedSinceMeasured = true;
    // It rejects only if the page has closed, which the gate sees too.
    if (!this.#measuring) this.#measureWhileChanging().catch(() => {});
  }

  async #measureWhileChanging(): Promise<void> {
    const { signal } = this.#closing;
    this.#measuring = true;
    while (this.#changedSinceMeasured && !signal.aborted) {
      this.#changedSinceMeasured = false;
      const { document } = this.#tracker;
      await this.#tracker.measure(signal);
      if (document !== undefined && document !== this.#tracker.document) this.#searchesLeft = MAX_SEARCHES;
      this.#input.pageTakesTouch = this.#tracker.takesTouch;
      this.#sendLayout();
      if (this.#searchesLeft > 0 && !signal.aborted) await this.#searchCaptcha(signal);
      await sleep(MEASURE_GAP_MS, signal);
    }
    this.#measuring = false;
  }

  async #searchCaptcha(signal: AbortSignal): Promise<void> {
    this.#searchesLeft--;
    this.#captcha = await showCaptcha(this.#page, this.#host, signal);
    if (!this.#captcha) return;
    this.#searchesLeft = 0;
    await this.#screencast.refresh();
  }

  #sendLayout(): void {
    const layout = this.#tracker.layout();
    const json = JSON.stringify(layout);
    if (!layout || json === this.#sentLayout) return;
    this.#sentLayout = json;
    this.#host.sendLayout(layout);
  }
}
