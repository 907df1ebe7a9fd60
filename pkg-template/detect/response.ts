import type { Detection } from "../generated/Detection.js";
import { markupWasm } from "../wasm/markup.js";
import { type DetectOptions, detectStart } from "./detect.js";
import { cancel, readStart } from "./read-start.js";

/** `new Response(string)` is plain text, and so are some servers' error pages. */
const PAGE_TYPE = /^\s*($|text\/html|application\/xhtml\+xml|text\/plain)/i;
const JSON_TYPE = /^\s*application\/([\w.-]+\+)?json\s*($|;)/i;

/** A server may trickle a body, or never end it. */
const PAGE_TIMEOUT_MS = 10_000;
/** JSON that turns a request down is short, and comes at once. */
const JSON_TIMEOUT_MS = 1000;
const MAX_JSON_BYTES = 32_768;

/**
 * Judges a response, which stays readable. It reads a page for at most 4 MiB and 10 s, JSON for 32 KiB and 1 s, and
 * nothing of an image or a download.
 */
export async function detectResponse(response: Response, options?: DetectOptions): Promise<Detection> {
  if (typeof response?.clone !== "function" || typeof response.headers?.get !== "function") {
    throw new TypeError("detectResponse takes a fetch Response; for markup, use detect({ html })");
  }
  const { status, headers, url } = response;
  const isDownload = /^\s*attachment/i.test(headers.get("content-disposition") ?? "");
  const type = headers.get("content-type") ?? "";
  const isPage = PAGE_TYPE.test(type) && !isDownload;
  const isJson = JSON_TYPE.test(type) && !isDownload;
  const isUsed = response.bodyUsed || response.body?.locked;
  if (isPage && isUsed) {
    throw new TypeError("The response's body has been read; call detectResponse first, or pass the text to detect");
  }
  const reader = (isPage || isJson) && !isUsed ? response.clone().body?.getReader() : undefined;
  if (!reader) return detectStart({ status, headers, url }, false, options);

  let isLate = false;
  const giveUp = () => {
    isLate = true;
    cancel(reader);
  };
  const timer = setTimeout(giveUp, isJson ? JSON_TIMEOUT_MS : PAGE_TIMEOUT_MS);
  // The byte past the limit tells `detect` that there is more.
  const limit = isJson ? MAX_JSON_BYTES : markupWasm().maxHtmlBytes() + 1;
  const html = await readStart(reader, limit).finally(() => clearTimeout(timer));
  return detectStart({ html, status, headers, url }, isLate, options);
}
