import type { Core } from "#bindings/gate";
import { CaptchaError } from "./captcha-error.js";
import type { PageReport } from "./contracts.js";
import { checkRules } from "./detect/detect.js";
import type { CheckOptions, Gate, GateOptions } from "./gate.js";
import type { Snapshot } from "./generated/Snapshot.js";
import type { Stats } from "./generated/Stats.js";
import type { Verdict } from "./generated/Verdict.js";
import { Host } from "./host.js";
import { gateWasm } from "./wasm/gate.js";

/** Where the runtime has no `Symbol.dispose`, compilers use this registered symbol for `using`. */
const dispose: typeof Symbol.dispose = (Symbol.dispose ?? Symbol.for("Symbol.dispose")) as typeof Symbol.dispose;

let idleVerdict: Verdict | undefined;
let builtInPlan: string | undefined;

class Facade {
  readonly #host: Host;
  #core: Core | undefined;
  #finalStats: Stats | undefined;
  #plan: string | undefined;
  /** A listener may close the gate from inside one of its methods, which must return before the core is freed. */
  #depth = 0;
  #closed = false;

  constructor(options: GateOptions) {
    const { Core } = gateWasm();
    idleVerdict ??= Core.idleVerdict();
    this.#host = new Host(options, {
      ingest: (event, source, ageMs) => this.#use((core) => core.ingest(event, source, ageMs)),
      health: (source, state, detail) => this.#use((core) => core.health(source, state, detail)),
      changed: () => this.#use((core) => core.changed()),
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
    if (this.#closed) return gateWasm().Core.closedVerdict();
    const passes = options === undefined && this.#core?.passIdle();
    const waiting = passes ? undefined : this.#use((core) => core.check(this.#host.aim(options)));
    return waiting ?? { ...(idleVerdict as Verdict), outcomes: [] };
  }

  checkAfter(options?: CheckOptions): Promise<Verdict> {
    return this.check({ ...options, action: "observe" });
  }

  requestHelp(options?: CheckOptions): Promise<Verdict> {
    return this.check(options);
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
    this.#use((core) => core.beginStep(step));
  }

  get holding(): boolean {
    return this.#core?.holding() ?? false;
  }

  get pending(): boolean {
    return this.#core?.pending() ?? false;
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
  }

  [dispose](): void {
    this.close();
  }
}

/** Options that can't be read are the core's to name. */
function rulesOf(options?: GateOptions): unknown {
  try {
    return options?.rules;
  } catch {
    return undefined;
  }
}

/** Synchronous; starts the sources and no timer. A wrong or unknown option throws, naming it. */
export function createGate(options?: GateOptions): Gate {
  checkRules(rulesOf(options) ?? []);
  return new Facade(options ?? {});
}
