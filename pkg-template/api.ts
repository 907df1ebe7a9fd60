export { CaptchaError } from "./captcha-error.js";
export type {
  PageAdapter,
  PageProbe,
  PageReport,
  ProbeRequest,
  Source,
  SourceSink,
  WidgetReport,
} from "./contracts.js";
export { createGate } from "./create-gate.js";
export * from "./detect/api.js";
export type { CheckOptions, Gate, GateOptions, Session, WaitOptions } from "./gate.js";
export type { Action } from "./generated/Action.js";
export type { Decision } from "./generated/Decision.js";
export type { FormOutcome } from "./generated/FormOutcome.js";
export type { NeutralEvent } from "./generated/NeutralEvent.js";
export type { Outcome } from "./generated/Outcome.js";
export type { OutcomeSource } from "./generated/OutcomeSource.js";
export type { PageState } from "./generated/PageState.js";
export type { Policy } from "./generated/Policy.js";
export type { ReasonCode } from "./generated/ReasonCode.js";
export type { Snapshot } from "./generated/Snapshot.js";
export type { SourceState } from "./generated/SourceState.js";
export type { Stats } from "./generated/Stats.js";
export type { TraceEvent } from "./generated/TraceEvent.js";
export type { Verdict } from "./generated/Verdict.js";
export * from "./handlers/api.js";
export type { Target } from "./target.js";
