// What `humanHandoff` is given as its `view`: opens a handoff at one desk, and ends all of them when it is closed.

import { onAbort } from "../../common/abort.js";
import type { HandlerContext } from "../../handlers/contract.js";
import type { LiveLink } from "../../handlers/live-view.js";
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

  async open(context: HandlerContext, timeLeftMs: number): Promise<LiveLink> {
    const page = asPage(await context.page?.());
    const { signal } = context;
    signal.throwIfAborted();
    if (this.#failure) throw this.#failure;

    const handoff = new Handoff(this.#settings, context, page, timeLeftMs);
    const end = (reason: string) => handoff.end(reason).then(() => this.#handoffs.delete(handoff));
    this.#handoffs.add(handoff);
    onAbort(signal, () => end(String(signal.reason)));
    try {
      return await handoff.open();
    } catch (error) {
      void end("failed");
      signal.throwIfAborted();
      throw error;
    }
  }

  async close(failure = new Error("the desk has been closed")): Promise<void> {
    this.#failure ??= failure;
    const ended = [...this.#handoffs].map((handoff) => {
      handoff.fail(failure);
      return handoff.end("failed");
    });
    await Promise.all(ended);
  }
}
