import { setTimeout as sleep } from "node:timers/promises";
import { expect, test as plain } from "@playwright/test";
import { test as gated } from "../../examples/playwright-test.ts";

for (const [title, test] of Object.entries({ plain, gated })) {
  test(title, async ({ page }) => {
    await page.goto("/");
    await page.getByLabel("Email").fill("ada@example.com");
    await page.getByLabel("Email").pressSequentially("x");
    await page.locator("#file").setInputFiles([]);
    await page.getByRole("button", { name: "Later" }).click();
    await page.getByRole("button", { name: "Late", exact: true }).click();
    await Promise.all([page.waitForURL("**/contact"), page.getByRole("button", { name: "Send" }).click()]);
    await expect(page).toHaveTitle("Thank you");
    await expect(page.getByRole("heading")).toHaveText("Thank you");
    await page.getByRole("button", { name: "Absent" }).click({ timeout: 200 });
  });
}

const HOLD_MS = 1000;
let timeoutInHold;

async function handler(context) {
  await sleep(HOLD_MS);
  timeoutInHold = gated.info().timeout;
  await (await context.page()).evaluate(() => document.forms.wall.submit());
}

gated.extend({ gateOptions: { handler } })("held", async ({ page }, testInfo) => {
  const { timeout } = testInfo;
  await page.goto("/walled");
  await expect(page).toHaveTitle("Prices");
  expect(timeoutInHold).toBe(0);
  expect(testInfo.timeout).toBeGreaterThan(timeout + HOLD_MS / 2);
});
