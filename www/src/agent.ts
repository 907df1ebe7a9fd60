// The scripted agent's actions on the site in the frame. It never touches the widget.
import type { Action, Target } from "captcha-gate";
import { byId } from "./dom.js";

export interface Step {
  label: string;
  action: Action;
  /** What the action is aimed at. The gate holds only an action that sends the form. */
  target?: Target;
  perform(site: HTMLIFrameElement, signal: AbortSignal): Promise<void>;
}

const KEY_MS = 35;

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

const within = <Type extends HTMLElement>(site: HTMLIFrameElement, id: string) =>
  byId<Type>(id, site.contentDocument ?? undefined);

const typing = (label: string, id: string, text: string): Step => ({
  label,
  action: "act",
  target: { element: `#${id}`, gesture: "fill" },
  async perform(site, signal) {
    const field = within<HTMLInputElement>(site, id);
    field.value = "";
    for (const character of text) {
      signal.throwIfAborted();
      field.value += character;
      field.dispatchEvent(new InputEvent("input", { bubbles: true }));
      await pause(KEY_MS);
    }
  },
});

export const steps: Step[] = [
  {
    label: "Open the form",
    action: "navigate",
    perform: (site) =>
      new Promise((resolve) => {
        site.addEventListener("load", () => resolve(), { once: true });
        site.contentWindow?.location.replace("form.html");
      }),
  },
  typing("Type the name", "name", "Demo agent"),
  typing("Type the email address", "email", "agent@example.test"),
  {
    label: "Click Subscribe",
    action: "act",
    target: "#subscribe",
    perform: async (site) => within(site, "subscribe").click(),
  },
];

/** What the site says to the submitted form. */
export async function siteAnswer(site: HTMLIFrameElement, signal: AbortSignal): Promise<string> {
  for (;;) {
    signal.throwIfAborted();
    const { textContent } = within(site, "answer");
    if (textContent) return textContent;
    await pause(KEY_MS);
  }
}
