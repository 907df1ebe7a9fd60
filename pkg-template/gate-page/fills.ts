// What a script has filled in on its present page. It is kept in memory only, and put back when the gate asks.

import { type Call, invoke } from "./call.js";
import type { Driver } from "./driver.js";
import type { Field, Found, Handles } from "./field.js";
import type { ActionMethod } from "./methods.js";

/** What the script's call says that the field should hold. `typed` was added to whatever was there. */
export type Given = { value: string | boolean } | { typed: string } | { options: unknown } | { files: unknown };

interface Fill {
  field: Field;
  /** Absent for a click or a key, whose effect only the page can tell. */
  given?: Given;
}

/** A script that edits one page for hours must not fill the memory. */
const MAX_FILLS = 500;
const PUT_BACK_TIMEOUT_MS = 15_000;

const FIELD_TYPES =
  /^(text|textarea|select|checkbox|radio|file|password|email|tel|url|number|search|range|color|date.*|time|month|week)$/;
const ONE_TIME_CODE = /one.?time|(^|[^a-z])([th]?otp|2fa|mfa)|(verif\w*|sms|auth)[_-]?code/i;
const ANSWER_BOX = /captcha/i;

export function givenBy({ name, args }: Call, { takes, at }: ActionMethod): Given | undefined {
  const rest = args.slice(at === "selector" ? 1 : 0);
  const [first] = rest;
  if (takes === "value") return { value: name === "clear" ? "" : (first as string | boolean) };
  if (takes === "checked") return { value: name === "setChecked" ? Boolean(first) : name === "check" };
  if (takes === "keys" || takes === "text") return { typed: String(first) };
  // Puppeteer takes these one by one, and Playwright in a list.
  if (takes === "options") return { options: name === "select" ? rest : first };
  if (takes === "files") return { files: name === "uploadFile" ? rest : first };
  return undefined;
}

/** What the page showed after the call is the whole truth. Failing that, the call's own arguments are used. */
function wantedBy({ field, given }: Fill, earlier: Given | undefined): Given | undefined {
  if (given && "files" in given) return given;
  const shown = field.seen?.state.value;
  if (typeof shown === "boolean") return { value: shown };
  if (Array.isArray(shown)) return { options: shown };
  // A box that passes the focus on when it is full leaves an empty one focused.
  if (typeof shown === "string" && (shown || !given)) return { value: shown };
  if (!given || !("typed" in given) || !earlier) return given ?? earlier;
  if ("value" in earlier) return { value: earlier.value + given.typed };
  return "typed" in earlier ? { typed: earlier.typed + given.typed } : given;
}

/** A site may space, punctuate or capitalise what was typed. */
const plain = (text: unknown) =>
  String(text)
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toLowerCase();

export class Fills {
  readonly #fills: Fill[] = [];

  /** `visit` is the tab's visit that these belong to. */
  constructor(
    private readonly driver: Driver,
    public visit: number,
  ) {}

  /** The frame of the last field that is known, and so the likeliest to have the focus. */
  get latestFrame(): object | undefined {
    const frame = this.#fills.findLast(({ field }) => field.seen)?.field.seen?.frame;
    return frame && !invoke<boolean>(frame, "isDetached") ? frame : undefined;
  }

  add(field: Field, given?: Given): void {
    this.#fills.push({ field, given });
    if (this.#fills.length > MAX_FILLS) this.#fills.shift();
  }

  /** Puts back each value that is not as the script left it. With `sender`, only in its form. False if one is lost. */
  async putBack(handles: Handles, sender: Found | undefined): Promise<boolean> {
    const wanted: { found: Found; given?: Given }[] = [];
    for (const fill of this.#fills) {
      const { field, given } = fill;
      if (!given && !FIELD_TYPES.test(field.seen?.state.type ?? "")) continue;
      if (!field.name && !field.seen) return false;
      // The gate has seen that the form has all its fields, so one that is gone was elsewhere.
      const found = await field.find(handles);
      if (!found || isElsewhere(found, sender)) continue;
      const index = wanted.findIndex((other) => isSame(other.found, found));
      const [earlier] = index < 0 ? [] : wanted.splice(index, 1);
      wanted.push({ found, given: wantedBy(fill, earlier?.given) });
    }
    for (const { found, given } of wanted) {
      if (given && !(await this.#restore(found, given, handles).catch(() => false))) return false;
    }
    return true;
  }

  async #restore({ handle }: Found, given: Given, handles: Handles): Promise<boolean> {
    const { driver } = this;
    // Putting back one value may have changed another.
    const state = (await handles.describe(handle))?.state;
    if (!state) return false;
    const { value: now, words, isShown } = state;
    if (ANSWER_BOX.test(words)) return true;
    if ("files" in given) {
      if (now === 0) await driver.setFiles(handle, given.files, PUT_BACK_TIMEOUT_MS);
      return typeof now === "number";
    }
    const value = "options" in given ? given.options : "value" in given ? given.value : given.typed;
    if (String(now) === String(value) && typeof now === typeof value) return true;
    if (typeof now === "boolean") {
      // Sites hide the box itself behind a picture of one.
      if (now !== Boolean(value)) await invoke(handle, "evaluate", (box: HTMLElement) => box.click());
      return true;
    }
    if (Array.isArray(now)) {
      await driver.setOptions(handle, value, PUT_BACK_TIMEOUT_MS);
      return true;
    }
    if (!isShown) return true;
    // What stood there before the typing is not known, so only an empty field can be made right.
    if ("typed" in given && now !== "") return plain(now).includes(plain(value));
    if (ONE_TIME_CODE.test(words)) return false;
    await driver.setText(handle, String(value), PUT_BACK_TIMEOUT_MS);
    return value === "" || Boolean((await handles.describe(handle))?.state.value);
  }
}

function isSame(one: Found, other: Found): boolean {
  return (
    one.frame === other.frame && one.state.selector === other.state.selector && one.state.index === other.state.index
  );
}

function isElsewhere(field: Found, sender: Found | undefined): boolean {
  if (!sender || sender.state.form < 0) return false;
  // A rich text editor's own frame or element belongs to no form.
  if (field.state.type === "textarea" && field.state.form < 0) return false;
  return field.frame !== sender.frame || field.state.form !== sender.state.form;
}
