// Pieces that many jobs share.

export const EMAIL = "ada@example.test";
export const SENT = `contact email=${EMAIL}`;

/** A page's content that the agent is there to read, and the log's entry once it has. */
export const ARTICLE = "<p>The opening hours are on this page. Reference 4821.</p>";
export const READ = "read 4821";

/** The agent hands in what it read. */
export function handIn(site, text) {
  site.note(`read ${/Reference (\d+)/.exec(text)?.[1] ?? "nothing"}`);
}

/** For a step that the gate may refuse. The site's log shows whether it ran. */
export const attempt = (step) => step.catch(() => {});

/** Repeats a step for as long as the answer is that a person is still awaited. */
export async function persist(step) {
  for (;;) {
    try {
      return await step();
    } catch (error) {
      if (!/\bstill\b/i.test(error.message)) throw error;
    }
  }
}

export async function sendContactForm(agent) {
  await agent.goto("/");
  await agent.fill("#email", EMAIL);
  await agent.click("#contact-send");
}

/** An element at a known point, for jobs that click by coordinates: its middle is at `x + 40, y + 15`. */
export const placedAt = (x, y) => `style="position:absolute;left:${x}px;top:${y}px;width:80px;height:30px"`;
