// The user's functions, as the Rust driver calls them. Nothing here decides anything.

import { withTimeout } from "./common/abort.js";
import type { PageReport, Source } from "./contracts.js";
import type { CheckOptions, GateOptions, Session } from "./gate.js";
import { check } from "./gate-options.js";
import type { AttemptEnd } from "./generated/AttemptEnd.js";
import type { HandoffFacts } from "./generated/HandoffFacts.js";
import type { TraceEvent } from "./generated/TraceEvent.js";
import type { Handler, Resolution } from "./handlers/contract.js";
import { PageUse } from "./page-use.js";
import { Questions } from "./questions.js";
import { readTarget } from "./target.js";
import { type Aim, canMove, WaitingCalls } from "./waiting-calls.js";
import { gateWasm } from "./wasm/gate.js";

/** @internal The way back into the core. Each does nothing once the gate is closed. */
export interface Inlet {
  ingest(event: unknown, source: number, ageMs: number): void;
  health(source: number, state: string, detail: unknown): void;
  changed(tab: string | undefined): void;
  /** Gives the time that the handler's turn has left. */
  tell(job: number, word: "done" | "look" | "decline" | "working" | "fail", error?: unknown): number;
  plan(): string;
}

/** A page that hangs must not keep an allowed call from returning. */
const RESTORE_TIMEOUT_MS = 2000;

const LETS_AGENT_GO: unknown[] = ["cleared", "answered", "dismissed"];

const ignore = () => {};

/** @internal */
export class Host {
  readonly calls = new WaitingCalls();
  readonly pageUse = new PageUse();
  readonly #questions = new Questions();
  readonly #options: GateOptions;
  readonly #inlet: Inlet;
  #session: Session;
  #nextSession: Session = {};
  #stopSources: AbortController | undefined;

  constructor(options: GateOptions, inlet: Inlet) {
    this.#options = options;
    this.#inlet = inlet;
    this.#session = options;
  }

