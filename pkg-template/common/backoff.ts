// How long to wait before trying a request again.

/** Doubles from `firstMs` at retry 0 up to `maxMs`, give or take a quarter, so that many clients don't retry together. */
export function backoffMs(retry: number, firstMs: number, maxMs: number): number {
  return Math.min(firstMs * 2 ** retry, maxMs) * (0.75 + Math.random() / 2);
}

/** The wait that a `Retry-After` header asks for, in seconds or as a date. 0 if it is missing or unreadable. */
export function retryAfterMs(header: unknown): number {
  if (typeof header !== "string") return 0;
  const ms = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? 0 : Math.max(ms, 0);
}
