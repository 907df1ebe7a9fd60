// What handlers have asked the core, and wait to hear.

import { onAbort } from "./common/abort.js";
import type { AttemptEnd } from "./generated/AttemptEnd.js";

interface Question<T> {
  answer: Promise<T>;
  settle(value: T): void;
}

function question<T>(): Question<T> {
  let settle: (value: T) => void = () => {};
  const answer = new Promise<T>((resolve) => {
    settle = resolve;
  });
  return { answer, settle };
}

/** @internal */
export class Questions {
  /** By the handler's job. */
  readonly #showing = new Map<number, Question<boolean>>();
  /** By the action's id. */
  readonly #outcomes = new Map<string, Question<AttemptEnd | undefined>>();

  /** Either the core says that the captcha is still showing, or the turn ends. */
  isShowing(job: number, turn: AbortSignal, ask: () => void): Promise<boolean> {
    const open = this.#showing.get(job) ?? question<boolean>();
    this.#showing.set(job, open);
    const ended = () => this.#settleShowing(job, false);
    onAbort(turn, ended);
    ask();
    return open.answer.finally(() => turn.removeEventListener("abort", ended));
  }

  stillShowing(job: number): void {
    this.#settleShowing(job, true);
  }

  #settleShowing(job: number, isShowing: boolean): void {
    this.#showing.get(job)?.settle(isShowing);
    this.#showing.delete(job);
  }

  /** The handlers of one attempt share its outcome. */
  async outcomeOf(actionId: string | undefined): Promise<AttemptEnd | undefined> {
    if (actionId === undefined) return undefined;
    const open = this.#outcomes.get(actionId) ?? question<AttemptEnd | undefined>();
    this.#outcomes.set(actionId, open);
    return open.answer;
  }

  attemptEnded(actionId: string, end: AttemptEnd | undefined): void {
    this.#outcomes.get(actionId)?.settle(end);
    this.#outcomes.delete(actionId);
  }
}
