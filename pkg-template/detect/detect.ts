import { anyValue, checkArgument, checkOptions, type OptionRule } from "../common/options.js";
import { hasMethod } from "../common/values.js";
import type { CustomRule } from "../generated/CustomRule.js";
import type { Detection } from "../generated/Detection.js";
import { markupWasm } from "../wasm/markup.js";
import { checkRules } from "./check-rules.js";
import { decodeHtml, decodeText } from "./decode.js";

export interface DetectOptions {
  /** Your own additions to the rule table. */
  rules?: readonly CustomRule[];
  /** From 0 to 1. The default is 0.7. */
  minConfidence?: number;
}

export interface DetectInput extends DetectOptions {
  /** Markup, or JSON. Bytes are decoded in the charset that they, or the headers, declare. Only the first 4 MiB are read. */
  html?: string | Uint8Array | null;
  status?: number | null;
  headers?:
    | Iterable<readonly [string, string]>
    | Record<string, string | number | readonly string[] | undefined>
    | null;
  url?: string | URL | null;
}

const orNull = ([takes, accepts]: OptionRule): OptionRule => [takes, (value) => value === null || accepts(value)];

const OPTIONS = {
  rules: anyValue,
  minConfidence: orNull(["a number from 0 to 1", (value) => typeof value === "number" && value >= 0 && value <= 1]),
};
const INPUT = {
  html: orNull(["a string or a Uint8Array", (value) => typeof value === "string" || value instanceof Uint8Array]),
  status: orNull([
    "a whole number up to 999",
    (value) => typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= 999,
  ]),
  headers: ["Headers, a plain object or [name, value] pairs", (value) => typeof value === "object"],
  url: orNull(["a string or a URL", (value) => typeof value === "string" || value instanceof URL]),
  ...OPTIONS,
} satisfies Record<keyof DetectInput, OptionRule>;

/** The mail headers that a browser's "Webpage, Single File" starts with. */
const MHTML = /^(?:[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*)*content-type:\s*multipart\/related/i;

function headerLines(headers: DetectInput["headers"]): string {
  if (headers == null) return "";
  // A `Retry-After` date counts from the response's `Date`, which comes first if there is one.
  const received = ["date", new Date().toUTCString()];
  const entries = [...(Symbol.iterator in headers ? headers : Object.entries(headers)), received];
  const line = (name: string, value: unknown) => `${name}: ${String(value).trim()}`.replace(/\n/g, " ");
  return entries
    .flatMap((entry) => {
      checkArgument(Array.isArray(entry), "detect", `option "headers" takes ${INPUT.headers[0]}`);
      return [entry[1] ?? []].flat().map((value) => line(entry[0], value));
    })
    .join("\n");
}

/** Kept between calls, since fresh memory takes longer to get than to fill. */
let scratch: Uint8Array | undefined;

/** The bytes last until the next call. */
function utf8Of(text: string, limit: number): { bytes: Uint8Array; isCut: boolean } {
  const room = Math.min(limit, 3 * text.length);
  if (!scratch || scratch.length < room) scratch = new Uint8Array(room);
  const { read, written } = new TextEncoder().encodeInto(text, scratch);
  return { bytes: scratch.subarray(0, written), isCut: read < text.length };
}

/** Judges a page from its markup and response, with no browser. */
export function detect(input: DetectInput, options: DetectOptions = {}): Detection {
  checkArgument(!hasMethod(input, "clone"), "detect", "for a Response, use detectResponse");
  checkOptions("detect", input, INPUT);
  const { html, status, headers } = input;
  checkArgument(html != null || status != null || headers != null, "detect", "needs html, status or headers");
  const start = html instanceof Uint8Array ? decodeText(html.subarray(0, 4096)) : (html ?? "").slice(0, 4096);
  checkArgument(!MHTML.test(start.trimStart()), "detect", "this is an MHTML archive; save the page as HTML instead");
  return detectStart(input, false, options);
}

/**
 * `hasMore` says that the page goes on past `input.html`.
 * @internal
 */
export function detectStart(input: DetectInput, hasMore: boolean, options: DetectOptions = {}): Detection {
  checkOptions("detect", options, OPTIONS);
  const rules = options.rules ?? input.rules ?? [];
  checkRules(rules);
  const minConfidence = options.minConfidence ?? input.minConfidence;
  const headers = headerLines(input.headers);
  const html = input.html ?? "";
  const limit = markupWasm().maxHtmlBytes();
  const contentType = /^content-type:.*/im.exec(headers)?.[0];
  const text = typeof html === "string" ? html : decodeHtml(html.subarray(0, limit), contentType);
  const { bytes, isCut } = utf8Of(text, limit);
  const isPartial = hasMore || isCut || html.length > limit;
  try {
    return markupWasm().detect(bytes, isPartial, input.status, headers, input.url?.toString(), rules, minConfidence);
  } catch (fault) {
    throw typeof fault === "string" ? new TypeError(fault) : fault;
  }
}
