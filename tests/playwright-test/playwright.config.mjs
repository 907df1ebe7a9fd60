// Run by tests/js/gate-page-runner.test.mjs, which serves the site and reads the report.
import { args, shellPath } from "../support/browser.mjs";

export default {
  reporter: "./steps-reporter.mjs",
  outputDir: "../../build/playwright-test",
  timeout: 120_000,
  // An installed package is not compiled again either.
  build: { external: ["**/dist/**"] },
  use: { baseURL: process.env.SITE_URL, launchOptions: { executablePath: shellPath, args } },
};
