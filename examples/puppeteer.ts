// A plain Puppeteer script. The click waits while a person completes the form's captcha.
import { createGate, humanHandoff } from "captcha-gate";
import { gatePage, puppeteerPage } from "captcha-gate/puppeteer";
import type { Page } from "puppeteer-core";

export async function submit(raw: Page): Promise<void> {
  using gate = createGate({ page: puppeteerPage(raw), handler: humanHandoff() });
  const page: Page = gatePage(raw, gate);
  await Promise.all([page.waitForNavigation(), page.click("#submit")]);
}