  get #adapter() {
    const { page } = this.#session;
    return typeof page === "function" ? undefined : page;
  }

  aim(options?: CheckOptions): Aim {
    const { tab, target: given } = options ?? {};
    const target = given === undefined || given === null ? undefined : readTarget(given);
    if (tab !== undefined && typeof tab !== "object") return this.calls.resume({ tab, target });
    const owner = tab ?? target?.element;
    const adapter = this.#adapter;
    const own = typeof owner === "object" ? adapter?.tabOf?.(owner) : undefined;
    return this.calls.resume({ tab: own ?? adapter?.tabOf?.(), target });
  }

  /** Undoes what a person did to the focus or the scrolling, so that the action lands where it was aimed. */
  async restoreTarget({ tab, target }: Aim): Promise<void> {
    const adapter = this.#adapter;
    if (!canMove(target) || !adapter?.restoreTarget) return;
    const restore = async () => adapter.restoreTarget?.(target, tab as string | undefined);
    await withTimeout(RESTORE_TIMEOUT_MS, new AbortController().signal, restore).catch(ignore);
  }

  async probe(tab: string | undefined, calls: number[], signal: AbortSignal): Promise<PageReport | undefined> {
    const { page } = this.#session;
    if (typeof page === "function") return page(signal);
    const request = { tab, targets: this.calls.forProbe(calls), quiet: this.pageUse.probed(tab) };
    return page?.probe(signal, this.#inlet.plan(), request);
  }

  async watch(tab: string | undefined, signal: AbortSignal): Promise<void> {
    const changed = () => void (signal.aborted || this.#inlet.changed(tab));
    await this.#adapter?.watch?.(changed, signal, this.#inlet.plan(), tab);
  }

  async refresh(): Promise<void> {
    await Promise.allSettled((this.#session.sources ?? []).map(async (source) => source.refresh?.()));
  }

  async ask(job: number, index: number, { widget, ...facts }: HandoffFacts, signal: AbortSignal): Promise<unknown> {
    const handler = [this.#options.handler].flat()[index] as Handler;
    const adapter = this.#adapter;
    const { liveSessionUrl } = this.#session;
    const { tab } = facts;
    const { targets } = this.calls;
    const showCaptcha = async () => (await adapter?.showCaptcha?.(this.#inlet.plan(), tab, widget))?.box;
    const tell: Inlet["tell"] = (...words) => (signal.aborted ? 0 : this.#inlet.tell(...words));
    const isShowingAfter = (word: "done" | "look") => this.#questions.isShowing(job, signal, () => tell(job, word));
    const outcome = this.#questions.outcomeOf(facts.actionId);
    const resolution = await handler({
      ...facts,
      address: facts.url && gateWasm().withoutSecrets(facts.url),
      liveSessionUrl: typeof liveSessionUrl === "function" ? await liveSessionUrl(signal) : liveSessionUrl,
      configuredTimeoutMs: this.#options.timeoutMs,
      restored: Boolean(this.#options.restore),
      meta: this.#options.meta,
      signal,
      screenshot: async () => adapter?.screenshot?.(signal, tab),
      async bringToFront() {
        await adapter?.bringToFront?.(tab).catch(ignore);
        await showCaptcha().catch(ignore);
      },
      showCaptcha,
      page: async () => adapter?.page?.(tab),
      plan: () => this.#inlet.plan(),
      heldButton: async () => adapter?.buttonAmong?.(targets, tab),
      done: async () => !(await isShowingAfter("done")) && LETS_AGENT_GO.includes(signal.reason),
      stillShowing: () => isShowingAfter("look"),
      outcome: () => outcome,
      decline: () => void tell(job, "decline"),
      working: () => tell(job, "working"),
      fail: (error) => void tell(job, "fail", error),
    });
    check.resolution(resolution);
    return resolution;
  }

  stillShowing(job: number): void {
    this.#questions.stillShowing(job);
  }

  attemptEnded(actionId: string, end?: AttemptEnd | null): void {
    this.#questions.attemptEnded(actionId, end ?? undefined);
  }

  held(call: number): void {
    this.calls.held(call);
  }

  async verify(resolution: Resolution, signal: AbortSignal): Promise<unknown> {
    return resolution.verify?.(signal);
  }

  async reset(signal: AbortSignal): Promise<Session> {
    const changes: Session = (await this.#options.resetSession?.(signal)) ?? {};
    const { page, sources, liveSessionUrl } = this.#session;
    this.#nextSession = {
      page: changes.page ?? page,
      sources: changes.sources ?? sources,
      liveSessionUrl: changes.liveSessionUrl ?? liveSessionUrl,
    };
    check.session(this.#nextSession);
    return this.#nextSession;
  }

  reconnect(): void {
    const { sources } = this.#session;
    this.#session = this.#nextSession;
    this.pageUse.take(this.#adapter, this.#inlet.plan);
    if (this.#session.sources === sources) return;
    this.disconnect();
    for (const index of this.#session.sources?.keys() ?? []) this.#inlet.health(index, "live", undefined);
    this.connect();
  }

  trace(event: TraceEvent): void {
    const result = this.#options.onTrace?.(event);
    if (result instanceof Promise) result.catch(ignore);
  }

  connect(): void {
    this.pageUse.take(this.#adapter, this.#inlet.plan);
    const { sources } = this.#session;
    if (!sources?.length) return;
    this.#stopSources = new AbortController();
    const { signal } = this.#stopSources;
    for (const [index, source] of sources.entries()) void this.#listen(source, index, signal);
  }

  disconnect(): void {
    this.#stopSources?.abort();
  }

  async #listen(source: Source, index: number, signal: AbortSignal): Promise<void> {
    const health = (state: string, detail?: unknown) => {
      if (!signal.aborted) this.#inlet.health(index, state, detail);
    };
    const emit = (event: unknown, ageMs?: number) => {
      if (!signal.aborted) this.#inlet.ingest(event, index, typeof ageMs === "number" ? ageMs : 0);
    };
    try {
      await source.start({ emit, health }, signal);
    } catch (error) {
      health("ended", error);
    }
  }
}
