// Shows a person the page's alerts and questions, which are in no picture.

import { type CdpSession, tell } from "../../probe/cdp/session.js";
import type { Dialog } from "../protocol.js";

/** The agent's driver may close a dialog itself, as Playwright does unless it has a listener. It gets this long. */
const DRIVER_MS = 500;

export class Dialogs {
  readonly #cdp: CdpSession;
  readonly #show: (dialog: Dialog) => void;
  /** Until the person has acknowledged it. */
  #unread: Dialog | undefined;
  #isOpen = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(cdp: CdpSession, show: (dialog: Dialog) => void) {
    this.#cdp = cdp;
    this.#show = show;
    cdp.on("Page.javascriptDialogOpening", ({ type, message }: { type: string; message: string }) => {
      const asks = type === "confirm" || type === "beforeunload";
      this.#isOpen = true;
      this.#unread = { text: type === "beforeunload" ? "Leave this page?" : message, asks };
      this.showUnread();
      // An open dialog stops the page, and the gate's reading of it.
      if (!asks) this.#timer = setTimeout(() => this.#close(false), DRIVER_MS);
    });
    cdp.on("Page.javascriptDialogClosed", () => {
      clearTimeout(this.#timer);
      this.#isOpen = false;
      if (!this.#unread?.asks) return;
      this.#unread.asks = false;
      this.showUnread();
    });
  }

  showUnread(): void {
    if (this.#unread) this.#show(this.#unread);
  }

  /** Only a question is ever accepted: a prompt would take its default text for the person's answer. */
  answer(accept: boolean): void {
    this.#close(accept && this.#unread?.asks === true);
    this.#unread = undefined;
  }

  #close(accept: boolean): void {
    clearTimeout(this.#timer);
    if (this.#isOpen) tell(this.#cdp, "Page.handleJavaScriptDialog", { accept });
  }
}
