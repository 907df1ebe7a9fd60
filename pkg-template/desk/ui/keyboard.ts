// Takes typing through a hidden field, since a phone shows its keyboard only for one.

import { type Input, isKey, MAX_TEXT_LENGTH } from "../input.js";

/** Android's keyboards report Backspace only as a change to the text, so there must be some text to delete. */
const PADDING = " ".repeat(32);
/** The key code of a key that an input method has taken. */
const INPUT_METHOD_KEY = 229;

export class Keyboard {
  readonly #field: HTMLInputElement;
  readonly #send: (input: Input) => void;
  /** By physical key, since Shift may be let go before the letter. */
  readonly #held = new Map<string, string>();
  #sentText = PADDING;

  constructor(field: HTMLInputElement, send: (input: Input) => void) {
    this.#field = field;
    this.#send = send;
    field.addEventListener("keydown", (event) => this.#keyDown(event));
    field.addEventListener("keyup", ({ code }) => this.#release(code));
    field.addEventListener("input", (event) => this.#sendChange((event as InputEvent).isComposing));
    field.addEventListener("blur", () => {
      for (const code of this.#held.keys()) this.#release(code);
    });
  }

  get isShown(): boolean {
    return this.#field.inputMode === "text" && document.activeElement === this.#field;
  }

  /** Takes keys from now on. With `show`, a phone also opens its keyboard, which it does only during a tap. */
  focus(show: boolean): void {
    // A phone reads `inputMode` when the field gets the focus.
    this.#field.blur();
    this.#field.inputMode = show ? "text" : "none";
    this.#field.focus({ preventScroll: true });
    this.#reset();
  }

  #reset(): void {
    this.#sentText = PADDING;
    this.#field.value = PADDING;
  }

  #keyDown(event: KeyboardEvent): void {
    const { key, code } = event;
    const isComposed = event.isComposing || event.keyCode === INPUT_METHOD_KEY;
    // Shift+Tab is the way out of the picture, for somebody with no pointer.
    const isOurs = event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && key === "Tab");
    if (isComposed || isOurs || !isKey(key)) return;
    event.preventDefault();
    if (this.#held.get(code) !== key) this.#release(code);
    this.#held.set(code, key);
    this.#send({ kind: "key", phase: "down", key });
    this.#reset();
  }

  #release(code: string): void {
    const key = this.#held.get(code);
    this.#held.delete(code);
    if (key) this.#send({ kind: "key", phase: "up", key });
  }

  /** For text that came without keys: from an input method, dictation or a paste. */
  #sendChange(isComposing: boolean): void {
    const before = [...this.#sentText];
    const now = [...this.#field.value.replace(/\p{Cc}/gu, "")];
    let kept = 0;
    while (kept < before.length && before[kept] === now[kept]) kept++;
    for (const _ of before.slice(kept)) {
      this.#send({ kind: "key", phase: "down", key: "Backspace" });
      this.#send({ kind: "key", phase: "up", key: "Backspace" });
    }
    for (let at = kept; at < now.length; at += MAX_TEXT_LENGTH) {
      this.#send({ kind: "text", text: now.slice(at, at + MAX_TEXT_LENGTH).join("") });
    }
    this.#sentText = now.join("");
    if (!isComposing) this.#reset();
  }
}
