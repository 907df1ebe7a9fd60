import type { Place } from "../input.js";

/** Lets a viewer's input through only in its place: typing that is sent again counts once, and nothing overtakes it. */
export class InputOrder {
  #next: Place = { series: "", typed: 0 };

  /** How much typing has arrived. */
  get next(): Place {
    return this.#next;
  }

  admits(place: Place | undefined, isTyping: boolean): boolean {
    if (!place) return true;
    const { series, typed } = place;
    if (typed !== (series === this.#next.series ? this.#next.typed : 0)) return false;
    if (isTyping) this.#next = { series, typed: typed + 1 };
    return true;
  }
}
