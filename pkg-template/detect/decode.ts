const BYTE_ORDER_MARKS = { "utf-8": "\xef\xbb\xbf", "utf-16le": "\xff\xfe", "utf-16be": "\xfe\xff" };
const META_SEARCH_BYTES = 4096;

/** Decodes a page by what it declares, in a browser's order: byte order mark, header, `<meta>`. Otherwise it is UTF-8. */
export function decodeHtml(bytes: Uint8Array, contentType = ""): string {
  const start = String.fromCharCode(...bytes.subarray(0, META_SEARCH_BYTES));
  const declared = [
    Object.entries(BYTE_ORDER_MARKS).find(([, mark]) => start.startsWith(mark))?.[0],
    /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1],
    // A tag that could be read as ASCII is not in UTF-16, whatever it says.
    /<meta[^<>]+charset\s*=\s*["']?(?!utf-?16)([\w:.-]+)/i.exec(start)?.[1],
  ];
  for (const label of declared) {
    try {
      if (label) return new TextDecoder(label).decode(bytes);
    } catch {
      // Browsers pass over a label that they don't know.
    }
  }
  return new TextDecoder().decode(bytes);
}

/** Decodes a saved file by its byte order mark, and otherwise as UTF-8. */
export const decodeText = (bytes: Uint8Array): string => decodeHtml(bytes, "charset=utf-8");
