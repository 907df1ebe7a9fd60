// How the agents take the gate's word. A script gets a CaptchaError, and a model gets sentences.
import assert from "node:assert/strict";

/** What a model must be able to gather from each reason's message. */
const WORDS = {
  captcha_already_answered: /already|completed|answer/i,
  captcha_already_sent: /was (already )?sent|has (already )?been sent/i,
  captcha_answer_rejected: /(refus|reject|not accept)/i,
  captcha_declined: /declined/i,
  captcha_loop: /may not admit/i,
  captcha_not_cleared: /not (been )?(cleared|completed|solved|sent)|still there|unsolved/i,
  captcha_page_changed: /look at the page/i,
  captcha_page_unknown: /could not be read|load the page again/i,
  captcha_rate_limited: /rate.limit|limiting/i,
  captcha_site_blocked: /refus/i,
  captcha_still_waiting: /still waiting/i,
  captcha_tab_closed: /tab (was |has )?closed|browser has gone/i,
  captcha_wait_timeout: /time|not (been )?(cleared|resolved)/i,
};
const SEND_AGAIN = /(?<!(not|n't|never) )\b(send|submit)\b[^.]* again/i;
/** More than a gate should ever ask of a model. */
const MOST_TURNS = 6;

/** The gate's part of a tool's result. */
export const gateWords = (text = "") => (text.match(/Captcha gate:.*/g) ?? []).join(" ");

/** `reasons` is one reason code, or several. */
const isFor = ({ reasonCode, message }, reasons) =>
  [reasons].flat().some((code) => (reasonCode ? reasonCode === code : WORDS[code].test(gateWords(message))));

/** A step that the gate must block for this reason. Any other end, success included, fails the job. */
export async function blocked(agent, reasonCode, step) {
  try {
    await step;
  } catch (error) {
    if (isFor(error, reasonCode)) return;
    throw new Error(`expected ${reasonCode}, but: ${error.reasonCode ?? ""} ${error.message}`, { cause: error });
  }
  // A block from the check after a tool is news in its result, since the tool has run.
  assert(agent.isModel, `expected ${reasonCode}, but the step went through`);
  assert(isFor({ message: agent.told }, reasonCode), `expected the model to be told of ${reasonCode}`);
}

/** A step that a script must get through, and that a model may be told was not run, for one of these reasons. */
export async function unlessTold(agent, reasonCodes, step) {
  try {
    await step;
  } catch (error) {
    if (!agent.isModel || !isFor(error, reasonCodes)) throw error;
  }
}

/** Repeats a step for as long as the answer is that a person is still awaited. */
export async function persist(step) {
  for (;;) {
    try {
      return await step();
    } catch (error) {
      if (!isFor(error, "captcha_still_waiting")) throw error;
    }
  }
}

/** A model that is told to look again does so, and then repeats its step. */
export async function lookingAgain(agent, step) {
  try {
    return await step();
  } catch (error) {
    if (!agent.isModel || !isFor(error, "captcha_page_changed")) throw error;
    await agent.read();
    return step();
  }
}

/**
 * Fills in `fields`, which maps selectors to texts, and calls `send`. A script does so once. A model does so again
 * each time that the gate tells it to, and never of its own accord.
 */
export async function fillAndSend(agent, fields, send) {
  for (let turn = 0; turn < MOST_TURNS; turn++) {
    for (const [selector, text] of Object.entries(fields)) await agent.fill(selector, text);
    if (!agent.isModel) return send();
    const error = await send().then(
      () => undefined,
      (reason) => reason,
    );
    if (SEND_AGAIN.test(gateWords(agent.told))) continue;
    if (error && !isFor(error, "captcha_already_sent")) throw error;
    return;
  }
  assert.fail(`the model was told to send the form again ${MOST_TURNS} times`);
}
