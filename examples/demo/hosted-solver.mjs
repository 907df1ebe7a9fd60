// A pi agent on a hosted browser: one solve that clears, and one that fails.
import Kernel from "@onkernel/sdk";
import { createGate } from "captcha-gate";
import { kernelPage, kernelTelemetry } from "captcha-gate/kernel";
import { captchaInstruction, gateHarness } from "captcha-gate/pi";
import { altchaSite, openForm } from "../../tests/support/altcha.mjs";
import { kernelStandIn } from "../../tests/support/kernel.mjs";
import { piTool, scriptedHarness } from "../../tests/support/pi.mjs";
import { until } from "../../tests/support/sources.mjs";
import { playSolver } from "./solver.mjs";
import { conclude, quote, say, seconds, spinWhile } from "./terminal.mjs";

const NAVIGATE = ["browser_navigate", { to: "the newsletter form" }];
const SUBMIT = ["browser_click", { selector: "#submit" }];
const CLICK_WIDGET = ["browser_click", { selector: "altcha-widget label" }];

/** The same gate, with each of its verdicts printed. */
function narrated(gate) {
  let lastTold;
  async function narrate(ask) {
    const held = gate.holding;
    if (held) say("gate", "holds the call: a solve is under way", "yellow");
    const verdict = await spinWhile(ask());
    const { decision, heldMs, message } = verdict;
    if (decision !== "allow") say("gate", held ? `blocks it after ${seconds(heldMs)}` : "blocks it", "red");
    else say("gate", held ? `resumes it after ${seconds(heldMs)}` : "allows it", "green");
    if (message && message === lastTold) quote("The model is told the same again.");
    else if (message) quote("The model is told:", message);
    lastTold = message;
    return verdict;
  }
  return {
    check: (options) => narrate(() => gate.check(options)),
    checkAfter: (options) => (gate.holding ? narrate(() => gate.checkAfter(options)) : gate.checkAfter(options)),
  };
}

function narrateModel({ type, toolName, args, message }) {
  if (type === "tool_execution_start") say("model", `${toolName} ${Object.values(args)}`);
  if (type === "message_end" && message.stopReason === "stop") say("model", `"${message.content[0].text}"`);
}

/** Runs the model's `turns` on a fresh session, and returns what reached the page and the site. */
async function play(browser, { failSolves, turns }) {
  const page = await browser.newPage();
  const site = Object.assign(await altchaSite(), { failSolves });
  const kernelServer = await kernelStandIn({ page });

  const kernel = new Kernel(kernelServer.clientOptions);
  const { session_id: id } = await kernel.browsers.create({ telemetry: { enabled: true } });
  const gate = createGate({ page: kernelPage(kernel, id), sources: [kernelTelemetry(kernel, id)] });

  let solver;
  let clicks = 0;
  const tools = [
    piTool("browser_navigate", async () => {
      await openForm(page, site);
      solver = playSolver(kernelServer, page);
      // A real model takes long enough over its next step for the solver's first event to arrive.
      await until(() => gate.holding);
    }),
    piTool("browser_click", async ({ selector }) => {
      clicks++;
      await page.click(selector);
      if (selector !== "#submit") return;
      await page.waitForURL("**/submit");
      say("site", site.submissions.at(-1).accepted ? "verifies the token and accepts the form" : "rejects the form");
    }),
  ];

  try {
    const { harness } = await scriptedHarness(tools, turns, captchaInstruction);
    harness.subscribe(narrateModel);
    gateHarness(harness, narrated(gate));
    await harness.prompt("Subscribe to the newsletter.");
    await solver;
    return { clicks, submissions: site.submissions };
  } finally {
    gate.close();
    await Promise.all([page.close(), site.close(), kernelServer.close()]);
  }
}

function report({ clicks, submissions }, asExpected) {
  const accepted = submissions.filter((submission) => submission.accepted).length;
  const text = `Clicks that reached the page: ${clicks}. Forms accepted by the server: ${accepted}.`;
  conclude(asExpected({ clicks, accepted }), text);
}

export async function solveThatClears(browser) {
  const result = await play(browser, { failSolves: false, turns: [[NAVIGATE], [SUBMIT], "You are subscribed."] });
  report(result, ({ clicks, accepted }) => clicks === 1 && accepted === 1);
}

export async function solveThatFails(browser) {
  const turns = [[NAVIGATE], [SUBMIT, CLICK_WIDGET, SUBMIT], "The captcha was not solved, so I could not subscribe."];
  report(await play(browser, { failSolves: true, turns }), ({ clicks }) => clicks === 0);
}
