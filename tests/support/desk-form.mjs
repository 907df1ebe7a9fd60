// A form with a typed captcha, and a person at the desk who has tapped its answer box.
import assert from "node:assert/strict";
import { html, openSite } from "../jobs/site.mjs";
import { takeOverFrom } from "./at-the-desk.mjs";
import { closing } from "./desk.mjs";
import { until } from "./sources.mjs";

export const ANSWER = "kwqm";
const PARTS = { picture: "img", box: "#code", send: "#send", menu: "select", email: "#email" };

/** The answer box stands well apart from its picture. The site logs each answer, and takes only `ANSWER`. */
export async function formAtDesk(t, { browser, view, more = "", beforeReply }) {
  const site = await closing(t, openSite());
  const form = (
    email = "",
  ) => `<form method="post"><p><label>Email <input id="email" name="email" value="${email}"></label>
    <p><img alt="captcha" src="data:," style="display: block; width: 150px; height: 50px; margin-bottom: 150px">
    <p><label>Type the characters <input id="code" name="captcha" maxlength="4" style="height: 30px"></label>${more}
    <p><button id="send" style="height: 30px">Send</button></form>`;
  site.page("/", "Contact us", form());
  site.app.post("/", async ({ body }, response) => {
    site.note(Object.values(body).join(" "));
    await beforeReply?.();
    const refusal = html("Contact us", `<p role="alert" class="error">The captcha was wrong.</p>${form(body.email)}`);
    response.send(body.captcha === ANSWER ? html("Thank you") : refusal);
  });
  const scene = await takeOverFrom(t, { browser, desk: view }, PARTS, async (page) => {
    await page.goto(site.url);
    await page.fill("#email", "ada");
    await page.click("#send");
  });
  const { phone, raw, box, picture, send } = scene;
  const enterBox = () => phone.tapOn(box, picture, send);
  await enterBox();
  assert.ok(await phone.hasKeyboard());
  return {
    ...scene,
    site,
    enterBox,
    keys: phone.page.keyboard,
    boxHolds: (text) => until(async () => (await raw.inputValue("#code")) === text),
    async assertSent(...log) {
      await Promise.all([scene.finished, phone.sees(/^Sent$/)]);
      assert.deepEqual([site.log, scene.asks()], [log, 1]);
    },
  };
}
