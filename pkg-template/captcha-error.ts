import type { ReasonCode } from "./generated/ReasonCode.js";
import type { Verdict } from "./generated/Verdict.js";

/** @internal Why a handler failed. It is for the operator, so it is kept out of the verdict, which a model may be shown. */
export const causes = new WeakMap<Verdict, Error>();

/** An action was not allowed. Its message is the verdict's, and is fit for the model. If a handler failed, `cause` says why. */
export class CaptchaError extends Error {
  override readonly name = "CaptchaError";
  readonly reasonCode: ReasonCode | undefined;
  readonly verdict: Verdict;

  constructor(verdict: Verdict) {
    super(verdict.message, causes.has(verdict) ? { cause: causes.get(verdict) } : undefined);
    this.reasonCode = verdict.reasonCode;
    this.verdict = verdict;
  }
}
