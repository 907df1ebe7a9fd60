// Plays the person at the desk's viewer, on an emulated phone. It touches only the viewer, and never the agent's tab.
import { setTimeout as sleep } from "node:timers/promises";
import { findOutlines } from "./outlines.mjs";
import { until } from "./sources.mjs";

export const PHONE = { viewport: { width: 390, height: 740 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

/** A finger's pace. */
const STEP_MS = 50;
const STILL_MS = 160;
const READABLE_SCALE = 0.55;
const between = (from, to, share) => ({ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });

class Phone {
  #cdp;

  constructor(page, cdp) {
    this.page = page;
    this.#cdp = cdp;
    this.picture = page.getByRole("img", { name: "Live page" });
  }

  button(name) {
    return this.page.getByRole("button", { name });
  }

  sees(text) {
    return this.page.getByText(text).filter({ visible: true }).waitFor();
  }

  async takeOver(link) {
    await this.page.goto(link);
    await this.button("Take over").click();
    await this.picture.waitFor();
  }

  /** Where the middle of `box`, in the agent's viewport, is on this screen, and at what scale. It must be in view. */
  async find(box) {
    const point = await this.picture.evaluate((picture, { x, y, width = 0, height = 0 }) => {
      const shown = picture.getBoundingClientRect();
      const scale = shown.width / picture.offsetWidth;
      const at = { x: shown.x + (x + width / 2) * scale, y: shown.y + (y + height / 2) * scale };
      return document.elementFromPoint(at.x, at.y) === picture && { ...at, scale };
    }, box);
    if (!point) throw new Error(`the viewer does not show ${JSON.stringify(box)}`);
    return point;
  }

  /** Waits until the picture holds still and shows all of each outline, readably unless it `isSmall`. Says where. */
  async spot(...outlines) {
    let seen;
    let since;
    const isClear = (spot, index) => spot?.isWhole && (spot.scale >= READABLE_SCALE || outlines[index].isSmall);
    await until(async () => {
      const now = await this.page.evaluate(findOutlines, outlines);
      if (JSON.stringify(now) !== JSON.stringify(seen)) [seen, since] = [now, performance.now()];
      if (seen.every(isClear) && performance.now() - since >= STILL_MS) return true;
      await sleep(STILL_MS / 2);
    }).catch(() => {
      throw new Error(`the viewer does not show all of ${outlines.map(({ name }) => name)}: ${JSON.stringify(seen)}`);
    });
    return seen;
  }

  /** Taps the first outline, once the picture shows all of them. */
  async tapOn(...outlines) {
    const [point] = await this.spot(...outlines);
    await Promise.all([this.touch("Start", point), this.touch("End")]);
  }

  hasKeyboard() {
    return this.page.evaluate(() => document.activeElement.inputMode === "text");
  }

  /** Waits until the picture has about the colour `rgb` in the middle of `box`, in the agent's viewport. */
  seesColor(box, rgb) {
    const colorAt = (picture, { x, y, width, height }) => {
      const density = picture.width / picture.offsetWidth;
      return [
        ...picture.getContext("2d").getImageData((x + width / 2) * density, (y + height / 2) * density, 1, 1).data,
      ];
    };
    return until(async () => {
      const color = await this.picture.evaluate(colorAt, box);
      return rgb.every((value, index) => Math.abs(color[index] - value) < 40);
    });
  }

  /** Sets where the fingers are. `type` is Start, Move or End. */
  touch(type, ...points) {
    const touchPoints = points.map(({ x, y }, id) => ({ x, y, id }));
    return this.#cdp.send("Input.dispatchTouchEvent", { type: `touch${type}`, touchPoints });
  }

  async tap(box) {
    const point = await this.find(box);
    await Promise.all([this.touch("Start", point), this.touch("End")]);
  }

  /** Taps a text field until the keyboard opens. The viewer learns of fields a moment after its first picture. */
  openKeyboardAt(box) {
    return until(async () => {
      await this.tap(box);
      return this.hasKeyboard();
    });
  }

  /** Each path is one finger's `[from, to]` on this screen. */
  async swipe(...paths) {
    const at = (share) => paths.map(([from, to]) => between(from, to, share));
    // Sent together, or a busy machine would turn the swipe into a long press.
    await Promise.all([this.touch("Start", ...at(0)), this.touch("Move", ...at(1 / 8))]);
    for (let step = 2; step <= 8; step++) await Promise.all([this.touch("Move", ...at(step / 8)), sleep(STEP_MS)]);
    await this.touch("End");
  }

  /** `distance` is in the agent's pixels. */
  async dragRight(box, distance) {
    const from = await this.find(box);
    await this.swipe([from, { x: from.x + distance * from.scale, y: from.y }]);
  }

  /** As Android's keyboards type: a word that grows and is then committed, with no key events. */
  async compose(...drafts) {
    await this.draft(...drafts);
    await this.commit(drafts.at(-1));
  }

  async draft(...drafts) {
    for (const text of drafts) {
      await this.#cdp.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    }
  }

  commit(text) {
    return this.#cdp.send("Input.insertText", { text });
  }

  close() {
    return this.page.context().close();
  }
}

/** `browser` is Playwright's. */
export async function openPhone(browser, device = PHONE) {
  const context = await browser.newContext(device);
  const page = await context.newPage();
  return new Phone(page, await context.newCDPSession(page));
}
