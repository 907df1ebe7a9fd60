// The README's first example, as a newcomer would run it, with only its address and its fields changed.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { args, launchPlaywright, shellPath } from "../support/browser.mjs";
import { closing } from "../support/desk.mjs";
import { root, tempFolder } from "../support/mcp-client.mjs";
import { openPhone } from "../support/phone.mjs";
import { openFront } from "./front.mjs";
import { DJANGO_SIGN_UP } from "./jobs.mjs";
import { startDjango } from "./servers.mjs";

const FIELDS = DJANGO_SIGN_UP.fields("ada");

function exampleFor(address) {
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(join(root, "README.md"), "utf8"));
  const fills = Object.entries(FIELDS).map(([field, text]) => `await page.locator("${field}").fill("${text}");\n`);
  const changes = [
    [/(?<=page\.goto\(")[^"]+/, address],
    [/(await page\..*\.fill\(.*\n)+/, fills.join("")],
    [/(?<=getByRole\("button", \{ name: ")[^"]+/, "Sign up"],
    [/(?<=console\.log\(await page\.locator\(")[^"]+/, "h1"],
  ];
  return changes.reduce((code, [part, text]) => {
    assert.match(code, part, "the example has changed its shape");
    return code.replace(part, text);
  }, example);
}

/** Runs `code` in a project that has this package, Playwright, and a browser that can reach only loopback. */
function runInProject(t, code) {
  const folder = tempFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/captcha-gate"));
  symlinkSync(join(root, "node_modules/playwright-core"), join(folder, "node_modules/playwright"));
  const browser = join(folder, "browser");
  writeFileSync(browser, `#!/bin/sh\nexec '${[shellPath, ...args].join("' '")}' "$@"\n`, { mode: 0o755 });
  writeFileSync(join(folder, "example.mjs"), code);
  const child = spawn(process.execPath, ["example.mjs"], {
    cwd: folder,
    env: { ...process.env, CHROME_PATH: browser },
  });
  t.after(() => child.kill());
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (chunk) => {
      printed[stream] += chunk;
    });
  }
  async function link() {
    while (!/\/view#\S+\s/.test(printed.stderr)) await once(child.stderr, "data");
    return /\S+\/view#\S+/.exec(printed.stderr)[0];
  }
  return { printed, link, exited: once(child, "close") };
}

/** Where the answer box is, on the first form and on one that came back. A person would see it in the picture. */
async function placesOfBox(browser, app) {
  const page = await browser.newPage();
  await page.goto(`${app.url}/signup/`);
  const box = page.locator(DJANGO_SIGN_UP.box);
  const first = await box.boundingBox();
  for (const [field, text] of Object.entries(FIELDS)) await page.fill(field, text);
  await box.fill("wrong");
  await Promise.all([page.waitForNavigation(), box.press("Enter")]);
  const second = await box.boundingBox();
  await page.close();
  return [first, second];
}

const TITLE =
  "the README's example signs up on Django, while the person at the desk is wrong once and then presses Enter";

test(TITLE, { timeout: 150_000 }, async (t) => {
  const [app, browser] = await Promise.all([closing(t, startDjango()), closing(t, launchPlaywright())]);
  const front = await closing(t, openFront(app));
  const [firstBox, secondBox] = await placesOfBox(browser, app);
  const phone = await openPhone(browser);
  const { printed, link, exited } = runInProject(t, exampleFor(`${front.url}/signup/`));

  async function person() {
    await phone.takeOver(await link());
    await phone.openKeyboardAt(firstBox);
    await phone.page.keyboard.type("wrong");
    await phone.button("Done").tap();
    await front.logged(1);
    await phone.sees(/attempt 2|2 of 3|try again|another try/i);
    await phone.openKeyboardAt(secondBox);
    const [answer] = await app.column("select response from captcha_captchastore order by id desc limit 1");
    await phone.page.keyboard.type(answer);
    await phone.page.keyboard.press("Enter");
    return exited;
  }

  const [code] = await Promise.race([exited, person()]);
  const result = { code, stdout: printed.stdout, log: front.log, notices: printed.stderr.match(/needs you/g)?.length };
  const right = { code: 0, stdout: "Welcome, ada\n", log: ["POST 200", "POST 302"], notices: 1 };
  assert.deepEqual(result, right, `${JSON.stringify(result)}\n${printed.stderr}`);
  assert.deepEqual(await DJANGO_SIGN_UP.stored(app, "ada"), [DJANGO_SIGN_UP.row]);
});
