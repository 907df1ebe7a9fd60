// One action of an agent: check it, run it, and check what it led to. Every adapter goes through here, and follows
// only the verdicts' fields.

import type { WaitOptions } from "./gate.js";
import type { Verdict } from "./generated/Verdict.js";

/** Options that the action must pass on to the gate. */
export type Repetition = Pick<WaitOptions, "canRepeat" | "isRepeat">;

export interface AgentAction<T> {
  /** Calls `gate.check`. */
  check(repetition: Repetition): Promise<Verdict>;
  run(): Promise<T>;
  /** Calls `gate.checkAfter`, unless the action leads to no page. `result` is absent if it was skipped. */
  after(repetition: Repetition, result?: PromiseSettledResult<T>): Promise<Verdict | undefined>;
  /** Puts back what the agent filled in, and says whether it could. With this, the action may be run again. */
  refill?(): Promise<boolean>;
  /**
   * Refills, and performs the action before this one again, whose form was refused only after its own check.
   * False if it can't.
   */
  repeatPrevious?(): Promise<boolean>;
}

export interface Performed<T> {
  /** The last verdict of the check before. */
  before: Verdict;
  /** Absent if the action was blocked or skipped. */
  result?: PromiseSettledResult<T>;
  after?: Verdict;
  /** The verdict that the caller must fail with. A skipped action has none. */
  stop?: Verdict;
}

async function checkUntilSettled<T>(action: AgentAction<T>, repetition: Repetition): Promise<Verdict> {
  const verdict = await action.check(repetition);
  if (verdict.next === "refill" && (await action.refill?.())) {
    return checkUntilSettled(action, { ...repetition, isRepeat: true });
  }
  if (verdict.next === "repeat" && (await action.repeatPrevious?.())) return checkUntilSettled(action, repetition);
  return verdict;
}

/** The core bounds the repeats. Pass `isRepeat` when a verdict of another call has asked for this one. */
export async function perform<T>(action: AgentAction<T>, isRepeat = false): Promise<Performed<T>> {
  const repetition = action.refill ? { canRepeat: true, isRepeat } : {};
  const before = await checkUntilSettled(action, repetition);
  const isSkipped = before.next === "skip";
  if (before.decision !== "allow" && !isSkipped) return { before, stop: before };

  const [result] = isSkipped ? [] : await Promise.allSettled([action.run()]);
  const after = await action.after(repetition, result);
  if (after?.next === "repeat" && (await action.refill?.())) return perform(action, true);
  return { before, result, after, stop: after?.decision === "allow" ? undefined : after };
}

/** What a model hears of an action that was not run. After a skip, that includes what became of the form. */
function verdictOf({ before, after }: Performed<unknown>): Verdict {
  if (!after || (after.decision === "allow" && !after.message)) return before;
  const message = [before.message, after.message].join("\n\n");
  return after.decision === "allow" ? { ...before, form: after.form, message } : { ...after, message };
}

/**
 * `perform`, for a framework that runs the action itself, between two hooks. Run it only if the verdict's decision is
 * `allow`, and then call `after`, also if it threw.
 */
export function performInHooks(hooks: {
  check(): Promise<Verdict>;
  after(changes?: WaitOptions): Promise<Verdict | undefined>;
}): Promise<{ verdict: Verdict; after(changes?: WaitOptions): Promise<Verdict | undefined> }> {
  return new Promise((resolve, reject) => {
    let verdict: Verdict;
    const performed = perform<WaitOptions | undefined>({
      async check() {
        verdict = await hooks.check();
        return verdict;
      },
      run: () =>
        new Promise((hasRun) => {
          async function after(changes?: WaitOptions): Promise<Verdict | undefined> {
            hasRun(changes);
            return (await performed).after;
          }
          resolve({ verdict, after });
        }),
      after: (_, result) => hooks.after(result?.status === "fulfilled" ? result.value : undefined),
    });
    performed.then((notRun) => resolve({ verdict: verdictOf(notRun), after: async () => undefined }), reject);
  });
}
