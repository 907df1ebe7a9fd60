// A plain Playwright script. The click waits while a person completes the form's captcha.
import { createGate, humanHandoff } from "captcha-gate";
import { gatePage, playwrightPage } from "captcha-gate/playwright";
import type { Page } from "playwright-core";

export async function subscribe(raw: Page, url: string, email: string): Promise<void> {
  const gate = createGate({ page: playwrightPage(raw), handler: humanHandoff() });
  const page: Page = gatePage(raw, gate);
  try {
    await page.goto(url);
    await page.getByLabel("Email").fill(email);
    // Throws a CaptchaError, and doesn't click, if nobody completes the captcha in time.
    await page.getByRole("button", { name: "Subscribe" }).click();
  } finally {
    gate.close();
  }
}
