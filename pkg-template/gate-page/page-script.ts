// Reads the source of a function that a script runs in the page, to see whether it presses or submits anything.

export interface ScriptedPress {
  gesture: "click" | "submit";
  /** The element's selector, if the source spells it out. */
  selector?: string;
  /** The source looks for elements itself, so the one that it is given may not be the one that it presses. */
  searches: boolean;
}

const SUBMITS =
  /\??\.(submit|requestSubmit)(\s*\(|\.(call|apply)\b)|\.dispatchEvent\s*\(\s*new \w+\(\s*["'`]submit["'`]/g;
const CLICKS = /\??\.(click|dispatchEvent)\s*\(/g;

const QUOTED = String.raw`(["'\x60])((?:(?!\1)[^\\$])+)\1`;
/** Ways to name an element that end where the press begins. */
const LITERALS: readonly [RegExp, (text: string) => string][] = [
  [new RegExp(String.raw`document\.querySelector\(\s*${QUOTED}\s*\)$`), (selector) => selector],
  [new RegExp(String.raw`document\.getElementById\(\s*${QUOTED}\s*\)$`), (id) => `[id=${JSON.stringify(id)}]`],
  [/document\.forms(\.|\[["'])([A-Za-z_][\w-]*)(["']\])?$/, (name) => `form[name="${name}"], form[id="${name}"]`],
];

/** A literal is short, and a source may be a whole library. */
const LITERAL_LENGTH = 300;

function literalBefore(source: string, end: number): string | undefined {
  const before = source.slice(Math.max(0, end - LITERAL_LENGTH), end).trimEnd();
  for (const [pattern, selectorOf] of LITERALS) {
    const text = pattern.exec(before)?.[2];
    if (text) return selectorOf(text);
  }
  return undefined;
}

export function pressIn(source: string): ScriptedPress | undefined {
  const submits = [...source.matchAll(SUBMITS)];
  const [press, another] = submits.length > 0 ? submits : source.matchAll(CLICKS);
  if (!press) return undefined;
  return {
    gesture: submits.length > 0 ? "submit" : "click",
    selector: another ? undefined : literalBefore(source, press.index),
    searches: /\bdocument\b/.test(source),
  };
}
