// Reads one response of Kernel's event stream. The SDK's own reader hides keepalives and dies on a bad frame.

import { createParser } from "eventsource-parser";
import { onAbort, withTimeout } from "../common/abort.js";
import { field, numberOf, parseJson } from "../common/values.js";
import type { SourceSink } from "../contracts.js";
import type { Connection } from "./reconnect.js";
import { serverTime } from "./responses.js";

/** Twice the size at which Kernel truncates an event. A longer frame is skipped and counted. */
const MAX_FRAME_CHARS = 2_000_000;
/** A backlog comes in one burst. What follows a pause this long is live, even if the browser's clock runs behind. */
const BACKLOG_GAP_MS = 2_000;
/** The source is live once the backlog is in: when the stream first pauses for a moment, or after a second at most. */
const CAUGHT_UP = { quietMs: 50, atLatestMs: 1_000 };
/** An event that is forgotten and then replayed arrives with its age, so the gate takes it as history. */
const MAX_REMEMBERED_EVENTS = 4_096;

function timestampOf(envelope: unknown): number | undefined {
  return numberOf(field(field(envelope, "event"), "ts"));
}

/**
 * The events that the gate already has. Every connection asks for the whole backlog and skips these.
 * Resuming with `Last-Event-ID` would be unsafe: when Kernel's process in the VM restarts, `seq` starts again at 1,
 * and a reader whose id is ahead gets keepalives and no events.
 */
export class SeenEvents {
  readonly #keys = new Set<string>();

  /** False if the event was added before. `seq` alone can't tell, since a restart reuses it. */
  add(envelope: unknown, length: number): boolean {
    const seq = numberOf(field(envelope, "seq"));
    if (seq === undefined) return true;
    const key = `${seq}/${timestampOf(envelope)}/${length}`;
    if (this.#keys.has(key)) return false;
    this.#keys.add(key);
    if (this.#keys.size > MAX_REMEMBERED_EVENTS) this.#keys.delete(this.#keys.values().next().value as string);
    return true;
  }
}

export async function readEvents(
  response: Response,
  seen: SeenEvents,
  sink: SourceSink,
  connection: Connection,
): Promise<void> {
  const reader = response.body?.getReader();
  if (!reader) return;
  const { signal } = connection;
  // The request's signal alone isn't enough: the SDK's routing can drop it once the headers have arrived.
  onAbort(signal, () => void reader.cancel().catch(() => {}));

  const openedAt = { server: serverTime(response), local: performance.now() };
  let inBacklog = true;
  function ageOf(envelope: unknown): number | undefined {
    const microseconds = timestampOf(envelope);
    if (!inBacklog || !microseconds || microseconds / 1000 >= openedAt.server) return undefined;
    return openedAt.server - microseconds / 1000 + (performance.now() - openedAt.local);
  }

  const parser = createParser({
    maxBufferSize: MAX_FRAME_CHARS,
    onEvent({ data }) {
      const envelope = parseJson(data) ?? null;
      if (!seen.add(envelope, data.length)) return;
      if (field(envelope, "seq")) connection.resetBackoff();
      sink.emit(envelope, ageOf(envelope));
    },
    onError({ type }) {
      if (type === "max-buffer-size-exceeded") parser.reset();
      sink.emit(null);
    },
  });

  const decoder = new TextDecoder();
  let caughtUp = false;
  while (!signal.aborted) {
    const waitingSince = performance.now();
    const next = reader.read();
    if (!caughtUp) {
      const isLate = waitingSince - openedAt.local >= CAUGHT_UP.atLatestMs;
      caughtUp = isLate || (await withTimeout(CAUGHT_UP.quietMs, signal, () => next)) === undefined;
    }
    if (caughtUp) connection.markAlive();
    const { done, value } = await next;
    if (done) return;
    if (performance.now() - waitingSince >= BACKLOG_GAP_MS) inBacklog = false;
    parser.feed(decoder.decode(value, { stream: true }));
  }
}
