// Gives the tab as much of a person's input as is within reach, in order and as it came. Nothing here keeps or logs it.

import { sleep } from "../../common/abort.js";
import type { Point } from "../../target.js";
import type { KeyInput, PageInput, PointerInput, WheelInput } from "../input.js";
import type { AgentMessage } from "../protocol.js";
import type { Decision, Reach } from "./reach.js";
import type { TabInput } from "./tab-input.js";

/** Input beyond this is dropped, for a page that has hung. */
const MAX_PENDING = 1000;
const MAX_PACING_MS = 5000;
/** A pointer that has moved less than this since it was pressed still clicks. */
const CLICK_SLOP_PX = 16;
/** Turns of the wheel that are less far apart than this are one scroll. */
const SCROLL_GAP_MS = 300;

export interface RelayHost {
  mayHover(point: Point): boolean;
  send(message: AgentMessage): void;
}

export class InputRelay {
  readonly #tab: TabInput;
  readonly #reach: Reach;
  readonly #host: RelayHost;
  /** The press that is going on, whether or not the page got it. */
  #press: { start: Point; at: number; decision: Decision; hasMoved: boolean } | undefined;
  #scrolledAt = -Infinity;
  #queue: Promise<unknown> = Promise.resolve();
  #lastMotion: Promise<unknown> | undefined;
  #pending = 0;
  #stopped = false;

  constructor(tab: TabInput, reach: Reach, host: RelayHost) {
    this.#tab = tab;
    this.#reach = reach;
    this.#host = host;
  }

  /** The person is scrolling or pressing, so the page must not be moved for them. */
  get isBusy(): boolean {
    return this.#press !== undefined || this.isScrolling;
  }

  get isScrolling(): boolean {
    return performance.now() - this.#scrolledAt < 3 * SCROLL_GAP_MS;
  }

  relay(input: PageInput): void {
    if (this.#pending < MAX_PENDING) this.#enqueue(() => this.#handle(input));
  }

  /** Resolves once the page has had all input so far. */
  async settled(): Promise<void> {
    await this.#queue;
  }

  /** Lets go of whatever the person was holding when their connection ended. */
  release(): void {
    this.#enqueue(() => {
      this.#press = undefined;
      return this.#tab.release();
    });
  }

  /** Drops what is queued: it would land among the agent's own actions, or on another site. */
  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#tab.release();
  }

  #enqueue(step: () => Promise<unknown>): void {
    this.#pending++;
    this.#queue = this.#queue
      .then(() => this.#stopped || step())
      .catch(() => {})
      .then(() => this.#pending--);
  }

  async #handle(input: PageInput): Promise<unknown> {
    if (input.kind === "wheel") return this.#scroll(input);
    if (input.kind === "pointer") await this.#keepPace(input);
    if (input.kind === "pointer" && input.phase === "move") return this.#move(input);
    // A slider that gets its release before it has drawn a move takes it for no drag.
    await this.#lastMotion;
    if (input.kind === "pointer") return input.phase === "down" ? this.#down(input) : this.#up(input);
    if (input.kind === "key") return this.#key(input);
    if (input.kind === "choice") return this.#allows(await this.#reach.choose(input.index));
    // A phone's keyboard gives text and no keys, while many pages listen only for keys.
    for (const key of input.text) {
      if (!(await this.#key({ kind: "key", phase: "down", key }))) return;
      await this.#key({ kind: "key", phase: "up", key });
    }
  }

  /** Tells the person of any other decision. */
  #allows(decision: Decision): boolean {
    if (this.#stopped) return false;
    if (decision.kind === "refuse") this.#host.send({ type: "refused", why: decision.why });
    if (decision.kind === "choose") this.#host.send({ type: "choices", choices: decision.choices });
    return decision.kind === "allow";
  }

  /** A network delivers input in bursts. A drag or a hold must take as long in the page as it did on the phone. */
  async #keepPace({ phase, heldMs = 0 }: PointerInput): Promise<void> {
    if (phase === "down" || this.#press?.decision.kind !== "allow") return;
    const earlyMs = this.#press.at + heldMs - performance.now();
    if (earlyMs >= 1) await sleep(Math.min(earlyMs, MAX_PACING_MS));
  }

  /** The browser confirms a motion only at its next frame, and waiting for each would slow a drag. */
  #startMotion(dispatch: () => Promise<unknown>): void {
    if (this.#stopped || !this.#reach.isAdmitted) return;
    this.#pending++;
    this.#lastMotion = dispatch()
      .catch(() => {})
      .then(() => this.#pending--);
  }

  async #scroll(input: WheelInput): Promise<void> {
    const isNewScroll = performance.now() - this.#scrolledAt > SCROLL_GAP_MS;
    if (isNewScroll && (await this.#reach.scroll()).kind !== "allow") return;
    this.#scrolledAt = performance.now();
    this.#startMotion(() => this.#tab.wheel(input));
  }

  #move(input: PointerInput): void {
    const press = this.#press;
    if (press) press.hasMoved ||= Math.hypot(input.x - press.start.x, input.y - press.start.y) >= CLICK_SLOP_PX;
    const isRelayed = press ? press.decision.kind === "allow" : !input.touch && this.#host.mayHover(input);
    if (isRelayed) this.#startMotion(() => this.#tab.pointer(input));
  }

  async #down(input: PointerInput): Promise<void> {
    if (this.#press) await this.#up({ ...input, phase: "cancel" });
    const decision = await this.#reach.press(input, "down");
    this.#press = { start: input, at: performance.now(), decision, hasMoved: false };
    if (decision.kind === "allow" && !this.#stopped) await this.#tab.pointer(input);
  }

  async #up(input: PointerInput): Promise<unknown> {
    const press = this.#press;
    this.#press = undefined;
    if (!press) return;
    // Told only now, so that a menu doesn't open under the finger.
    if (press.decision.kind !== "allow") return input.phase === "up" && this.#allows(press.decision);
    // A finger that strays from a slider's track onto another control is let go back on the track.
    const places = press.hasMoved ? [input, { ...input, y: press.start.y }] : [input];
    for (const place of input.phase === "up" ? places : []) {
      const decision = await this.#reach.press(place, press.hasMoved ? "dropping" : "up");
      if (decision.kind === "allow" && !this.#stopped) return this.#tab.pointer(place);
    }
    return this.#tab.pointer({ ...input, phase: "cancel" });
  }

  /** Says whether the page got it. */
  async #key(input: KeyInput): Promise<boolean> {
    if (input.phase === "down" && !this.#allows(await this.#reach.key(input.key))) return false;
    await this.#tab.key(input);
    return true;
  }
}
