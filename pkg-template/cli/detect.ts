import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { parseArgs } from "node:util";
import { readSavedPage } from "../detect/pasted-response.js";
import { readStart } from "../detect/read-start.js";
import { type Detection, type DetectionKind, detect } from "../index.js";

const USAGE = `Usage: captcha-gate detect [FILE] [options]

Judges a saved page, a HAR file, or what curl -i prints. With no FILE, or with -, it reads standard input.

  --json                Print the detection as JSON
  --status CODE         The response's status
  --header "NAME: V"    A response header; may be repeated
  --url URL             The page's address
  --min-confidence N    From 0 to 1 (default 0.7)

The exit code is 0 whatever is found, and 2 on an error.`;

/** More than `detect` reads. */
const MAX_INPUT = 8 << 20;

const MEANINGS: Record<DetectionKind, string> = {
  challenge: "a wall in place of the content",
  blocked: "a refusal, with nothing to clear",
  widget: "an ordinary page with a captcha in a form",
  passive: "only invisible or background checks",
  none: "no captcha",
};

const REASONS = { rate_limit: "a rate limit", queue: "a waiting room" };

function describe({ kind, provider, reason, retryAfterMs, confidence, evidence, partial }: Detection): string {
  const rules = Object.values(evidence).flat();
  return [
    `kind        ${kind} (${MEANINGS[kind]})`,
    ...(provider ? [`provider    ${provider}`] : []),
    ...(reason ? [`reason      ${REASONS[reason]}`] : []),
    ...(retryAfterMs === undefined ? [] : [`retry after ${retryAfterMs / 1000} s`]),
    `confidence  ${confidence}`,
    ...rules.map((rule, index) => `${index === 0 ? "evidence" : ""}`.padEnd(12) + rule),
    ...(partial ? ["partial     the page is past a limit, and was not read whole"] : []),
  ].join("\n");
}

function headerOf(line: string): [string, string] {
  const colon = line.indexOf(":");
  if (colon < 1) throw new Error(`--header takes "NAME: VALUE", not "${line}"`);
  return [line.slice(0, colon).trim(), line.slice(colon + 1)];
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      json: { type: "boolean" },
      status: { type: "string" },
      header: { type: "string", multiple: true },
      url: { type: "string" },
      "min-confidence": { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const [file = "-", ...more] = positionals;
  if (more.length > 0) throw new Error("give one file at a time");
  if (/^https?:\/\//i.test(file))
    throw new Error("it reads a saved page, not an address; try: curl -s URL | captcha-gate detect");
  if (positionals.length === 0 && process.stdin.isTTY) throw new Error(`give a file, or pipe a page in\n\n${USAGE}`);

  const input = file === "-" ? process.stdin : createReadStream(file);
  const html = await readStart((Readable.toWeb(input) as ReadableStream<Uint8Array>).getReader(), MAX_INPUT);
  if (html.length === 0 && !values.status && !values.header) throw new Error("the input is empty");
  if (html[0] === 0x1f && html[1] === 0x8b) throw new Error("the input is compressed; pipe it through gunzip");
  const numberOf = (text?: string) => (text === undefined ? undefined : Number(text || Number.NaN));
  const saved = readSavedPage(html);
  const detection = detect({
    // A bare page stays bytes, since a --header may name its charset.
    html: saved.status === undefined ? html : saved.html,
    status: numberOf(values.status) ?? saved.status,
    headers: [...(values.header ?? []).map(headerOf), ...saved.headers],
    url: values.url ?? saved.url,
    minConfidence: numberOf(values["min-confidence"]),
  });
  console.log(values.json ? JSON.stringify(detection) : describe(detection));
  return 0;
}
