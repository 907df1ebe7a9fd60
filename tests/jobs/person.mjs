// The person who is asked for help. They do nothing until a notice says "needs you".
import { setTimeout as sleep } from "node:timers/promises";

/** Long enough for an action that was released too early to reach the site first. */
const REACTION_MS = 300;

export class Person {
  asks = 0;
  /** Rejects when the person is asked once too often, or can't do their part. */
  failure;
  #fail;
  #needed;
  #tasks = [];

  constructor(needed) {
    this.#needed = needed;
    this.failure = new Promise((_, reject) => {
      this.#fail = reject;
    });
    this.failure.catch(() => {});
  }

  /** Each task answers one notice, in order. It gets the tab that the notice names, and may give "done" or "decline". */
  whenAsked(...tasks) {
    this.#tasks.push(...tasks);
  }

  solves(...widgets) {
    this.whenAsked(...widgets.map((widget) => (page) => widget.solve(page)));
  }

  hear(notice, agent) {
    if (!notice.includes("needs you")) return;
    if (++this.asks > this.#needed) return this.#fail(new Error("a person was asked needlessly"));
    this.#help(this.#tasks.shift(), notice, agent).catch(this.#fail);
  }

  async #help(task, notice, agent) {
    if (!task) return;
    await sleep(REACTION_MS);
    const word = await task(await agent.personsTab(/Page:\s+(\S+)/.exec(notice)[1]));
    if (word === "done" || word === "decline") await agent.personSays(word, notice);
  }
}
