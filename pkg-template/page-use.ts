// Tells a page adapter how its gate uses it: for how long, and whether the page may have been acted on.

import type { PageAdapter } from "./contracts.js";
import type { CheckOptions } from "./gate.js";
import type { Action } from "./generated/Action.js";

/** @internal */
export class PageUse {
  #adapter: PageAdapter | undefined;
  #end: AbortController | undefined;
  /** The action that the latest call asked about. A check after an action has none. */
  #lastAction: Action | undefined;
  /** The tab that was last probed, until an action may have run. */
  #quiet: { tab?: string } | undefined;

  /** Lets go of the present adapter, and takes this one if there is one. */
  take(adapter: PageAdapter | undefined, plan: () => string): void {
    if (adapter === this.#adapter) return;
    const earlier = this.#end;
    this.#adapter = adapter;
    this.#quiet = undefined;
    this.#end = adapter?.open && new AbortController();
    if (this.#end) adapter?.open?.(plan(), this.#end.signal);
    earlier?.abort();
  }

  end(): void {
    this.#end?.abort();
  }

  /** A call has arrived. A navigation is no action here, since it ends with the new document's own events. */
  called(method: string, options?: CheckOptions): void {
    const { action = "act", isPassive } = options ?? {};
    const mayFollowAction = method !== "check" && !isPassive && this.#lastAction !== "navigate";
    if (mayFollowAction || this.#lastAction === "act") this.#quiet = undefined;
    if (!isPassive) this.#lastAction = method === "check" ? action : undefined;
  }

  /** Notes a probe, and says whether the tab has been left alone since the one before. */
  probed(tab: string | undefined): boolean {
    const isQuiet = this.#quiet !== undefined && this.#quiet.tab === tab;
    this.#quiet = { tab };
    return isQuiet;
  }
}
