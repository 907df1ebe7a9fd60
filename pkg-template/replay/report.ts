// Sums up captchas by site and provider.

import type { EpisodeLane } from "../generated/EpisodeLane.js";
import type { FormLane } from "../generated/FormLane.js";
import type { FormOutcome } from "../generated/FormOutcome.js";
import type { Resolver } from "../generated/Resolver.js";
import type { Run } from "../generated/Run.js";

const MAX_UNJOINED = 100_000;

export interface ReportRow {
  /** The page's host. `null` if the gate never learnt it. */
  site: string | null;
  provider: string | null;
  /** How many captchas were met. */
  captchas: number;
  /** How many of them each party cleared. `nobody` means that it cleared by itself, as far as the gate knows. */
  clearedBy: Partial<Record<Resolver, number>>;
  /** How many ended in each way: `cleared`, `refused`, a verdict's reason code, another end of an episode, `unconfirmed` or `open`. */
  ended: Record<string, number>;
  /** How long the agent was stalled, also between answers of "still waiting". */
  timeLostMs: number;
  /** The most that one captcha cost. */
  longestMs: number;
  /** How often a form with such a captcha was to be sent, also where the captcha held nothing. */
  attempts: number;
  /** What became of those attempts. */
  forms: Partial<Record<FormOutcome, number>>;
}

export interface Report {
  runs: number;
  /** The costliest first. */
  rows: ReportRow[];
  warnings: string[];
}

/** An episode that stopped the agent ends only later, when the agent leaves, so the reason says more than that end. */
export function endingOf({ end, form, clearedBy, reasonCode }: EpisodeLane): string {
  if (clearedBy) return "cleared";
  if (form === "refused") return "refused";
  return reasonCode ?? (end === "cleared" ? "unconfirmed" : (end ?? "open"));
}

function countUp<Key extends string>(counts: Partial<Record<Key, number>>, key: Key): void {
  counts[key] = (counts[key] ?? 0) + 1;
}

/** Two parts of one episode. A gate's clock goes on across a restore, so the later part has the end. */
function joined(one: EpisodeLane, other?: EpisodeLane): EpisodeLane {
  if (!other) return one;
  const [first, last] = one.from < other.from ? [one, other] : [other, one];
  return {
    ...last,
    host: first.host ?? last.host,
    provider: first.provider ?? last.provider,
    timeLostMs: first.timeLostMs + last.timeLostMs,
  };
}

/** @internal */
export class Tally {
  readonly #rows = new Map<string, ReportRow>();
  readonly #rejudged = new Set<number>();
  /** The episodes that another run may have a part of. */
  readonly #unjoined = new Map<string, EpisodeLane>();
  #runs = 0;

  /** Takes each part of each run. */
  add = (part: Run, index: number): void => {
    this.#runs = Math.max(this.#runs, index + 1);
    if (part.calls.some(({ differs }) => differs)) this.#rejudged.add(index);
    for (const episode of part.episodes) {
      const maySpanRuns = episode.isRestored || !episode.end || episode.end === "closed";
      if (maySpanRuns) this.#unjoined.set(episode.id, joined(episode, this.#unjoined.get(episode.id)));
      else this.#count(episode);
    }
    this.#countUnjoined(MAX_UNJOINED);
    for (const form of part.forms) {
      const row = this.#rowOf(form);
      row.attempts++;
      countUp(row.forms, form.outcome);
    }
  };

  finish(warnings: string[]): Report {
    this.#countUnjoined(0);
    const rows = [...this.#rows.values()].sort((a, b) => b.timeLostMs - a.timeLostMs || b.captchas - a.captchas);
    const { size } = this.#rejudged;
    const rejudged = `runs that an older release recorded are counted by today's rules, which change a verdict in ${size} of them`;
    return { runs: this.#runs, rows, warnings: size > 0 ? [...warnings, rejudged] : warnings };
  }

  /** The oldest go first. */
  #countUnjoined(kept: number): void {
    for (const [id, episode] of this.#unjoined) {
      if (this.#unjoined.size <= kept) return;
      this.#unjoined.delete(id);
      this.#count(episode);
    }
  }

  #count(episode: EpisodeLane): void {
    const row = this.#rowOf(episode);
    row.captchas++;
    row.timeLostMs += episode.timeLostMs;
    row.longestMs = Math.max(row.longestMs, episode.timeLostMs);
    countUp(row.ended, endingOf(episode));
    if (episode.clearedBy) countUp(row.clearedBy, episode.clearedBy);
  }

  #rowOf({ host: site, provider }: EpisodeLane | FormLane): ReportRow {
    const key = JSON.stringify([site, provider]);
    const row = this.#rows.get(key) ?? {
      site,
      provider,
      captchas: 0,
      clearedBy: {},
      ended: {},
      timeLostMs: 0,
      longestMs: 0,
      attempts: 0,
      forms: {},
    };
    this.#rows.set(key, row);
    return row;
  }
}
