// `npm run picture` draws the picture of docs/replay.md: the trace viewer's example, as the playground shows it.
import { resolve } from "node:path";
import { launchPlaywright } from "../tests/support/browser.mjs";
import { buildWww } from "./build/www.mjs";
import { serveFolder } from "./static-server.mjs";

const PICTURE = "docs/images/lanes.png";
const folder = resolve("build/www");

await buildWww(folder);
const site = await serveFolder(folder);
const browser = await launchPlaywright();
try {
  const page = await browser.newPage({ viewport: { width: 980, height: 1200 }, deviceScaleFactor: 2 });
  await page.goto(`${site.url}/#trace`);
  await page.getByRole("button", { name: "Open an example" }).click();
  await page.locator("#trace-run .bar").first().waitFor();
  await page.evaluate(() => {
    document.body.style.background = "none";
    document.querySelector("#trace-run .zoom").remove();
  });
  await page.locator("#trace-run .card").screenshot({ path: PICTURE, omitBackground: true });
  console.log(`Wrote ${PICTURE}`);
} finally {
  await browser.close();
  await site.close();
}
