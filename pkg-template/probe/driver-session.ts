// Uses a page of Playwright or Puppeteer without showing in its user's reports, and opens a session on it.

import type { Emitter } from "../common/tabs.js";
import type { CdpSession } from "./cdp/session.js";

type Session = CdpSession & Pick<Emitter, "off">;

interface Playwrights {
  _wrapApiCall?<T>(call: () => Promise<T>, options: { internal: boolean }): Promise<T>;
}

type SessionSource =
  { createCDPSession(): Promise<Session> } | { context(): { newCDPSession(page: unknown): Promise<Session> } };

/** A gated page or locator stands for the driver's own. Using it here would call the gate from inside itself. */
export const unwrap = <T>(value: T): T => (value as Record<symbol, T>)?.[Symbol.for("captcha-gate.raw")] ?? value;

/** Playwright makes each call a step of its tests and traces, unless it is marked as internal. No public call does that. */
export function quietly<T>(owner: object, call: () => Promise<T>): Promise<T> {
  return (owner as Playwrights)._wrapApiCall?.(call, { internal: true }) ?? call();
}

/** A session of its own on the page's tab. Rejects outside Chromium. */
export async function openSession(page: object): Promise<Session> {
  const source = page as SessionSource;
  if ("createCDPSession" in source) return source.createCDPSession();
  const session = await quietly(page, () => source.context().newCDPSession(page));
  return {
    send: (method, params) => quietly(session, () => session.send(method, params)),
    on: (event, listener) => session.on(event, listener),
    off: (event, listener) => session.off(event, listener),
    detach: () => quietly(session, () => session.detach()),
  };
}
