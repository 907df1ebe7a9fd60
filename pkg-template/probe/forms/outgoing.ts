// Something that has left a page, and whether it carries a form's values.

import type { RequestFacts } from "../../generated/RequestFacts.js";
import type { RequestKind } from "../../generated/RequestKind.js";
import type { TabRequest } from "../events.js";
import type { PressNote } from "../page/presses.js";

const MAX_BODY = 262_144;
/** A shorter value counts only as a whole word. */
const DISTINCT_LENGTH = 8;
/** A body that the browser doesn't show is taken for the data that a script read this shortly before. */
const READ_AND_SENT_MS = 100;

const siteOf = (host: string) => host.split(".").slice(-2).join(".");

/** A form's encoding, and JSON's, are undone. */
function readable(body: string): string {
  const decoded = [...new URLSearchParams(body)].flat().join("\n");
  const unescaped = body.replace(/\\u([\da-f]{4})|\\(.)/gi, (_, code, letter) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : letter,
  );
  return [body, decoded, unescaped].join("\n");
}

function carries(body: string, value: string): boolean {
  if (value.length >= DISTINCT_LENGTH || !value) return value !== "" && body.includes(value);
  const escaped = value.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(`(^|[\\n"=:>])${escaped}($|[\\r\\n"&,}<])`).test(body);
}

export class Outgoing {
  readonly at = Date.now();
  /** The last request of its redirects. */
  #latest: TabRequest | undefined;
  #hasEnded = false;
  readonly #body: Promise<string | undefined>;

  /** `sent` is a request, or a socket's message. */
  constructor(readonly sent: TabRequest | string) {
    const body = typeof sent === "string" ? sent : sent.method === "GET" ? "" : sent.postData();
    this.#latest = typeof sent === "string" ? undefined : sent;
    this.#body = Promise.resolve(body).then((text) => text?.slice(0, MAX_BODY));
  }

  get request(): TabRequest | undefined {
    return typeof this.sent === "string" ? undefined : this.sent;
  }

  noteRedirect(request: TabRequest): void {
    if (request.redirectedFrom !== this.#latest) return;
    this.#latest = request;
    this.#hasEnded = false;
  }

  noteEnd(request: TabRequest): void {
    this.#hasEnded ||= request === this.#latest;
  }

  /** `heardAt` is when the adapter heard of the press. */
  async describe(kind: RequestKind, press: PressNote, heardAt: number, isOver: boolean): Promise<RequestFacts> {
    const { host = "", texts = [], answers = [] } = press.details ?? {};
    const url = this.request && new URL(this.request.url);
    const body = await this.#body;
    const content = readable(`${url?.search.slice(1) ?? ""}&${body ?? ""}`);
    const isUnseen = body === undefined && press.isRead === true && this.at - heardAt < READ_AND_SENT_MS;
    const latest = this.#latest;
    const isAnswered = !latest || this.#hasEnded || isOver || (!latest.isNavigation && latest.response !== undefined);
    return {
      kind,
      delayMs: this.at - heardAt,
      address: url ? [url.host + url.pathname, ...url.searchParams.keys()].join(" ").toLowerCase().slice(0, 256) : "",
      hasBody: this.request?.method !== "GET",
      sameSite: !url || siteOf(url.hostname) === siteOf(host),
      pending: !isAnswered,
      redirected: latest !== this.request,
      fields: texts.filter(([, text]) => isUnseen || carries(content, text)).map(([key]) => key),
      hasAnswer: (isUnseen && answers.length > 0) || answers.some(({ text }) => carries(content, text)),
    };
  }
}
