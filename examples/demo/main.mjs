// The gate at work, with no key and no account.
import { parseArgs } from "node:util";
import { openDesk } from "captcha-gate/desk";
import { launchPlaywright } from "../../tests/support/browser.mjs";
import { withScriptedPhone, withYou } from "./headless-agent.mjs";
import { solveThatClears, solveThatFails } from "./hosted-solver.mjs";
import { scene, title } from "./terminal.mjs";

const USAGE = `Usage: npm start [-- --me [options]]

  --me               You are the person, at the live view of a headless agent's tab
  --host ADDRESS     0.0.0.0 lets a phone on your network open the link. Default 127.0.0.1
  --port N           Default: any free port
  --public-url URL   The address of a tunnel to that port`;

function readFlags() {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }];
  try {
    return parseArgs({ options: { me: flag, help: flag, host: text, port: text, "public-url": text } }).values;
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}

async function tour(browser, desk) {
  title(
    "captcha-gate",
    "Agents drive Chromium to a local form with the real Altcha widget. The model and the phone are scripted, and " +
      "the Kernel SDK talks to a loopback stand-in whose script plays the solver. Nothing leaves this machine.",
  );
  scene("1. A solve that clears");
  await solveThatClears(browser);
  scene("2. A solve that fails");
  await solveThatFails(browser);
  scene("3. A headless agent, and a person with a phone");
  await withScriptedPhone(browser, desk);
  title("Next", "Be the person yourself: npm start -- --me. README.md lists the integrations.");
}

async function yourTurn(browser, desk) {
  title("captcha-gate", "A headless agent fills in a local form, and needs you for its captcha.");
  scene("Open the link, take over, and tick the box");
  await withYou(browser, desk);
}

const { me, help, host, port, "public-url": publicUrl } = readFlags();
if (help) {
  console.log(USAGE);
} else {
  const desk = await openDesk(me ? { host, publicUrl, port: port && Number(port) } : {});
  const browser = await launchPlaywright();
  try {
    await (me ? yourTurn : tour)(browser, desk);
    console.log();
  } finally {
    await Promise.all([browser.close(), desk.close()]);
  }
}
