// An element that can be found again after its page has been drawn or loaded anew.

import type { Point } from "../target.js";
import { ignore, invoke } from "./call.js";
import { type Driver, type ElementName, isHandle } from "./driver.js";

export type Place = ElementName | Point | "focus" | "unknown";

export interface FieldState {
  /** With `index`, this finds the element in its frame. */
  selector: string;
  index: number;
  /** Its form's place in the document, or -1. */
  form: number;
  /** An input's type, or else the tag's name. */
  type: string;
  /** Its name, id and `autocomplete`. */
  words: string;
  /** A box's state, a list's chosen values, the number of files, or the text. */
  value: boolean | string[] | number | string;
  isShown: boolean;
}

/** Runs in the page, on an element, a point or the focus. It names no inner function, which a bundler would rewrite. */
function stateOf(given: Element | Point | null): FieldState | undefined {
  let at =
    given && ("x" in given && !("tagName" in given) ? document.elementFromPoint(given.x, given.y) : (given as Element));
  if (!given) for (at = document.activeElement; at?.shadowRoot?.activeElement; ) at = at.shadowRoot.activeElement;
  at = at?.closest("label")?.control ?? at?.closest("button,a") ?? at;
  if (!at || at.matches("body,iframe")) return undefined;
  const field = at as HTMLInputElement & HTMLSelectElement;
  const type = at.localName === "input" ? field.type : field.isContentEditable ? "textarea" : at.localName;
  const isBox = type === "checkbox" || type === "radio";
  let selector = at.localName;
  for (const name of field.name
    ? ["name", "type", isBox || /submit|button/.test(type) ? "value" : ""]
    : ["id", "type"]) {
    const text = name && at.getAttribute(name);
    if (text) selector += `[${name}="${CSS.escape(text)}"]`;
  }
  const chosen = field.selectedOptions && Array.from(field.selectedOptions, (option) => option.value);
  return {
    selector,
    index: Array.from((at.getRootNode() as Document).querySelectorAll(selector)).indexOf(at),
    form: Array.from(document.forms).indexOf(field.form as HTMLFormElement),
    type,
    words: [field.name, at.id, field.autocomplete].join(" "),
    // biome-ignore lint/performance/useDomNodeTextContent: an editor's line breaks are only in its rendered text.
    value: isBox ? field.checked : (chosen ?? field.files?.length ?? field.value ?? field.innerText),
    isShown: at.getClientRects().length > 0,
  };
}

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
