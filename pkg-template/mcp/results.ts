// Edits @playwright/mcp's results, whose text is Markdown with a `### Title` line over each section.

import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";

/** The sections that tell what the tool did, and nothing of the page that it led to. */
const ABOUT_THE_CALL = /^### (Error|Ran Playwright code|Events)\n/;

const sectionsOf = ({ content }: CallToolResult) =>
  content.flatMap((part) => (part.type === "text" ? part.text.split(/\n(?=### )/) : []));

export const refusal = (text: string | undefined) => withNews({ isError: true, content: [] }, text);

/** Adds each distinct text as a part of its own. */
export function withNews(result: CallToolResult, ...texts: (string | undefined)[]): CallToolResult {
  const parts = [...new Set(texts)].flatMap((text) => (text ? [{ type: "text" as const, text }] : []));
  return { ...result, content: [...result.content, ...parts] };
}

/** Drops what `result` says of a page that has gone. `keepValue` keeps what the tool returned. */
export function withoutPage(result: CallToolResult, keepValue: boolean): CallToolResult {
  const isKept = (section: string) => ABOUT_THE_CALL.test(section) || (keepValue && section.startsWith("### Result\n"));
  return withNews({ ...result, content: [] }, sectionsOf(result).filter(isKept).join("\n"));
}

/** The text of a result of `browser_snapshot`. */
export function pageIn(snapshot: CallToolResult, withTree: boolean): string {
  return sectionsOf(snapshot)
    .filter((section) => withTree || !section.startsWith("### Snapshot\n"))
    .join("\n");
}
