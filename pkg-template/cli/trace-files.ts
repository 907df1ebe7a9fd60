// Streams trace files from disk or standard input, for `replay` and `report`.

import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { decodeText, textDecoderFor } from "../detect/decode.js";
import { archiveFault, firstTimeIn } from "../replay/lines.js";
import { type ReaderOptions, TraceReader } from "../replay/reader.js";

const START_BYTES = 65_536;
/** Enough for a byte order mark, and for an archive's signature. */
const SIGNATURE_BYTES = 4;

/** A trace holds names from vendors and pages, which must not steer the terminal. */
export const printable = (text: string) => text.replace(/[\t\n\r]/g, " ").replace(/[\p{Cc}\p{Cf}]/gu, "\uFFFD");

/** The files to read, oldest first. A folder stands for its `.jsonl` files, rotated ones too. */
async function filesAt(paths: string[]): Promise<string[]> {
  const files = new Map<string, string>();
  const startTime = async (file: string) =>
    firstTimeIn(decodeText(await buffer(createReadStream(file, { end: START_BYTES }))));
  for (const path of paths) {
    const found = path === "-" ? undefined : await stat(path);
    if (!found?.isDirectory()) {
      // A pipe can be read only once.
      files.set(path, found?.isFile() ? await startTime(path) : "");
      continue;
    }
    const entries = await readdir(path, { withFileTypes: true });
    const traces = entries.filter((entry) => !entry.isDirectory() && entry.name.includes(".jsonl"));
    if (traces.length === 0) throw new Error(`the folder ${path} has no .jsonl file`);
    for (const { name } of traces) files.set(join(path, name), await startTime(join(path, name)));
  }
  return [...files].sort(([, one], [, other]) => one.localeCompare(other)).map(([file]) => file);
}

/** A pipe may deliver the first bytes one by one. */
async function* withWholeSignature(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let start: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const joined: Buffer = start ? Buffer.concat([start, chunk]) : chunk;
    start = start && joined.length < SIGNATURE_BYTES ? joined : undefined;
    if (!start) yield joined;
  }
  if (start) yield start;
}

async function readFile(reader: TraceReader, path: string, name?: string): Promise<void> {
  const file = reader.open(name);
  let decoder: TextDecoder | undefined;
  for await (const chunk of withWholeSignature(path === "-" ? process.stdin : createReadStream(path))) {
    const archive = decoder ? undefined : archiveFault(chunk);
    if (archive) return file.warn(archive);
    decoder ??= textDecoderFor(chunk);
    file.write(decoder.decode(chunk, { stream: true }));
  }
  file.write(decoder?.decode() ?? "");
  file.end();
}

/** Gives the warnings. Throws if no run could be read. */
export async function readTraceFiles(paths: string[], options: ReaderOptions): Promise<string[]> {
  const reader = new TraceReader(options);
  try {
    const files = await filesAt(paths);
    for (const file of files) await readFile(reader, file, files.length > 1 ? file : undefined);
    return reader.finish();
  } finally {
    reader.close();
  }
}

/** Writes as fast as the reader takes it, and stops if the reader, such as `head`, has gone. */
export async function print(pieces: Iterable<string | Uint8Array>): Promise<void> {
  await pipeline(pieces, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}
