// Steel has no event stream, so its captcha status is polled through the user's own `steel-sdk` client.

import { anInterval, checkArgument, checkOptions, checkSessionId } from "../common/options.js";
import { hasMethod } from "../common/values.js";
import type { Source, SourceSink } from "../contracts.js";
import { type Poll, Poller } from "../sources/poller.js";
import { serverTime } from "../sources/responses.js";
import { SteelSolves } from "../sources/steel-status.js";

/** The part of a `steel-sdk` client that the gate uses. */
export interface SteelClient {
  sessions: {
    captchas: {
      status(
        sessionId: string,
        options: { signal: AbortSignal; maxRetries: number },
      ): { withResponse(): Promise<{ data: unknown; response: { headers: Pick<Headers, "get"> } }> };
    };
  };
}

export interface SteelTelemetryOptions {
  /** The pause between two status requests while there is cause to ask. Idle, it is ten times this. Default 1,500. */
  pollMs?: number;
}

/** At most 45 requests a minute, and 4 when idle. Steel's Launch plan allows a whole account 60. */
const DEFAULT_POLL_MS = 1_500;
/** The deadline in Steel's own recipe for waiting on its solver. */
const TASK_TIMEOUT_MS = 60_000;

function pollStatus(client: SteelClient, sessionId: string, sink: SourceSink): Poll {
  const solves = new SteelSolves(sink);
  return async (signal, afterGap) => {
    const request = client.sessions.captchas.status(sessionId, { signal, maxRetries: 0 });
    const { data, response } = await request.withResponse();
    signal.throwIfAborted();
    if (!Array.isArray(data)) {
      sink.emit(null);
      throw Object.assign(new Error("the status is not a list of pages"), { code: "MALFORMED_STATUS" });
    }
    solves.update(data, afterGap ? serverTime(response) : undefined);
    return { busy: solves.running };
  };
}

/** A source of the session's captcha status. Create the session with `solveCaptcha: true`. */
export function steelTelemetry(client: SteelClient, sessionId: string, options: SteelTelemetryOptions = {}): Source {
  const caller = "steelTelemetry";
  const isClient = hasMethod(client, "sessions.captchas.status");
  checkArgument(isClient, caller, "client takes a steel-sdk client, as made by new Steel()");
  checkSessionId(caller, sessionId);
  checkOptions(caller, options, { pollMs: anInterval });
  const { pollMs = DEFAULT_POLL_MS } = options;
  // One for each gate that has started this source.
  const pollers = new Set<Poller>();

  return {
    name: "steel",
    taskTimeoutMs: TASK_TIMEOUT_MS,
    async refresh() {
      await Promise.all([...pollers].map((poller) => poller.refresh()));
    },
    async start(sink, stop) {
      const poller = new Poller(pollStatus(client, sessionId, sink), pollMs, sink, stop);
      pollers.add(poller);
      await poller.run().finally(() => pollers.delete(poller));
    },
  };
}
