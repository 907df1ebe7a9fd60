// Reads one tab for one plan.

import { onAbort, withChildSignal, withTimeout } from "../common/abort.js";
import type { ShownCaptcha } from "../contracts.js";
import type { Mark } from "../generated/Mark.js";
import type { Plan } from "../generated/Plan.js";
import type { ProbeFacts } from "../generated/ProbeFacts.js";
import type { ProbeTarget } from "../target.js";
import type { FrameAccess, Kept } from "./access.js";
import type { TabSession } from "./cdp/tab-session.js";
import type { TabEvent, TabFrame, TabResponse } from "./events.js";
import { FormReader } from "./forms/reader.js";
import { Trail } from "./forms/trail.js";
import { FrameReader } from "./frames.js";
import { headerLines, withoutFragment } from "./network.js";
import type { DocumentFacts } from "./page/collect.js";
import { emptyFacts, type FormsReport, toReport } from "./report.js";
import { showCaptcha } from "./show.js";
import type { Tab } from "./tab.js";
import { actionOf, Targets } from "./targets.js";
import { Watcher } from "./watch.js";

/** Playwright dismisses a dialog that nobody listens for, well within this time. */
const DIALOG_GRACE_MS = 100;
/** A page that has not answered for this long is not waited for again until it does. */
const HUNG_MS = 5000;
const COMMIT_MS = 250;

interface Opened {
  session?: TabSession;
  access: FrameAccess<TabFrame>;
}

interface Parts extends Opened {
  frames: FrameReader<TabFrame>;
  targets: Targets<TabFrame>;
  watcher: Watcher<TabFrame>;
  forms: FormReader<TabFrame>;
  trail: Trail;
}

/** Whether a held call should look again. A page's requests for its pictures and data don't show. */
function mayShow(event: TabEvent): boolean {
  if (event.type === "note") return event.note.type === "wantsProbe" || event.note.type === "press";
  if (event.type === "request" || event.type === "requestEnded")
    return event.request.isNavigation && event.request.isTop;
  return event.type !== "response" && event.type !== "socketSent";
}

/** A token that only a widget's script holds, and a refusal inside a vendor's puzzle, are found only by asking. */
function isWatchable({ hasCaptcha, incomplete, marks }: DocumentFacts, { searchedFrames }: Plan): boolean {
  const mustBeAsked = ({ matched, shown }: Mark) =>
    matched.some((sign) => sign === "has token getter" || (shown !== "hidden" && searchedFrames.includes(sign)));
  return hasCaptcha && !incomplete && !marks.some(mustBeAsked);
}

export class TabReader {
  readonly #tab: Tab;
  readonly #plan: Plan;
  readonly #signal: AbortSignal;
  readonly #parts: Promise<Parts>;
  /** When each reading that is under way began. */
  readonly #pending = new Set<{ startedAt: number }>();
  #trail: Trail | undefined;
  #last: ProbeFacts | undefined;
  /** The driver will confirm the action that the last reading was for. */
  #isConfirmed = false;
  #searched: { document?: string; response?: TabResponse } = {};

