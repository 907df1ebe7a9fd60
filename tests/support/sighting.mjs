import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createGate } from "captcha-gate";
import { initSync, judgeFacts } from "../../build/wasm/replay.js";

let isStarted = false;
let builtInPlan;

/** The plan that a gate with no rules of its own gives its page adapter. */
export function plan() {
  const open = (given) => {
    builtInPlan = given;
  };
  if (!builtInPlan) createGate({ page: { open, probe() {} } }).close();
  return builtInPlan;
}

/** Reads the page as a gate would. */
export const factsOf = (adapter, request) => adapter.probe(new AbortController().signal, plan(), request);

/** All that the core makes of a probe's facts: `Sighting` in src/detect/live/sighting.rs. */
export function sighting(facts, { minConfidence } = {}) {
  if (!isStarted) initSync({ module: readFileSync(new URL("../../build/wasm/replay.wasm", import.meta.url)) });
  isStarted = true;
  return judgeFacts(facts, minConfidence);
}

/** The same in short: `{ kind, provider, widgets, unsettled }`. */
export function judge(facts, options) {
  const { detection, widgets, readiness } = sighting(facts, options);
  const words = ({ provider, solved, inView }) =>
    `${provider}${solved ? " solved" : ""}${inView ? "" : " out of view"}`;
  const { kind, provider } = detection;
  return { kind, provider, widgets: widgets.map(words), unsettled: readiness !== "read" };
}

export async function until(condition, maxTries = 3000) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries === maxTries) throw new Error(`Never true: ${condition}`);
    await sleep(20);
  }
}
