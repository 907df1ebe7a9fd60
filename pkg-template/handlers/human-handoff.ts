import { onAbort, sleep } from "../common/abort.js";
import { aFunction, checkOptions } from "../common/options.js";
import { hasMethod } from "../common/values.js";
import type { Handler, HandlerContext } from "./contract.js";
import type { LinkControl, LiveLink, LiveView } from "./live-view.js";
import { endedNotice, type HandoffNotice, neededNotice, printNotice } from "./notice.js";
import { NoticeQuota } from "./notice-quota.js";
import { HANDLER_RULES, type HandlerOptions, waitUntilCleared } from "./options.js";

export interface HumanHandoffOptions extends HandlerOptions {
  /**
   * Replaces the terminal notice. Called once when a person is needed and once when the wait has ended.
   * If the first call fails before a person has taken over, the handler fails.
   */
  notify?: (notice: HandoffNotice) => unknown;
  /** A desk from `captcha-gate/desk`. The notice then has a link to the tab, and the default wait is 10 minutes. */
  view?: LiveView;
  /** What the desk's link lets a person operate. Default `captcha`; `tab` gives them the whole signed-in tab. */
  control?: LinkControl;
}

/** A person who is away from the machine needs longer than the gate's default. */
const VIEW_TIMEOUT_MS = 600_000;

/** A handler's error goes into the trace and the stats, and a notifier's may quote the notice. */
function withoutLink(error: unknown, link: string | undefined): unknown {
  // A link's secret is its fragment or a long word in it, and no kind of escaping changes those.
  const secrets = link ? [link.split("#").at(-1) || link, ...(link.match(/[\w-]{20,}/g) ?? [])] : [];
  const message = error instanceof Error ? error.message : String(error);
  const hidden = secrets.reduce((text, secret) => text.replaceAll(secret, "[hidden]"), message);
  return hidden === message ? error : new Error(hidden);
}

/** Asks a person to complete the captcha, and waits until the page shows that they have. */
export function humanHandoff(options: HumanHandoffOptions = {}): Handler {
  checkOptions("humanHandoff", options, {
    notify: aFunction,
    view: ["a desk: await openDesk() or connectDesk()", (value) => hasMethod(value, "open")],
    control: ['"captcha" or "tab"', (value) => value === "captcha" || value === "tab"],
    ...HANDLER_RULES,
  });
  const { notify = printNotice, view, message, control = "captcha" } = options;
  const tell = async (notice: HandoffNotice) => notify(notice);
  const quota = new NoticeQuota();

  async function tellEnd(context: HandlerContext): Promise<void> {
    if (quota.take(context) === 0) await tell(endedNotice(context, context.signal.reason));
  }

  /** Resolves once a person has been told, or has come by themselves. */
  async function ask(context: HandlerContext, timeLeftMs: number, link: LiveLink | undefined): Promise<void> {
    const { signal } = context;
    signal.throwIfAborted();
    // A hung tab must not delay the notice.
    context.bringToFront().catch(() => {});
    const notice = neededNotice(context, { timeLeftMs, message, link });
    const told = tell(notice).then(
      // By then the verdict is out, and a failure has nobody left to go to.
      () => onAbort(signal, () => queueMicrotask(() => tellEnd(context).catch(() => {}))),
      (error) => Promise.reject(withoutLink(error, notice.liveUrl)),
    );
    await Promise.race([told, link?.taken ?? told]);
  }

  async function askWhenDue(context: HandlerContext, deadline: number, link: LiveLink | undefined): Promise<void> {
    const { signal } = context;
    await link?.noticeDue;
    while (!signal.aborted) {
      const waitMs = quota.take(context);
      if (waitMs === 0) return ask(context, deadline - performance.now(), link);
      const pause = sleep(waitMs, signal).then(() => false);
      if (await Promise.race([pause, link?.taken?.then(() => true) ?? pause])) return;
    }
  }

  /** A captcha that gets passed is a sign of a person, who may be at the browser's window. A wall may also clear by itself. */
  function watchForPerson(context: HandlerContext, link: LiveLink | undefined): void {
    const { signal } = context;
    if (context.followsPerson) quota.reset(context);
    void link?.taken?.then(() => quota.reset(context));
    if (link?.taken && context.captcha.kind !== "widget") return;
    onAbort(signal, () => ["cleared", "answered"].includes(signal.reason) && quota.reset(context));
  }

  return async (context) => {
    context.signal.throwIfAborted();
    const defaults = view && context.configuredTimeoutMs === undefined ? { timeoutMs: VIEW_TIMEOUT_MS } : {};
    const resolution = waitUntilCleared(options, { handledBy: "human", ...defaults });
    const timeLeftMs = resolution.timeoutMs ?? context.timeLeftMs;
    const deadline = performance.now() + timeLeftMs;
    const link = view && (await view.open(context, timeLeftMs, control));
    watchForPerson(context, link);
    if (!link?.noticeDue && quota.take(context) === 0) await ask(context, timeLeftMs, link);
    else askWhenDue(context, deadline, link).catch((error) => context.fail(error));
    return resolution;
  };
}
