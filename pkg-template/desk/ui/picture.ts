// The live picture, and which part of it is in view. Zooming happens here alone: the agent's tab is never resized.

import type { Box } from "../../contracts.js";
import type { Point } from "../../target.js";
import { contains } from "../boxes.js";
import type { Layout } from "../protocol.js";

const MAX_SCALE = 4;
/** Room around the captcha, in the page's pixels. */
const MARGIN = 20;
/** However small the captcha, this much of the page's width stays in view. */
const MIN_SHOWN_WIDTH = 340;
/** A screen that shows the whole page at this scale needs no zoom. */
const READABLE_SCALE = 0.75;

const clamp = (value: number, min: number, max: number) => Math.min(Math.max(value, min), max);

/** Centres a picture that is smaller than the stage, and keeps a larger one over all of it. */
const keptInView = (offset: number, picture: number, stage: number) =>
  picture <= stage ? (stage - picture) / 2 : clamp(offset, stage - picture, 0);

/** Points are in the window's pixels, unless they are said to be in the page's. */
export class Picture {
  readonly #stage: HTMLElement;
  readonly #canvas: HTMLCanvasElement;
  readonly #onZoom: (zoomed: boolean) => void;
  #layout: Layout = { width: 1, height: 1, captchaSerial: 0, grips: [], fields: [] };
  #scale = 1;
  #offset: Point = { x: 0, y: 0 };
  /** The person has chosen the view, so it stays when the stage is resized. */
  #chosen = false;
  #locked = false;
  #fitWhenUnlocked = false;
  /** The text field that must stay in view when the keyboard takes half of the screen. */
  #field: Box | undefined;
  #drawing = Promise.resolve(false);
  #clears = 0;
  /** The last picture, and the one before it, which an empty frame asks for. */
  #recent: (Blob | undefined)[] = [];

  constructor(stage: HTMLElement, canvas: HTMLCanvasElement, onZoom: (zoomed: boolean) => void) {
    this.#stage = stage;
    this.#canvas = canvas;
    this.#onZoom = onZoom;
    new ResizeObserver(() => this.fitStage()).observe(stage);
  }

