// What the live probe sees on small pages, in Chromium. Vendors' frames are stand-ins.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { createGate } from "captcha-gate";
import { playwrightPage } from "captcha-gate/playwright";
import { launchPlaywright } from "../support/browser.mjs";
import { isWall, noSavedPages, savedPages, showOffline } from "../support/saved-pages.mjs";
import { factsOf, judge } from "../support/sighting.mjs";

let browser;
let page;
let current = "";
before(async () => {
  browser = await launchPlaywright();
  page = await browser.newPage();
  await page.route("**/*", (route) => {
    const body = route.request().url() === "https://shop.test/" ? current : "<p>Frame";
    return route.fulfill({ contentType: "text/html; charset=utf-8", body: `<!doctype html>${body}` });
  });
});
after(() => browser.close());

async function show(html) {
  current = html;
  await page.goto("https://shop.test/");
  return playwrightPage(page);
}

const TOKEN = "03AFcWeA7tokenTOKENtokenTOKEN";
const ARTICLE = "<p>A river runs from the hills to the sea.</p>".repeat(150);
const form = (inside) => `<form><input name="email">${inside}</form>`;
const frame = (src, style = "") => `<iframe src="${src}" width="304" height="78" style="${style}"></iframe>`;
const styled = (style, inside) => `<div style="${style}">${inside}</div>`;
const anchor = (size) => frame(`https://www.google.com/recaptcha/api2/anchor?k=1&size=${size}`);
const field = (token, name = "g-recaptcha-response") => `<textarea hidden name="${name}">${token}</textarea>`;
const recaptcha = (token = "") =>
  `<div class="g-recaptcha" data-sitekey="k"><div>${anchor("normal")}</div>${field(token)}</div>`;
const badge = (token) =>
  `<div class="grecaptcha-badge" style="position:fixed;bottom:0">${anchor("invisible")}${field(token)}</div>`;
const hcaptcha = (token) =>
  `<div class="h-captcha">${frame("https://newassets.hcaptcha.com/hcaptcha.html#frame=checkbox")}${field(token)}${field(token, "h-captcha-response")}</div>`;
const PUZZLE = frame("https://www.google.com/recaptcha/api2/bframe?k=1");
const ARKOSE = frame("https://client-api.arkoselabs.com/v2/enforcement.html");
const BOX = "width:300px;height:80px";
const shadow = (mode, inside) => `<template shadowrootmode="${mode}">${inside}</template>`;
const turnstile = (token, style) =>
  `<div><div>${shadow("closed", frame("https://challenges.cloudflare.com/cdn-cgi/turnstile", style))}
    <input type="hidden" name="cf-turnstile-response" value="${token}"></div></div>`;
const overlay = (inside) => styled("position:fixed;inset:0;background:white", inside);

