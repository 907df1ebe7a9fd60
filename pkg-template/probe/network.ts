// What a tab's responses say: what its document was served with, and which of its own requests were turned down.

import { withTimeout } from "../common/abort.js";
import type { DeniedRequest } from "../generated/DeniedRequest.js";
import type { TabRequest, TabResponse } from "./events.js";

const MAX_DENIED = 12;
const MAX_ALIKE = 3;
const MAX_HEADER = 512;
/** A longer answer is no captcha's, and isn't fetched from the browser. */
export const MAX_BODY_BYTES = 262_144;
const BODY_TIMEOUT_MS = 500;

export const withoutFragment = (url: string): string => url.split("#")[0] ?? "";

/** `Retry-After` may be a date, which the core compares with the `date` line. */
export function headerLines(response: TabResponse): string {
  const headers = Object.entries({ date: new Date().toUTCString(), ...response.headers() });
  const kept = headers.filter(([name]) => !/cookie|authorization/i.test(name));
  return kept.map(([name, value]) => `${name}: ${value.slice(0, MAX_HEADER).replaceAll("\n", ", ")}`).join("\n");
}

/** AWS WAF asks for its check with a 202. */
const isDenial = (status: number) => status === 202 || (status >= 400 && status !== 404);

/** The page's latest `fetch` and `XMLHttpRequest` calls that were turned down, and have not succeeded since. */
export class DeniedRequests {
  #serial = 0;
  #denied: { call: string; facts: DeniedRequest; read: Promise<unknown> }[] = [];

  note({ resourceType, method, url, response }: TabRequest): void {
    if (!response || !/^(fetch|xhr)$/.test(resourceType)) return;
    const call = `${method} ${url}`;
    const { status } = response;
    this.#denied = this.#denied.filter((earlier) => earlier.call !== call);
    if (!isDenial(status)) return;
    const facts = { serial: ++this.#serial, status, headers: headerLines(response), body: "" };
    const isLong = Number(response.headers()["content-length"]) > MAX_BODY_BYTES;
    const readBody = async () => {
      facts.body = isLong ? "" : await response.text().catch(() => "");
    };
    const read = withTimeout(BODY_TIMEOUT_MS, new AbortController().signal, readBody);
    this.#denied.push({ call, facts, read });
    // Each status has its own quota, so that a stream of beacons can't push out the one answer that matters.
    const alike = this.#denied.filter((other) => other.facts.status === status);
    const dropped = alike.length > MAX_ALIKE ? alike[0] : undefined;
    this.#denied = this.#denied.filter((other) => other !== dropped).slice(-MAX_DENIED);
  }

  clear(): void {
    this.#denied = [];
  }

  async list(maxBody: number): Promise<DeniedRequest[]> {
    const denied = this.#denied;
    await Promise.all(denied.map(({ read }) => read));
    for (const { facts } of denied) facts.body = facts.body.slice(0, maxBody);
    return denied.map(({ facts }) => facts);
  }
}
