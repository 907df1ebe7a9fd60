import { HEARTBEAT_MS } from "./protocol.js";

const MAX_UNANSWERED = 3;

/** Notices a connection to the desk that has died without a word. A desk that hibernates speaks only when asked. */
export class Pulse {
  readonly #timer: ReturnType<typeof setInterval>;
  #unanswered = 0;

  /** `ask` sends `HEARTBEAT`. */
  constructor(ask: () => void, lost: () => void) {
    this.#timer = setInterval(() => (++this.#unanswered < MAX_UNANSWERED ? ask() : lost()), HEARTBEAT_MS);
  }

  heard(): void {
    this.#unanswered = 0;
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