// biome-ignore format: one case a line
const CASES = [
  ["a checkbox in a form", form(recaptcha()), "widget", ["recaptcha"]],
  ["a checkbox with its token", form(recaptcha(TOKEN)), "widget", ["recaptcha solved"]],
  ["a comment form below the fold", ARTICLE + form(recaptcha()), "widget", ["recaptcha out of view"]],
  ["a form scrolled out of a panel", styled("height:99px;overflow:auto", ARTICLE + form(recaptcha())), "widget", ["recaptcha out of view"]],
  ["a widget that is not displayed", form(styled("display:none", recaptcha())), "passive", []],
  ["a transparent widget", form(styled("opacity:0", recaptcha())), "passive", []],
  ["a widget parked off the screen", form(styled("position:absolute;left:-9999px", recaptcha())), "passive", []],
  ["a widget in a collapsed section", form(styled("height:0;overflow:hidden", recaptcha())), "passive", []],
  ["a widget in a closed drawer", styled("position:fixed;left:100vw", form(recaptcha())), "passive", []],
  ["the v3 badge and a button with a site key", form('<button class="g-recaptcha" data-sitekey="k">Go</button>') + badge(""), "passive", []],
  ["an idle invisible widget", form(`<div class="g-recaptcha" data-size="invisible">${badge("")}</div>`) + styled("visibility:hidden", PUZZLE), "passive", []],
  ["an invisible widget's open puzzle", ARTICLE + badge("") + styled("position:fixed;top:0", PUZZLE), "challenge", ["recaptcha"]],
  ["an open puzzle outranks a token", form(recaptcha(TOKEN)) + PUZZLE, "challenge", ["recaptcha"]],
  ["hCaptcha's open puzzle", form(hcaptcha("")) + frame("https://newassets.hcaptcha.com/hcaptcha.html#frame=challenge"), "challenge", ["hcaptcha"]],
  ["a sibling's token clears nothing", form(recaptcha(TOKEN) + recaptcha()), "widget", ["recaptcha solved", "recaptcha"]],
  ["nor when the widgets have no containers", form(anchor("normal") + field("") + anchor("normal") + field(TOKEN)), "widget", ["recaptcha", "recaptcha solved"]],
  ["nor does the badge's token", form(anchor("normal")) + badge(TOKEN), "widget", ["recaptcha"]],
  ["nor does hCaptcha's under reCAPTCHA's name", form(hcaptcha(TOKEN) + anchor("normal")), "widget", ["hcaptcha solved", "recaptcha"]],
  ["nor does a site's own copy of a token", form(`<input type="hidden" name="g-recaptcha-response" value="${TOKEN}">${recaptcha()}`), "widget", ["recaptcha"]],
  ["Turnstile in a closed shadow root", form(turnstile("")), "widget", ["turnstile"]],
  ["Turnstile with its token", form(turnstile(TOKEN)), "widget", ["turnstile solved"]],
  ["invisible Turnstile", form(turnstile("", "width:0;height:0")), "passive", []],
  ["Turnstile in reCAPTCHA's container", form(`<div class="g-recaptcha" data-sitekey="k">${turnstile("")}</div>`), "widget", ["turnstile"]],
  ["a widget in nested open shadow roots", form(`<div>${shadow("open", `<div>${shadow("open", recaptcha(TOKEN))}</div>`)}</div>`), "widget", ["recaptcha solved"]],
  ["a press-and-hold over an article", `${ARTICLE}<div id="px-captcha" style="position:fixed;top:0;${BOX}"></div>`, "challenge", ["perimeterx"]],
  ["a press-and-hold that has gone", `${ARTICLE}<div id="px-captcha" hidden></div>`, "none", []],
  ["GeeTest's open puzzle", form(`<div class="geetest_captcha"><div class="geetest_box" style="${BOX}"></div></div>`), "challenge", ["geetest"]],
  ["GeeTest's button", form(`<div class="geetest_holder" style="${BOX}"><input type="hidden" name="geetest_validate"></div>`), "widget", ["geetest"]],
  ["GeeTest's success", form(`<div class="geetest_captcha geetest_lock_success"><div class="geetest_holder" style="${BOX}"></div></div>`), "widget", ["geetest solved"]],
  ["Arkose, whose field is filled before the solve", form(`<div id="FunCaptcha">${ARKOSE}<input type="hidden" name="fc-token" value="${TOKEN}"></div>`), "widget", ["arkose"]],
  ["Arkose at rest", form(styled("visibility:hidden", ARKOSE)), "passive", []],
  ["a captcha that covers an article", ARTICLE + overlay(recaptcha()), "challenge", ["recaptcha"]],
  ["a sign-in dialog that covers an article", ARTICLE + overlay(form(recaptcha())), "widget", ["recaptcha"]],
  ["a wall in a language with no phrases", `<p>Ili kuendelea kwenye tovuti hii, tafadhali kamilisha hatua iliyo hapa chini.</p>${recaptcha()}`, "challenge", ["recaptcha"]],
  ["a wall that holds its success text, hidden", "<p hidden>Verification successful</p><p>Un instant<script>window._cf_chl_opt={}</script>", "challenge", []],
  ["a wall headed as a refusal", `<div id="cf-error-details"><h1>You have been blocked</h1><form action="/?__cf_chl_captcha_tk__=1">${hcaptcha("")}</form></div>`, "challenge", ["hcaptcha"]],
  ["a refusal", '<div id="cf-error-details"><h1>You have been blocked</h1></div>', "blocked", []],
  ["a vendor's script on a healthy page", `${ARTICLE}<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>`, "passive", []],
  ["an app shell", '<div id="root">Loading</div><script src="/app.js"></script>', "none", []],
  ["a page whose old library replaces built-ins", `${form(recaptcha())}<script>Array.from=()=>[];Array.prototype.toJSON=()=>"x"</script>`, "widget", ["recaptcha"]],
  ["a form whose controls shadow its properties", `<img name="body">${form(`<input name="children"><input name="id"><input name="action">${recaptcha()}`)}`, "widget", ["recaptcha"]],
];

