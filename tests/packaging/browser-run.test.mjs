// Agents on local workerd, from the packed tarball, with Cloudflare's own drivers and a stand-in for Browser Run.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { openDesk } from "captcha-gate/desk";
import { root } from "../../scripts/shell.mjs";
import { formSite } from "../jobs/site.mjs";
import { altcha, picture } from "../jobs/widgets/index.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { browserRun } from "../support/browser-run.mjs";
import { closing, SECRET, socketTo } from "../support/desk.mjs";
import { openPhone } from "../support/phone.mjs";
import { serve } from "../support/server.mjs";
import { until } from "../support/sources.mjs";
import { openWorkerDesk } from "../support/worker-desk.mjs";
import { buildWorker } from "../support/workerd.mjs";
import { tarballProject } from "./project.mjs";

const ACCEPTED = "contact email=ada@example.test";

let project;
let cloudflare;
let worker;
before(async () => {
  [project, cloudflare] = await Promise.all([tarballProject(), browserRun()]);
  const start = await buildWorker(
    project,
    "edge-agent.mjs",
    `compatibilityDate = "2026-07-01", compatibilityFlags = ["nodejs_compat"],
     bindings = [(name = "BROWSER", service = "browser")]`,
    { outside: { browser: cloudflare.url } },
  );
  worker = await start();
});
after(async () => {
  await Promise.all([worker?.kill(), cloudflare.close()]);
  project.remove();
});

/** Starts a job. `link(n)` waits for its nth notice, and fails if the job ends first. */
async function startJob(t, job) {
  const links = [];
  const phone = await serve(async (request, response) => {
    const { type, liveUrl } = await json(request);
    if (type === "needed") links.push(liveUrl);
    response.end();
  });
  t.after(() => phone.close());
  const body = JSON.stringify({ script: "send", noticeUrl: phone.url, ...job });
  let early;
  const result = fetch(worker.url, { method: "POST", body }).then(async (response) => (early = await response.json()));
  async function link(index = 0) {
    await until(() => links[index] ?? early);
    return links[index] ?? assert.fail(`Nobody was asked, and the job gave ${early}`);
  }
  return { result, link, links };
}

for (const driver of ["Playwright", "Puppeteer"]) {
  describe(`@cloudflare/${driver.toLowerCase()}`, () => {
    test("a script's own errors are the same with and without the gate", async (t) => {
      const { url } = await closing(t, formSite());
      const errors = async (ungated) => (await startJob(t, { driver, url, script: "blunder", ungated })).result;
      const plain = await errors(true);
      assert.match(plain[1], /^TimeoutError/);
      assert.deepEqual(await errors(false), plain);
    });

    test("a form waits for the person in Browser Run's live view, and is sent once", async (t) => {
      const widget = altcha();
      const site = await closing(t, formSite(widget));
      const job = await startJob(t, { driver, url: site.url });
      const person = await cloudflare.visit(await job.link());
      assert.deepEqual(site.log, []);
      await widget.solve(person.page);
      assert.equal(await job.result, "Thank you");
      assert.deepEqual([site.log, job.links.length, person.handoff()], [[ACCEPTED], 1, undefined]);
    });

    test("a wrong answer gets another attempt, and Done sends each", async (t) => {
      const widget = picture({ keyMs: 0 });
      const site = await closing(t, formSite());
      const form = site.form("signup", { widget });
      site.app.post("/again", async (request, response) => {
        if (await widget.accepts(request)) return response.redirect(307, "/signup");
        site.note("wrong answer");
        response.send(`<p role="alert">The captcha is wrong.</p>${page()}`);
      });
      const page = () => form().replace("/signup", "/again").replace("signup-send", "contact-send");
      site.page("/join", "Join", page);
      const job = await startJob(t, { driver, url: `${site.url}/join` });
      const person = await cloudflare.visit(await job.link());
      await person.page.type("[name=captcha]", "wrong");
      person.done();
      await job.link(1);
      await widget.solve(person.page);
      person.done();
      assert.equal(await job.result, "Thank you");
      assert.deepEqual(site.log, ["wrong answer", "signup email=ada@example.test"]);
    });

    test("a vendor's frame in a closed shadow root is seen, and Failed blocks the script", async (t) => {
      const site = await closing(t, formSite());
      const frame = `<iframe src="${site.url.replace("127.0.0.1", "localhost")}/recaptcha/api2/anchor" width="304" height="78">`;
      const widget = `<div id="host"></div><script>host.attachShadow({ mode: "closed" }).innerHTML = '${frame}'</script>`;
      site.page("/recaptcha/api2/anchor", "Tick");
      site.page("/shadow", "Contact us", site.form("contact", { afterWidget: widget }));
      const job = await startJob(t, { driver, url: `${site.url}/shadow` });
      (await cloudflare.visit(await job.link())).failed();
      assert.deepEqual([await job.result, site.log], ["captcha_declined", []]);
    });

    test("connectDesk streams the tab from the Worker, and relays the person's touch", async (t) => {
      const site = await closing(t, formSite(altcha()));
      const desk = await closing(t, openDesk({ secret: SECRET }));
      const url = `http://127.0.0.1:${desk.port}`;
      const refused = await startJob(t, { driver, desk: { url, secret: "another-secret" } });
      assert.equal(await refused.result, "Error: connectDesk: the desk refused the secret");

      const job = await startJob(t, { driver, url: site.url, desk: { url, secret: SECRET } });
      const viewer = socketTo(await job.link());
      await viewer.takeOver();
      await until(() => viewer.frames.length > 0);
      assert.equal(viewer.frames[0].toString("hex", 0, 2), "ffd8");
      const page = await (await cloudflare.chromium.waitForTarget((tab) => tab.url().startsWith(site.url))).page();
      const { x, y } = await (await page.$("altcha-widget input[type=checkbox]")).clickablePoint();
      for (const phase of ["down", "up"])
        viewer.send({ type: "input", input: { kind: "pointer", phase, x, y, touch: false } });
      assert.deepEqual([await job.result, site.log], ["Thank you", [ACCEPTED]]);
    });
  });
}

