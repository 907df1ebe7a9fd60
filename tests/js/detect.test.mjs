// detect, detectResponse and the detect command. The rules themselves are tested in src/detect/tests.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { createGate, detect, detectResponse } from "captcha-gate";
import { noSavedPages, savedPages } from "../support/saved-pages.mjs";
import { serve } from "../support/server.mjs";
import { METER } from "../support/terminal.mjs";
import { withFakeTime } from "../support/timeline.mjs";

const WALL = '<title>Wait</title>\n<div id="px-captcha"></div>\n';
/** A wall only by its Russian wording, so only when decoded rightly. */
const russian = (head = "") => `${head}<h1>Вы не робот?</h1>\n<script src="/check.js"></script>\n`;
const windows1251 = (text) => Uint8Array.from(text, (letter) => letter.charCodeAt(0) - (letter > "\x7f" ? 0x350 : 0));
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const MIB = 2 ** 20;

test("headers come as Headers, pairs or a plain object, in any letter case", () => {
  const forms = [
    new Headers({ "cf-mitigated": "challenge" }),
    new Map([["CF-Mitigated", "Challenge"]]),
    { "CF-MITIGATED": " challenge", "set-cookie": ["a=1", "b=2"], "content-length": 0, etag: undefined },
  ];
  for (const headers of forms) assert.equal(detect({ status: 403, headers }).provider, "cloudflare");
  assert.equal(detect({ headers: { note: "a\ncf-mitigated: challenge" } }).kind, "none");
});

test("rules and minConfidence go in the input or beside it", async () => {
  const html = '<input><div class="acme"></div>';
  const rules = [{ provider: "acme", selectors: [".acme"] }];
  assert.equal(detect({ html }).kind, "none");
  assert.equal(detect({ html, rules }).provider, "acme");
  assert.equal(detect({ html }, { rules, minConfidence: 0.8 }).detected, false);
  assert.equal((await detectResponse(new Response(html), { rules })).provider, "acme");
});

test("wrong input is refused by name", async () => {
  for (const [input, cause] of [
    ["<html>", /must be an object/],
    [{}, /needs html/],
    [new Response(""), /use detectResponse/],
    [{ body: "" }, /unknown option "body"/],
    [{ html: 1 }, /"html" takes/],
    [{ html: "", status: "403" }, /"status" takes/],
    [{ html: "", headers: "a: b" }, /"headers" takes/],
    [{ html: "", headers: ["a", "b"] }, /"headers" takes/],
    [{ html: "", url: 1 }, /"url" takes/],
    [{ html: "", minConfidence: Number.NaN }, /"minConfidence" takes/],
    [{ html: "", rules: {} }, /"rules" takes a list/],
    [{ html: "", rules: [{ provider: "a", selector: "#a" }] }, /rules\[0\]: unknown option "selector"/],
    [{ html: "", rules: [{ provider: "a", frames: "a" }] }, /rules\[0\]: option "frames" takes a list/],
    [{ html: "", rules: [{ provider: 7, frames: ["a"] }] }, /"\[0\].provider" must be a string/],
    [{ html: "", rules: [{ provider: "a", selectors: ["a > b"] }] }, /rules\[0\]: "a > b"/],
  ]) {
    assert.throws(() => detect(input), { name: "TypeError", message: cause });
  }
  await assert.rejects(detectResponse({ html: "" }), /takes a fetch Response/);
  const used = new Response(WALL);
  await used.text();
  await assert.rejects(detectResponse(used), /has been read/);
});

test("an MHTML archive is refused by name, and a page that speaks of one is not", () => {
  const type = 'Content-Type: multipart/related;\r\n\ttype="text/html";\r\n\tboundary="b"\r\n\r\n--b\r\n';
  const archive = `From: <Saved by Blink>\r\nSubject: Wait\r\n a moment\r\nMIME-Version: 1.0\r\n${type}${WALL}`;
  for (const html of [archive, type + WALL, Buffer.from(`\ufeff${archive.replaceAll("\r", "")}`), utf16(archive)]) {
    assert.throws(() => detect({ html }), { name: "TypeError", message: /MHTML/ });
  }
  assert.equal(detect({ html: `<pre>\n${type}</pre>` }).kind, "none");
});

