// Reads a response as curl and browsers' developer tools give it.

import { decodeHtml, decodeText } from "./decode.js";
import { LINE_ENDS, STATUS_LINE, withoutTerminal } from "./terminal.js";

export interface PastedResponse {
  status?: number;
  url?: string;
  headers: [string, string][];
  html?: string;
}

const HEADER = /^(:?[\w!#$%&'*+.^`|~ -]+?)\s*[:\t]\s*(.*)$/;
/** What `curl -v` prints besides the response: the request, its own remarks, and byte counts. */
const CURL_REMARK = /^([*>]( |$)|[{}] \[\d+ bytes data\])/;
/** Rows of a browser's "General" panel that are no headers. */
const PANEL_ROW = /^(request method|remote address|referrer policy|version|transferred)$/;
const PANEL_TITLE = /^(general|response headers.*|view source|raw)$/i;

function add(response: PastedResponse, name: string, value: string): void {
  const key = name.toLowerCase();
  if (/^(:status|status|status code)$/.test(key)) response.status = Number(/\d{3}/.exec(value)?.[0]) || response.status;
  else if (key === "request url") response.url = value;
  else if (PANEL_ROW.test(key)) return;
  else if (key.includes(" ")) throw notAHeader(`${name}: ${value}`);
  else response.headers.push([name, value]);
}

const notAHeader = (line: string) => new Error(`This is not a header in the form "name: value": ${line.slice(0, 80)}`);

/** A response's head, with or without its status line. */
export function readHeaders(pasted: string): PastedResponse {
  const text = withoutTerminal(pasted);
  if (/^\s*curl\s/.test(text)) throw new Error("This is a request. Run it with -i, and paste what it prints.");
  return readJson(text) ?? readHead(text);
}

/** After redirects, the last status line and its headers count. */
function readHead(text: string): PastedResponse {
  let response: PastedResponse = { headers: [] };
  const lines = text
    .split(/\r\n?|\n/)
    .filter((line) => !CURL_REMARK.test(line))
    .map((line) => line.replace(/^<( |$)/, "").trim())
    .filter((line) => line && !PANEL_TITLE.test(line));
  for (let line = lines.shift(); line !== undefined; line = lines.shift()) {
    const status = STATUS_LINE.exec(line)?.[1];
    const [, name, value] = HEADER.exec(line) ?? [];
    if (status) response = { status: Number(status), headers: [] };
    else if (name && value) add(response, name, value);
    // Chrome copies a name and its value as two lines.
    else if (name) add(response, name, valueAfterColon(lines));
    else if (lines.length > 0) add(response, line, lines.shift() ?? "");
    else throw notAHeader(line);
  }
  return response;
}

/** A name with nothing after its colon has its value on the next line, unless that is a header of its own. */
function valueAfterColon(lines: string[]): string {
  return /^[\w-]+:( |$)/.test(lines[0] ?? "") ? "" : (lines.shift() ?? "");
}

/** A page's markup, with or without the head that `curl -i` or `curl -v` prints before it. */
export function readPage(text: string): PastedResponse {
  const exported = readJson(text);
  if (exported) return exported;
  const lines = withoutTerminal(text).trimStart().split(LINE_ENDS);
  let headLines = 0;
  let inHead = false;
  for (const line of lines) {
    if (STATUS_LINE.test(line)) inHead = true;
    else if (/^<?\s*$/.test(line)) inHead = false;
    else if (/^<\S/.test(line) || !(inHead || CURL_REMARK.test(line))) break;
    headLines++;
  }
  const head = lines.slice(0, headLines);
  if (!head.some((line) => STATUS_LINE.test(line))) return { headers: [], html: text };
  return { ...readHead(head.join("")), html: lines.slice(headLines).join("") };
}

/** The same from a file, whose page is in the charset that it or its head declares. */
export function readSavedPage(bytes: Uint8Array): PastedResponse {
  const text = decodeText(bytes);
  // JSON is UTF-8, whatever a page inside it declares.
  if (text.startsWith("{")) return readPage(text);
  const contentType = readPage(text).headers.find(([name]) => name.toLowerCase() === "content-type")?.[1];
  return readPage(decodeHtml(bytes, contentType));
}

type HeaderList = { name: string; value: string }[];

interface HarEntry {
  request: { url: string };
  response: { status: number; headers: HeaderList; content: { mimeType?: string; text?: string; encoding?: string } };
}

const HAR_START = /^[^<{]*\{\s*"log":\s*\{/;

const pairs = (headers: HeaderList) => headers.map(({ name, value }): [string, string] => [name, value]);

/** A HAR file, or what Firefox's "Copy All" gives for headers. */
function readJson(text: string): PastedResponse | undefined {
  let json: Record<string, { entries?: HarEntry[]; headers?: HeaderList }>;
  try {
    json = JSON.parse(text);
  } catch {
    if (HAR_START.test(text.slice(0, 4096))) throw new Error("This HAR file is cut short, or is not valid JSON.");
    return undefined;
  }
  if (Array.isArray(json?.log?.entries)) return firstPageOf(json.log.entries);
  const headers = Object.values(json ?? {})[0]?.headers;
  return Array.isArray(headers) ? { headers: pairs(headers) } : undefined;
}

function firstPageOf(entries: HarEntry[]): PastedResponse {
  const isPage = ({ response }: HarEntry) =>
    /html/.test(response?.content?.mimeType ?? "") && !(response.status >= 300 && response.status < 400);
  const { request, response } = entries.find(isPage) ?? {};
  if (!response) throw new Error("This HAR file has no HTML page.");
  const { text = "", encoding } = response.content;
  const html = encoding === "base64" ? new TextDecoder().decode(bytesOf(text)) : text;
  return { status: response.status, url: request?.url, headers: pairs(response.headers ?? []), html };
}

const bytesOf = (base64: string) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
