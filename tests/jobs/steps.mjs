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

/** A model that is told to look again does so, and then repeats its step. */
export async function lookingAgain(agent, step) {
  try {
    return await step();
  } catch (error) {
    if (!/look at the page again/i.test(error.message)) throw error;
    await agent.read();
    return step();
  }
}
