// Gives a stand-in the shape of the widgets in tests/jobs/widgets, and plays the person with the mouse.
import { setTimeout as sleep } from "node:timers/promises";
import { tokens } from "./tokens.mjs";

const LOOK_MS = 100;
/** A click on a frame that is still loading is lost, so a person clicks again after this long. */
const PATIENCE_MS = 1500;

/** Where an element is, if it can be seen. */
export const placeOf = (page, selector) =>
  page.evaluate((selector) => {
    const shown = (one) => one.checkVisibility({ visibilityProperty: true }) && one.offsetHeight > 20;
    const element = [...document.querySelectorAll(selector)].find(shown);
    element?.scrollIntoView({ block: "nearest" });
    return element?.getBoundingClientRect().toJSON();
  }, selector);

/**
 * `box` and `puzzle` are selectors for what a person clicks, and `tokenIn(request)` finds a posted form's token.
 * Besides `solve`, a person can `open` the puzzle, or `dismiss` it with a click outside.
 */
export function vendorWidget({ key, html, tokenIn, box, puzzle }) {
  const seen = async (page, selector) => selector && placeOf(page, selector);

  async function clickUntil(page, isDone) {
    while (!(await isDone())) {
      const [open, unticked] = [await seen(page, puzzle), await seen(page, box)];
      if (open) await page.mouse.click(open.x + open.width / 2, open.y + open.height / 2);
      else if (unticked) await page.mouse.click(unticked.x + 28, unticked.y + 34);
      for (let ms = 0; ms < PATIENCE_MS; ms += LOOK_MS) {
        await sleep(LOOK_MS);
        // A page that the widget's callback sends away can't be looked at.
        if ((await isDone()) || (!open && (await seen(page, puzzle).catch(() => true)))) break;
      }
    }
  }

  const widget = {
    key,
    box,
    puzzle,
    html,
    routes: [(_request, _response, next) => next()],
    accepts: async (request) => tokens.verify(key, tokenIn(request)),
    solve(page) {
      const before = tokens.issued(key);
      return clickUntil(page, () => tokens.issued(key) > before);
    },
    open: (page) => clickUntil(page, () => seen(page, puzzle)),
    async dismiss(page) {
      await widget.open(page);
      await page.mouse.click(3, 3);
    },
  };
  return widget;
}

/** A site's script that stops its form's send, and runs `code` in its place. */
export const onSend = (code) => `addEventListener("submit", (event) => { event.preventDefault(); ${code} });`;
export const SUBMIT = "document.forms[0].submit()";
