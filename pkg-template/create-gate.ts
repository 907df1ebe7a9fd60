import type { Core } from "#bindings/gate";
import { CaptchaError, causes } from "./captcha-error.js";
import type { PageReport } from "./contracts.js";
import { checkRules } from "./detect/check-rules.js";
import type { CheckOptions, Gate, GateOptions, WaitOptions } from "./gate.js";
import { check } from "./gate-options.js";
import type { Snapshot } from "./generated/Snapshot.js";
import type { Stats } from "./generated/Stats.js";
import type { Verdict } from "./generated/Verdict.js";
import { Host } from "./host.js";
import { gateWasm } from "./wasm/gate.js";

/** Where the runtime has no `Symbol.dispose`, compilers use this registered symbol for `using`. */
const dispose: typeof Symbol.dispose = (Symbol.dispose ?? Symbol.for("Symbol.dispose")) as typeof Symbol.dispose;

let idleVerdict: Verdict | undefined;
let builtInPlan: string | undefined;

const idle = (): Verdict => ({ ...(idleVerdict as Verdict), outcomes: [] });

class Facade {
  readonly #host: Host;
  #core: Core | undefined;
  #finalStats: Stats | undefined;
  #plan: string | undefined;
  /** A listener may close the gate from inside one of its methods, which must return before the core is freed. */
  #depth = 0;
  #closed = false;
  #closing: AbortController | undefined;

  constructor(options: GateOptions) {
    const { Core } = gateWasm();
    idleVerdict ??= Core.idleVerdict();
    this.#host = new Host(options, {
      ingest: (event, source, ageMs) => this.#use((core) => core.ingest(event, source, ageMs)),
      health: (source, state, detail) => this.#use((core) => core.health(source, state, detail)),
      changed: (tab) => this.#use((core) => core.changed(tab)),
      tell: (job, word, error) => this.#use((core) => core.tell(job, word, error)) ?? 0,
      plan: () => {
        if (options.rules) this.#plan ??= this.#core?.probePlan();
        else builtInPlan ??= this.#core?.probePlan();
        return this.#plan ?? builtInPlan ?? "";
      },
    });
    this.#core = new Core(options, this.#host);
    this.#use((core) => core.begin());
    this.#host.connect();
  }

  #use<T>(method: (core: Core) => T): T | undefined {
    const core = this.#core;
    if (!core) return undefined;
    this.#depth++;
    try {
      return method(core);
    } finally {
      if (--this.#depth === 0 && this.#closed) {
        this.#finalStats = core.stats();
        this.#core = undefined;
        core.free();
      }
    }
  }

  async check(options?: CheckOptions): Promise<Verdict> {
    const passes = options === undefined && !this.#closed && this.#core?.passIdle();
    return passes ? idle() : this.#call("check", options);
  }

  checkAfter(options?: WaitOptions): Promise<Verdict> {
    return this.#call("checkAfter", options);
  }

  requestHelp(options?: WaitOptions): Promise<Verdict> {
    return this.#call("requestHelp", options);
  }

  async #call(method: string, options?: CheckOptions): Promise<Verdict> {
    const verdict = await this.#decide(method, options);
    if (verdict.reasonCode === "captcha_handler_error")
      causes.set(verdict, new Error(this.stats().lastHandlerError ?? ""));
    return verdict;
  }

  async #decide(method: string, options?: CheckOptions): Promise<Verdict> {
    if (!this.#closed) (method === "check" ? check.call : check.wait)(options);
    const { calls } = this.#host;
    const aim = this.#closed ? {} : this.#host.aim(options);
    if (this.#closed) return gateWasm().Core.closedVerdict();
    this.#host.pageUse.called(method, options);
    const onHold = options?.onHold;
    if (!aim.target && !onHold) return this.#use((core) => core.check(options, aim, method)) ?? idle();

    const call = this.#core?.nextCall() ?? 0;
    calls.add(call, aim, onHold);
    let verdict: Verdict | undefined;
    let hasWaited: boolean;
    try {
      verdict = ((await this.#use((core) => core.check(options, aim, method))) ?? idle()) as Verdict;
    } finally {
      hasWaited = calls.end(call, aim, verdict);
    }
    if (hasWaited && verdict.decision === "allow" && !verdict.pageChanged) await this.#host.restoreTarget(aim);
    return verdict;
  }

  async run<T>(action: (verdict: Verdict) => T, options?: CheckOptions): Promise<Awaited<T>> {
    if (typeof action !== "function") throw new TypeError("captcha-gate: run takes the action as a function");
    const verdict = await this.check(options);
    if (verdict.decision !== "allow") throw new CaptchaError(verdict);
    return await action(verdict);
  }

  ingest(event: unknown): void {
    this.#use((core) => core.ingest(event, -1, 0));
  }

  observe(report: PageReport): void {
    this.#use((core) => core.observe(report));
  }

  dismiss(): void {
    this.#use((core) => core.dismiss());
  }

  beginStep(step?: { id?: string; index?: number }): void {
    check.step(step);
    this.#use((core) => core.beginStep(step));
  }

  get holding(): boolean {
    return this.#core?.holding() ?? false;
  }

  get pending(): boolean {
    return this.#core?.pending() ?? false;
  }

  get closed(): AbortSignal {
    this.#closing ??= new AbortController();
    if (this.#closed) this.#closing.abort();
    return this.#closing.signal;
  }

  stats(): Stats {
    return this.#core?.stats() ?? this.#finalStats;
  }

  snapshot(): Snapshot {
    if (this.#closed) throw new TypeError("captcha-gate: the gate is closed; take the snapshot before close()");
    return this.#core?.snapshot();
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#use((core) => core.close());
    this.#host.disconnect();
    this.#host.pageUse.end();
    this.#closing?.abort();
  }

  [dispose](): void {
    this.close();
  }
}

/** Synchronous; starts the sources and no timer. A wrong or unknown option throws, naming it. */
export function createGate(options?: GateOptions): Gate {
  check.gate(options);
  checkRules(options?.rules ?? []);
  return new Facade(options ?? {});
}
