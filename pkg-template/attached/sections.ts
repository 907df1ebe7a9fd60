// The output of Playwright's tools is Markdown, with a `### Title` line over each section.

export const sectionsOf = (text: string, isKept: (title: string) => boolean) =>
  text
    .split(/\n(?=### )/)
    .filter((section) => isKept(/^### (.*)/.exec(section)?.[1] ?? ""))
    .join("\n");

/** A tool tells each download and console entry once, and may do so in answer to the gate. */
export const eventsIn = (text: string) => sectionsOf(text, (title) => title === "Events");
