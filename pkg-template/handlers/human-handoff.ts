import { onAbort } from "../common/abort.js";
import { aFunction, checkOptions } from "../common/options.js";
import { hasMethod } from "../common/values.js";
import type { Handler, HandlerContext } from "./contract.js";
import type { LiveLink, LiveView } from "./live-view.js";
import { endedNotice, type HandoffNotice, neededNotice, printNotice } from "./notice.js";
import { HANDLER_RULES, type HandlerOptions, waitUntilCleared } from "./options.js";

export interface HumanHandoffOptions extends HandlerOptions {
  /**
   * Replaces the terminal notice. Called once when a person is needed and once when the wait has ended.
   * If the first call fails, nobody was told, so the handler fails.
   */
  notify?: (notice: HandoffNotice) => unknown;
  /** A desk from `captcha-gate/desk`. The notice then has a link to the tab, and the default wait is 10 minutes. */
  view?: LiveView;
}

/** A person who is away from the machine needs longer than the gate's default. */
const VIEW_TIMEOUT_MS = 600_000;

/** A handler's error goes into the trace and the stats, and a notifier's may quote the notice. */
function withoutLink(error: unknown, link: string | undefined): unknown {
  // The last part of a desk's link is its secret, and no kind of escaping changes it.
  const secret = link?.split("#").at(-1);
  const message = error instanceof Error ? error.message : String(error);
  return secret && message.includes(secret) ? new Error(message.replaceAll(secret, "[hidden]")) : error;
}

/** Asks a person to complete the captcha, and waits until the page shows that they have. */
export function humanHandoff(options: HumanHandoffOptions = {}): Handler {
  checkOptions("humanHandoff", options, {
    notify: aFunction,
    view: ["a desk: await openDesk() or connectDesk()", (value) => hasMethod(value, "open")],
    ...HANDLER_RULES,
  });
  const { notify = printNotice, view, message } = options;
  const tell = async (notice: HandoffNotice) => notify(notice);

  async function ask(context: HandlerContext, timeLeftMs: number, link: LiveLink | undefined): Promise<void> {
    const { signal } = context;
    signal.throwIfAborted();
    // A hung tab must not delay the notice.
    context.bringToFront().catch(() => {});
    const notice = neededNotice(context, { timeLeftMs, message, link });
    try {
      await tell(notice);
    } catch (error) {
      throw withoutLink(error, notice.liveUrl);
    }
    // By then the verdict is out, and a failure has nobody left to go to.
    onAbort(signal, () => queueMicrotask(() => tell(endedNotice(context, signal.reason)).catch(() => {})));
  }

  return async (context) => {
    context.signal.throwIfAborted();
    const defaults = view && context.configuredTimeoutMs === undefined ? { timeoutMs: VIEW_TIMEOUT_MS } : {};
    const resolution = waitUntilCleared(options, { handledBy: "human", ...defaults });
    const timeLeftMs = resolution.timeoutMs ?? context.timeLeftMs;
    const deadline = performance.now() + timeLeftMs;
    const link = view && (await view.open(context, timeLeftMs));
    if (link?.noticeDue) {
      link.noticeDue.then(() => ask(context, deadline - performance.now(), link)).catch((error) => context.fail(error));
    } else {
      await ask(context, timeLeftMs, link);
    }
    return resolution;
  };
}