test("Retry-After is read as seconds or a date, ignored if it is junk, and capped at a day", () => {
  const waitFor = (value, more) => detect({ status: 429, headers: { "Retry-After": value, ...more } }).retryAfterMs;
  assert.deepEqual(
    ["0", 7, " 1.2 ", "9".repeat(40)].map((value) => waitFor(value)),
    [0, 7000, 2000, 86_400_000],
  );
  for (const junk of ["", "-5", "soon", "1e3", "NaN", "Thu, 01 Jan 1970 00:00:00 GMT"]) {
    assert.equal(waitFor(junk), undefined, junk);
  }
  const date = "Mon, 05 Jan 2026 10:00:00 GMT";
  assert.equal(waitFor("Mon, 05 Jan 2026 10:02:00 GMT", { date }), 120_000);
  const fromNow = waitFor(new Date(Date.now() + 3_600_000).toUTCString());
  assert.ok(fromNow > 3_000_000 && fromNow <= 3_600_000, String(fromNow));
});

test("lone surrogates and a 10 MB string are only text", () => {
  assert.equal(detect({ html: `\ud800${WALL}${" ".repeat(10 * MIB)}`, url: "\udc00" }).kind, "challenge");
});

test("a page past a limit is marked as partial", () => {
  const isPartial = (html) => detect({ html }).partial ?? false;
  const widgets = (count) => '<div class="h-captcha"></div>'.repeat(count);
  for (const [within, past] of [
    [" ".repeat(4 * MIB), " ".repeat(4 * MIB + 1)],
    ["é".repeat(2 * MIB), `a${"é".repeat(2 * MIB)}`],
    [utf16(" ".repeat(2 * MIB - 1)), utf16(" ".repeat(2 * MIB))],
    ["<div>".repeat(512), "<div>".repeat(513)],
    [widgets(256), widgets(257)],
  ]) {
    assert.deepEqual([isPartial(within), isPartial(past)], [false, true]);
  }
});

test("a body that stalls is judged by what has come, and stays readable", () =>
  withFakeTime(async (clock) => {
    const { readable, writable } = new TransformStream();
    const [response, server] = [new Response(readable), writable.getWriter()];
    server.write(Buffer.from(WALL));
    const detecting = detectResponse(response);
    await clock.tickAsync(10_000);
    const { kind, partial } = await detecting;
    assert.deepEqual([kind, partial], ["challenge", true]);
    server.write(Buffer.from("more"));
    server.close();
    assert.equal(await response.text(), `${WALL}more`);
  }));

test("a fetched response is judged, and stays readable", async (t) => {
  const { url, close } = await serve((_, response) =>
    response.writeHead(403, { "content-type": "text/html" }).end(WALL),
  );
  t.after(close);
  const response = await fetch(url);
  const { kind, provider, evidence } = await detectResponse(response);
  assert.deepEqual([kind, provider, evidence.urlHits], ["challenge", "perimeterx", ["general:status"]]);
  assert.equal(await response.text(), WALL);
});

test("a body is decoded in the charset that it declares", async () => {
  const kindOf = async (body, type) =>
    (await detectResponse(new Response(body, { headers: { "content-type": type } }))).kind;
  assert.equal(await kindOf(windows1251(russian()), "text/html"), "none");
  assert.equal(await kindOf(windows1251(russian()), 'text/html; Charset="Windows-1251"'), "challenge");
  assert.equal(
    await kindOf(windows1251(russian("<META CHARSET=cp1251>")), "text/html; charset=unheard-of"),
    "challenge",
  );
  assert.equal(await kindOf(russian("<!-- <meta charset=koi8-r> -->"), "text/html"), "challenge");
  assert.equal(await kindOf(utf16(russian()), "text/html; charset=utf-8"), "challenge");
  assert.equal(await kindOf(russian('<meta charset="utf-16">'), "text/html"), "challenge");
});

test("it reads 4 MiB of an endless page, and nothing of an image or a download", async () => {
  async function pulledFrom(headers) {
    let pulled = 0;
    const pull = (stream) => {
      pulled += MIB / 4;
      stream.enqueue(new Uint8Array(MIB / 4).fill(32));
    };
    await detectResponse(new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), { headers }));
    return pulled;
  }
  const page = await pulledFrom({ "content-type": "text/html" });
  assert.ok(page >= 4 * MIB && page <= 5 * MIB, String(page));
  assert.equal(await pulledFrom({ "content-type": "image/png" }), 0);
  assert.equal(await pulledFrom({ "content-type": "text/event-stream" }), 0);
  assert.equal(await pulledFrom({ "content-type": "text/html", "content-disposition": "attachment" }), 0);
});

