// The agent's side of one handoff: connects the desk's messages to the gate and to the tab.

import { renderUnicodeCompact } from "uqr";
import type { HandlerContext } from "../../handlers/contract.js";
import type { LiveLink } from "../../handlers/live-view.js";
import { describeHandoff } from "../../handlers/notice.js";
import { readInput } from "../input.js";
import type { MessageToAgent, Registration } from "../protocol.js";
import { newSecret } from "../secrets.js";
import { Connection, type ConnectionSettings } from "./connection.js";
import { contextOf, type Page, siteOf } from "./driver.js";
import { LiveTab } from "./live-tab.js";
import { reloadIfGet } from "./reload.js";

/** The gate is told that the person is at work at most this often. */
const WORKING_GAP_MS = 1000;
/** How long the gate has to find the page clear, after the tab has left for another site. */
const AFTER_LEAVING_MS = 20_000;

const cookieJars = new WeakMap<object, string>();

function groupOf(page: Page, site: string): string {
  const context = contextOf(page);
  if (!cookieJars.has(context)) cookieJars.set(context, newSecret());
  return `${cookieJars.get(context)} ${site}`;
}

export class Handoff {
  readonly #context: HandlerContext;
  readonly #page: Page | undefined;
  readonly #site: string;
  readonly #connection: Connection;
  readonly #key = newSecret();
  readonly #since = performance.now();
  #deadline: number;
  #url: string | undefined;
  #announced = false;
  #onAnnounce: (() => void) | undefined;
  #owner: string | undefined;
  #onTaken: (() => void) | undefined;
  readonly taken = new Promise<void>((resolve) => {
    this.#onTaken = resolve;
  });
  #workingAt = -Infinity;
  #tab: Promise<LiveTab | undefined> | undefined;
  /** Until the handoff ends, or the tab leaves its site. */
  #mayControl = true;
  #leftTimer: NodeJS.Timeout | undefined;
  #ending: Promise<void> | undefined;

