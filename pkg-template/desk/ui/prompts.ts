// What a page shows outside its picture: the menu of a `<select>`, and its alerts. All of it is shown as plain text.

import type { Input } from "../input.js";
import type { Choices, Dialog } from "../protocol.js";
import { byId, setText } from "./dom.js";

export class Prompts {
  readonly #menu = byId<HTMLDialogElement>("menu");
  readonly #send: (input: Input) => void;

  constructor(send: (input: Input) => void) {
    this.#send = send;
    byId("menu-cancel").onclick = () => this.closeMenu();
    for (const accept of [true, false]) {
      byId(accept ? "alert-ok" : "alert-cancel").onclick = () => {
        byId("alert").hidden = true;
        send({ kind: "dialog", accept });
      };
    }
  }

  showMenu({ label, options, selected }: Choices): void {
    const buttons = options.map(({ label, disabled }, index) => {
      const button = Object.assign(document.createElement("button"), { type: "button", disabled });
      button.textContent = label || "(none)";
      button.autofocus = index === selected;
      button.ariaCurrent = String(index === selected);
      button.onclick = () => {
        this.closeMenu();
        this.#send({ kind: "choice", index });
      };
      return button;
    });
    setText(byId("menu-title"), label.trim() || "Choose one");
    byId("options").replaceChildren(...buttons);
    if (!this.#menu.open) this.#menu.showModal();
  }

  closeMenu(): void {
    this.#menu.close();
  }

  showDialog({ text, asks }: Dialog): void {
    setText(byId("alert-text"), text);
    byId("alert-cancel").hidden = !asks;
    byId("alert").hidden = false;
  }
}
