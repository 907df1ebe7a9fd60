// The agent's side of one link: connects the desk's messages to the gate and to the tab, through each attempt.

import { renderUnicodeCompact } from "uqr";
import { onAbort, sleep } from "../../common/abort.js";
import type { LiveLink } from "../../handlers/live-view.js";
import { isTyping, readInput, readPlace } from "../input.js";
import type { MessageToAgent, Progress, Registration } from "../protocol.js";
import { newSecret } from "../secrets.js";
import { Attendance } from "./attendance.js";
import { Connection, type ConnectionSettings } from "./connection.js";
import { descriptionOf } from "./describe.js";
import { type Page, siteOf } from "./driver.js";
import { InputOrder } from "./input-order.js";
import { LiveTab } from "./live-tab.js";
import type { Turn } from "./reach.js";
import { reloadIfGet } from "./reload.js";

/** The gate is told that the person is at work at most this often. */
const WORKING_GAP_MS = 1000;
/** How long the gate has to find the page clear, after the tab has left for another site. */
const AFTER_LEAVING_MS = 20_000;
/** How long a viewer waits for the site's verdict on an answer, and then for the agent's next attempt. */
const FOLLOW_MS = 60_000;
/** The ends of a turn after which its form has an outcome. */
const FOLLOWED_ENDS = ["cleared", "answered", "unsolved"] as const;

export class Handoff {
  readonly #page: Page | undefined;
  readonly #site: string;
  readonly #connection: Connection;
  readonly #key = newSecret();
  readonly #since = performance.now();
  readonly #attendance = new Attendance(() => this.#connection.send({ type: "release" }));
  readonly #order = new InputOrder();
  readonly #onEnd: () => void;
  #turn: Turn;
  #progress: Progress;
  #deadline = 0;
  #url: string | undefined;
  #workingAt = -Infinity;
  #tab: Promise<LiveTab | undefined> | undefined;
  /** Stops the timers of the present turn, or of the pause after it. */
  #timers = new AbortController();
  #ending: Promise<void> | undefined;

