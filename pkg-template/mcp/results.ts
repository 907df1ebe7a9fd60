// Edits @playwright/mcp's results, whose text is Markdown with a `### Title` line over each section.

import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";

/** The sections that tell what the tool did, and nothing of the page that it led to. */
const ABOUT_THE_CALL = /^### (Error|Ran Playwright code|Events)\n/;

const sectionsOf = ({ content }: CallToolResult) =>
  content.flatMap((part) => (part.type === "text" ? part.text.split(/\n(?=### )/) : []));

export const refusal = (text: string): CallToolResult => ({ isError: true, content: [{ type: "text", text }] });

/** Adds each distinct text as a part of its own. */
export function withNews(result: CallToolResult, ...texts: (string | undefined)[]): CallToolResult {
  const parts = [...new Set(texts)].flatMap((text) => (text ? [{ type: "text" as const, text }] : []));
  return { ...result, content: [...result.content, ...parts] };
}

/** Replaces what `result` says of a page that has gone with `snapshot`, the result of `browser_snapshot`, if any. */
export function withFreshPage(result: CallToolResult, snapshot?: CallToolResult, omitTree = false): CallToolResult {
  const kept = sectionsOf(result).filter((section) => ABOUT_THE_CALL.test(section));
  const fresh = snapshot && !snapshot.isError ? sectionsOf(snapshot) : [];
  const text = [...kept, ...fresh.filter((section) => !(omitTree && section.startsWith("### Snapshot\n")))].join("\n");
  return { ...result, content: text ? [{ type: "text", text }] : [] };
}
