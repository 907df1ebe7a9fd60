// A tab while a person has it: pictures go out, and input comes in.

import { sleep, withTimeout } from "../../common/abort.js";
import type { Box } from "../../contracts.js";
import type { Input } from "../input.js";
import type { Layout } from "../protocol.js";
import { type Cdp, emulateFocus, openCdp, type Page } from "./driver.js";
import { InputRelay } from "./input-relay.js";
import { LayoutTracker } from "./layout.js";
import { Screencast } from "./screencast.js";

export interface TabHost {
  showCaptcha(): Promise<Box | undefined>;
  sendFrame(jpeg: Buffer): void;
  sendLayout(layout: Layout): void;
}

/** The least time between two measurements. A page that has not changed is not measured. */
const MEASURE_GAP_MS = 300;
const SLOW_PAGE_MS = 2000;

export class LiveTab {
  readonly #cdp: Cdp;
  readonly #host: TabHost;
  readonly #screencast: Screencast;
  readonly #input: InputRelay;
  readonly #tracker: LayoutTracker;
  readonly #closing = new AbortController();
  /** Where the captcha was at the take-over. It is placed once the first picture has given the viewport. */
  #captcha: Box | undefined;
  #sentLayout: string | undefined;
  #measuring = false;
  #changedSinceMeasured = false;

  static async open(page: Page, host: TabHost): Promise<LiveTab> {
    const shown = withTimeout(SLOW_PAGE_MS, new AbortController().signal, () => host.showCaptcha());
    const [cdp, captcha] = await Promise.all([openCdp(page), shown.catch(() => undefined)]);
    emulateFocus(page, cdp);
    return new LiveTab(page, cdp, host, captcha);
  }

  private constructor(page: Page, cdp: Cdp, host: TabHost, captcha: Box | undefined) {
    this.#cdp = cdp;
    this.#host = host;
    this.#captcha = captcha;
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
      await this.#tracker.measure(signal);
      this.#input.pageTakesTouch = this.#tracker.takesTouch;
      this.#sendLayout();
      await sleep(MEASURE_GAP_MS, signal);
    }
    this.#measuring = false;
  }

  #sendLayout(): void {
    const layout = this.#tracker.layout();
    const json = JSON.stringify(layout);
    if (!layout || json === this.#sentLayout) return;
    this.#sentLayout = json;
    this.#host.sendLayout(layout);
  }
}
