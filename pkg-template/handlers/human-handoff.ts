import { aFunction, checkOptions } from "../common/options.js";
import type { Handler } from "./contract.js";
import { endedNotice, type HandoffNotice, neededNotice } from "./notice.js";
import { HANDLER_RULES, type HandlerOptions, waitUntilCleared } from "./options.js";

export interface HumanHandoffOptions extends HandlerOptions {
  /**
   * Replaces the terminal notice. Called once when a person is needed and once when the wait has ended.
   * If the first call fails, nobody was told, so the handler fails.
   */
  notify?: (notice: HandoffNotice) => unknown;
}

const printNotice = (notice: HandoffNotice) => console.error("[captcha-gate] %s", notice.text);

/** Asks a person to complete the captcha, and waits until the page shows that they have. */
export function humanHandoff(options: HumanHandoffOptions = {}): Handler {
  checkOptions("humanHandoff", options, { notify: aFunction, ...HANDLER_RULES });
  const { notify = printNotice } = options;
  const resolution = waitUntilCleared(options, { handledBy: "human" });
  const tell = async (notice: HandoffNotice) => notify(notice);

  return async (context) => {
    const { signal } = context;
    signal.throwIfAborted();
    const ended = new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
    // A hung tab must not delay the notice.
    context.bringToFront().catch(() => {});
    await tell(neededNotice(context, resolution.timeoutMs ?? context.timeLeftMs, resolution.message));
    // By then the verdict is out, and a failure has nobody left to go to.
    ended.then(() => tell(endedNotice(context, signal.reason))).catch(() => {});
    return { ...resolution };
  };
}
