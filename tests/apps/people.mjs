// People at a form with a typed answer. They use the mouse and the keyboard of the ungated page.
import { setTimeout as sleep } from "node:timers/promises";
import { clickOn } from "../jobs/widgets/common.mjs";

const WRONG = "999";
const KEY_MS = 40;
const PAUSE_MS = 4000;

/** Clicks into the answer box, and selects what an earlier attempt left there. */
async function enterBox(page, { box }) {
  await clickOn(page, page, box);
  await page.keyboard.down("Control");
  await page.keyboard.press("a");
  await page.keyboard.up("Control");
}

const types = (answerFor, end) => async (page, form) => {
  await enterBox(page, form);
  await page.keyboard.type(await answerFor(page, form), { delay: KEY_MS });
  return end(page, form);
};
const right = (page, form) => form.answer(page);
const wrong = () => WRONG;
const done = () => "done";
const enter = (page) => page.keyboard.press("Enter");

async function pausing(page, form) {
  const answer = await form.answer(page);
  await enterBox(page, form);
  // A sum's answer may be one digit, so they also begin with a slip.
  const half = answer.slice(0, answer.length >> 1);
  await page.keyboard.type(`${half}0`, { delay: KEY_MS });
  await sleep(PAUSE_MS);
  await page.keyboard.press("Backspace");
  await page.keyboard.type(answer.slice(half.length), { delay: KEY_MS });
  return "done";
}

/** Playwright agrees to leave a page with unsaved changes by itself, and Puppeteer doesn't. */
const agreeToLeave = (page) => page.once("dialog", (dialog) => dialog.accept().catch(() => {}));

async function reloading(page, form) {
  agreeToLeave(page);
  await page.reload();
  await form.filledAgain(page);
  return types(right, done)(page, form);
}

function wandering(page, { wayOut }) {
  agreeToLeave(page);
  return clickOn(page, page, wayOut);
}

/**
 * `turns` has what they do each time that they are asked, and `refused` how many wrong answers the site must get.
 * With `blockedBy`, the form must never be accepted, and the agent must be given that reason.
 */
export const PEOPLE = {
  done: { who: "says Done", turns: [types(right, done)], refused: 0 },
  enter: { who: "presses Enter", turns: [types(right, enter)], refused: 0 },
  wrongThenDone: {
    who: "is wrong at first, and says Done",
    turns: [types(wrong, done), types(right, done)],
    refused: 1,
  },
  wrongThenEnter: {
    who: "is wrong at first, and presses Enter",
    turns: [types(wrong, enter), types(right, enter)],
    refused: 1,
  },
  alwaysWrong: {
    who: "is always wrong",
    turns: [types(wrong, done), types(wrong, enter), types(wrong, done)],
    refused: 3,
    blockedBy: "captcha_answer_rejected",
  },
  pause: { who: "pauses in mid-word", turns: [pausing], refused: 0 },
  reload: { who: "reloads", turns: [reloading], refused: 0, reloads: true },
  wander: {
    who: "wanders off",
    turns: [wandering],
    refused: 0,
    blockedBy: "captcha_page_changed",
  },
};
