// The desk's own session on a tab. It lasts from "Take over" to the outcome, through each of the person's attempts.

import { withTimeout } from "../../common/abort.js";
import { builtInPlan } from "../../generated/builtInPlan.js";
import { FrameTree } from "../../probe/cdp/frame-tree.js";
import type { CdpSession } from "../../probe/cdp/session.js";
import { openSession } from "../../probe/driver-session.js";
import type { Navigated } from "../../probe/events.js";
import type { Input } from "../input.js";
import type { FormId } from "../page/contract.js";
import { Dialogs } from "./dialogs.js";
import { emulateFocus, type Page } from "./driver.js";
import { Guards } from "./guards.js";
import { LayoutTracker } from "./layout.js";
import { Reach, type Turn } from "./reach.js";
import { Screencast } from "./screencast.js";
import { TabInput } from "./tab-input.js";
import { type TabParts, TabTurn, type TurnHost } from "./tab-turn.js";

export interface TabHost extends TurnHost {
  navigated(url: string): void;
}

const SLOW_PAGE_MS = 5000;

const patiently = (work: () => Promise<unknown> | undefined) =>
  withTimeout(SLOW_PAGE_MS, new AbortController().signal, async () => work());

export class LiveTab {
  readonly #cdp: CdpSession;
  readonly #host: TabHost;
  readonly #guards: Guards;
  readonly #parts: TabParts;
  readonly #dialogs: Dialogs;
  #turn: TabTurn | undefined;
  #form: FormId | undefined;
  #watching = false;

  /** Rejects outside Chromium. */
  static async open(page: Page, host: TabHost, plan = builtInPlan): Promise<LiveTab> {
    const cdp = await openSession(page);
    emulateFocus(page, cdp);
    const tab = new LiveTab(cdp, host, plan);
    await tab.#guards.tree.ready();
    return tab;
  }

  private constructor(cdp: CdpSession, host: TabHost, plan: string) {
    this.#cdp = cdp;
    this.#host = host;
    this.#dialogs = new Dialogs(cdp, (dialog) => host.send({ type: "dialog", dialog }));
    this.#guards = new Guards(
      new FrameTree(cdp, (event) => event.type === "navigated" && this.#navigated(event)),
      plan,
    );
    this.#parts = {
      screencast: new Screencast(cdp, (jpeg, viewport) => this.#turn?.showFrame(jpeg, viewport)),
      device: new TabInput(cdp),
      tracker: new LayoutTracker(),
    };
  }

  beginTurn(turn: Turn): void {
    this.#turn = new TabTurn(this.#parts, new Reach(this.#guards, turn, this.#form), this.#host);
    this.#turn.watch(this.#watching);
  }

  /** The agent has its tab back. Only the page's dialogs still reach the person. */
  async endTurn(): Promise<void> {
    const turn = this.#turn;
    this.#turn = undefined;
    this.#form = turn?.reach.form ?? this.#form;
    await patiently(() => turn?.end());
  }

  watch(watching: boolean): void {
    this.#watching = watching;
    this.#turn?.watch(watching);
    if (watching) this.#dialogs.showUnread();
  }

  frameShown(): void {
    this.#parts.screencast.confirm();
  }

  relay(input: Input): void {
    // The input that raised a dialog is not done until that has been answered, so the answer can't queue behind it.
    if (input.kind === "dialog") this.#dialogs.answer(input.accept);
    else this.#turn?.input.relay(input);
  }

  /** However long a slow page takes over it, since half an answer must not be sent. */
  async inputSettled(): Promise<void> {
    await this.#turn?.input.settled();
  }

  async close(): Promise<void> {
    this.#dialogs.answer(false);
    await this.endTurn();
    await this.#cdp.detach().catch(() => {});
  }

  #navigated({ frame, isTop, url, sameDocument }: Navigated): void {
    if (frame && !sameDocument) this.#guards.forget(frame);
    if (!isTop) return;
    this.#turn?.noteMove(url, sameDocument);
    this.#host.navigated(url);
  }
}
