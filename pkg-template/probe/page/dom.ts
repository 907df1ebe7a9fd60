// The code in this folder runs in the page, among the page's own scripts. So it uses no global that a page is apt to
// define for itself, such as Map, Set, JSON, Node or Promise, and it reads elements through `get` and `call`.

export const objects = {}.constructor as ObjectConstructor;
type Accessors = { __lookupGetter__(name: PropertyKey): (() => unknown) | undefined };

/** A property as the DOM defines it. A form's controls and a document's images hide properties of the same name. */
export function get<T extends Node, Name extends keyof T>(node: T, name: Name): T[Name] {
  const prototype: T & Accessors = objects.getPrototypeOf(node);
  const getter = prototype.__lookupGetter__(name);
  return getter ? (getter.call(node) as T[Name]) : prototype[name];
}

type Method<T> = T extends (...args: infer Args) => infer Result ? [Args, Result] : never;

export function call<T extends Node, Name extends keyof T>(
  node: T,
  name: Name,
  ...args: Method<T[Name]>[0]
): Method<T[Name]>[1] {
  return objects.getPrototypeOf(node)[name].apply(node, args);
}

export type Root = Document | ShadowRoot;

export function select<T extends Element = Element>(root: Root | Element, selector: string): T[] {
  return [...call(root as Element, "querySelectorAll", selector)] as T[];
}

export const matches = (element: Element, selector: string): boolean => call(element, "matches", selector);
export const precedes = (one: Element, other: Element): boolean =>
  (call(one, "compareDocumentPosition", other) & 4) > 0;
export const rectOf = (element: Element): DOMRect => call(element, "getBoundingClientRect");
export const windowOf = (element: Element) => get(get(element, "ownerDocument"), "defaultView") as Window;
/** A page's own `var innerHeight` or `var scrollY` would replace the window's. */
export const viewportOf = (element: Element) => windowOf(element).visualViewport as VisualViewport;
export const styleOf = (element: Element): CSSStyleDeclaration => windowOf(element).getComputedStyle(element);

export function isDisplayed(element: Element): boolean {
  const isVisible = !get(element, "checkVisibility") || call(element, "checkVisibility");
  return isVisible || styleOf(element).display === "contents";
}

/** The element, then each one around it, through slots and shadow roots. */
export function ancestorsOf(element: Element): Element[] {
  const ancestors: Element[] = [];
  for (let at: Element | undefined = element; at; ) {
    ancestors.push(at);
    at = get(at, "assignedSlot") ?? get(at, "parentElement") ?? hostOf(get(at, "parentNode"));
  }
  return ancestors;
}

const hostOf = (root: Node | null) => (root && get(root, "nodeType") === 11 ? (root as ShadowRoot).host : undefined);

/** The document and the open shadow roots in it. */
export function rootsOf(page: Document): Root[] {
  const roots: Root[] = [page];
  for (const root of roots) {
    const walker = call(page, "createTreeWalker", root, 1);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      // This loop is the probe's hottest, so it reads directly and checks what it got.
      const shadow = (node as Element).shadowRoot;
      if (shadow?.host === node) roots.push(shadow);
    }
  }
  return roots;
}

/** The form that an element is in, or that its `form` attribute names. */
export function formOf(element: Element): Element | undefined {
  const named = matches(element, "input,button,select,textarea") && (element as HTMLInputElement).form;
  return named || ancestorsOf(element).find((ancestor) => matches(ancestor, "form"));
}

/** What a widget has said of itself. */
export interface Heard {
  words: string[];
  token?: string;
}

/** What the probe remembers about an element. */
export interface Note {
  number: number;
  value?: string;
  edits?: number;
  /** It had a value when it was first seen. */
  prefilled?: boolean;
  /** A hash of the picture that showed at the last edit. */
  picture?: number;
  /** When it was last drawn or changed, if that was after a form was pressed. */
  changedAt?: number;
  /** The value that its form was last submitted with. */
  sent?: string;
  /** What its widget's script said, if the probe is in a world where it can't ask for itself. */
  asked?: Heard;
  /** For a vendor's frame, its messages to the page. */
  heard?: Heard;
}

/** Keeps a note on each element, under `key`, where no listing of properties shows it. */
export function createNotes(key: string, maxDepth: number) {
  let count = 0;
  function of(element: Element): Note {
    const noted = element as unknown as Record<string, Note>;
    if (!noted[key]) objects.defineProperty(element, key, { value: { number: ++count } });
    return noted[key] as Note;
  }
  const numberOf = (element: Element) => of(element).number;
  const pathOf = (element: Element) =>
    [
      ...ancestorsOf(element)
        .slice(1)
        .reverse()
        .slice(0, maxDepth - 1),
      element,
    ].map(numberOf);
  return { of, numberOf, pathOf };
}

export type Notes = ReturnType<typeof createNotes> & {
  /** The scope's, for a listener that writes a note. */
  listenOn(element: Element, type: string, listener: () => void): void;
};

/** FNV-1a, of the first 65,536 characters. */
export function hash(text: string): number {
  let sum = 0x811c9dc5;
  for (let i = 0; i < text.length && i < 65_536; i++) sum = Math.imul(sum ^ text.charCodeAt(i), 0x01000193);
  return sum >>> 0;
}

export function toJson(value: unknown): string {
  if (typeof value === "string") {
    const escaped = (letter: string) => `\\u${(0x10000 + letter.charCodeAt(0)).toString(16).slice(1)}`;
    // Matches quotes, backslashes, control characters and surrogates.
    return `"${value.replace(/[^ !#-[\]-\ud7ff\ue000-\uffff]/g, escaped)}"`;
  }
  if (typeof value !== "object" || !value) return `${value ?? null}`;
  if ("length" in value) return `[${(value as unknown[]).map(toJson)}]`;
  const entries = objects.entries(value).filter(([, item]) => item !== undefined);
  return `{${entries.map(([name, item]) => `"${name}":${toJson(item)}`)}}`;
}
