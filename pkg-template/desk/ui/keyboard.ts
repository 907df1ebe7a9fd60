// Takes typing through a hidden field, since a phone shows its keyboard only for one.

import { type Input, isKey, MAX_TEXT_LENGTH } from "../input.js";

// Android's keyboards report Backspace, Delete and the arrows only as changes to the field. So there is text on both
// sides of the caret, of two kinds of space, and the field is put back after each change.
const PADDING = 32;
const BEFORE = " ".repeat(PADDING);
const AFTER = "\u2003".repeat(PADDING);
const PARTS = new RegExp(`^( {0,${PADDING}})(.*?)(\u2003*)$`, "s");
/** The key code of a key that an input method has taken. */
const INPUT_METHOD_KEY = 229;
/** What a pinyin keyboard shows between syllables, and never commits. */
const SYLLABLE_BREAKS = /(?<=[a-z])['\u2006](?=[a-z])/gi;

export class Keyboard {
  readonly #field: HTMLInputElement;
  readonly #send: (input: Input) => void;
  readonly #showDraft: (text: string) => void;
  /** By physical key, since Shift may be let go before the letter. */
  readonly #held = new Map<string, string>();
  /** An input method's draft stays here until it is committed. It may be longer than the page's box takes. */
  #isComposing = false;

  constructor(field: HTMLInputElement, send: (input: Input) => void, showDraft: (text: string) => void) {
    this.#field = field;
    this.#send = send;
    this.#showDraft = showDraft;
    field.addEventListener("keydown", (event) => this.#keyDown(event));
    field.addEventListener("keyup", ({ code }) => this.#release(code));
    field.addEventListener("compositionstart", () => {
      this.#isComposing = true;
    });
    field.addEventListener("compositionend", () => this.#sendChange());
    field.addEventListener("input", () => (this.#isComposing ? showDraft(this.#read().text) : this.#sendChange()));
    document.addEventListener("selectionchange", () => {
      const isCaret = field.selectionStart === field.selectionEnd && field.selectionStart !== PADDING;
      if (isCaret && !this.#isComposing && document.activeElement === field) this.#sendChange();
    });
    field.addEventListener("blur", () => {
      for (const code of this.#held.keys()) this.#release(code);
    });
    this.#reset();
  }

  get isShown(): boolean {
    return this.#field.inputMode === "text" && document.activeElement === this.#field;
  }

  /** Takes keys from now on. With `show`, a phone also opens its keyboard, which it does only during a tap. */
  focus(show: boolean): void {
    this.finishDraft();
    // A phone reads `inputMode` when the field gets the focus.
    this.#field.blur();
    this.#field.inputMode = show ? "text" : "none";
    this.#field.focus({ preventScroll: true });
    this.#reset();
  }

  /** Sends a draft as it stands, before the person's next step: many keyboards never commit the last word. */
  finishDraft(): void {
    if (!this.#isComposing) return;
    this.#isComposing = false;
    const { text } = this.#read();
    this.#reset();
    this.#type(text.replace(SYLLABLE_BREAKS, ""));
  }

  #reset(): void {
    this.#isComposing = false;
    this.#field.value = BEFORE + AFTER;
    this.#field.setSelectionRange(PADDING, PADDING);
    this.#showDraft("");
  }

  #read(): { before: string; text: string; after: string } {
    const [, before = "", text = "", after = ""] = PARTS.exec(this.#field.value) ?? [];
    return { before, text, after };
  }

  #keyDown(event: KeyboardEvent): void {
    const { key, code } = event;
    // Shift+Tab is the way out of the picture, for somebody with no pointer.
    const isOurs = event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && key === "Tab");
    if (event.keyCode === INPUT_METHOD_KEY || isOurs || !isKey(key)) return;
    if (event.isComposing && key !== "Enter") return;
    event.preventDefault();
    this.finishDraft();
    if (this.#held.get(code) !== key) this.#release(code);
    this.#held.set(code, key);
    this.#send({ kind: "key", phase: "down", key });
  }

  #release(code: string): void {
    const key = this.#held.get(code);
    this.#held.delete(code);
    if (key) this.#send({ kind: "key", phase: "up", key });
  }

  #press(key: string, times: number): void {
    for (let done = 0; done < times; done++) {
      this.#send({ kind: "key", phase: "down", key });
      this.#send({ kind: "key", phase: "up", key });
    }
  }

  #type(text: string): void {
    const characters = [...text.replace(/\p{Cc}/gu, "")];
    for (let at = 0; at < characters.length; at += MAX_TEXT_LENGTH) {
      this.#send({ kind: "text", text: characters.slice(at, at + MAX_TEXT_LENGTH).join("") });
    }
  }

  /** For what came without keys: from an input method, dictation, a paste or a slide along the space bar. */
  #sendChange(): void {
    const { before, text, after } = this.#read();
    const end = before.length + text.length;
    const moved = (this.#field.selectionStart ?? end) - end;
    this.#reset();
    this.#press("Backspace", PADDING - before.length);
    this.#press("Delete", PADDING - after.length);
    this.#type(text);
    this.#press(moved < 0 ? "ArrowLeft" : "ArrowRight", Math.min(Math.abs(moved), PADDING));
  }
}
