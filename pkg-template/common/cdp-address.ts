// The address of a browser's DevTools endpoint.

import { field, textOf } from "./values.js";

export const isCdpAddress = (value: unknown): value is string =>
  typeof value === "string" && /^(ws|http)s?:/.test(value) && URL.canParse(value);

/** An HTTP endpoint names its WebSocket at /json/version, as Chromium's does. */
export async function socketUrl(address: string, init: RequestInit): Promise<string> {
  const url = new URL(address);
  if (url.protocol.startsWith("ws")) return address;
  url.pathname = url.pathname.replace(/\/?(json\/version\/?)?$/, "/json/version");
  const response = await fetch(url, init);
  const named = textOf(field(await response.json().catch(() => undefined), "webSocketDebuggerUrl"));
  if (!response.ok || !named) throw Object.assign(new Error("no CDP endpoint"), { status: response.status });
  return named;
}
