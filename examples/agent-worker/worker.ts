// An agent in a Worker that sends a form each week. At a captcha it asks a person, at the desk of ../desk-worker.
import { type BrowserWorker, launch } from "@cloudflare/playwright";
import { createGate, humanHandoff, urlNotifier } from "captcha-gate";
import { connectDesk } from "captcha-gate/desk";
import { gatePage, playwrightPage } from "captcha-gate/playwright";

interface Env {
  BROWSER: BrowserWorker;
  DESK: { fetch: typeof fetch };
  DESK_URL: string;
  FORM_URL: string;
  /** Set these two with `wrangler secret put`. */
  CAPTCHA_GATE_DESK_SECRET: string;
  NOTIFY_URL: string;
}

export default {
  async scheduled(_controller: unknown, env: Env): Promise<void> {
    const desk = await connectDesk(env.DESK_URL, { secret: env.CAPTCHA_GATE_DESK_SECRET, service: env.DESK });
    const handler = humanHandoff({ view: desk, notify: urlNotifier(env.NOTIFY_URL) });
    const browser = await launch(env.BROWSER);
    const raw = await browser.newPage();
    const gate = createGate({ page: playwrightPage(raw), handler });
    try {
      const page = gatePage(raw, gate);
      await page.goto(env.FORM_URL);
      await page.getByLabel("Email").fill("ada@example.com");
      await page.getByRole("button", { name: "Send" }).click();
      await page.getByText("Thank you").waitFor();
    } finally {
      gate.close();
      await Promise.all([desk.close(), browser.close()]);
    }
  },
};
