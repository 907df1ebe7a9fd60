import { detect } from "captcha-gate";
import { decodeText } from "../../pkg-template/detect/decode.js";
import {
  type PastedResponse,
  readHeaders,
  readPage,
  readSavedPage,
} from "../../pkg-template/detect/pasted-response.js";
import { detectionView } from "./detection-view.js";
import { byId, el, errorNotice } from "./dom.js";
import { examplePages } from "./example-pages.js";
import { onChosenFiles } from "./files.js";
import { count, listed } from "./format.js";

const MAX_FILE_MB = 32;

const field = (id: string) => byId<HTMLInputElement>(id);
const [html, status, url, headers] = [field("html"), field("status"), field("url"), field("headers")];
const threshold = field("threshold");
/** Fields that an example or a file filled in. They belong to its page, and are emptied when the HTML changes. */
const filledIn = new Set<HTMLInputElement>();

function fill(page: { html: string; status?: number; headers?: string; url?: string }): void {
  html.value = page.html;
  status.value = String(page.status ?? "");
  headers.value = page.headers ?? "";
  url.value = page.url ?? "";
  for (const each of [status, headers, url]) filledIn.add(each);
  update();
}

function typedStatus(): number | undefined {
  if (!status.validity.valid) throw new Error("The status must be a whole number from 100 to 599.");
  return status.value ? status.valueAsNumber : undefined;
}

/** A status line or an address in the pasted text wins over its field. */
function readFields(): PastedResponse {
  const [page, head] = [readPage(html.value), readHeaders(headers.value)];
  return {
    html: page.html ?? head.html ?? "",
    status: page.status ?? head.status ?? typedStatus(),
    url: page.url ?? head.url ?? (url.value.trim() || undefined),
    headers: [...page.headers, ...head.headers],
  };
}

function whatWasRead(response: PastedResponse): HTMLElement {
  const parts = listed(
    ", ",
    response.status ? `status ${response.status}` : "no status",
    count(response.headers.length, "header"),
    response.url && "a URL",
    `${count(response.html?.length ?? 0, "character")} of HTML`,
  );
  return el("p", { className: "muted read" }, `Judged on: ${parts}.`);
}

function update(): void {
  const minConfidence = threshold.valueAsNumber;
  byId("threshold-value").textContent = minConfidence.toFixed(2);
  try {
    const response = readFields();
    const detection = detect(response, { minConfidence });
    byId("detection").replaceChildren(...detectionView(detection, minConfidence), whatWasRead(response));
  } catch (error) {
    byId("detection").replaceChildren(errorNotice(error));
  }
}

async function readFile(file: File): Promise<PastedResponse> {
  if (file.size > MAX_FILE_MB * 2 ** 20) throw new Error(`The detector opens files of up to ${MAX_FILE_MB} MB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) throw new Error(`${file.name} is compressed. Unpack it first.`);
  if (decodeText(bytes).includes("\0")) throw new Error(`${file.name} is not a text file.`);
  return readSavedPage(bytes);
}

export async function openPage(file: File): Promise<void> {
  try {
    const response = await readFile(file);
    const lines = response.headers.map(([name, value]) => `${name}: ${value.replaceAll("\n", " ")}`);
    fill({ ...response, html: response.html ?? "", headers: lines.join("\n") });
  } catch (error) {
    byId("detection").replaceChildren(errorNotice(error));
  }
}

export function startDetector(): void {
  const buttons = examplePages.map((page) => el("button", { type: "button", onclick: () => fill(page) }, page.name));
  byId("pages").append(...buttons);
  byId("response").addEventListener("input", ({ target }) => {
    if (target === html) {
      for (const each of filledIn) each.value = "";
      filledIn.clear();
    }
    filledIn.delete(target as HTMLInputElement);
    update();
  });
  byId("response").addEventListener("submit", (event) => event.preventDefault());
  onChosenFiles(field("page-file"), ([file]) => openPage(file));
  buttons[0]?.click();
}
