// What Browserless and Browser Use share: solver events over CDP, with no task id.

import type { SourceSink } from "../contracts.js";

interface SolveFields {
  scope?: string;
  tab?: string;
  provider?: string;
  durationMs?: number;
  timeMs?: number;
}

/** Solves whose end never comes are forgotten past this number. */
const MAX_OPEN_SOLVES = 256;

/** Emits a vendor's starts and ends. A scope has one solve at a time. */
export class CdpSolves {
  readonly #sink: SourceSink;
  readonly #openScopes = new Set<string | undefined>();

  constructor(sink: SourceSink) {
    this.#sink = sink;
  }

  /** A repeated start says that the solver is still at work. It is also a start, in case the last end was lost. */
  started(fields: SolveFields): void {
    this.#sink.emit({ type: "solve_started", ...fields });
    if (this.#openScopes.has(fields.scope)) this.#sink.emit({ type: "solve_progress", ...fields });
    if (this.#openScopes.size >= MAX_OPEN_SOLVES) this.#openScopes.clear();
    this.#openScopes.add(fields.scope);
  }

  /** An event's name is no proof of success: only its flag is. */
  finished(fields: SolveFields, succeeded: unknown): void {
    this.#openScopes.delete(fields.scope);
    let status = "unknown";
    if (typeof succeeded === "boolean") status = succeeded ? "success" : "failure";
    this.#sink.emit({ type: "solve_finished", ...fields, status });
  }
}
