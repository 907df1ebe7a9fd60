// The real rc-slider-captcha. As on most sites that use it, the server remembers the result and there is no token.
import { randomInt } from "node:crypto";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { Router } from "express";
import { boxOf } from "./common.mjs";

const APP = `
  import { createElement } from "react";
  import { createRoot } from "react-dom/client";
  import SliderCaptcha from "rc-slider-captcha";
  const request = async () => ({ bgUrl: "/slider/background.svg", puzzleUrl: "/slider/piece.svg" });
  async function onVerify({ x, trail }) {
    const headers = { "content-type": "application/json" };
    const answer = await fetch("/slider/verify", { method: "POST", headers, body: JSON.stringify({ x, trail }) });
    if (!answer.ok) throw new Error("missed");
    dispatchEvent(new Event("slid"));
  }
  const tipText = { default: "Drag the piece into the gap" };
  createRoot(document.getElementById("slide")).render(createElement(SliderCaptcha, { request, onVerify, tipText }));`;

let bundle;
function script() {
  const stdin = { contents: APP, resolveDir: fileURLToPath(new URL(".", import.meta.url)) };
  bundle ??= build({ stdin, bundle: true, minify: true, write: false }).then(({ outputFiles }) => outputFiles[0].text);
  return bundle;
}

const svg = (width, shapes) => `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="160">${shapes}</svg>`;
const square = (x, fill) => `<rect x="${x}" y="50" width="60" height="60" fill="${fill}"/>`;
/** The piece has 260 px to travel while the button has 280. */
const BUTTON_PER_PIECE = 280 / 260;

/** `distance` is how far to drag the button. `trails` has the pointer's path in each attempt. */
export function slider() {
  const gap = randomInt(100, 220);
  const routes = Router();
  const trails = [];
  const distance = Math.round(gap * BUTTON_PER_PIECE);
  let passed = false;

  routes.get("/slider/app.js", async (_, response) => response.type("js").send(await script()));
  routes.get("/slider/background.svg", (_, response) =>
    response.type("svg").send(svg(320, `<rect width="320" height="160" fill="#9cf"/>${square(gap, "#345")}`)),
  );
  routes.get("/slider/piece.svg", (_, response) => response.type("svg").send(svg(60, square(0, "#f93"))));
  routes.post("/slider/verify", ({ body }, response) => {
    trails.push(body.trail);
    passed = Math.abs(body.x - gap) <= 6;
    response.sendStatus(passed ? 204 : 400);
  });

  return {
    routes,
    trails,
    distance,
    html: () => '<div id="slide"></div><script src="/slider/app.js"></script>',
    accepts: async () => passed,
    async solve(page, frame = page, missBy = 0) {
      await frame.waitForFunction(() => document.querySelector(".rc-slider-captcha-jigsaw-bg")?.naturalWidth);
      const { x, y } = await boxOf(frame, ".rc-slider-captcha-button");
      await page.mouse.move(x + 20, y + 20);
      await page.mouse.down();
      await page.mouse.move(x + 20 + distance - missBy, y + 22, { steps: 8 });
      await page.mouse.up();
    },
  };
}
