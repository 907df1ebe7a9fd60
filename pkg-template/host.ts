// The user's functions, as the Rust driver calls them. Nothing here decides anything.

import type { PageReport, ProbeRequest, Source } from "./contracts.js";
import type { CheckOptions, GateOptions, Session } from "./gate.js";
import type { HandoffFacts } from "./generated/HandoffFacts.js";
import type { TraceEvent } from "./generated/TraceEvent.js";
import type { Handler, Resolution } from "./handlers/contract.js";
import { readTarget } from "./target.js";

/** @internal The way back into the core. Each does nothing once the gate is closed. */
export interface Inlet {
  ingest(event: unknown, source: number, ageMs: number): void;
  health(source: number, state: string, detail: unknown): void;
  changed(): void;
  plan(): string;
}

const ignore = () => {};

/** @internal */
export class Host {
  readonly #options: GateOptions;
  readonly #inlet: Inlet;
  #session: Session;
  #nextSession: Session = {};
  #request: ProbeRequest = { targets: [] };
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

  aim(options?: CheckOptions): unknown {
    this.#request = { targets: [] };
    if (typeof options !== "object" || !options) return options;
    if (!["target", "tab", "caller"].some((name) => name in options)) return options;
    const { target, tab, caller: _, ...rest } = options;
    const id = typeof tab === "object" ? this.#adapter?.tabOf?.(tab) : tab;
    this.#request = { tab: id, targets: target === undefined ? [] : [readTarget(target)] };
    return rest;
  }

  async probe(signal: AbortSignal): Promise<PageReport | undefined> {
    const { page } = this.#session;
    return typeof page === "function" ? page(signal) : page?.probe(signal, this.#inlet.plan(), this.#request);
  }

  async watch(signal: AbortSignal): Promise<void> {
    const changed = () => void (signal.aborted || this.#inlet.changed());
    await this.#adapter?.watch?.(changed, signal, this.#inlet.plan());
  }

  async ask(index: number, facts: HandoffFacts, signal: AbortSignal): Promise<unknown> {
    const handler = [this.#options.handler].flat()[index] as Handler;
    const adapter = this.#adapter;
    const { liveSessionUrl } = this.#session;
    return handler({
      ...facts,
      liveSessionUrl: typeof liveSessionUrl === "function" ? await liveSessionUrl(signal) : liveSessionUrl,
      configuredTimeoutMs: this.#options.timeoutMs,
      showCaptcha: async () => (await adapter?.showCaptcha?.(this.#inlet.plan()))?.box,
      page: async () => adapter?.page?.(),
      done: async () => false,
      decline: ignore,
      working: () => facts.timeLeftMs,
      meta: this.#options.meta,
      signal,
      screenshot: async () => adapter?.screenshot?.(signal),
      bringToFront: async () => adapter?.bringToFront?.().catch(ignore),
    });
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
    return this.#nextSession;
  }

  reconnect(): void {
    const { sources } = this.#session;
    this.#session = this.#nextSession;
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