const command = (args, input) =>
  spawnSync(process.execPath, [join(import.meta.dirname, "../../dist/cli/main.js"), "detect", ...args], {
    input,
    encoding: "utf8",
  });

test("the command takes the status and the headers from what curl prints, in a terminal too", () => {
  const [head, body] = ["HTTP/1.1 429 Too Many\r\nretry-after: 7\r\n\r\n", "<p>Slow down</p>"];
  const expected = detect({ html: body, status: 429, headers: { "retry-after": "7" } });
  assert.equal(expected.retryAfterMs, 7000);
  assert.match(command([], '{"log": {"entries": [{"req').stderr, /HAR file is cut short/);
  for (const printed of [
    head + body,
    head.replaceAll("\n", "") + body,
    `$ curl -i shop.test\n${METER}${head}${body}\nada@host:~$ `,
  ]) {
    assert.deepEqual(JSON.parse(command(["--json"], printed).stdout), expected);
  }
});

test("the command gives one answer for a page however it was saved", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "captcha-gate-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const expected = detect({ html: russian() });
  assert.equal(expected.kind, "challenge");
  for (const saved of [
    `\ufeff${russian().replaceAll("\n", "\r\n").toUpperCase()}`,
    utf16(russian()),
    utf16(russian()).swap16(),
    windows1251(russian('<meta http-equiv="Content-Type" content="text/html; charset=windows-1251">')),
  ]) {
    const file = join(folder, "page.html");
    writeFileSync(file, saved);
    assert.deepEqual(JSON.parse(command([file, "--json"]).stdout), expected);
  }
});

test("the command reads a letter and its accent alike as one character or two", () => {
  const page = "<p>Trop de requêtes.</p>";
  const expected = detect({ html: page });
  assert.equal(expected.kind, "blocked");
  assert.deepEqual(JSON.parse(command(["--json"], page.normalize("NFD")).stdout), expected);
});

test("the command reads standard input, and names what is wrong", () => {
  assert.match(
    command([], WALL).stdout,
    /^kind +challenge .*\nprovider +perimeterx\nconfidence +0.7\nevidence +perimeterx:#px-captcha/,
  );
  assert.match(command(["-", "--status", "403", "--header", "X-DD-B: 1"], "").stdout, /datadome/);
  for (const [args, cause] of [
    [["missing.html"], /no such file.*missing.html/],
    [[], /empty/],
    [["--status", "high"], /"status" takes/],
    [["https://example.test/"], /saved page/],
  ]) {
    const { status, stderr } = command(args, "");
    assert.deepEqual([status, cause.test(stderr)], [2, true], stderr);
  }
});

test("the adapters' built-in plan is the one that the gate gives", async () => {
  const module = readFileSync(new URL("../../pkg-template/generated/builtInPlan.ts", import.meta.url), "utf8");
  let given;
  const probe = (_, plan) => {
    given = plan;
    return { probe: 1 };
  };
  const gate = createGate({ page: { probe } });
  await gate.check();
  gate.close();
  assert.match(given, /px-captcha/);
  assert.ok(module.includes(JSON.stringify(given)), "run `cargo test --lib` to write builtInPlan.ts");
});

test("saved pages get their kind, and vendors' walls their provider", { skip: noSavedPages }, () => {
  const pages = savedPages().map((page) => ({ ...page, found: detect(page.input) }));
  // A site's own wall is labelled with the site's name, which is no provider's.
  const vendors = new Set(pages.map(({ found }) => found.provider).filter(Boolean));
  // The labels don't always tell a background script from none, and neither holds an agent up.
  const merged = (kind) => (kind === "passive" ? "none" : kind);
  const wrong = pages.filter(({ kind, provider, found }) => {
    // A site may word a vendor's refusal itself, and leave no mark of the vendor.
    const isUnmarked = kind === "blocked" && found.provider === undefined;
    const hasVendor = found.detected && vendors.has(provider) && !isUnmarked;
    return merged(found.kind) !== merged(kind) || (hasVendor && found.provider !== provider);
  });
  assert.deepEqual(
    wrong.map(({ file, found }) => `${file}: ${found.kind}, ${found.provider}`),
    [],
  );
});
