// A command's output goes to the model, so notices and their links stay in the keeper until a person asks for them.

import type { Audience } from "../attached/handoff.js";
import type { GateSettings } from "../attached/settings.js";
import { onAbort } from "../common/abort.js";
import type { HandoffNotice } from "../handlers/notice.js";

const HOW_TO_SEE =
  "Tell your user to run `npx captcha-gate waiting` in a terminal of their own, which shows them where to help.";
const TROUBLE = "captcha-gate exec: a person could not be told. `npx captcha-gate waiting` shows your user why.";

export class Notices {
  readonly #open = new Set<HandoffNotice>();
  #deskList: string | undefined;
  #lastError: string | undefined;
  #isErrorTold = true;
  /** A notifier or a shared desk carries the link to somebody. */
  #isSent = false;

  /** For the model, if nothing else will bring a person to the link. */
  get howToSee(): string | undefined {
    const hasLink = [...this.#open].some(({ liveUrl }) => liveUrl);
    return hasLink && (!this.#isSent || this.#lastError) ? HOW_TO_SEE : undefined;
  }

  /** For a person's terminal. */
  get texts(): string[] {
    const notices = [...this.#open].map(({ text }) => text);
    const list = this.#deskList && `The desk's list of who is waiting: ${this.#deskList}`;
    return [...notices, list, this.#lastError && `The last error: ${this.#lastError}`].filter(
      (text) => text !== undefined,
    );
  }

  /** For the model, once. The error itself may quote a notice. */
  takeTrouble(): string | undefined {
    const wasTold = this.#isErrorTold;
    this.#isErrorTold = true;
    return wasTold ? undefined : TROUBLE;
  }

  audienceFor({ notify, desk }: GateSettings): Audience {
    this.#isSent = notify !== undefined || desk.kind === "connect";
    this.#deskList = undefined;
    this.#lastError = undefined;
    return {
      notify: (notice) => {
        if (notice.type !== "needed") return;
        this.#open.add(notice);
        onAbort(notice.context.signal, () => this.#open.delete(notice));
      },
      deskOpened: (url) => {
        this.#deskList = url;
      },
      report: (error) => {
        this.#lastError = error instanceof Error ? error.message : String(error);
        this.#isErrorTold = false;
      },
    };
  }
}
