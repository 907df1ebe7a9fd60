import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root } from "../shell.mjs";

/** Builds the playground, from dist/, into `folder`. Any static host can serve the result. */
export async function buildWww(folder) {
  const { build } = await import("esbuild");
  const trace = execFileSync(process.execPath, [join(root, "www/record-example.mjs")], { encoding: "utf8" });
  rmSync(folder, { recursive: true, force: true });
  await build({
    absWorkingDir: join(root, "www"),
    entryPoints: ["src/main.ts", "src/form.ts", "src/frame-probe.ts", "styles/main.css", "styles/form.css"],
    entryNames: "[name]",
    outdir: folder,
    bundle: true,
    // Browsers have their own tables of encodings.
    alias: { "@exodus/bytes/encoding.js": "@exodus/bytes/encoding-lite.js" },
    minify: true,
    format: "esm",
    define: { EXAMPLE_TRACE: JSON.stringify(trace) },
  });
  for (const name of readdirSync(join(root, "www")).filter((file) => /\.(html|svg)$/.test(file))) {
    copyFileSync(join(root, "www", name), join(folder, name));
  }
  copyFileSync(join(root, "node_modules/altcha/LICENSE.txt"), join(folder, "altcha-license.txt"));
}
