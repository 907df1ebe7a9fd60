import type { Readable } from "node:stream";

const MAX_LINE_BYTES = 256 * 1024 * 1024;
const NEWLINE = 10;

/** Calls `onLine` for each line that is not blank. A line with no end in sight is given cut short, and so is no JSON. */
export function readLines(stream: Readable, onLine: (text: string) => void): void {
  let [parts, length] = [[] as Buffer[], 0];
  function endLine(): void {
    const text = Buffer.concat(parts).toString().trim();
    [parts, length] = [[], 0];
    if (text) onLine(text);
  }
  stream.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      parts.push(chunk.subarray(start, end));
      endLine();
      start = end + 1;
    }
    parts.push(chunk.subarray(start));
    length += chunk.length - start;
    if (length > MAX_LINE_BYTES) endLine();
  });
  stream.once("end", endLine);
}
