// A Playwright Test fixture. Tests that import `test` from here get a gated page, and a hold uses up none of their time.
import { test as base } from "@playwright/test";
import { createGate, type GateOptions, humanHandoff } from "captcha-gate";
import { gatePage, playwrightPage } from "captcha-gate/playwright";

export const test = base.extend<{ gateOptions: GateOptions }>({
  gateOptions: [{ handler: humanHandoff() }, { option: true }],

  page: async ({ page, gateOptions }, use, testInfo) => {
    async function onHold(ended: Promise<void>) {
      const { timeout } = testInfo;
      const since = Date.now();
      testInfo.setTimeout(0);
      await ended;
      if (timeout > 0) testInfo.setTimeout(timeout + Date.now() - since);
    }
    const gate = createGate({ page: playwrightPage(page), ...gateOptions });
    await use(gatePage(page, gate, { onHold }));
    gate.close();
  },
});