test("the example's agent meets a captcha, a person passes it on a phone at the Worker desk, and the site accepts the form", async (t) => {
  const notices = [];
  const widget = altcha();
  // The person finds the box by this colour in the viewer's picture.
  const box = { name: "box", rgb: [255, 0, 255] };
  const style = `altcha-widget input[type=checkbox] { outline: 6px solid rgb(${box.rgb}) !important; outline-offset: -6px !important }`;
  const [site, desk, browser, pager] = await Promise.all(
    [
      formSite({ ...widget, html: () => `<style>${style}</style>${widget.html()}` }),
      openWorkerDesk(),
      launchPlaywright(),
      serve(async (request, response) => response.end(String(notices.push(await text(request))))),
    ].map((opening) => closing(t, opening)),
  );
  cpSync(join(root, "examples/agent-worker"), project.path("agent"), { recursive: true });
  const wrangler = JSON.parse(readFileSync(project.path("agent/wrangler.json"), "utf8"));
  writeFileSync(
    project.path("agent/trigger.mjs"),
    `import agent from "./${wrangler.main}";
    export default { fetch: (_, env) => agent.scheduled({}, env).then(() => new Response("done"), (e) => new Response(e.stack)) };`,
  );
  const variables = {
    FORM_URL: site.url,
    DESK_URL: desk.local,
    CAPTCHA_GATE_DESK_SECRET: desk.secret,
    NOTIFY_URL: pager.url,
  };
  const start = await buildWorker(
    { path: (file) => project.path("agent", file) },
    "trigger.mjs",
    `compatibilityDate = "${wrangler.compatibility_date}", compatibilityFlags = ${JSON.stringify(wrangler.compatibility_flags)},
     bindings = [
       (name = "${wrangler.browser.binding}", service = "browser"),
       (name = "${wrangler.services[0].binding}", service = "desk"),
       ${Object.entries(variables).map(([name, value]) => `(name = "${name}", text = "${value}")`)}
     ]`,
    { outside: { browser: cloudflare.url, desk: desk.local } },
  );
  const agent = await start();
  t.after(() => agent.kill());

  let result;
  const ended = fetch(agent.url).then(async (response) => (result = await response.text()));
  await until(() => notices[0] ?? result);
  assert.deepEqual([result, site.log], [undefined, []]);
  const phone = await openPhone(browser);
  await phone.takeOver(/http:[\w/.:]+\/view#[\w-]+/.exec(notices[0])[0]);
  await phone.tapOn(box);
  assert.deepEqual([await ended, site.log], ["done", ["contact email=ada@example.com"]]);
  await phone.sees("The captcha has cleared");
});
