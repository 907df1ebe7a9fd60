import { checkOptions } from "../common/options.js";
import type { Handler, Sight } from "./contract.js";
import { HANDLER_RULES, type HandlerOptions, waitUntilCleared } from "./options.js";

/** Says whether a PNG of the viewport shows a captcha that is still to be done. */
export type VisionJudge = (screenshot: Uint8Array, signal: AbortSignal) => Sight | Promise<Sight>;

// Each look is a paid model call.
const DEFAULT_POLL_MS = 5000;

/** Waits until `judge` sees the captcha gone. It only looks: somebody else has to resolve the captcha. */
export function visionCheck(judge: VisionJudge, options: HandlerOptions = {}): Handler {
  if (typeof judge !== "function") throw new TypeError("visionCheck: the first argument must be a judge function");
  checkOptions("visionCheck", options, HANDLER_RULES);
  const resolution = waitUntilCleared(options, { handledBy: "customer_system", pollMs: DEFAULT_POLL_MS });

  return (context) => ({
    ...resolution,
    async verify(signal) {
      const screenshot = await context.screenshot();
      if (!screenshot) throw new Error("visionCheck: the page gave no screenshot");
      signal.throwIfAborted();
      return judge(screenshot, signal);
    },
  });
}
