// A marked secret goes into every place that a page, a vendor or a user controls, and must come out nowhere.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { text } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { createGate, externalResolver, humanHandoff, urlNotifier } from "captcha-gate";
import { otelSpans } from "captcha-gate/otel";
import { gatePage, playwrightPage } from "captcha-gate/playwright";
import { replay } from "captcha-gate/replay";
import { launchPlaywright } from "../support/browser.mjs";
import { serve } from "../support/server.mjs";
import { secretOf } from "../support/webhook.mjs";

const ROUNDS = Number(process.env.ROUNDS ?? 60);

/** Each kind that the gate must know by its looks. Every form of it has `mark` in it. */
const KINDS = [
  (bytes) => ({ mark: bytes.toString("hex", 0, 16) }),
  (bytes) => ({ mark: bytes.toString("base64url", 0, 24) }),
  (bytes) => ({ mark: bytes.toString("hex", 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-") }),
  () => ({ mark: "lovelace", secret: "ada.lovelace@mail.test" }),
];

function secretFor(round) {
  const { mark, secret = mark } = KINDS[round % KINDS.length](createHash("sha256").update(String(round)).digest());
  return { mark, secret: round % 3 ? secret : encodeURIComponent(secret) };
}

const pathWith = (s) => `/u/${s}/reset-password/${s}.html;jsessionid=${s}?token=${s}&${s}#/${s}`;

const posted = [];
const endpoint = await serve(async (request, response) => {
  posted.push({ ...request.headers, authorization: undefined, body: await text(request) });
  response.writeHead(request.url.startsWith("/down") ? 400 : 200).end(request.url);
});
after(endpoint.close);

let browser;
before(async () => {
  browser = await launchPlaywright();
});
after(() => browser.close());

/** A gate's options that keep all that leaves it. `finish` is the last handler in a chain of every kind. */
function watched(secret, finish) {
  const out = { notices: [], trace: [], snapshots: [], verdicts: [], errors: [] };
  const exporter = new InMemorySpanExporter();
  const spans = otelSpans(
    new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer(""),
  );
  const delivery = { headers: { authorization: secret }, maxAttempts: 1 };
  const post = urlNotifier(`${endpoint.url}/${secret}`, delivery);
  const notify = (notice) => out.notices.push(notice) && post(notice);
  const declining = (handler) => async (context) => {
    await handler(context);
    out.snapshots.push(gate.snapshot());
    context.decline();
  };
  const handler = [
    declining(humanHandoff({ notify })),
    declining(externalResolver(`${endpoint.url}/?key=${secret}`, { secret: secretOf("test"), ...delivery })),
    externalResolver(`${endpoint.url}/down/${secret}`, { secret: secretOf("test"), ...delivery }),
    ({ url }) => Promise.reject(new Error(`No ticket for ${url}: "${secret}" is wrong (${secret}).`)),
    finish,
  ];
  let gate;
  function open(options) {
    gate = createGate({ handler, onTrace: (event) => out.trace.push(event) && spans(event), ...options });
    return gate;
  }

  function assertNoLeak(mark) {
    out.snapshots.push(gate.snapshot());
    gate.close();
    const ended = exporter.getFinishedSpans().map(({ attributes, events, status }) => ({ attributes, events, status }));
    const channels = { ...out, spans: ended, posted: posted.splice(0), stats: [gate.stats()] };
    for (const [name, items] of Object.entries(channels)) {
      assert.ok(items.length > 0, `nothing was seen in ${name}`);
      const all = JSON.stringify(items).toLowerCase();
      const at = all.indexOf(mark.toLowerCase());
      assert.equal(at, -1, `${name}: ${all.slice(Math.max(at - 150, 0), at + 80)}`);
    }
  }
  return { out, open, assertNoLeak };
}

function errorsOfMisuse(s) {
  const misuses = [
    () => createGate({ timeoutMs: s }),
    () => createGate({ allowedHosts: [`https://${s}`] }),
    () => createGate({ restore: { format: "captcha-gate/snapshot", version: 2, savedAt: s, state: s } }),
    () => createGate({ rules: [{ provider: "a", kind: s }] }),
    () => externalResolver(`ftp://${s}`, {}),
    () => externalResolver(endpoint.url, { secret: `${s}!` }),
    () => urlNotifier(`//${s}`),
    () => urlNotifier(endpoint.url, { headers: { authorization: `${s}\n${s}` } }),
  ];
  return misuses.map((misuse) => {
    try {
      misuse();
    } catch (error) {
      return `${error.stack} ${error.cause}`;
    }
    return assert.fail(`${misuse} did not throw`);
  });
}

test("a secret in an address, a report, an event, an option or an error stays inside", async () => {
  for (let round = 0; round < ROUNDS; round++) {
    const { mark, secret: s } = secretFor(round);
    const url = `https://${encodeURIComponent(s)}:${encodeURIComponent(s)}@shop.test${pathWith(s)}`;
    let report = () => Promise.reject(new Error(`Could not read ${url} as ${s}`));
    const { out, open, assertNoLeak } = watched(s, () => {
      if (round % 2) return { action: "abort", message: `Gave up on ${s} at ${url}` };
      report = () => ({ url, document: `next ${s}`, widgets: [] });
    });
    const sink = {};
    const source = { name: "solver", start: (given) => void Object.assign(sink, given) };
    const gate = open({ page: () => report(), sources: [source], graceMs: 1, pollMs: 5 });
    out.verdicts.push(await gate.check());

    report = () => ({ url, document: s, title: s, widgets: [{ provider: "altcha", solved: false, token: s }] });
    sink.health("deaf", new Error(`Lost wss://solver.test/?key=${s} for ${s}`));
    for (const event of [
      { type: "solve_finished", status: "failure", provider: "altcha", token: s, url, error: s },
      { type: "captcha_solve_result", category: "captcha", data: { status: "failure", website_path: url, error: s } },
      { type: s, data: s },
    ]) {
      sink.emit(event);
    }
    out.verdicts.push(await gate.check({ caller: "model" }));
    out.errors.push(...errorsOfMisuse(s));
    assertNoLeak(mark);
  }
});

test("a secret anywhere in a real page, or typed into it, stays inside", async (t) => {
  const s = "hunter";
  const form = `<title>${s}</title><script>console.log("${s}")</script><h1>Hello ${s}</h1><p role="alert">Wrong code ${s}</p>
    <form method="post" id="${s}" action="/invite/${s}?${s}"><label>${s} <input name="${s}" value="${s}"></label>
    <input type="password" name="password"><input type="hidden" name="csrf" value="${s}">
    <div class="h-captcha ${s}" data-sitekey="${s}" style="width:300px;height:80px">
    <iframe title="${s}" src="https://newassets.hcaptcha.com/captcha/v1/${s}#frame=checkbox&${s}"></iframe>
    <textarea name="h-captcha-response" hidden></textarea></div><button>Send ${s}</button></form>`;
  const refusal = `<title>Too many requests ${s}</title><p>Too many requests from ${s}.</p>`;
  const site = await serve(({ method }, response) => {
    const headers = { "content-type": "text/html", "set-cookie": `session=${s}`, server: s, "cf-ray": s };
    response.writeHead(method === "POST" ? 429 : 200, s, headers).end(method === "POST" ? refusal : form);
  });
  t.after(site.close);
  const tab = await browser.newPage();

  // In an error's text, a secret can be known only by its looks.
  const { out, open, assertNoLeak } = watched(secretFor(0).secret, () =>
    tab.locator("textarea").evaluate((field, token) => field.setRangeText(token), s.repeat(9)),
  );
  const gate = open({ page: playwrightPage(tab), graceMs: 50, pollMs: 50, probeTimeoutMs: 60_000 });
  const page = gatePage(tab, gate);
  await page.goto(`${site.url}/reset-password/${s}?token=${s}#${s}`);
  await page.locator("[type=password]").fill(s);
  await page
    .getByRole("button", { name: `Send ${s}` })
    .click()
    .catch((error) => out.errors.push(error.message));
  await tab.getByText("Too many requests").waitFor();
  out.verdicts.push(await gate.check({ caller: "model" }));
  await gate.run(assert.fail).catch((error) => out.errors.push(error.stack));
  assertNoLeak(s);
});

/** A form that its script sends to an address full of `s`. The site quotes all that it got, and refuses the first answer. */
function quotingSite(s) {
  const form = `<h1>Join</h1><form method="post" action="/join/${s}"><input name="${s}" id="name"><textarea name="about"></textarea>
    <input type="password" name="password"><select name="plan"><option>basic<option>${s}</select>
    <p><img src="/captcha/${s}.svg" alt="captcha" width="150" height="50"> <input type="text" name="captcha"></p>
    <p id="news" role="alert"></p><button>Join</button></form>
    <script>document.forms[0].onsubmit = async (event) => {
      event.preventDefault();
      const body = new URLSearchParams(new FormData(event.target));
      news.textContent = await (await fetch("/api/${s}/join?${s}=" + body, { method: "POST", body })).text();
      event.target.captcha.value = "";
    };</script>`;
  const picture = '<svg xmlns="http://www.w3.org/2000/svg" width="150" height="50"/>';
  let answers = 0;
  return serve(async (request, response) => {
    const [type, page] = request.url.endsWith(".svg") ? ["image/svg+xml", picture] : ["text/html", form];
    if (request.method === "GET") return response.writeHead(200, { "content-type": type }).end(page);
    response.end(`${answers++ ? "Thank you" : "The captcha was wrong"}: ${s} ${s.toUpperCase()}`);
  });
}

// An ordinary word can't be masked by its looks, so it must never be kept at all.
for (const s of ["hunter", secretFor(1).secret]) {
  test(`a form's names and values, the site's answers and its requests' addresses stay inside: ${s}`, async (t) => {
    const site = await quotingSite(s);
    t.after(site.close);
    const tab = await browser.newPage();
    const { out, open, assertNoLeak } = watched(secretFor(0).secret, async ({ attempt }) => {
      await tab.locator("[name=captcha]").fill(`${s}${attempt}`);
    });
    const gate = open({ page: playwrightPage(tab), graceMs: 50, pollMs: 50, probeTimeoutMs: 60_000 });
    const page = gatePage(tab, gate);
    await page.goto(site.url);
    for (const field of ["#name", "textarea", "[type=password]"]) await page.locator(field).fill(s);
    await page.locator("select").selectOption(s);
    await page.getByRole("button").click();
    await page
      .getByText(`Nothing like this`)
      .waitFor({ timeout: 1 })
      .catch((error) => out.errors.push(error.stack));
    out.verdicts.push(await gate.check({ caller: "model" }));

    const outcomes = out.trace.filter(({ type }) => type === "form").map(({ data }) => data.outcome);
    assert.deepEqual(outcomes, ["refused", "sent"]);
    assert.ok(out.snapshots.some((snapshot) => JSON.stringify(snapshot).includes('"captchaError":"named"')));
    const { runs, warnings } = replay(out.trace.map((event) => JSON.stringify(event)).join("\n"));
    assert.deepEqual([runs[0].differsAsRecorded, warnings], [false, []]);
    assertNoLeak(s);
  });
}
