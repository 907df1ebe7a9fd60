// What a person is told. The page chooses its own URL, so all that comes from it is made inert first.

import type { EpisodeEnd, HandlerContext } from "./contract.js";
import { describeEnd } from "./endings.js";
import type { LiveLink } from "./live-view.js";

interface NoticeFields {
  /** The whole notice, as plain lines. */
  readonly text: string;
  /** The context's `address`. Whatever a terminal or a chat could act on is percent-encoded. */
  readonly url?: string;
  readonly provider?: string;
  /** The desk's link for this handoff, or else `liveSessionUrl`. It is a credential. Absent once the wait has ended. */
  readonly liveUrl?: string;
  /** A desk's link as a QR code, in lines of block characters, light on dark. */
  readonly qrCode?: string;
  /** As the handler got it. Its `url` is raw, except in the notice's JSON. */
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

/** A run's name is the operator's, so it keeps its spaces and its letters in any script. */
const readable = (name: string) => name.slice(0, MAX_LENGTH).replace(/[^\p{L}\p{M}\p{N} _.:/%+=,-]/gu, percentEncode);

/** How a person is shown the handoff's page, provider and run. */
export function describeHandoff({ address, captcha, runId }: HandlerContext) {
  return {
    url: address && inert(address),
    provider: captcha.provider && inert(captcha.provider),
    run: runId && readable(runId),
  };
}

function clock(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

interface Request {
  timeLeftMs: number;
  message?: string;
  link?: LiveLink;
}

const LOOPBACK_LINK = /^https?:\/\/(localhost|127(\.\d+){3}|\[::1\])[:/]/;

/** A `notify` that logs or posts the whole notice must not pass on the page's whole address. */
function safeToSend(notice: HandoffNotice): HandoffNotice {
  const toJSON = () => ({ ...notice, context: { ...notice.context, url: notice.context.address } });
  return Object.defineProperty(notice, "toJSON", { value: toJSON });
}

export function neededNotice(context: HandlerContext, { timeLeftMs, message, link }: Request): HandoffNotice {
  const { url, provider, run } = describeHandoff(context);
  const liveUrl = (link?.url ?? context.liveSessionUrl)?.replace(/[^!-~]/gu, percentEncode);
  const rows = {
    Page: url ?? "unknown",
    Provider: provider ?? "unknown",
    Run: run,
    Attempt: context.attempt > 1 ? `${context.attempt} of ${context.maxAttempts}` : undefined,
    "Live view": liveUrl,
    "Time left": clock(timeLeftMs),
  };
  const lines = Object.entries(rows).flatMap(([label, value]) => (value ? `  ${`${label}:`.padEnd(11)}${value}` : []));
  if (link && LOOPBACK_LINK.test(link.url)) {
    lines.push("  The link works only on the desk's machine. For a phone, give the desk a public URL.");
  }
  const where = link ? "in the live view" : "in the browser";
  const headline = message ?? `A captcha needs you. Complete it ${where}, and the agent resumes by itself.`;
  const text = [headline, ...lines].join("\n");
  return safeToSend({ type: "needed", context, url, provider, liveUrl, qrCode: link?.qrCode?.(), timeLeftMs, text });
}

export function endedNotice(context: HandlerContext, end: EpisodeEnd): HandoffNotice {
  const { url, provider, run } = describeHandoff(context);
  const reason = describeEnd(end);
  const subject = ["The wait", run && `of run ${run}`, url && `at ${url}`].filter(Boolean).join(" ");
  const text = `${subject} has ended${reason ? `: ${reason}` : ""}.`;
  return safeToSend({ type: "ended", context, url, provider, end, text });
}

/** Prints a notice to standard error. */
export function printNotice({ text, qrCode }: HandoffNotice): void {
  // A QR code scans best with fixed colours, whatever the terminal's theme.
  const paint = (line: string) => (globalThis.process?.stderr?.isTTY ? `\x1b[97;40m${line}\x1b[0m` : line);
  const code = qrCode?.split("\n").map((line) => `  ${paint(line)}`) ?? [];
  console.error("[captcha-gate] %s", [text, ...code].join("\n"));
}
