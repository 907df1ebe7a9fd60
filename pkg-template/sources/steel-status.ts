// Steel reports states, not events. This turns the change from one report to the next into events.

import { field, isRecord, numberOf, textOf } from "../common/values.js";
import type { SourceSink } from "../contracts.js";

/** A task's state in one report: `status` is absent while it runs. */
interface Solve {
  scope?: string;
  provider?: string;
  status?: string;
  durationMs?: number;
  endedAt?: number;
}

interface KnownSolve extends Solve {
  taskId: string;
  /** When this state was first reported, by `performance.now()`. */
  since: number;
}

const NOT_A_SOLVE = new Set<unknown>(["undetected", "failed_to_detect"]);
const RUNNING = new Set<unknown>(["solving", "validating"]);
const ENDED = new Map<unknown, string>([
  ["solved", "success"],
  ["failed_to_solve", "failure"],
  ["validation_failed", "failure"],
]);
/** A task that Steel has listed as running for this long is stuck, and no cause to keep polling quickly. */
const STUCK_AFTER_MS = 300_000;

function solveOf(task: unknown, page: unknown): Solve | undefined {
  const state = field(task, "status");
  if (NOT_A_SOLVE.has(state)) return undefined;
  const about = { scope: textOf(field(page, "pageId")), provider: textOf(field(task, "type")) };
  if (!ENDED.has(state) && (RUNNING.has(state) || field(page, "isSolvingCaptcha") === true)) return about;
  if (state === "detected") return undefined;
  const created = numberOf(field(task, "created"));
  const durationMs = numberOf(field(task, "totalDuration"));
  const endedAt = created && durationMs ? created + durationMs : (numberOf(field(page, "lastUpdated")) ?? created);
  return { ...about, status: ENDED.get(state) ?? "unknown", durationMs, endedAt };
}

function* solvesOn(page: unknown): Generator<[key: string, Solve]> {
  const scope = textOf(field(page, "pageId"));
  const listed = field(page, "tasks");
  const tasks: unknown[] = Array.isArray(listed) ? listed : [];
  for (const [index, task] of tasks.entries()) {
    const solve = solveOf(task, page);
    if (solve) yield [`${scope}/${textOf(field(task, "id")) ?? index}`, solve];
  }
  if (tasks.length === 0 && field(page, "isSolvingCaptcha") === true) yield [`${scope}`, { scope }];
}

let tasksSeen = 0;

export class SteelSolves {
  readonly #sink: SourceSink;
  #known = new Map<string, KnownSolve>();

  constructor(sink: SourceSink) {
    this.#sink = sink;
  }

  get running(): boolean {
    return [...this.#known.values()].some(({ status, since }) => !status && performance.now() - since < STUCK_AFTER_MS);
  }

  /** Emits what changed since the last report. `backlogAt` is the server's time, for a report whose results may be old. */
  update(pages: unknown[], backlogAt?: number): void {
    const current = new Map<string, KnownSolve>();
    for (const page of pages) {
      if (!isRecord(page)) this.#sink.emit(null);
      for (const [key, solve] of solvesOn(page)) {
        current.set(key, this.#advance(key, current.get(key) ?? this.#known.get(key), solve, backlogAt));
      }
    }
    for (const [key, { status, taskId, scope, provider }] of this.#known) {
      const vanished = !status && !current.has(key);
      if (vanished) this.#sink.emit({ type: "solve_finished", taskId, scope, provider, status: "unknown" });
    }
    this.#known = current;
  }

  #advance(key: string, before: KnownSolve | undefined, solve: Solve, backlogAt?: number): KnownSolve {
    const { endedAt, ...facts } = solve;
    if (before && before.status === solve.status) {
      if (!solve.status) this.#sink.emit({ type: "solve_progress", taskId: before.taskId, ...facts });
      return before;
    }
    // Steel may try a task again under the same id, and the gate never reopens a finished task.
    const taskId = before && !before.status ? before.taskId : `${key}#${++tasksSeen}`;
    const ageMs = backlogAt && endedAt && endedAt < backlogAt ? backlogAt - endedAt : undefined;
    this.#sink.emit({ type: solve.status ? "solve_finished" : "solve_started", taskId, ...facts }, ageMs);
    return { ...solve, taskId, since: performance.now() };
  }
}
