// What the viewer says in place of the picture.

import { CLOSE, type Summary } from "../protocol.js";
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

export const LEFT_SITE: Card = {
  icon: "wait",
  title: "The tab has left this site",
  text: "Your control of it has ended. The agent is checking the new page.",
};

/** By the code with which the desk closed the socket. */
export const REFUSALS = new Map<number, Card>([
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

/** `answered`: the person typed or gave their word, which the page can't confirm. */
export function endCard({ end }: Summary, answered: boolean): Card {
  if (end !== "cleared") return { icon: "stop", title: "The wait has ended", text: endSentence(end) };
  if (!answered)
    return { icon: "check", title: "Verified", text: "The captcha has cleared, and the agent resumes. Thank you." };
  return {
    icon: "check",
    title: "Thank you",
    text: "The agent resumes with your answer. If the site refuses it, you may be asked again.",
  };
}
