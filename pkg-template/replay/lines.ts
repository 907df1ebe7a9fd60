// Splits a trace file into lines as it arrives, so that its size doesn't matter.

/** The longest event is a `start` with a snapshot, of 3 MB at most. */
export const MAX_LINE_CHARACTERS = 16_000_000;

const ARCHIVES: [name: string, signature: number[]][] = [
  ["gzip", [0x1f, 0x8b]],
  ["zip", [0x50, 0x4b, 0x03, 0x04]],
  ["zstd", [0x28, 0xb5, 0x2f, 0xfd]],
  ["bzip2", [0x42, 0x5a, 0x68]],
  ["xz", [0xfd, 0x37, 0x7a, 0x58]],
];

/** What to tell the user, if a file that starts with these bytes is compressed. */
export function archiveFault(start: Uint8Array): string | undefined {
  const [name] = ARCHIVES.find(([, signature]) => signature.every((byte, at) => start[at] === byte)) ?? [];
  return name && `it is compressed with ${name}; unpack it first`;
}

/** Passes on each line of a text that comes in pieces. Of a line that is too long, it passes `undefined`. */
export class LineSplitter {
  #unfinished: string | undefined = "";
  #afterReturn = false;

  constructor(private readonly onLine: (line: string | undefined) => void) {}

  write(piece: string): void {
    if (piece === "") return;
    // A CRLF may be split between two pieces.
    let start = this.#afterReturn && piece.startsWith("\n") ? 1 : 0;
    this.#afterReturn = piece.endsWith("\r");
    const newline = /\r\n?|\n/g;
    newline.lastIndex = start;
    for (let found = newline.exec(piece); found; found = newline.exec(piece)) {
      this.#append(piece.slice(start, found.index));
      this.end();
      start = newline.lastIndex;
    }
    this.#append(piece.slice(start));
  }

  end(): void {
    const line = this.#unfinished;
    this.#unfinished = "";
    this.onLine(line);
  }

  #append(text: string): void {
    if (this.#unfinished === undefined) return;
    this.#unfinished =
      this.#unfinished.length + text.length > MAX_LINE_CHARACTERS ? undefined : this.#unfinished + text;
  }
}

/** When a file's first event was written. In this order, rotated files join up however they were named. */
export const firstTimeIn = (start: string): string => /"ts": ?"([^"]+)"/.exec(start)?.[1] ?? "";
