// Runs beside a remote browser, as the source that remote.ts sends there.

import type { ProbeFacts } from "../generated/ProbeFacts.js";
import type { ProbeTarget } from "../target.js";
import { driverAccess } from "./driver.js";
import { FrameReader } from "./frames.js";
import { numberInside } from "./merge.js";
import type { DriverFrame, DriverPage } from "./public-types.js";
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

interface Session {
  send(method: string, params: object): Promise<{ result: { value?: unknown } }>;
  detach(): Promise<void>;
}

function createReader(page: DriverPage, script: string, plan: string): FrameReader<DriverFrame> {
  async function evaluateDirectly(expression: string) {
    const context = (page as unknown as { context(): { newCDPSession(page: object): Promise<Session> } }).context();
    const session = await context.newCDPSession(page);
    const answer = session.send("Runtime.evaluate", { expression, awaitPromise: true });
    return (await answer.finally(() => session.detach())).result.value;
  }
  return new FrameReader(driverAccess(page, script, plan, { evaluateDirectly }), JSON.parse(plan));
}

async function show(reader: FrameReader<DriverFrame>, frame: DriverFrame, widget: number): Promise<void> {
  if (await reader.access.call(frame, "reveal", widget)) return;
  for (const child of reader.childrenOf(frame)) {
    const { element, reading, isLate } = reader.stateOf(child);
    if (element && reading && !isLate) await show(reader, child, numberInside(element, widget));
  }
}

export default (script: string): RemoteReader => {
  const tabs = new WeakMap<DriverPage, [FrameReader<DriverFrame>, Targets<DriverFrame>]>();
  const known: RemoteTarget[] = [];

  function identify(target: RemoteTarget): RemoteTarget {
    if (target.id === undefined) return target;
    const slot = target.id % MAX_TARGETS;
    if (known[slot]?.id !== target.id) known[slot] = target;
    return known[slot] as RemoteTarget;
  }

  /** A navigation destroys the script's context, so a failed reading is tried again. */
  async function read(page: DriverPage, plan: string, targets: readonly RemoteTarget[] = []) {
    const reader = tabs.get(page)?.[0] ?? createReader(page, script, plan);
    const finder = tabs.get(page)?.[1] ?? new Targets(reader);
    tabs.set(page, [reader, finder]);
    for (let attempt = 1; ; attempt++) {
      if (page.isClosed()) throw new Error("The page is closed");
      try {
        const facts = await reader.read(targets.length > 0);
        await finder.addTo(facts, targets.map(identify));
        return toReport(facts);
      } catch (error) {
        if (attempt === ATTEMPTS) throw error;
      }
    }
  }

  read.showCaptcha = async (page: DriverPage, widget: number) => {
    const reader = tabs.get(page)?.[0];
    if (reader) await show(reader, page.mainFrame(), widget);
  };
  read.restoreTarget = async (page: DriverPage, id: number) => tabs.get(page)?.[1].restore(identify({ id }));
  return read;
};
