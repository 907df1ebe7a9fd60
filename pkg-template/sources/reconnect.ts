// Keeps a source's connection up, and reports its health to the gate.

import { onAbort, sleep, withChildSignal } from "../common/abort.js";
import { backoffMs } from "../common/backoff.js";
import type { SourceSink } from "../contracts.js";
import { describeFailure, type Failure } from "./responses.js";

const FIRST_RETRY_MS = 150;
const MAX_RETRY_MS = 8_000;
/** After a connection that lasted this long, the backoff starts afresh. */
const STABLE_MS = 2_000;

/** One attempt to connect and listen. */
export interface Connection {
  /** Aborts when the attempt is over, for whatever reason. */
  readonly signal: AbortSignal;
  /** Call it on any sign of life. It makes the source `live` and restarts the silence timer. */
  markAlive(): void;
  /** Call it after useful work, so that the next retry is quick. */
  resetBackoff(): void;
}

/**
 * Calls `listen` again whenever it ends, fails or hears nothing for `silenceMs`, until `stop` aborts.
 * `credential` names what the vendor refused, in the report of a 401 or 403.
 */
export async function stayConnected(
  sink: SourceSink,
  stop: AbortSignal,
  { silenceMs, credential }: { silenceMs: number; credential?: string },
  listen: (connection: Connection) => Promise<void>,
): Promise<void> {
  let retries = 0;
  function resetBackoff() {
    retries = 0;
  }

  // Settles without waiting for `listen`, which may be stuck in a client that ignores its signal.
  function attempt(signal: AbortSignal): Promise<Failure> {
    return new Promise((resolve) => {
      let liveSince: number | undefined;
      let silenceTimer = startSilenceTimer();
      function startSilenceTimer() {
        const timer = setTimeout(() => resolve({ detail: `nothing heard for ${silenceMs} ms` }), silenceMs);
        timer.unref?.();
        return timer;
      }
      function markAlive() {
        if (signal.aborted) return;
        clearTimeout(silenceTimer);
        silenceTimer = startSilenceTimer();
        if (liveSince !== undefined) return;
        liveSince = performance.now();
        sink.health("live");
      }
      onAbort(signal, () => {
        clearTimeout(silenceTimer);
        if (liveSince !== undefined && performance.now() - liveSince >= STABLE_MS) resetBackoff();
        resolve({ detail: "stopped" });
      });
      listen({ signal, markAlive, resetBackoff }).then(
        () => resolve({ detail: "the server closed the connection" }),
        (error) => resolve(describeFailure(error, credential)),
      );
    });
  }

  sink.health("connecting");
  while (!stop.aborted) {
    const { detail, final, retryAfterMs = 0 } = await withChildSignal(stop, attempt);
    if (stop.aborted) return;
    if (final) return sink.health("ended", detail);
    sink.health("deaf", detail);
    const waitMs = Math.max(backoffMs(retries++, FIRST_RETRY_MS, MAX_RETRY_MS), retryAfterMs);
    await sleep(waitMs, stop, { unref: true });
  }
}
