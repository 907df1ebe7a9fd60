// Runs beside a remote browser, as the source that remote.ts sends there.

import type { ProbeFacts } from "../generated/ProbeFacts.js";
import type { ProbeTarget } from "../target.js";
import type { FrameAccess } from "./access.js";
import { DriverElements } from "./cdp/driver-elements.js";
import { type CdpFrame, FrameTree } from "./cdp/frame-tree.js";
import { type Scripts, Worlds } from "./cdp/worlds.js";
import { openSession } from "./driver-session.js";
import { FormReader } from "./forms/reader.js";
import { FrameReader } from "./frames.js";
import { numberInside } from "./merge.js";
import type { DriverPage } from "./public-types.js";
import { toReport } from "./report.js";
import { Targets } from "./targets.js";

/** JSON keeps no identity, so the target of a held call is known by an id that its sender gives it. */
export type RemoteTarget = ProbeTarget & { id?: number };

/** One serves one plan. */
export interface RemoteReader {
  (page: DriverPage, plan: string, targets?: readonly RemoteTarget[]): Promise<ProbeFacts>;
  /** `widget` is the element's number in the last report of that page. */
  showCaptcha(page: DriverPage, widget: number): Promise<void>;
  restoreTarget(page: DriverPage, id: number): Promise<void>;
}

const ATTEMPTS = 3;
/** How many of the latest targets are remembered. */
const MAX_TARGETS = 256;

async function createReader(page: DriverPage, scripts: Scripts, planJson: string) {
  const plan = JSON.parse(planJson);
  const tree = new FrameTree(await openSession(page), () => {});
  const elements = new DriverElements(page, tree, 2 * plan.limits.frameTimeoutMs);
  const worlds = new Worlds(tree, plan, scripts, (event) => elements.hear(event), new AbortController().signal);
  await Promise.all([tree.ready(), worlds.ready]);
  const access: FrameAccess<CdpFrame> = worlds.access((element) => elements.find(access, element));
  const frames = new FrameReader(access, plan);
  return { frames, finder: new Targets(frames), formReader: new FormReader(frames) };
}

async function show(reader: FrameReader<CdpFrame>, frame: CdpFrame, widget: number): Promise<void> {
  if (await reader.access.call(frame, "reveal", widget)) return;
  for (const child of reader.childrenOf(frame)) {
    const { element, reading, isLate } = reader.stateOf(child);
    if (element && reading && !isLate) await show(reader, child, numberInside(element, widget));
  }
}

export default (scripts: Scripts): RemoteReader => {
  const tabs = new WeakMap<DriverPage, ReturnType<typeof createReader>>();
  const known: RemoteTarget[] = [];

  function identify(target: RemoteTarget): RemoteTarget {
    if (target.id === undefined) return target;
    const slot = target.id % MAX_TARGETS;
    if (known[slot]?.id !== target.id) known[slot] = target;
    return known[slot] as RemoteTarget;
  }

  /** A navigation destroys the script's context, so a failed reading is tried again. */
  async function read(page: DriverPage, plan: string, targets: readonly RemoteTarget[] = []) {
    const opening = tabs.get(page) ?? createReader(page, scripts, plan);
    tabs.set(page, opening);
    opening.catch(() => tabs.delete(page));
    const { frames: reader, finder, formReader } = await opening;
    for (let attempt = 1; ; attempt++) {
      if (page.isClosed()) throw new Error("The page is closed");
      try {
        const facts = await reader.read(targets.length > 0);
        await finder.addTo(facts, targets.map(identify));
        return toReport(facts, { forms: (await formReader.read(facts)).forms });
      } catch (error) {
        if (attempt === ATTEMPTS) throw error;
      }
    }
  }

  read.showCaptcha = async (page: DriverPage, widget: number) => {
    const reader = (await tabs.get(page))?.frames;
    if (reader) await show(reader, reader.access.top(), widget);
  };
  read.restoreTarget = async (page: DriverPage, id: number) => (await tabs.get(page))?.finder.restore(identify({ id }));
  return read;
};