  /** Frames are drawn in the order that they came. False for one that can't be decoded, or that `clear` overtook. */
  draw(frame: Blob): Promise<boolean> {
    const [last, beforeLast = frame] = this.#recent;
    const jpeg = frame.size > 0 ? frame : beforeLast;
    const clears = this.#clears;
    this.#recent = [jpeg, last];
    const draw = async () => {
      const bitmap = await createImageBitmap(jpeg);
      if (clears !== this.#clears) return false;
      if (this.#canvas.width !== bitmap.width) this.#canvas.width = bitmap.width;
      if (this.#canvas.height !== bitmap.height) this.#canvas.height = bitmap.height;
      this.#canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
      bitmap.close();
      return true;
    };
    this.#drawing = this.#drawing.then(draw).catch(() => false);
    return this.#drawing;
  }

  clear(): void {
    this.#clears++;
    this.#canvas.width = 0;
    this.#recent = [];
    this.#field = undefined;
  }

  setLayout(layout: Layout): void {
    const { width, height, captchaSerial } = this.#layout;
    this.#layout = layout;
    this.#canvas.style.width = `${layout.width}px`;
    this.#canvas.style.height = `${layout.height}px`;
    if (layout.width === width && layout.height === height && layout.captchaSerial === captchaSerial) return;
    this.#field = undefined;
    if (this.#locked) this.#fitWhenUnlocked = true;
    else this.#fit();
  }

  /** While a finger is down, the picture must not move under it by itself. */
  lock(locked: boolean): void {
    this.#locked = locked;
    if (!locked && this.#fitWhenUnlocked) this.#fit();
  }

  toPage({ x, y }: Point): Point {
    const { left, top } = this.#stage.getBoundingClientRect();
    return { x: (x - left - this.#offset.x) / this.#scale, y: (y - top - this.#offset.y) / this.#scale };
  }

  isOnPage(point: Point): boolean {
    return contains({ x: 0, y: 0, width: this.#layout.width, height: this.#layout.height }, this.toPage(point));
  }

  /** A drag from here is meant for the page. */
  isOnGrip(point: Point): boolean {
    return this.#layout.grips.some((box) => contains(box, this.toPage(point)));
  }

  isInReach(point: Point): boolean {
    return this.#layout.reach?.some((box) => contains(box, this.toPage(point))) ?? true;
  }

  /** Says whether there is a text field at `point`, and keeps it in view. */
  selectField(point: Point): boolean {
    this.#field = this.#layout.fields.find((box) => contains(box, this.toPage(point)));
    return this.#field !== undefined;
  }

  /** Returns the part of the move that the picture's edges stopped, in the page's pixels. */
  pan({ x, y }: Point): Point {
    const wanted = { x: this.#offset.x + x, y: this.#offset.y + y };
    this.#chosen = true;
    this.#place(this.#scale, wanted);
    return { x: (wanted.x - this.#offset.x) / this.#scale, y: (wanted.y - this.#offset.y) / this.#scale };
  }

  zoom(factor: number, around: Point): void {
    const fixed = this.toPage(around);
    const scale = clamp(this.#scale * factor, this.#wholeScale, MAX_SCALE);
    const growth = scale - this.#scale;
    this.#chosen = true;
    this.#place(scale, { x: this.#offset.x - fixed.x * growth, y: this.#offset.y - fixed.y * growth });
  }

  /** Between the whole page and the captcha. */
  toggleZoom(): void {
    this.#chosen = true;
    if (this.isZoomed) this.#place(this.#wholeScale, this.#offset);
    else this.#showCaptcha(2);
  }

  get #wholeScale(): number {
    const { clientWidth, clientHeight } = this.#stage;
    return Math.min(clientWidth / this.#layout.width, clientHeight / this.#layout.height, 1.25) || 1;
  }

  get isZoomed(): boolean {
    return this.#scale > this.#wholeScale * 1.01;
  }

  #fit(): void {
    this.#chosen = false;
    this.#fitWhenUnlocked = false;
    if (this.#wholeScale >= READABLE_SCALE || !this.#layout.captcha) this.#place(this.#wholeScale, this.#offset);
    else this.#showCaptcha(1.25);
  }

  #showCaptcha(maxScale: number): void {
    const { clientWidth, clientHeight } = this.#stage;
    const { width, height, captcha = { x: width / 2, y: height / 2, width: 0, height: 0 } } = this.#layout;
    const across = clientWidth / Math.max(captcha.width + 2 * MARGIN, MIN_SHOWN_WIDTH);
    // With the keyboard open there is little room, and what is too small to read is of no use.
    const down = Math.max(clientHeight / (captcha.height + 2 * MARGIN), this.#field ? READABLE_SCALE : 0);
    this.#center(captcha, Math.max(Math.min(across, down, maxScale), this.#wholeScale));
  }

  #center({ x, y, width, height }: Box, scale: number): void {
    const { clientWidth, clientHeight } = this.#stage;
    this.#place(scale, {
      x: clientWidth / 2 - (x + width / 2) * scale,
      y: clientHeight / 2 - (y + height / 2) * scale,
    });
  }

  /** For a stage that has changed its size. */
  fitStage(): void {
    if (this.#chosen) this.#place(Math.max(this.#scale, this.#wholeScale), this.#offset);
    else this.#fit();
    if (!this.#field) return;
    const lowest = this.#stage.clientHeight - (this.#field.y + this.#field.height + MARGIN) * this.#scale;
    const highest = (MARGIN - this.#field.y) * this.#scale;
    this.#place(this.#scale, { x: this.#offset.x, y: clamp(this.#offset.y, highest, lowest) });
  }

  #place(scale: number, offset: Point): void {
    const x = keptInView(offset.x, this.#layout.width * scale, this.#stage.clientWidth);
    const y = keptInView(offset.y, this.#layout.height * scale, this.#stage.clientHeight);
    this.#scale = scale;
    this.#offset = { x, y };
    this.#canvas.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    this.#onZoom(this.isZoomed);
  }
}