for (const [name, html, kind, widgets] of CASES) {
  test(name, async () => {
    const seen = judge(await factsOf(await show(html)));
    assert.deepEqual({ kind: seen.kind, widgets: seen.widgets }, { kind, widgets });
  });
}

test("an empty page is no wall, and no evidence that one has gone", async () => {
  const { kind, unsettled } = judge(await factsOf(await show('<div id="root"></div>')));
  assert.deepEqual([kind, unsettled], ["none", true]);
  assert.equal(judge(await factsOf(await show("<p>Welcome"))).unsettled, false);
  await page.route("https://down.test/", (route) => route.abort());
  const failed = page.waitForEvent("load");
  await page.goto("https://down.test/").catch(() => failed);
  assert.equal(judge(await factsOf(playwrightPage(page))).unsettled, true);
});

test("a page with more marks than the limit is not taken as fully read", async () => {
  const report = await factsOf(await show(form(field("").repeat(300) + anchor("normal"))));
  const { widgets, unsettled } = judge(report);
  assert.deepEqual([report.marks.length, widgets, unsettled], [256, ["recaptcha"], true]);
});

test("a page with more frames than the limit is counted as partly unread", async () => {
  const gate = createGate({
    page: await show(`<p>Welcome${'<iframe srcdoc="Frame"></iframe>'.repeat(201)}`),
    probeTimeoutMs: 60_000,
  });
  await gate.check();
  gate.close();
  assert.equal(gate.stats().partialProbes, 1);
});

test("the probe reports no token and changes nothing", async () => {
  const adapter = await show(form(recaptcha(TOKEN) + turnstile(TOKEN)));
  const state = () => page.evaluate(() => [document.documentElement.outerHTML, Object.getOwnPropertyNames(window)]);
  const before = await state();
  assert.doesNotMatch(JSON.stringify(await factsOf(adapter)), /tokenTOKEN/);
  assert.deepEqual(await state(), before);
});

test("a token expires while the widget still holds it, and a new one counts", async (t) => {
  const rules = [{ provider: "acme", selectors: [".acme"], tokenField: "[name=acme]", tokenLifetimeMs: 60_000 }];
  const adapter = await show(form(`<div class="acme" style="${BOX}">${field(TOKEN, "acme")}</div>`));
  const gate = createGate({ page: adapter, rules, probeTimeoutMs: 600_000 });
  t.after(() => gate.close());
  assert.equal((await gate.check()).page, "clear");
  const now = performance.now.bind(performance);
  t.mock.method(performance, "now", () => now() + 61_000);
  assert.equal((await gate.check()).page, "not_clear");
  await page.evaluate(() => {
    document.querySelector("[name=acme]").value += "2";
  });
  assert.equal((await gate.check()).page, "clear");
});

test("minConfidence works in both directions on a live page", async () => {
  const container = await factsOf(await show(`<input><div class="g-recaptcha" style="${BOX}"></div>`));
  assert.deepEqual([judge(container).kind, judge(container, { minConfidence: 0.5 }).kind], ["none", "widget"]);
  const lone = await factsOf(await show(`<input>${anchor("normal")}`));
  assert.deepEqual([judge(lone).widgets, judge(lone, { minConfidence: 0.8 }).widgets], [["recaptcha"], []]);
});

test("a site's search box does not turn its wall into a form, whatever it is named", async () => {
  for (const named of ['name="search_query"', 'name="wd"', 'id="keywords"']) {
    const wall = `<form><input ${named}></form><p>Sorry to interrupt.<form action="/captcha">${recaptcha("")}</form>`;
    assert.equal(judge(await factsOf(await show(wall))).kind, "challenge", named);
  }
});

test("saved walls are walls when rendered", { skip: noSavedPages }, async () => {
  const offline = await browser.newPage({ javaScriptEnabled: false });
  const missed = [];
  for (const { file, input } of savedPages().filter(({ kind }) => isWall(kind))) {
    // A page that refreshes at once would be read as the browser's error page.
    await showOffline(offline, input.html.replace(/(http-equiv="refresh" content=")\d+/i, "$1600"));
    if (!isWall(judge(await factsOf(playwrightPage(offline))).kind)) missed.push(file);
  }
  // Two of them draw their captcha only by script.
  assert.ok(missed.length <= 2, missed.join(", "));
});
