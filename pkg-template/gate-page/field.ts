// An element that can be found again after its page has been drawn or loaded anew.

import script from "inline:./field-state.ts";
import { functionOf } from "../probe/handles.js";
import type { Point } from "../target.js";
import { ignore, invoke } from "./call.js";
import { type Driver, type ElementName, isHandle } from "./driver.js";
import type { FieldState } from "./field-state.js";

export type Place = ElementName | Point | "focus" | "unknown";

const stateOf = functionOf(`given=>${script}(given)`);

export interface Found {
  handle: object;
  frame: object;
  state: FieldState;
}

/** Handles that were made for one job, and are freed together. */
export class Handles {
  readonly #made: object[] = [];

  constructor(private readonly driver: Driver) {}

  async find(name: ElementName): Promise<object[]> {
    const handles = await this.driver.find(name).catch(() => []);
    this.#made.push(...handles.filter((handle) => handle !== name.owner));
    return handles;
  }

  async describe(handle: object | undefined): Promise<Found | undefined> {
    if (!handle) return undefined;
    const asked = invoke<Promise<FieldState | undefined>>(handle, "evaluate", stateOf);
    const [state, frame] = await Promise.all([asked, this.driver.frameOf(handle)]).catch(() => []);
    return state && frame && { handle, frame, state };
  }

  free(): void {
    for (const handle of this.#made.splice(0)) invoke(handle, "dispose").catch(ignore);
  }
}

export class Field {
  /** What `pin` saw. */
  seen: Omit<Found, "handle"> | undefined;
  #pinned: Promise<void> | undefined;

  /** A point or the focus is looked for in `frame`. */
  constructor(
    readonly place: Place,
    private readonly frame: object,
    private readonly driver: Driver,
  ) {}

  /** The script's own name for it, if that still means something in another document. */
  get name(): ElementName | undefined {
    const { place } = this;
    return typeof place === "object" && "owner" in place && !isHandle(place.owner) ? place : undefined;
  }

  /** Notes which element this is, and what it holds. It never rejects. */
  pin(): Promise<void> {
    this.#pinned ??= this.#read().then((seen) => {
      this.seen = seen;
    }, ignore);
    return this.#pinned;
  }

  /** A name in the markup outlasts a script's locator, which may go by a label that an error changes. */
  async find(handles: Handles): Promise<Found | undefined> {
    const { seen, name } = this;
    const hasOwnName = seen && /\[(name|id)=/.test(seen.state.selector);
    const byMarkup = async () =>
      seen &&
      handles.describe((await handles.find({ owner: seen.frame, selector: seen.state.selector }))[seen.state.index]);
    const byName = async () => name && handles.describe((await handles.find(name))[0]);
    return hasOwnName || !name ? ((await byMarkup()) ?? byName()) : byName();
  }

  async #read(): Promise<Omit<Found, "handle"> | undefined> {
    const { place, frame } = this;
    if (place === "unknown") return undefined;
    if (place === "focus" || !("owner" in place)) {
      const state = await invoke<Promise<FieldState | undefined>>(
        frame,
        "evaluate",
        stateOf,
        place === "focus" ? null : place,
      );
      return state && { frame, state };
    }
    const handles = new Handles(this.driver);
    try {
      const isOwn = isHandle(place.owner) && place.selector === undefined;
      return await handles.describe(isOwn ? place.owner : (await handles.find(place))[0]);
    } finally {
      handles.free();
    }
  }
}