  /** Without a `page` the handoff is listed all the same, with no picture. */
  constructor(settings: ConnectionSettings, context: HandlerContext, page: Page | undefined, timeLeftMs: number) {
    this.#context = context;
    this.#page = page;
    this.#site = siteOf(context.url ?? page?.url());
    this.#deadline = this.#since + timeLeftMs;
    this.#connection = new Connection(settings, {
      registration: () => this.#registration(),
      message: (message) => this.#receive(message),
      disconnected: () => this.#withTab((tab) => tab.watch(false)),
      failed: (error) => this.fail(error),
    });
    page?.on("framenavigated", this.#checkSite);
  }

  async open(): Promise<LiveLink> {
    await this.#connection.open();
    const url = this.#url;
    if (typeof url !== "string") throw new Error("the desk gave no link");
    const qrCode = () => renderUnicodeCompact(url, { border: 2 });
    const { taken } = this;
    if (this.#announced) return { url, qrCode, taken };
    const noticeDue = new Promise<void>((resolve) => {
      this.#onAnnounce = resolve;
    });
    return { url, qrCode, taken, noticeDue };
  }

  /** Passes the episode to the next handler. */
  fail(error: unknown): void {
    if (!this.#ending) this.#context.fail(error);
  }

  /** Resolves once the desk has been told. */
  end(end: string): Promise<void> {
    if (this.#ending) return this.#ending;
    clearTimeout(this.#leftTimer);
    this.#endControl();
    this.#connection.send({ type: "end", end });
    this.#ending = this.#connection.close();
    return this.#ending;
  }

  #registration(): Registration {
    const { url, provider, run } = describeHandoff(this.#context);
    const now = performance.now();
    // Each form's widget needs its own answer, while a wall is passed by a cookie.
    const isWall = this.#context.captcha.kind === "challenge";
    return {
      key: this.#key,
      site: this.#site,
      page: url,
      provider,
      run,
      group: isWall && this.#page ? groupOf(this.#page, this.#site) : undefined,
      hasPicture: this.#page !== undefined,
      vendorUrl: this.#page ? undefined : this.#context.liveSessionUrl,
      waitedMs: now - this.#since,
      timeLeftMs: this.#deadline - now,
      resumes: this.#url ? { announced: this.#announced, owner: this.#owner } : undefined,
    };
  }

  #receive(message: MessageToAgent): void {
    this.#checkSite();
    switch (message.type) {
      case "registered":
        this.#url = message.url;
        if (message.announce) this.#announce();
        if (!this.#mayControl) this.#connection.send({ type: "left-site" });
        break;
      case "announce":
        this.#announce();
        break;
      case "taken":
        if (!this.#owner) this.#working();
        this.#owner = message.owner;
        this.#onTaken?.();
        break;
      case "watch":
        if (message.watching) this.#openTab();
        this.#withTab((tab) => tab.watch(message.watching));
        break;
      case "frame-shown":
        this.#withTab((tab) => tab.frameShown());
        break;
      case "input":
        this.#relay(message.input);
        break;
      case "done":
        this.#done().catch((error) => this.fail(error));
        break;
      case "decline":
        this.#context.decline();
        break;
      case "reload":
        void this.#reload();
        break;
    }
  }

  #announce(): void {
    this.#announced = true;
    this.#onAnnounce?.();
  }

  #working(): void {
    const now = performance.now();
    if (now - this.#workingAt < WORKING_GAP_MS) return;
    this.#workingAt = now;
    const deadline = now + this.#context.working();
    // Less than a second is only the two clocks' rounding.
    if (deadline - this.#deadline < 1000) return;
    this.#deadline = deadline;
    this.#connection.send({ type: "time", timeLeftMs: deadline - now });
  }

  #relay(given: unknown): void {
    const input = readInput(given);
    if (!input || !this.#mayControl) return;
    this.#working();
    this.#withTab((tab) => tab.relay(input));
  }

  async #done(): Promise<void> {
    if (!this.#mayControl) return;
    await (await this.#tab)?.inputSettled();
    if (!(await this.#context.done())) this.#connection.send({ type: "still-showing" });
  }

  async #reload(): Promise<void> {
    const page = this.#mayControl ? this.#page : undefined;
    const reloaded = page !== undefined && (await reloadIfGet(page).catch(() => false));
    this.#connection.send({ type: "reloaded", reloaded });
  }

  #openTab(): void {
    if (this.#tab || !this.#page || !this.#mayControl) return;
    const opening = LiveTab.open(this.#page, {
      showCaptcha: () => this.#context.showCaptcha(),
      sendLayout: (layout) => this.#mayControl && this.#connection.send({ type: "layout", layout }),
      sendFrame: (jpeg) => {
        this.#checkSite();
        if (this.#mayControl) this.#connection.send(jpeg);
      },
    });
    this.#tab = opening.catch((error) => this.#cannotShow(error));
  }

  /** Calls run in the order given, also while the tab is still being opened. */
  #withTab(use: (tab: LiveTab) => unknown): void {
    this.#tab?.then((tab) => tab && this.#mayControl && use(tab)).catch((error) => this.#cannotShow(error));
  }

  #cannotShow(error: unknown): undefined {
    this.fail(new Error(`the desk can't show the tab: ${error instanceof Error ? error.message : error}`));
    return undefined;
  }

  readonly #checkSite = (): void => {
    if (!this.#mayControl || !this.#page || siteOf(this.#page.url()) === this.#site) return;
    this.#endControl();
    this.#connection.send({ type: "left-site" });
    const error = new Error("the tab left for another site, where the desk's link gives no control");
    this.#leftTimer = setTimeout(() => this.fail(error), AFTER_LEAVING_MS);
  };

  #endControl(): void {
    this.#mayControl = false;
    this.#page?.off("framenavigated", this.#checkSite);
    void this.#tab?.then((tab) => tab?.close());
    this.#tab = undefined;
  }
}
