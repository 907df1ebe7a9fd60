/** The patterns whose parts, between stars, come in order in the text. */
export function patternsIn(text: string, patterns: string[]): string[] {
  const lower = text.toLowerCase();
  return patterns.filter((pattern) => {
    if (!pattern.includes("*")) return lower.includes(pattern);
    let from = 0;
    return pattern.split("*").every((part) => {
      const at = lower.indexOf(part, from);
      from = at + part.length;
      return at >= 0;
    });
  });
}
