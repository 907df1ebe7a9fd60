// The requests that the gate makes through a user's `@onkernel/sdk` client.

import { describeFailure } from "./responses.js";

interface RequestOptions {
  signal: AbortSignal;
  maxRetries: number;
  timeout?: number;
  query?: object;
  headers?: Record<string, string>;
}

interface RawRequest {
  asResponse(): Promise<Response>;
}

/** The part of an `@onkernel/sdk` client that the gate uses. */
export interface KernelClient {
  get(path: string, options: RequestOptions): RawRequest;
  browserRouteCache?: { get(id: string): unknown; delete(id: string): unknown };
  browsers: {
    telemetry?: { stream(id: string, params: { replay?: string }, options: RequestOptions): RawRequest };
    playwright: {
      execute(
        id: string,
        body: { code: string; timeout_sec: number },
        options: RequestOptions,
      ): PromiseLike<{ success: boolean; result?: unknown; error?: string }>;
    };
  };
}

/** Scripts run in turn, so a stuck probe would keep the agent's own waiting for Kernel's default of 60 s. */
const SCRIPT_TIMEOUT_SEC = 10;
const ROUTE_TIMEOUT_MS = 10_000;

const sessionPath = (sessionId: string) => `/browsers/${encodeURIComponent(sessionId)}`;

/**
 * The SDK sends some requests straight to the browser's VM, with a token that it cached and never renews.
 * A refusal from there says nothing about the API key or the session, so the API is asked as well.
 */
async function withApiFallback<T>(client: KernelClient, sessionId: string, send: () => PromiseLike<T>): Promise<T> {
  const hadRoute = client.browserRouteCache?.get(sessionId) !== undefined;
  try {
    return await send();
  } catch (error) {
    if (!hadRoute || !describeFailure(error).final) throw error;
  }
  client.browserRouteCache?.delete(sessionId);
  try {
    return await send();
  } finally {
    // Reading the session gives the SDK a fresh route, which the user's own `browsers.fetch` needs.
    const request = { signal: AbortSignal.timeout(ROUTE_TIMEOUT_MS), maxRetries: 0 };
    const session = client.get(sessionPath(sessionId), request).asResponse();
    session.then((response) => response.arrayBuffer()).catch(() => {});
  }
}

/** Opens the event stream from the start of Kernel's backlog. */
export function openStream(
  client: KernelClient,
  sessionId: string,
  signal: AbortSignal,
  timeout: number,
): Promise<Response> {
  const query = { replay: "all" };
  const request = { signal, timeout, maxRetries: 0, headers: { Accept: "text/event-stream" } };
  const { telemetry } = client.browsers;
  return withApiFallback(client, sessionId, () => {
    if (telemetry) return telemetry.stream(sessionId, query, request).asResponse();
    // Older clients, such as the one that browser-loop pins, have no telemetry resource.
    return client.get(`${sessionPath(sessionId)}/telemetry/stream`, { ...request, query }).asResponse();
  });
}

/** Runs a function body beside the browser, and gives what it returns. */
export async function execute(
  client: KernelClient,
  sessionId: string,
  code: string,
  signal: AbortSignal,
): Promise<unknown> {
  const body = { code, timeout_sec: SCRIPT_TIMEOUT_SEC };
  // The gate polls, so a retry in the SDK would only delay the next, fresher probe.
  const send = () => client.browsers.playwright.execute(sessionId, body, { signal, maxRetries: 0 });
  const { success, result, error } = await withApiFallback(client, sessionId, send);
  // A script that fails still answers HTTP 200.
  if (success !== true) throw new Error(`Kernel could not run the script: ${error ?? "it gave no cause"}`);
  if (result === undefined || result === null) throw new Error("Kernel ran the script and returned no result");
  return result;
}
