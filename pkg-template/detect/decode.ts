// Turns bytes into text, for `detect`, the command line and the playground.

import { getEncoding } from "encoding-sniffer/sniffer";

/** Saved pages often have their `<meta charset>` past the 1,024 bytes that a browser looks at first. */
const META_SEARCH_BYTES = 4096;

/** A browser's choice: the byte order mark, the header's charset, a `<meta>` tag, and otherwise UTF-8. */
function decoderFor(start: Uint8Array, charset: string | undefined): TextDecoder {
  const options = { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8", maxBytes: META_SEARCH_BYTES };
  try {
    return new TextDecoder(getEncoding(start, options));
  } catch {
    // Runtimes lack a few encodings that a page may declare, and its markup is still ASCII.
    return new TextDecoder();
  }
}

export function decodeHtml(bytes: Uint8Array, contentType = ""): string {
  const text = decoderFor(bytes, /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1]).decode(bytes);
  // Some editors save a letter and its accent as two characters, and the rules' phrases have them as one.
  return text.normalize();
}

/** The decoder for a file that is not markup and starts with these bytes. */
export const textDecoderFor = (start: Uint8Array): TextDecoder => decoderFor(start, "utf-8");

export const decodeText = (bytes: Uint8Array): string => textDecoderFor(bytes).decode(bytes);
