// Reads one tab of Playwright's or Puppeteer's, for one plan.

import script from "inline:./page/probe.ts";
import type { ShownCaptcha } from "../contracts.js";
import type { Plan } from "../generated/Plan.js";
import type { ProbeFacts } from "../generated/ProbeFacts.js";
import type { ProbeTarget } from "../target.js";
import { ReadingCache } from "./cache.js";
import { documentOf, keepByBox } from "./direct.js";
import { driverAccess } from "./driver.js";
import { FrameReader } from "./frames.js";
import { handlesOf } from "./handles.js";
import type { DriverFrame, DriverPage } from "./public-types.js";
import { emptyFacts, toReport } from "./report.js";
import { showCaptcha } from "./show.js";
import type { TabEvents } from "./tab-events.js";
import { actionOf, Targets } from "./targets.js";
import { Watcher } from "./watch.js";

const ATTEMPTS = 3;
/** Playwright dismisses a dialog that nobody listens for, well within this time. */
const DIALOG_GRACE_MS = 100;
/** A page that has not answered for this long is not waited for again until it does. */
const HUNG_MS = 5000;

export class TabReader {
  readonly #page: DriverPage;
  readonly #events: TabEvents;
  readonly #frames: FrameReader<DriverFrame>;
  readonly #targets: Targets<DriverFrame>;
  readonly #watcher: Watcher<DriverFrame>;
  /** When each reading that is under way began. */
  readonly #pending = new Set<{ startedAt: number }>();
  #last: ProbeFacts | undefined;

  constructor(page: DriverPage, events: TabEvents, plan: string) {
    const parsed: Plan = JSON.parse(plan);
    const access = driverAccess(page, script, plan, {
      evaluateDirectly: (expression) => events.evaluateDirectly(expression),
      documentOf,
      keepByBox,
      handlesOf: (element) => handlesOf(page, element, 2 * parsed.limits.frameTimeoutMs),
    });
    this.#page = page;
    this.#events = events;
    this.#frames = new FrameReader(access, parsed, new ReadingCache(access, parsed.limits));
    this.#targets = new Targets(this.#frames);
    this.#watcher = new Watcher(this.#frames);
    events.subscribe(() => this.#watcher.notify());
  }

  /** A navigation destroys the script's context, so a failed reading is tried again. */
  async read(targets: readonly ProbeTarget[]): Promise<ProbeFacts> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#readUnlessStopped(targets);
      } catch (error) {
        if (attempt === ATTEMPTS) throw error;
      }
    }
  }

  watch(changed: () => void, signal: AbortSignal): Promise<void> {
    return this.#watcher.watch(changed, signal);
  }

  async showCaptcha(widget?: number): Promise<ShownCaptcha> {
    return this.#isStopped() ? {} : showCaptcha(this.#frames, widget);
  }

  async restoreTarget(target: ProbeTarget): Promise<void> {
    if (!this.#isStopped()) await this.#targets.restore(target);
  }

  /** Whether a script would get no answer now. */
  #isStopped(): boolean {
    const events = this.#events;
    return events.isClosed || events.hasCrashed || events.isNavigating || events.hasDialog;
  }

  /** What is known of a tab that runs no script. */
  #factsWhileStopped(targets: readonly ProbeTarget[]): ProbeFacts {
    const events = this.#events;
    const known = { url: this.#page.mainFrame().url(), document: this.#last?.document };
    const unknownTargets = targets.map(actionOf);
    if (events.isClosed || events.hasCrashed) return { ...emptyFacts(), ...known, closed: true };
    if (!events.hasDialog) return { ...emptyFacts(), ...known, loading: true, targets: unknownTargets };
    // A page behind a dialog can't change, but it may have changed since it was read.
    const last = this.#last?.url === known.url ? this.#last : { ...emptyFacts(), ...known };
    return { ...last, dialog: true, loading: false, incomplete: true, targets: unknownTargets };
  }

  #readUnlessStopped(targets: readonly ProbeTarget[]): Promise<ProbeFacts> {
    const events = this.#events;
    if (this.#isStopped()) return Promise.resolve(this.#factsWhileStopped(targets));
    const [oldest] = this.#pending;
    if (oldest && performance.now() - oldest.startedAt > HUNG_MS) {
      return Promise.reject(new Error("The page has not answered an earlier reading"));
    }
    const reading = { startedAt: performance.now() };
    this.#pending.add(reading);
    return new Promise((resolve, reject) => {
      const answerIfStopped = () => this.#isStopped() && resolve(this.#factsWhileStopped(targets));
      const unsubscribe = events.subscribe(() => {
        if (events.hasDialog) setTimeout(answerIfStopped, DIALOG_GRACE_MS);
        else answerIfStopped();
      });
      this.#readPage(targets)
        .finally(() => {
          unsubscribe();
          this.#pending.delete(reading);
        })
        .then(resolve, reject);
    });
  }

  async #readPage(targets: readonly ProbeTarget[]): Promise<ProbeFacts> {
    const facts = await this.#frames.read(targets.length > 0);
    if (targets.length > 0) await this.#targets.addTo(facts, targets);
    const served = facts.servedFrom && (await this.#events.servedAt(facts.servedFrom, facts.response?.status));
    if (served) facts.response = { status: served.status, headers: served.headers };
    facts.deniedRequests = await this.#events.denied.list(this.#frames.plan.limits.maxBody);
    this.#last = toReport(facts);
    return this.#last;
  }
}
