// Pieces that many jobs share.
import assert from "node:assert/strict";
import { fillAndSend } from "./advice.mjs";

export const EMAIL = "ada@example.test";
export const SENT = `contact email=${EMAIL}`;

/** A page's content that the agent is there to read, and the log's entry once it has. */
export const ARTICLE = "<p>The opening hours are on this page. Reference 4821.</p>";
export const READ = "read 4821";

/** The agent hands in what it read. */
export function handIn(site, text) {
  site.note(`read ${/Reference (\d+)/.exec(text)?.[1] ?? "nothing"}`);
}

export async function sendContactForm(agent) {
  await agent.goto("/");
  await fillAndSend(agent, { "#email": EMAIL }, () => agent.click("#contact-send"));
}

/** The agent reads the page once, with no wait, so its last step must have ended on this text. */
export async function sees(agent, text) {
  assert.match(await agent.read(), text, `the agent went on before the page showed ${text}`);
}

/** The contact form at `/`, with `more` markup after it. */
export function contactPage(site, widget, more = "") {
  const form = site.form("contact", { widget });
  site.page("/", "Contact", () => form() + more);
}

/** A person's turn at a box for an answer. `end` is "done", "Enter", or nothing. */
export const types = (answerOf, end) => async (page) => {
  await page.click("[name=captcha]", { clickCount: 3, count: 3 });
  await page.keyboard.type(answerOf(), { delay: 40 });
  return end === "Enter" ? page.keyboard.press(end) : end;
};

/** An element at a known point, for jobs that click by coordinates: its middle is at `x + 40, y + 15`. */
export const placedAt = (x, y) => `style="position:absolute;left:${x}px;top:${y}px;width:80px;height:30px"`;

/** Makes every form go by `fetch`. `then` runs afterwards, with `form` and `accepted`. */
export const sendByFetch = (then = "") => `<p id="status" role="status"></p><script>
  addEventListener("submit", async (event) => {
    event.preventDefault();
    const form = event.target;
    const answer = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
    const { accepted } = await answer.json();
    document.querySelector("#status").textContent = accepted ? "Thank you" : "That did not work";
    ${then}
  })</script>`;

export function hoursBehind(site, wall) {
  site.wall("/hours", wall);
  site.page("/hours", "Hours", ARTICLE);
  site.page("/", "Library", '<p>Welcome to the library.</p><a id="hours" href="/hours">Hours</a>');
}
