// Posts a message until the endpoint takes it. No error names the URL, which may hold a secret.

import { sleep, withTimeout } from "../common/abort.js";
import { backoffMs, retryAfterMs } from "../common/backoff.js";
import { aDuration, checkArgument, type OptionRule } from "../common/options.js";
import { field, numberOf, textOf } from "../common/values.js";

export interface DeliveryOptions {
  /** Added to the request. */
  headers?: Readonly<Record<string, string>>;
  /** Default 5. */
  maxAttempts?: number;
  /** Default 15,000. */
  attemptTimeoutMs?: number;
  /** The wait before the first retry; it then doubles. Default 500. */
  retryDelayMs?: number;
}

export interface Message {
  body: string;
  /** Called for each attempt, since a signature covers the time. These win over the endpoint's headers. */
  headers(): Record<string, string> | Promise<Record<string, string>>;
  /** For a service that says in the JSON of its 429 how long to wait. */
  retryAfterSeconds?(answer: unknown): unknown;
}

interface Failure {
  cause: string;
  /** The least wait before another attempt; absent when one would be no use. */
  retryAfterMs?: number;
}

const MAX_BACKOFF_MS = 30_000;

/** How long the news of a wait's end is retried. The episode's own deadline is past by then. */
const END_REPORT_MS = 30_000;
/** A request keeps its process alive, and the program may have finished. */
const END_ATTEMPT_MS = 2500;

interface Patience {
  budgetMs: number;
  attemptMs: number;
  signal: AbortSignal;
  /** The process may end between two attempts, and an endpoint that hangs gets only one. */
  inBackground: boolean;
}

function areHeaders(value: unknown): boolean {
  try {
    new Headers(value as HeadersInit);
    return Object.values(value as object).every((text) => typeof text === "string");
  } catch {
    return false;
  }
}

export const DELIVERY_RULES: Record<keyof DeliveryOptions, OptionRule> = {
  headers: ["an object of valid header names and values", areHeaders],
  maxAttempts: ["a whole number from 1", (value) => Number.isInteger(value) && Number(value) >= 1],
  attemptTimeoutMs: aDuration,
  retryDelayMs: aDuration,
};

export class Endpoint {
  readonly #caller: string;
  readonly #url: URL;
  readonly #options: DeliveryOptions;

  /** `caller` is the public function that errors name. */
  constructor(caller: string, url: URL, options: DeliveryOptions) {
    checkArgument(!url.username && !url.password, caller, 'put credentials in the option "headers", not in the URL');
    this.#caller = caller;
    this.#url = url;
    this.#options = { ...options };
  }

  /** Gives up as soon as a retry can't fit in `budgetMs`, which leaves the time to the next handler. */
  deliver(message: Message, budgetMs: number, signal: AbortSignal): Promise<void> {
    const attemptMs = this.#options.attemptTimeoutMs ?? 15_000;
    return this.#retry(message, { budgetMs, attemptMs, signal, inBackground: false });
  }

  /** For the news of a wait's end, which must not keep a finished program running. */
  deliverEnd(message: Message): Promise<void> {
    const attemptMs = Math.min(this.#options.attemptTimeoutMs ?? Infinity, END_ATTEMPT_MS);
    const { signal } = new AbortController();
    return this.#retry(message, { budgetMs: END_REPORT_MS, attemptMs, signal, inBackground: true });
  }

  async #retry(message: Message, { budgetMs, attemptMs, signal, inBackground }: Patience): Promise<void> {
    const { maxAttempts = 5, retryDelayMs = 500 } = this.#options;
    const silence: Failure = { cause: `no answer in ${attemptMs} ms`, retryAfterMs: inBackground ? undefined : 0 };
    const deadline = performance.now() + budgetMs;
    for (let attempt = 1; ; attempt++) {
      const result = await withTimeout(attemptMs, signal, (stop) => this.#post(message, stop));
      if (result === "delivered") return;
      signal.throwIfAborted();

      const failure = result ?? silence;
      const wait = Math.max(failure.retryAfterMs ?? Infinity, backoffMs(attempt - 1, retryDelayMs, MAX_BACKOFF_MS));
      if (attempt >= maxAttempts || performance.now() + wait >= deadline) {
        throw new Error(`${this.#caller}: the webhook failed on attempt ${attempt}: ${failure.cause}`);
      }
      await sleep(wait, signal, { unref: inBackground });
      signal.throwIfAborted();
    }
  }

  async #post(message: Message, signal: AbortSignal): Promise<Failure | "delivered"> {
    const headers = new Headers(this.#options.headers);
    for (const [name, value] of Object.entries(await message.headers())) headers.set(name, value);
    try {
      // Following a redirect would hand the live-view link to an address that the operator never named.
      const init = { method: "POST", headers, body: message.body, redirect: "manual", signal } as const;
      const response = await fetch(this.#url.href, init);
      const asked = response.status === 429 && message.retryAfterSeconds?.(await response.json().catch(() => {}));
      response.body?.cancel().catch(() => {});
      if (response.ok) return "delivered";
      const { status } = response;
      const cause = `HTTP ${status}`;
      const temporary = status >= 500 || status === 408 || status === 425 || status === 429;
      const waitMs = Math.max(retryAfterMs(response.headers.get("retry-after")), (numberOf(asked) ?? 0) * 1000);
      return temporary ? { cause, retryAfterMs: waitMs } : { cause };
    } catch (error) {
      return { cause: textOf(field(field(error, "cause"), "code")) ?? "network error", retryAfterMs: 0 };
    }
  }
}

/** `undefined` unless `target` is an http or https URL. */
export function httpUrl(target: unknown): URL | undefined {
  if (typeof target !== "string" && !(target instanceof URL)) return undefined;
  const url = URL.canParse(target) ? new URL(target) : undefined;
  return url?.protocol === "http:" || url?.protocol === "https:" ? url : undefined;
}
