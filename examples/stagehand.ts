// Stagehand 4 has no hook before an action, so each one goes through gate.run.
import type { Action, Stagehand } from "@browserbasehq/stagehand";
import { createGate, type Gate, humanHandoff, type Target } from "captcha-gate";
import { cdpPage } from "captcha-gate/cdp";

/** `cdpUrl` is that of the browser that Stagehand was given. The gate reads it on a connection of its own. */
export async function stagehandGate(cdpUrl: string): Promise<Gate> {
  return createGate({ page: await cdpPage(cdpUrl), policy: "callback", handler: humanHandoff() });
}

/** With a target, a form's captcha holds only the action that sends that form. */
function targetOf({ selector: element, method, arguments: [key] = [] }: Action): Target {
  if (method === "press") return { element, key };
  return { element, gesture: method === "fill" ? "fill" : "click" };
}

/** Throws a CaptchaError, and doesn't act, if nobody completes the captcha in time. */
export async function gatedAct(stagehand: Stagehand, gate: Gate, action: Action) {
  const tab = (await stagehand.browser.context.activePage())?.pageId;
  return gate.run(() => stagehand.act(action), { tab, target: targetOf(action) });
}
