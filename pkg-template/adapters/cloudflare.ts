// Asks a person through the live view that Cloudflare's Browser Run has for its browsers.

import { openHandoff } from "../cloudflare/handoff.js";
import { aFunction, checkOptions } from "../common/options.js";
import type { Handler } from "../handlers/contract.js";
import { type HumanHandoffOptions, humanHandoff } from "../handlers/human-handoff.js";
import { HANDLER_RULES } from "../handlers/options.js";

export type BrowserRunHandoffOptions = Omit<HumanHandoffOptions, "view" | "control">;

/**
 * A `humanHandoff` whose notice has Browser Run's link to the captcha's tab. The link controls that whole tab.
 * The page is verified after Done, and Failed passes the captcha to the next handler.
 */
export function browserRunHandoff(options: BrowserRunHandoffOptions = {}): Handler {
  checkOptions("browserRunHandoff", options, { notify: aFunction, ...HANDLER_RULES });
  return humanHandoff({ ...options, view: { open: openHandoff } });
}