  /** Without a `page` the handoff is listed all the same, with no picture. */
  constructor(settings: ConnectionSettings, turn: Turn, page: Page | undefined, onEnd: () => void) {
    this.#turn = turn;
    this.#page = page;
    this.#onEnd = onEnd;
    this.#site = siteOf(turn.context.url ?? page?.url());
    this.#progress = { stage: "open", attempt: turn.context.attempt, maxAttempts: turn.context.maxAttempts };
    this.#connection = new Connection(settings, {
      registration: () => this.#registration(),
      message: (message) => this.#receive(message),
      disconnected: () => {
        this.#watch(false);
        this.#attendance.loseSight();
      },
      failed: (error) => this.fail(error),
    });
  }

  async open(timeLeftMs: number): Promise<LiveLink> {
    this.#beginTurn(timeLeftMs);
    await this.#connection.open();
    return this.#link();
  }

  /** Goes on with the next attempt at the same form, if the person is still there. */
  resume(turn: Turn, timeLeftMs: number): LiveLink | undefined {
    const [last, next] = [this.#turn.context, turn.context];
    const isNext = last.signal.aborted && next.actionId === last.actionId && next.attempt > last.attempt;
    if (!isNext || this.#ending) return undefined;
    const previous = this.#progress.stage === "unsent" || last.signal.reason === "unsolved" ? "unsent" : "refused";
    if (!this.#attendance.isPresent || siteOf(next.url) !== this.#site) return void this.end(previous);
    this.#turn = turn;
    this.#beginTurn(timeLeftMs);
    this.#attendance.expectAgain();
    this.#setProgress({ stage: "open", attempt: next.attempt, maxAttempts: next.maxAttempts, previous });
    this.#connection.send({ type: "time", timeLeftMs });
    this.#withTab((tab) => tab.beginTurn(turn));
    this.#working();
    return this.#link();
  }

  /** Passes the episode to the next handler. */
  fail(error: unknown): void {
    if (!this.#ending && this.#isInTurn) this.#turn.context.fail(error);
    void this.end();
  }

  /** Ends it, without waiting for a desk that is away. */
  close(failure: Error): Promise<void> {
    this.#connection.abandon();
    this.fail(failure);
    return this.end();
  }

  /** Resolves once the desk has been told, or given up. Without `end`, the person is told what is known so far. */
  end(end: string = this.#isInTurn ? "failed" : this.#progress.stage): Promise<void> {
    if (this.#ending) return this.#ending;
    this.#timers.abort();
    this.#attendance.stop();
    this.#closeTab();
    this.#ending = this.#connection.end(end).then(this.#onEnd);
    return this.#ending;
  }

  get #isInTurn(): boolean {
    return ["open", "away", "left-site"].includes(this.#progress.stage);
  }

  get #mayControl(): boolean {
    return !this.#ending && this.#isInTurn && this.#progress.stage !== "left-site";
  }

  #link(): LiveLink {
    const url = this.#url;
    if (typeof url !== "string") throw new Error("the desk gave no link");
    return { url, qrCode: () => renderUnicodeCompact(url, { border: 2 }), ...this.#attendance.signs() };
  }

  #restartTimers(): AbortSignal {
    this.#timers.abort();
    this.#timers = new AbortController();
    return this.#timers.signal;
  }

  #beginTurn(timeLeftMs: number): void {
    const { signal } = this.#turn.context;
    this.#restartTimers();
    this.#deadline = performance.now() + timeLeftMs;
    this.#workingAt = -Infinity;
    onAbort(signal, () => this.#follow(String(signal.reason)).catch(() => this.end()));
  }

  /** Keeps the viewer until the form has its outcome, and after a refusal until the next attempt. */
  async #follow(reason: string): Promise<void> {
    const stage = FOLLOWED_ENDS.find((end) => end === reason);
    if (!stage || !this.#attendance.owner || this.#ending) return this.end(reason);
    const signal = this.#restartTimers();
    void sleep(FOLLOW_MS, signal).then(() => void (signal.aborted || this.end()));
    this.#attendance.stop();
    this.#setProgress({ ...this.#progress, stage });
    this.#withTab((tab) => tab.endTurn());
    const outcome = await this.#turn.context.outcome();
    if (signal.aborted) return;
    if (outcome === "refused" || outcome === "unsent") return this.#setProgress({ ...this.#progress, stage: outcome });
    // What the page showed says more than that the form went.
    await this.end(outcome === "sent" && stage === "cleared" ? stage : outcome);
  }

  #setProgress(progress: Progress): void {
    this.#progress = progress;
    this.#connection.send({ type: "progress", progress });
  }

  #registration(): Registration {
    const now = performance.now();
    const { isAnnounced, owner } = this.#attendance;
    return {
      key: this.#key,
      ...descriptionOf(this.#turn.context, this.#page, this.#site),
      progress: this.#progress,
      waitedMs: now - this.#since,
      timeLeftMs: this.#deadline - now,
      resumes: this.#url ? { announced: isAnnounced, owner } : undefined,
    };
  }

  #receive(message: MessageToAgent): void {
    if (this.#page) this.#checkSite(this.#page.url());
    switch (message.type) {
      case "registered":
        this.#url = message.url;
        this.#attendance.regainSight();
        if (message.announce) this.#attendance.announce();
        break;
      case "announce":
        this.#attendance.announce();
        break;
      case "taken":
        if (!this.#attendance.owner) this.#working();
        this.#attendance.take(message.owner);
        break;
      case "watch":
        this.#watch(message.watching);
        break;
      case "frame-shown":
        this.#withTab((tab) => tab.frameShown());
        break;
      case "input":
        this.#relay(message.input, message.place);
        break;
      case "done":
        if (this.#order.admits(readPlace(message.place), false)) this.#done().catch((error) => this.fail(error));
        break;
      case "decline":
        this.#turn.context.decline();
        break;
      case "reload":
        void this.#reload();
        break;
    }
  }

  #watch(watching: boolean): void {
    this.#attendance.watch(watching);
    if (watching) {
      this.#confirmTyping();
      this.#openTab();
    }
    this.#withTab((tab) => tab.watch(watching));
  }

  #confirmTyping(): void {
    this.#connection.send({ type: "typed", place: this.#order.next });
  }

  #working(): void {
    const now = performance.now();
    if (now - this.#workingAt < WORKING_GAP_MS) return;
    this.#workingAt = now;
    const deadline = now + this.#turn.context.working();
    // Less than a second is only the two clocks' rounding.
    if (deadline - this.#deadline < 1000) return;
    this.#deadline = deadline;
    this.#connection.send({ type: "time", timeLeftMs: deadline - now });
  }

  #relay(given: unknown, place: unknown): void {
    const input = readInput(given);
    if (!input || !this.#order.admits(readPlace(place), isTyping(input))) return;
    // A key's release confirms its press too, which keeps a burst within the desk's limit on messages.
    if (place && isTyping(input) && !(input.kind === "key" && input.phase === "down")) this.#confirmTyping();
    // A mouse that lies on a trembling table is nobody at work.
    if (this.#mayControl && !(input.kind === "pointer" && input.phase === "move")) {
      this.#attendance.noteWork();
      this.#working();
    }
    this.#withTab((tab) => tab.relay(input));
  }

  async #done(): Promise<void> {
    if (!this.#mayControl) return;
    const { context } = this.#turn;
    await (await this.#tab)?.inputSettled();
    if (!(await context.done()) && !context.signal.aborted) this.#connection.send({ type: "still-showing" });
  }

  async #reload(): Promise<void> {
    const page = this.#mayControl ? this.#page : undefined;
    const reloaded = page !== undefined && (await reloadIfGet(page).catch(() => false));
    this.#connection.send({ type: "reloaded", reloaded });
  }

  #openTab(): void {
    if (this.#tab || !this.#page || !this.#mayControl) return;
    const turn = this.#turn;
    const host = {
      send: this.#connection.send.bind(this.#connection),
      navigated: (url: string) => this.#checkSite(url),
      setAway: (isAway: boolean) => {
        const stage = isAway ? "away" : "open";
        if (this.#mayControl && stage !== this.#progress.stage) this.#setProgress({ ...this.#progress, stage });
      },
    };
    this.#tab = LiveTab.open(this.#page, host, turn.context.plan?.()).catch((error) => {
      this.fail(new Error(`the desk can't show the tab: ${error instanceof Error ? error.message : error}`));
      return undefined;
    });
    this.#withTab((tab) => tab.beginTurn(turn));
  }

  /** Calls run in the order given, also while the tab is still being opened. */
  #withTab(use: (tab: LiveTab) => unknown): void {
    this.#tab?.then((tab) => tab && this.#tab && use(tab)).catch((error) => this.fail(error));
  }

  #closeTab(): void {
    void this.#tab?.then((tab) => tab?.close());
    this.#tab = undefined;
  }

  #checkSite(url: string): void {
    if (siteOf(url) === this.#site) return;
    this.#closeTab();
    if (!this.#mayControl) return;
    this.#setProgress({ ...this.#progress, stage: "left-site" });
    const { signal } = this.#timers;
    const error = new Error("the tab left for another site, where the desk's link gives no control");
    void sleep(AFTER_LEAVING_MS, signal).then(() => signal.aborted || this.fail(error));
  }
}
