// The real applications through the real viewer, for a careless person on a phone who knows only its picture.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { takeOverFrom } from "../support/at-the-desk.mjs";
import { launchPlaywright } from "../support/browser.mjs";
import { closing } from "../support/desk.mjs";
import { openDesks } from "../support/desk-hosts.mjs";
import { closeApplications, DJANGO_SIGN_UP, frontOf, NEW_PROJECT, WIKI_ACCOUNT, WIKI_EDIT } from "./jobs.mjs";

const [browser, desks] = await Promise.all([launchPlaywright(), openDesks()]);
after(() => Promise.all([browser.close(), desks.close(), closeApplications()]));

let names = 0;

/** `question` is what the person must read to know the answer. */
async function atForm(t, form, question) {
  const front = await closing(t, frontOf(form.application)());
  const name = `Bea${++names}`;
  const sees = { question, box: form.box, send: form.send };
  const scene = await takeOverFrom(t, { browser, desk: desks.of(t) }, sees, async (page) => {
    await page.goto(front.url + form.path(name));
    for (const [field, text] of Object.entries(form.fields(name))) await page.fill(field, text);
    await page.click(form.send);
    await page.getByText(form.success(name)).first().waitFor();
  });
  const { phone, raw } = scene;
  return {
    ...scene,
    rightAnswer: () => form.answer(raw, front.app),
    /** Some sites leave the last answer in the box. */
    async type(text) {
      await phone.tapOn(scene.box, scene.question);
      assert.ok(await phone.hasKeyboard());
      for (const key of ["End", ...Array(5).fill("Backspace")]) await phone.page.keyboard.press(key);
      await phone.compose(await text());
    },
    async assertStored(rows, posts) {
      const result = [await form.stored(front.app, name), front.log.length, scene.asks()];
      assert.deepEqual(result, [rows, posts + (form.hasLateCaptcha ? 1 : 0), 1]);
    },
  };
}

const wrong = () => "999";
const ENDINGS = {
  Done: ({ phone }) => phone.button("Done").tap(),
  Enter: ({ phone }) => phone.page.keyboard.press("Enter"),
  "the form's button": ({ phone, send }) => phone.tapOn(send),
};

describe("real applications at the desk", { concurrency: 2, timeout: 400_000 }, () => {
  for (const [form, question, first, second] of [
    [DJANGO_SIGN_UP, "img.captcha", "the form's button", "Done"],
    [NEW_PROJECT, "label[for=captcha]", "Enter", "the form's button"],
    [WIKI_ACCOUNT, ".mw-htmlform-field-HTMLInfoField:has(label a) .mw-input", "Done", "the form's button"],
    [WIKI_EDIT, ".simplecaptcha-field label", "Enter", "Done"],
  ]) {
    test(`${form.application}: ${form.what}, wrong with ${first}, a reload, and right with ${second}`, async (t) => {
      const scene = await atForm(t, form, question);
      const { phone, type } = scene;
      await type(wrong);
      await ENDINGS[first](scene);
      await phone.sees("That was refused. Try again (2 of 3)");
      await type(scene.rightAnswer);
      await phone.page.reload();
      await phone.spot(scene.box);
      await ENDINGS[second](scene);
      await Promise.all([scene.finished, phone.sees(/^Sent$/)]);
      await scene.assertStored([form.row], 2);
    });
  }

  test("Django: after three wrong answers the person is told that no attempt is left", async (t) => {
    const scene = await atForm(t, DJANGO_SIGN_UP, "img.captcha");
    for (const next of ["(2 of 3)", "(3 of 3)", "No attempt is left"]) {
      await scene.type(wrong);
      await ENDINGS.Done(scene);
      await scene.phone.sees(next);
    }
    await assert.rejects(scene.finished, (error) => error.verdict.reasonCode === "captcha_answer_rejected");
    await scene.assertStored([], 3);
  });
});
