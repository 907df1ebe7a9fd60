// Keeps track of where the captcha and the text fields are, in every frame of the tab.

import measure from "inline:./measure.ts";
import trim from "inline:./trim.ts";
import { withTimeout } from "../../common/abort.js";
import { field, numberOf } from "../../common/values.js";
import type { Box } from "../../contracts.js";
import { around, contains, MAX_BOXES, moved, readBox, readBoxes } from "../boxes.js";
import type { Layout } from "../protocol.js";
import type { Frame, Page } from "./driver.js";

const MAX_FRAMES = 20;
const FRAME_TIMEOUT_MS = 1000;
/** A frame of at least this width and height that appears after a tap is taken to be the captcha's puzzle. */
const MIN_PUZZLE_PX = 200;
/** A phone shows a captcha of up to this width at a readable size. */
const READABLE_WIDTH_PX = 480;

const center = ({ x, y, width, height }: Box) => ({ x: x + width / 2, y: y + height / 2 });

async function boxOf(frame: Frame): Promise<Box | undefined> {
  const element = await frame.frameElement();
  try {
    return (await element?.boundingBox()) ?? undefined;
  } finally {
    element?.dispose().catch(() => {});
  }
}

/** Boxes are in the tab's viewport. `undefined` for a frame that is not displayed. */
async function measureFrame(page: Page, frame: Frame) {
  const isMain = frame === page.mainFrame();
  const box = isMain ? undefined : await boxOf(frame);
  if (!isMain && !box) return undefined;
  const found = await frame.evaluate(`${measure}()`);
  const boxesOf = (name: string) => readBoxes(field(found, name)).map((each) => (box ? moved(each, box) : each));
  return {
    frame,
    box,
    fields: boxesOf("fields"),
    controls: boxesOf("controls"),
    touch: field(found, "touch") === true,
    document: numberOf(field(found, "document")),
  };
}

/** `box` without its empty sides, which would keep a phone from zooming in. */
export async function trimmed(page: Page, box: Box | undefined): Promise<Box | undefined> {
  if (!box || box.width <= READABLE_WIDTH_PX) return box;
  return readBox(await page.mainFrame().evaluate(`${trim}(${JSON.stringify(box)})`)) ?? box;
}

export class LayoutTracker {
  /** The page expects a touch screen. */
  takesTouch = false;
  /** Changes when the tab has loaded another document. */
  document: number | undefined;
  readonly #page: Page;
  /** The part of the document that is in view. The boxes below are in the document too, so they survive scrolling. */
  #viewport: Box | undefined;
  #captcha: Box | undefined;
  #captchaSerial = 0;
  #fields: Box[] = [];
  #puzzleFrames: Set<Frame> | undefined;
  #measuredAt: Box | undefined;

  constructor(page: Page) {
    this.#page = page;
  }

  setViewport(viewport: Box): void {
    this.#viewport = viewport;
  }

  /** `box` is in the viewport. */
  setCaptcha(box: Box | undefined): void {
    if (!box || !this.#viewport) return;
    this.#captcha = moved(box, this.#viewport);
    this.#captchaSerial++;
  }

  layout(): Layout | undefined {
    if (!this.#viewport) return undefined;
    const { x, y, width, height } = this.#viewport;
    const inViewport = (box: Box) => moved(box, { x: -x, y: -y });
    const captcha = this.#captcha && inViewport(this.#captcha);
    return { width, height, captcha, captchaSerial: this.#captchaSerial, fields: this.#fields.map(inViewport) };
  }

  async measure(signal: AbortSignal): Promise<void> {
    const viewport = this.#viewport;
    if (!viewport) return;
    const read = (frame: Frame) => withTimeout(FRAME_TIMEOUT_MS, signal, () => measureFrame(this.#page, frame));
    const results = await Promise.allSettled(this.#page.frames().slice(0, MAX_FRAMES).map(read));
    const frames = results.flatMap((result) => (result.status === "fulfilled" && result.value) || []);
    const main = frames.find(({ box }) => !box);
    if (!main) return;

    this.takesTouch = main.touch;
    if (this.document !== undefined && this.document !== main.document) this.#captcha = undefined;
    this.document = main.document;
    const fields = frames.flatMap((each) => each.fields).slice(0, MAX_BOXES);
    this.#fields = fields.map((box) => moved(box, viewport));
    // For a captcha that the gate can't place, the page's controls are the best guess.
    if (!this.#captcha) this.setCaptcha(around(main.controls));

    const screen = { ...viewport, x: 0, y: 0 };
    const isPuzzle = (box: Box) => Math.min(box.width, box.height) >= MIN_PUZZLE_PX && contains(screen, center(box));
    const puzzles = frames.filter(({ box }) => box && isPuzzle(box));
    // A frame that scrolling has brought into view is not new.
    const known = this.#measuredAt?.y === viewport.y ? this.#puzzleFrames : undefined;
    if (known) this.setCaptcha(puzzles.find(({ frame }) => !known.has(frame))?.box);
    this.#puzzleFrames = new Set(puzzles.map(({ frame }) => frame));
    this.#measuredAt = viewport;
  }
}
