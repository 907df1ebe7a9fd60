// Short jobs in a real browser, on the real clock, each recorded as a trace.
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "./server.mjs";

const PAGES = {
  "/wall": `<title>Access to this page has been denied</title><p>Press & Hold to confirm you are a human.</p>
    <div id="px-captcha" style="width:300px;height:90px"><button>Press & Hold</button></div>`,
  "/form": `<title>Contact us</title><nav><a href="/">Home</a></nav><form><input name="q">
    <div class="h-captcha" data-sitekey="k" style="width:300px;height:80px">
    <textarea name="h-captcha-response" hidden></textarea></div><button>Send</button></form>`,
  "/shop": "<title>Shop</title><article><h1>Tide tables</h1><p>High and low water for every coast.</p></article>",
};

const task = { provider: "hcaptcha", taskId: "t1", taskKind: "token" };

/** Each gets `{ open, go, page, asked, met }`. The last two resolve when the handler is called, and when a captcha is seen. */
export const JOBS = {
  async solver({ open, go, page, met }) {
    await go("/form");
    const gate = open({ taskTimeoutMs: 90_000 });
    gate.ingest({ type: "solve_started", ...task });
    gate.ingest({ type: "solve_started", ...task });
    const held = gate.check();
    await met();
    await sleep(300);
    await page.locator("textarea").evaluate((field) => Object.assign(field, { value: "token".repeat(9) }) && 0);
    gate.ingest({ type: "solve_finished", ...task, status: "success" });
    await held;
    await go("/shop");
    await gate.check();
  },

  async person({ open, go, page, asked }) {
    await go("/wall");
    const gate = open({ policy: "callback", graceMs: 100, pollMs: 200 });
    const held = gate.check();
    await asked;
    await page.getByRole("button").click();
    await sleep(600);
    await go("/shop");
    await held;
    await gate.check({ action: "observe" });
    await gate.check();
  },

  /** Nobody solves it. The agent gives up, and goes to another page. */
  async gaveUp({ open, go }) {
    await go("/wall");
    const gate = open({ timeoutMs: 1500, pollMs: 300 });
    await gate.check();
    await go("/shop");
    await gate.check();
  },

  /** The agent takes its time between answers of "still waiting". */
  async stillWaiting({ open, go }) {
    await go("/wall");
    const gate = open({ policy: "callback", graceMs: 100, maxHoldMs: 300, pollMs: 200 });
    for (let round = 0; (await gate.check()).decision !== "allow"; round++) {
      await sleep(600);
      if (round === 1) await go("/shop");
    }
  },

  async hungPage({ open, go, page }) {
    await go("/shop");
    const gate = open({ probeTimeoutMs: 600 });
    const session = await page.context().newCDPSession(page);
    await session.send("Debugger.enable");
    const paused = new Promise((resolve) => session.once("Debugger.paused", resolve));
    page.evaluate("debugger").catch(() => {});
    await paused;
    await gate.check();
    await session.send("Debugger.resume");
  },
};

/** Gives each job's trace by its name. `library` has `createGate`, `humanHandoff` and `playwrightPage`. */
export async function recordJobs(browser, library, jobs = JOBS) {
  const site = await serve(({ url }, response) => response.setHeader("content-type", "text/html").end(PAGES[url]));
  const traces = {};
  try {
    for (const [runId, job] of Object.entries(jobs)) {
      const page = await browser.newPage();
      const lines = [];
      let gate;
      let notify;
      const asked = new Promise((resolve) => {
        notify = () => resolve();
      });
      function open(options) {
        const handler = options.policy === "callback" ? library.humanHandoff({ notify }) : undefined;
        const onTrace = (event) => lines.push(`${JSON.stringify(event)}\n`);
        const patient = { probeTimeoutMs: 60_000 };
        gate = library.createGate({
          runId,
          page: library.playwrightPage(page),
          handler,
          onTrace,
          ...patient,
          ...options,
        });
        return gate;
      }
      async function met() {
        while (!lines.some((line) => line.includes('"type":"episode"'))) await sleep(20);
      }
      await job({ open, page, asked, met, go: (path) => page.goto(site.url + path) });
      gate.close();
      await page.close();
      traces[runId] = lines.join("");
    }
  } finally {
    await site.close();
  }
  return traces;
}
