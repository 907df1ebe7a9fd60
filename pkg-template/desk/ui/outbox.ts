// Sends what a person does, in order. Typing is kept until the agent has it, and is sent again after a lost connection.

import { type Input, isTyping, type Place } from "../input.js";
import type { ViewerMessage } from "../protocol.js";

const MAX_HELD = 200;

const newSeries = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export class Outbox {
  readonly #send: (message: ViewerMessage) => boolean;
  #series = newSeries();
  #typed = 0;
  #unconfirmed: { input: Input; place: Place }[] = [];
  #isHeld = false;
  /** An older agent confirms nothing, and would type again what is sent again. */
  #agentConfirms = false;

  /** `send` returns false if there is no connection to the agent. */
  constructor(send: (message: ViewerMessage) => boolean) {
    this.#send = send;
  }

  /** Typing waits for `resume()`, and nothing may overtake it. */
  get isHeld(): boolean {
    return this.#isHeld;
  }

  /** Returns false if it was dropped. */
  input(input: Input): boolean {
    // An open dialog stops the page, and so the picture that `resume()` waits for.
    if (input.kind === "dialog") return this.#send({ type: "input", input });
    const place = this.#place();
    const wasSent = !this.#isHeld && this.#send({ type: "input", input, place });
    if (!isTyping(input) || (!wasSent && this.#unconfirmed.length >= MAX_HELD)) return wasSent;
    this.#typed++;
    if (!wasSent || this.#agentConfirms) this.#unconfirmed.push({ input, place });
    this.#isHeld = !wasSent;
    return true;
  }

  done(): boolean {
    return !this.#isHeld && this.#send({ type: "done", place: this.#place() });
  }

  confirm({ series, typed }: Place): void {
    this.#agentConfirms = true;
    if (series === this.#series) this.#unconfirmed = this.#unconfirmed.filter(({ place }) => place.typed >= typed);
  }

  /** The connection has been lost, perhaps with some of what was sent. */
  hold(): void {
    this.#isHeld = this.#unconfirmed.length > 0;
  }

  resume(): void {
    if (!this.#isHeld) return;
    this.#isHeld = !this.#unconfirmed.every(({ input, place }) => this.#send({ type: "input", input, place }));
    if (!this.#isHeld && !this.#agentConfirms) this.#unconfirmed = [];
  }

  clear(): void {
    this.#series = newSeries();
    this.#typed = 0;
    this.#unconfirmed = [];
    this.#isHeld = false;
  }

  #place(): Place {
    return { series: this.#series, typed: this.#typed };
  }
}
