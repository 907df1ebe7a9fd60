// Real pages, labelled by a model. They belong to their sites, so they are kept beside the checkout and not in it.
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

const beside = ["pages", "more-pages"].map((name) => resolve(import.meta.dirname, "../../../shared", name));
const folders = process.env.CAPTCHA_GATE_PAGES?.split(delimiter) ?? beside;
const manifestOf = (folder) => join(folder, "manifest.jsonl");
const missing = folders.find((folder) => !existsSync(manifestOf(folder)));

/** Why they cannot be used, or false. */
export const noSavedPages =
  missing !== undefined && `no saved pages in ${missing}; set CAPTCHA_GATE_PAGES to their folders`;

/** Each is `{ file, kind, provider, input }`, where `input` is what `detect` takes. */
export const savedPages = () => folders.flatMap(pagesIn);

function pagesIn(folder) {
  return readFileSync(manifestOf(folder), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .map(({ file, label, provider, status, url }) => ({
      file,
      kind: label === "clean" ? "none" : label,
      provider: provider ?? undefined,
      input: { html: readFileSync(join(folder, file), "utf8"), status: status ?? undefined, url: url ?? undefined },
    }));
}

export const isWall = (kind) => kind === "challenge" || kind === "blocked";

/** Shows markup in a Playwright page. Every request that it makes is refused. */
export async function showOffline(page, html) {
  const url = "http://127.0.0.1/saved";
  await page.unrouteAll();
  await page.route("**/*", (route) =>
    route.request().url() === url
      ? route.fulfill({ contentType: "text/html; charset=utf-8", body: html })
      : route.abort(),
  );
  await page.goto(url);
}
