import { sleep } from "../../common/abort.js";
import type { Summary } from "../protocol.js";
import type { Audience } from "./host.js";

const GATHER_MS = 100;
const RETRY_MS = 2000;

/** Tells the lists which sessions have changed: many at once, and one batch at a time, so that none overtakes another. */
export class ChangeFeed {
  readonly #audience: Audience;
  readonly #summaryOf: (token: string) => Summary | undefined;
  readonly #tokens = new Set<string>();
  #isRunning = false;

  constructor(audience: Audience, summaryOf: (token: string) => Summary | undefined) {
    this.#audience = audience;
    this.#summaryOf = summaryOf;
  }

  mark(token: string): void {
    if (!this.#audience.isListening) return;
    this.#tokens.add(token);
    if (!this.#isRunning) void this.#run();
  }

  async flush(): Promise<void> {
    const tokens = [...this.#tokens];
    this.#tokens.clear();
    const changed = tokens.flatMap((token) => this.#summaryOf(token) ?? []);
    const removed = tokens.filter((token) => !this.#summaryOf(token));
    try {
      if (tokens.length > 0) await this.#audience.publish({ changed, removed });
    } catch {
      for (const token of tokens) this.#tokens.add(token);
      await sleep(RETRY_MS, undefined, { unref: true });
    }
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#tokens.size > 0) {
      await sleep(GATHER_MS, undefined, { unref: true });
      await this.flush();
    }
    this.#isRunning = false;
  }
}
