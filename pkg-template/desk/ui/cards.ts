// What the viewer says in place of the picture, and beside it. It says no more than the page has shown.

import { CLOSE, type Progress, type Refusal, type Summary } from "../protocol.js";
import { endSentence } from "./dom.js";

export interface Card {
  icon: "hand" | "check" | "stop" | "wait";
  title: string;
  text: string;
}

export const CONNECTING: Card = { icon: "wait", title: "Connecting", text: "" };
export const LOADING: Card = { icon: "wait", title: "Opening the page", text: "" };

export const INVITATION: Card = {
  icon: "hand",
  title: "A captcha needs you",
  text: "An agent is waiting. Complete the captcha in its tab, and leave the rest to the agent.",
};

export const NO_PICTURE: Card = {
  icon: "hand",
  title: "Use the agent's own browser",
  text: "The desk can't show this tab. Complete the captcha there, and the agent resumes.",
};

const LEFT_SITE: Card = {
  icon: "wait",
  title: "The tab has left this site",
  text: "Your control of it has ended. The agent is checking the new page.",
};

/** By the code with which the desk closed the socket. */
export const CLOSINGS = new Map<number, Card>([
  [
    CLOSE.unknown,
    { icon: "stop", title: "This link is no longer valid", text: "Its wait has ended, or it was not copied whole." },
  ],
  [
    CLOSE.taken,
    {
      icon: "stop",
      title: "Already in use",
      text: "Another browser has taken over, and the link now works only there.",
    },
  ],
  [CLOSE.replaced, { icon: "stop", title: "Open in another tab", text: "Carry on there, or reload this one." }],
  [CLOSE.full, { icon: "stop", title: "Too many viewers", text: "Close one of the others. This page keeps trying." }],
]);

const VERIFIED: Card = {
  icon: "check",
  title: "Verified",
  text: "The captcha has cleared, and the agent resumes. Thank you.",
};
const AGAIN = "Stay here: the agent may ask you again in a moment.";

const STAGES: Record<Progress["stage"], Card | undefined> = {
  open: undefined,
  away: {
    icon: "stop",
    title: "The tab shows another page",
    text: "This link is only for the captcha. It works again if the captcha comes back.",
  },
  "left-site": LEFT_SITE,
  cleared: VERIFIED,
  answered: { icon: "wait", title: "Checking your answer", text: "Stay here until the site has replied." },
  unsolved: { icon: "wait", title: "The puzzle has closed", text: AGAIN },
  refused: { icon: "wait", title: "That was refused", text: AGAIN },
  unsent: { icon: "wait", title: "That did not go through", text: AGAIN },
};

const ENDS = new Map<string | undefined, Card>([
  ["cleared", VERIFIED],
  ["sent", { icon: "check", title: "Sent", text: "The form went with your answer, and the agent resumes. Thank you." }],
  [
    "answered",
    {
      icon: "check",
      title: "Thank you",
      text: "The agent resumes with your answer. If the site doesn't take it, you may be asked again.",
    },
  ],
  ["rejected", { icon: "stop", title: "That was refused", text: "No attempt is left, so the agent has stopped." }],
]);

const NO_OUTCOME: Card = {
  icon: "stop",
  title: "The outcome is not known",
  text: "This page has lost touch with the agent, and can't tell whether the site took your answer.",
};

/** For a wait whose end the desk never heard of, if the person had done their part. */
export function cardForForgotten({ progress }: Summary): Card | undefined {
  if (progress.stage === "cleared") return VERIFIED;
  return progress.stage === "answered" ? NO_OUTCOME : undefined;
}

/** `undefined` while the person has something to do. */
export function cardFor(summary: Summary): Card | undefined {
  const { status, progress, end } = summary;
  if (status !== "ended") return STAGES[progress.stage];
  const card = end === "lost" ? cardForForgotten(summary) : ENDS.get(end);
  return card ?? { icon: "stop", title: "The wait has ended", text: endSentence(end) };
}

/** For an attempt after the first. A new link doesn't know how the one before it ended. */
export function attemptSentence({ attempt, maxAttempts, previous }: Progress): string {
  if (attempt <= 1) return "";
  const before = previous === "refused" ? "That was refused." : "That did not go through.";
  return `${before} Try again (${attempt} of ${maxAttempts})`;
}

export const REFUSAL_SENTENCES: Record<Refusal, string> = {
  outside: "That is not part of the captcha, so this link can't operate it.",
  secret: "This link can't type into password or payment fields. No captcha asks for those.",
  "no-field": "This link types only into the captcha. Tap its answer box first.",
  enter: "Enter would press another button of this form. Tap the button that sends it, or Done.",
  busy: "The page was changing, and did not get that.",
};
