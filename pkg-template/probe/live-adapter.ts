// The page adapter for a live browser, whichever way its tabs are reached.

import { onAbort } from "../common/abort.js";
import { builtInPlan } from "../generated/builtInPlan.js";
import type { ProbeFacts } from "../generated/ProbeFacts.js";
import type { ProbeTarget } from "../target.js";
import type { LivePageAdapter } from "./public-types.js";
import { emptyFacts } from "./report.js";
import type { Tab } from "./tab.js";
import type { TabTracker } from "./tab-tracker.js";

/** A browser's tabs. Each method gets the tracker that holds them, which lasts until the adapter's last gate closes. */
export interface TabSource {
  /** Starts to follow the tabs. */
  begin(): TabTracker;
  /** The tab that the agent is on. It may take a while to know, and then `currentId` gives nothing. */
  current(tracker: TabTracker): Promise<Tab>;
  currentId(tracker: TabTracker): string | undefined;
  /** Nothing if the tab has closed. */
  withId(tracker: TabTracker, id: string): Promise<Tab | undefined>;
  /** The id of the tab that a driver's object, or a description, stands for. */
  idOf(tracker: TabTracker, owner: object): string | undefined;
}

const ATTEMPTS = 3;

export function liveAdapter(source: TabSource): LivePageAdapter {
  // A response is heard only once, so listening starts before there is a gate.
  let tracker = source.begin();
  let gates = 0;
  let lastPlan = builtInPlan;

  /** Starts again for a caller who comes after the last gate has closed. What a closed gate left running doesn't. */
  function tracking(): TabTracker {
    if (tracker.signal.aborted) tracker = source.begin();
    return tracker;
  }
  const find = (id?: string) => (id === undefined ? source.current(tracker) : source.withId(tracker, id));
  async function open(id?: string): Promise<Tab> {
    const tab = await find(id);
    if (!tab || tab.isClosed()) throw new Error("The page is closed");
    return tab;
  }

  /** A navigation destroys the script's context, and a connection may drop, so a failed reading is tried again. */
  async function read(tab: Tab, plan: string, targets: readonly ProbeTarget[], isQuiet: boolean): Promise<ProbeFacts> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await tab.reader(plan).read(targets, isQuiet);
      } catch (error) {
        // Finding the tab waits for a new connection.
        if (await tab.dropDeadSession()) await find(tab.id);
        if (tab.isClosed()) return { ...emptyFacts(), closed: true };
        if (attempt === ATTEMPTS) throw error;
      }
    }
  }

  return {
    open(plan, signal) {
      gates++;
      tracking().probeWith(plan);
      onAbort(signal, () => --gates === 0 && tracker.end());
    },

    async probe(signal, plan, request) {
      signal.throwIfAborted();
      lastPlan = plan;
      tracking().probeWith(plan);
      const { tab: id, targets = [], quiet = false } = request ?? {};
      const tab = await find(id);
      if (!tab || tab.isClosed()) return { ...emptyFacts(), tab: id ?? tab?.id, closed: true };
      if (targets.length > 0) tracker.visit(tab);
      return { ...(await read(tab, plan, targets, quiet)), tab: tab.id };
    },

    async watch(changed, signal, plan = builtInPlan, id = undefined) {
      if (!signal.aborted) tracking();
      // A reader ends with its connection, and another may follow.
      while (!signal.aborted) {
        const tab = await find(id);
        if (!tab || tab.isClosed()) return changed();
        await tab.reader(plan).watch(changed, signal);
      }
    },

    screenshot: async (_signal, id) => (await open(id)).link.screenshot(),
    bringToFront: async (id) => (await open(id)).link.bringToFront(),
    showCaptcha: async (plan = builtInPlan, id = undefined, widget = undefined) =>
      (await open(id)).reader(plan).showCaptcha(widget),
    restoreTarget: async (target, id) => (await find(id))?.reader(lastPlan).restoreTarget(target),
    buttonAmong: async (targets, id) => (await find(id))?.reader(lastPlan).buttonAmong(targets),
    page: async (id) => (await find(id))?.link.page,
    tabOf: (owner) => (owner === undefined ? source.currentId(tracking()) : source.idOf(tracking(), owner)),
  };
}
