// Reads what a vendor's API answered: its clock, and whether a failure is worth another try.

import { retryAfterMs } from "../common/backoff.js";
import { field, numberOf } from "../common/values.js";

const MAX_RETRY_AFTER_MS = 60_000;

/** Answers that no retry can change. */
const FINAL_STATUSES: Readonly<Record<number, (credential: string) => string>> = {
  401: (credential) => `${credential} was refused`,
  403: (credential) => `${credential} may not read this session`,
  404: () => "the session does not exist, or has ended",
  410: () => "the session has ended",
};

export interface Failure {
  /** For the operator. */
  detail: string;
  final?: boolean;
  retryAfterMs?: number;
}

/** An error's message may quote a URL that holds a key, so only its status or code is reported. */
export function describeFailure(error: unknown, credential = "the API key"): Failure {
  const status = numberOf(field(error, "status"));
  if (status === undefined) {
    const causes = [error, field(error, "cause"), field(field(error, "cause"), "cause")];
    const code = causes.map((cause) => field(cause, "code")).find((code) => typeof code === "string");
    return { detail: code ? `the connection failed (${code})` : "the connection failed" };
  }
  const cause = FINAL_STATUSES[status];
  if (cause) return { detail: `HTTP ${status}: ${cause(credential)}`, final: true };
  const headers = field(error, "headers");
  const header = headers instanceof Headers ? headers.get("retry-after") : field(headers, "retry-after");
  return { detail: `HTTP ${status}`, retryAfterMs: Math.min(retryAfterMs(header), MAX_RETRY_AFTER_MS) };
}

/**
 * The server's time when it answered, in Unix ms, so that a wrong local clock can't age its events.
 * The header drops the fraction of a second, which errs towards a longer hold.
 */
export function serverTime(response: { headers: Pick<Headers, "get"> }): number {
  return numberOf(Date.parse(response.headers.get("date") ?? "")) ?? Date.now();
}
