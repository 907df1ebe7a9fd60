// What `humanHandoff` is given as its `view`: opens a handoff at one desk, and ends all of them when it is closed.

import type { HandlerContext } from "../../handlers/contract.js";
import type { LinkControl, LiveLink } from "../../handlers/live-view.js";
import type { ConnectionSettings } from "./connection.js";
import { asPage } from "./driver.js";
import { Handoff } from "./handoff.js";

export class DeskClient {
  readonly #settings: ConnectionSettings;
  readonly #handoffs = new Set<Handoff>();
  /** Why no handoff can be opened any more. */
  #failure: Error | undefined;

  constructor(settings: ConnectionSettings) {
    this.#settings = settings;
  }

  async open(context: HandlerContext, timeLeftMs: number, control: LinkControl = "captcha"): Promise<LiveLink> {
    const page = asPage(await context.page?.());
    const { signal } = context;
    signal.throwIfAborted();
    if (this.#failure) throw this.#failure;

    const turn = { context, control };
    for (const handoff of context.attempt > 1 ? this.#handoffs : []) {
      const link = handoff.resume(turn, timeLeftMs);
      if (link) return link;
    }
    const handoff: Handoff = new Handoff(this.#settings, turn, page, () => this.#handoffs.delete(handoff));
    this.#handoffs.add(handoff);
    try {
      return await handoff.open(timeLeftMs);
    } catch (error) {
      void handoff.end();
      signal.throwIfAborted();
      throw error;
    }
  }

  async close(failure = new Error("the desk has been closed")): Promise<void> {
    this.#failure ??= failure;
    await Promise.all([...this.#handoffs].map((handoff) => handoff.close(failure)));
  }
}
