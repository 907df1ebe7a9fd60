// For a script that runs inside the page: an extension's content script, say. It needs no WebAssembly and no `eval`.

import { tabId } from "../common/tabs.js";
import type { PageAdapter } from "../contracts.js";
import { builtInPlan } from "../generated/builtInPlan.js";
import type { ProbeFacts } from "../generated/ProbeFacts.js";
import { documentAccess } from "../probe/document-access.js";
import { FormReader } from "../probe/forms/reader.js";
import { FrameReader } from "../probe/frames.js";
import { toReport } from "../probe/report.js";
import { showCaptcha } from "../probe/show.js";
import { Targets } from "../probe/targets.js";
import { Watcher } from "../probe/watch.js";
import type { ProbeTarget } from "../target.js";

function createReader(plan: string) {
  if (typeof document === "undefined") throw new TypeError("captcha-gate/in-page runs only inside a web page");
  const parsed = JSON.parse(plan);
  const frames = new FrameReader(documentAccess(document, parsed), parsed);
  return { plan, frames, forms: new FormReader(frames), targets: new Targets(frames), watcher: new Watcher(frames) };
}

const readers: ReturnType<typeof createReader>[] = [];

function readerFor(plan = builtInPlan) {
  const known = readers.find((reader) => reader.plan === plan);
  const reader = known ?? createReader(plan);
  if (!known) readers.push(reader);
  return reader;
}

async function read(plan?: string, targets: readonly ProbeTarget[] = []): Promise<ProbeFacts> {
  const reader = readerFor(plan);
  const facts = await reader.frames.read(targets.length > 0);
  await reader.targets.addTo(facts, targets);
  return toReport(facts, { forms: (await reader.forms.read(facts)).forms });
}

/**
 * What is on this page, as plain JSON for `gate.observe` wherever the gate runs. Another origin's frame is known only
 * by its `src`.
 */
export function pageReport(): Promise<ProbeFacts> {
  return read();
}

/** A value for the `page` option, for a gate that runs in the page that it guards. */
export function inPage(): PageAdapter & { restoreTarget(target: ProbeTarget): Promise<void> } {
  return {
    probe: async (_signal, plan, request) => ({ ...(await read(plan, request?.targets)), tab: tabId(document) }),
    watch: async (changed, signal, plan) => readerFor(plan).watcher.watch(changed, signal),
    tabOf: () => (typeof document === "undefined" ? undefined : tabId(document)),
    showCaptcha: async (plan, _tab, widget) => showCaptcha(readerFor(plan).frames, widget),
    async restoreTarget(target: ProbeTarget) {
      for (const reader of readers) await reader.targets.restore(target);
    },
  };
}
