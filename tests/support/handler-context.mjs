/** What a gate would give a handler. `end(reason)` ends its turn. */
export function handlerContext(fields = {}) {
  const turn = new AbortController();
  return {
    episodeId: "episode-1",
    url: "https://shop.test/checkout",
    address: fields.url?.replace(/[?#].*/s, "") ?? "https://shop.test/checkout",
    captcha: { kind: "widget", detected: true, provider: "altcha", confidence: 1, evidence: {} },
    attempt: 1,
    maxAttempts: 3,
    outcome: async () => undefined,
    timeLeftMs: 120_000,
    signal: turn.signal,
    screenshot: async () => undefined,
    bringToFront: async () => {},
    end: (reason) => turn.abort(reason),
    ...fields,
  };
}