  /** It ends when `signal` aborts. */
  constructor(tab: Tab, plan: Plan, opened: Promise<Opened>, signal: AbortSignal) {
    this.#tab = tab;
    this.#plan = plan;
    this.#signal = signal;
    this.#parts = opened.then(({ session, access }) => {
      const frames = new FrameReader(access, plan);
      const watcher = new Watcher(frames);
      const forms = new FormReader(frames);
      const trail = new Trail(tab.link.url(), forms, access.top, session !== undefined);
      this.#trail = trail;
      tab.subscribe((event) => {
        trail.hear(event);
        if (mayShow(event)) watcher.notify();
      }, signal);
      return { session, access, frames, watcher, forms, trail, targets: new Targets(frames) };
    });
    // The first reading reports it.
    this.#parts.catch(() => {});
  }

  /** `isQuiet` says that no action has run since the last reading. */
  async read(targets: readonly ProbeTarget[], isQuiet: boolean): Promise<ProbeFacts> {
    if (this.#tab.state.isAboutToCommit)
      await withTimeout(COMMIT_MS, this.#signal, (ended) => this.#untilCommit(ended));
    if (this.#isStopped()) return this.#readWhileStopped(targets);
    const [oldest] = this.#pending;
    if (oldest && performance.now() - oldest.startedAt > HUNG_MS) {
      return Promise.reject(new Error("The page has not answered an earlier reading"));
    }
    const reading = { startedAt: performance.now() };
    this.#pending.add(reading);
    const facts = this.#readPage(targets, isQuiet).finally(() => this.#pending.delete(reading));
    return withChildSignal(new AbortController().signal, (ended) =>
      Promise.race([facts, this.#untilStopped(ended).then(() => this.#readWhileStopped(targets))]),
    );
  }

  /** Resolves when `signal` aborts, or this reader ends. */
  async watch(changed: () => void, signal: AbortSignal): Promise<void> {
    const { watcher } = await this.#parts;
    await withChildSignal(this.#signal, (ended) =>
      withChildSignal(signal, (stopped) =>
        Promise.race([watcher.watch(changed, stopped), new Promise<void>((resolve) => onAbort(ended, resolve))]),
      ),
    );
  }

  async showCaptcha(widget?: number): Promise<ShownCaptcha> {
    return this.#isStopped() ? {} : showCaptcha((await this.#parts).frames, widget);
  }

  async restoreTarget(target: ProbeTarget): Promise<void> {
    if (!this.#isStopped()) await (await this.#parts).targets.restore(target);
  }

  async buttonAmong(targets: readonly ProbeTarget[]): Promise<string | undefined> {
    return this.#isStopped() ? undefined : (await this.#parts).targets.buttonAmong(targets);
  }

  /** Calls a method of a frame's probe. An element goes to it as the number that `keep` gave. */
  readonly call: FrameAccess<TabFrame>["call"] = (frame, method, ...args) =>
    this.#parts.then(({ access }) => access.call(frame, method, ...args));

  /** Has the probe of its frame keep the one element that a selector, locator or handle stands for. */
  async keep(element: string | object): Promise<Kept<TabFrame> | undefined> {
    return (await this.#parts).targets.find(element);
  }

  /** Whether a script would get no answer now. */
  #isStopped(): boolean {
    const { state } = this.#tab;
    return this.#tab.isClosed() || state.hasCrashed || state.isNavigating || state.hasDialog;
  }

  #untilCommit(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => this.#tab.subscribe(() => this.#tab.state.isAboutToCommit || resolve(), signal));
  }

  #untilStopped(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const resolveIfStopped = () => this.#isStopped() && resolve();
      this.#tab.subscribe(() => {
        if (this.#tab.state.hasDialog) setTimeout(resolveIfStopped, DIALOG_GRACE_MS);
        else resolveIfStopped();
      }, signal);
    });
  }

  async #readWhileStopped(targets: readonly ProbeTarget[]): Promise<ProbeFacts & FormsReport> {
    return { ...this.#factsWhileStopped(targets), trail: await this.#trail?.facts([]) };
  }

  /** What is known of a tab that runs no script. */
  #factsWhileStopped(targets: readonly ProbeTarget[]): ProbeFacts {
    const { state, link } = this.#tab;
    const known = { url: link.url(), document: this.#last?.document };
    const unknownTargets = targets.map(actionOf);
    if (link.isClosed() || state.hasCrashed) return { ...emptyFacts(), ...known, closed: true };
    if (!state.hasDialog) return { ...emptyFacts(), ...known, loading: true, targets: unknownTargets };
    // A page behind a dialog can't change, but it may have changed since it was read.
    const last = this.#last?.url === known.url ? this.#last : { ...emptyFacts(), ...known };
    return { ...last, dialog: true, loading: false, incomplete: true, targets: unknownTargets };
  }

  async #readPage(targets: readonly ProbeTarget[], isQuiet: boolean): Promise<ProbeFacts> {
    const { link, state } = this.#tab;
    const { frames, access, session, forms: formReader, trail, targets: finder } = await this.#parts;
    // If the driver is at another address, the session has fallen behind, or has ended.
    const isInStep = !link.hasOwnConnection && access.url(access.top()) === link.url();
    const hasHeardAll = isInStep && (isQuiet || this.#isConfirmed);
    this.#isConfirmed = targets.length > 0 && targets.every((target) => link.confirms?.(target));
    const facts = await frames.read(targets.length > 0, hasHeardAll);
    if (!link.hasOwnConnection && !facts.loading) session?.hearSockets(facts.hasCaptcha);
    trail.hasCaptcha = facts.hasCaptcha;
    const [{ forms, lines }] = await Promise.all([
      formReader.read(facts, trail.awaited),
      targets.length > 0 && finder.addTo(facts, targets),
    ]);
    const response = await this.#responseOf(facts);
    if (response) facts.response = { status: response.status, headers: headerLines(response) };
    facts.deniedRequests = await state.denied.list(this.#plan.limits.maxBody);
    this.#last = toReport(facts, { forms, trail: await trail.facts(lines, isWatchable(facts, this.#plan)) });
    return this.#last;
  }

  async #responseOf({ servedFrom, response, document }: DocumentFacts): Promise<TabResponse | undefined> {
    if (!servedFrom) return undefined;
    const heard = this.#tab.state.servedAt(servedFrom, response?.status)?.response;
    if (heard || response?.status === 200) return heard;
    if (this.#searched.document !== document) {
      this.#searched = { document, response: await this.#tab.link.findResponse?.(withoutFragment(servedFrom)) };
    }
    return this.#searched.response;
  }
}
