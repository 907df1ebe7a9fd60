// Reads and edits the responses to tool calls.

import { sectionsOf } from "../attached/sections.js";
import { field } from "../common/values.js";
import type { Message } from "./lines.js";

const partsOf = ({ result }: Message): unknown[] => (Array.isArray(result?.content) ? result.content : []);

export function textIn(response: Message): string {
  const texts = partsOf(response).map((part) => field(part, "text"));
  return response.error?.message ?? texts.filter((text) => typeof text === "string").join("\n");
}

export const hasFailed = ({ result, error }: Message) => error !== undefined || result?.isError === true;

/** Adds each distinct text as a part of its own. With none, it gives `response` itself. */
export function withNews(response: Message, ...texts: (string | undefined)[]): Message {
  const news = [...new Set(texts)].filter(Boolean);
  const { result, error } = response;
  if (news.length === 0) return response;
  if (error) return { error: { ...error, message: [error.message, ...news].join("\n\n") } };
  return { result: { ...result, content: [...partsOf(response), ...news.map((text) => ({ type: "text", text }))] } };
}

export const answer = (...texts: (string | undefined)[]) => withNews({ result: { content: [] } }, ...texts);
export const refusal = (...texts: (string | undefined)[]) =>
  withNews({ result: { content: [], isError: true } }, ...texts);

/**
 * Drops what `response` says of a wall that has gone, and keeps what it says of the call. A result that promised
 * structured content is valid without it only as an error.
 */
export function withoutWall(response: Message, keepsValue: boolean): Message {
  if (hasFailed(response)) return response;
  const kept = ["Ran Playwright code", "Events", ...(keepsValue ? ["Result"] : [])];
  const text = sectionsOf(textIn(response), (title) => kept.includes(title));
  return response.result?.structuredContent === undefined ? answer(text) : refusal(text);
}
