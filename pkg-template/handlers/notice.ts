// What a person is told. The page chooses its own URL, so all that comes from it is made inert first.

import { stripUrl } from "../common/url.js";
import type { EpisodeEnd, HandlerContext } from "./contract.js";
import { describeEnd } from "./endings.js";

interface NoticeFields {
  /** The whole notice, as plain lines. */
  readonly text: string;
  /** The page, without credentials, path parameters, query or fragment. Whatever a terminal or a chat could act on is percent-encoded. */
  readonly url?: string;
  readonly provider?: string;
  /** As the handler got it. Its `url` is raw. */
  readonly context: HandlerContext;
}

export type HandoffNotice =
  | (NoticeFields & { readonly type: "needed"; readonly timeLeftMs: number })
  | (NoticeFields & { readonly type: "ended"; readonly end: EpisodeEnd });

const MAX_LENGTH = 300;
const utf8 = new TextEncoder();

const percentEncode = (character: string) =>
  Array.from(utf8.encode(character), (byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`).join("");

/** Keeps a short list of characters, which leaves out escapes, line breaks, direction marks, markup and mentions. */
function inert(text: string): string {
  const encoded = text.slice(0, MAX_LENGTH + 1).replace(/[^\w.:/%+=,-]/gu, percentEncode);
  return encoded.length > MAX_LENGTH ? `${encoded.slice(0, MAX_LENGTH)}...` : encoded;
}

function subject(context: HandlerContext) {
  const { url, captcha } = context;
  return { context, url: url && inert(stripUrl(url)), provider: captcha.provider && inert(captcha.provider) };
}

function clock(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function neededNotice(context: HandlerContext, timeLeftMs: number, message: string | undefined): HandoffNotice {
  const about = subject(context);
  const rows = {
    Page: about.url ?? "unknown",
    Provider: about.provider ?? "unknown",
    "Live view": context.liveSessionUrl?.replace(/[^!-~]/gu, percentEncode),
    "Time left": clock(timeLeftMs),
  };
  const lines = Object.entries(rows).flatMap(([label, value]) => (value ? `  ${`${label}:`.padEnd(11)}${value}` : []));
  const headline = message ?? "A captcha needs you. Complete it in the browser, and the agent resumes by itself.";
  return { type: "needed", ...about, timeLeftMs, text: [headline, ...lines].join("\n") };
}

export function endedNotice(context: HandlerContext, end: EpisodeEnd): HandoffNotice {
  const about = subject(context);
  const reason = describeEnd(end);
  const why = reason ? `: ${reason}` : "";
  return { type: "ended", ...about, end, text: `The wait${about.url ? ` at ${about.url}` : ""} has ended${why}.` };
}
