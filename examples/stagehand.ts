// Stagehand 4 has no hook before an action, so each one goes through gate.run.
import type { Action, Stagehand } from "@browserbasehq/stagehand";
import { createGate, type Gate, humanHandoff, type Target } from "captcha-gate";
import { playwrightPage } from "captcha-gate/playwright";
import type { Browser } from "playwright-core";

/**
 * Stagehand's pages don't list their frames, so the gate reads the same browser through Playwright:
 * `browser` is `await chromium.connectOverCDP(stagehand.browser.cdpUrl)`.
 */
export function stagehandGate(stagehand: Stagehand, browser: Browser): Gate {
  async function activeTab() {
    const url = await (await stagehand.browser.context.activePage())?.url();
    const tabs = browser.contexts().flatMap((context) => context.pages());
    const tab = tabs.findLast((page) => page.url() === url);
    if (!tab) throw new Error("Stagehand's tab is not open");
    return tab;
  }
  return createGate({ page: playwrightPage(activeTab), policy: "callback", handler: humanHandoff() });
}

/** With a target, a form's captcha holds only the action that sends that form. */
function targetOf({ selector: element, method, arguments: [key] = [] }: Action): Target {
  if (method === "press") return { element, key };
  return { element, gesture: method === "fill" ? "fill" : "click" };
}

/** Throws a CaptchaError, and doesn't act, if nobody completes the captcha in time. */
export function gatedAct(stagehand: Stagehand, gate: Gate, action: Action) {
  return gate.run(() => stagehand.act(action), { target: targetOf(action) });
}
