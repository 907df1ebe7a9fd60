// A picture captcha drawn by svg-captcha, with a box for the answer.
import { Router } from "express";
import svgCaptcha from "svg-captcha";
import { clickOn } from "./common.mjs";

/**
 * With `inline` the picture is an `<svg>` in the page, and otherwise an `<img>`. Without `typed` the box has no
 * `type` attribute. `keyMs` is the person's pause between keys. `answer` is the text of the latest picture.
 */
export function picture({ inline = false, typed = true, keyMs = 300 } = {}) {
  function draw() {
    const { text, data } = svgCaptcha.create({ size: 5 });
    widget.answer = text;
    return data;
  }

  const widget = {
    answer: undefined,
    routes: Router().get("/captcha.svg", (_, response) => response.type("svg").send(draw())),
    html: () => `<p>${inline ? draw() : '<img src="/captcha.svg" alt="captcha" width="150" height="50">'}</p>
      <p><label>Type the characters <input ${typed ? 'type="text"' : ""} name="captcha" autocomplete="off"></label></p>`,
    accepts: async (request) => widget.answer !== undefined && request.body.captcha === widget.answer,
    async solve(page, frame = page) {
      await clickOn(page, frame, "[name=captcha]");
      await page.keyboard.type(widget.answer, { delay: keyMs });
      return "done";
    },
  };
  return widget;
}
