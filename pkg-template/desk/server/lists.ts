// The open lists.

import { textOf } from "../../common/values.js";
import type { Changes, Reloads, Summary } from "../protocol.js";
import type { Audience, List } from "./host.js";

/** The sessions of every room. */
export interface Listed {
  rows(): Summary[] | Promise<Summary[]>;
  reloadOthers(token: string): Promise<Reloads | undefined>;
}

/** The list connects again. */
const TRY_AGAIN = 1011;

export class Lists implements Audience {
  readonly #listed: Listed;
  /** While a list waits for its first rows, the changes that must follow them. */
  readonly #lists = new Map<List, Changes[] | undefined>();

  constructor(listed: Listed) {
    this.#listed = listed;
  }

  get size(): number {
    return this.#lists.size;
  }

  get isListening(): boolean {
    return this.size > 0;
  }

  add(list: List): void {
    this.resume(list);
    this.#sendRows(list).catch(() => list.close(TRY_AGAIN));
  }

  /** For a list that already has its rows. */
  resume(list: List): void {
    this.#lists.set(list, undefined);
    list.listen({
      message: ({ type, token }) => {
        if (type !== "reload-others") return false;
        this.#listed.reloadOthers(textOf(token) ?? "").then(
          (reloads) => reloads && list.send(reloads),
          () => list.close(TRY_AGAIN),
        );
        return true;
      },
      closed: () => this.#lists.delete(list),
    });
  }

  publish(changes: Changes): void {
    for (const [list, backlog] of this.#lists) {
      if (backlog) backlog.push(changes);
      else send(list, changes);
    }
  }

  async #sendRows(list: List): Promise<void> {
    const backlog: Changes[] = [];
    this.#lists.set(list, backlog);
    const rows = await this.#listed.rows();
    if (!this.#lists.has(list)) return;
    this.#lists.set(list, undefined);
    send(list, { changed: rows, removed: [] }, true);
    for (const changes of backlog) send(list, changes);
  }
}

function send(list: List, changes: Changes, complete = false): void {
  list.send({ type: "list", now: Date.now(), complete, ...changes });
}
