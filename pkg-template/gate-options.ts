// What a gate, its calls and its handlers' resolutions take. src/read/options.rs reads what has passed here.

import { aBoolean, aFunction, anyValue, checkOptions, type OptionRule, oneOf } from "./common/options.js";
import { field, hasMethod, isRecord, textOf } from "./common/values.js";
import type { CheckOptions, GateOptions, Session, WaitOptions } from "./gate.js";
import type { Settings } from "./generated/Settings.js";
import type { Resolution } from "./handlers/contract.js";

type Rules<Options> = Record<keyof Options, OptionRule>;

const isUpTo = (max: number, value: unknown): value is number =>
  typeof value === "number" && value >= 0 && value <= max;
const isTime = (value: unknown) => isUpTo(Number.MAX_SAFE_INTEGER, value);
const isFunction = (value: unknown) => typeof value === "function";
const isText = (value: unknown, max = 8192) => typeof value === "string" && value.length <= max;
const isList = (value: unknown, max: number, accepts: (item: unknown) => boolean) =>
  Array.isArray(value) && value.length <= max && Array.from(value).every(accepts);

const isHost = (value: unknown) => isText(value) && /^(\*\.)?([\w.-]+|\[.*\])$/.test(value as string);
const isSource = (value: unknown) =>
  textOf(field(value, "name")) !== undefined && hasMethod(value, "start") && isTime(field(value, "taskTimeoutMs") ?? 0);
const isChain = (value: unknown) =>
  Array.isArray(value) &&
  value.length <= 16 &&
  isFunction(value[0]) &&
  isList(value.at(-1) === "abort" ? value.slice(0, -1) : value, 16, isFunction);

const aTime: OptionRule = ["a finite number of milliseconds, 0 or more", isTime];
const aPeriod: OptionRule = ["a finite number of milliseconds above 0", (value) => isTime(value) && value > 0];
const aCount: OptionRule = ["a whole number from 0 to 100000", (value) => isUpTo(1e5, value) && value % 1 === 0];
const aText: OptionRule = ["a string of at most 8192 characters", isText];

const SETTINGS: Rules<Settings> = {
  look: oneOf("always", "on-signal"),
  policy: oneOf("wait", "abort", "callback"),
  taskTimeoutMs: aTime,
  graceMs: aTime,
  timeoutMs: aTime,
  pollMs: aPeriod,
  maxHoldMs: aTime,
  probeTimeoutMs: aPeriod,
  minConfidence: ["a number from 0 to 1", (value) => isUpTo(1, value)],
  maxRetriesNewSession: aCount,
  maxAnswers: ["a whole number from 1 to 100000", (value) => aCount[1](value) && value !== 0],
  allowedHosts: [
    'a list of host names such as "example.com" or "*.example.com", with no scheme, port or path',
    (value) => isList(value, 10_000, isHost),
  ],
  maxHandoffsPerHour: aCount,
};

const SESSION: Rules<Session> = {
  page: [
    "a page adapter such as playwrightPage(page), or a function that resolves to a page report",
    (value) => isFunction(value) || hasMethod(value, "probe"),
  ],
  sources: [
    "a list of at most 32 sources, each with a name and a start function",
    (value) => isList(value, 32, isSource),
  ],
  liveSessionUrl: [`${aText[0]}, or a function that gives one`, (value) => isText(value) || isFunction(value)],
};

const GATE: Rules<GateOptions> = {
  ...SETTINGS,
  ...SESSION,
  handler: [
    'a function, or a list of at most 16 functions that may end in "abort"',
    (value) => isFunction(value) || isChain(value),
  ],
  resetSession: aFunction,
  onTrace: aFunction,
  runId: aText,
  meta: ["an object", isRecord],
  rules: anyValue,
  restore: anyValue,
};

const WAIT: Rules<WaitOptions> = {
  signal: ["an AbortSignal", (value) => hasMethod(value, "addEventListener")],
  maxHoldMs: aTime,
  tab: [
    "the driver's page, or a tab's id of at most 256 characters",
    (value) => typeof value === "object" || isText(value, 256),
  ],
  onHold: aFunction,
  waitForPage: aBoolean,
  canRepeat: aBoolean,
  isRepeat: aBoolean,
  isPassive: aBoolean,
};

const CHECK: Rules<CheckOptions> = {
  ...WAIT,
  action: oneOf("act", "navigate", "observe"),
  target: anyValue,
  caller: oneOf("script", "model"),
};

const RESOLUTION: Rules<Resolution> = {
  action: oneOf("wait_until_cleared", "retry_new_session", "abort"),
  message: aText,
  handledBy: oneOf("human", "customer_system", "unknown"),
  timeoutMs: aTime,
  pollMs: aPeriod,
  verify: aFunction,
};

/** Here `null` counts as not given too. */
function checker(rules: Record<string, OptionRule>, caller = "captcha-gate"): (options: unknown) => void {
  const orNull = ([takes, accepts]: OptionRule): OptionRule => [takes, (value) => value === null || accepts(value)];
  const lenient = Object.fromEntries(Object.entries(rules).map(([name, rule]) => [name, orNull(rule)]));
  return (options) => checkOptions(caller, options ?? {}, lenient);
}

/** @internal Each throws a TypeError that names the option at fault. */
export const check = {
  settings: checker(SETTINGS),
  session: checker(SESSION),
  gate: checker(GATE),
  call: checker(CHECK),
  wait: checker(WAIT),
  step: checker({ id: aText, index: ["a whole number, 0 or more", (value) => isTime(value) && value % 1 === 0] }),
  resolution: checker(RESOLUTION, "the handler returned no valid resolution"),
};
