// Keeps what the last survey found, and tells a new thing to frame from a page that has only scrolled.

import type { Box } from "../../contracts.js";
import type { Point } from "../../target.js";
import { gapBetween, MAX_BOXES, moved } from "../boxes.js";
import type { Layout } from "../protocol.js";

/** A widget changes by less than this as it goes from one state to the next. */
const STEADY_PX = 24;
/** How far around what can be operated the page sees a pointer that is not pressed. */
const HOVER_PX = 8;

/** Boxes are in the viewport, when the page was scrolled to `scroll`. */
export interface Sighting {
  scroll: Point;
  captcha?: Box;
  grips: Box[];
  fields: Box[];
  reach?: Box[];
}

const isSteady = (one: Box, other: Box, sides: (keyof Box)[]) =>
  sides.every((side) => Math.abs(one[side] - other[side]) < STEADY_PX);

export class LayoutTracker {
  /** The part of the document that the last picture showed. */
  #viewport: Box | undefined;
  #last: Sighting | undefined;
  /** The captcha that the viewer last zoomed to. */
  #framed: { box: Box; scroll: Point } | undefined;
  #serial = 0;

  setViewport(viewport: Box): void {
    this.#viewport = viewport;
  }

  /** Has the viewer zoom to the next captcha, wherever it is. */
  forgetCaptcha(): void {
    this.#framed = undefined;
  }

  /** What floats keeps its place in the viewport when the page scrolls, and all else its place in the document. */
  isNew({ captcha, scroll }: Sighting): boolean {
    const framed = this.#framed;
    if (!captcha || !framed) return captcha !== undefined;
    if (!isSteady(captcha, framed.box, ["width", "height"])) return true;
    const stays = isSteady(moved(captcha, scroll), moved(framed.box, framed.scroll), ["x", "y"]);
    return !stays && !isSteady(captcha, framed.box, ["x", "y"]);
  }

  /** Unless `follow`, the viewer stays where it is. */
  set(sighting: Sighting, follow: boolean): void {
    this.#last = sighting;
    if (!sighting.captcha || !(follow || this.isNew(sighting))) return;
    this.#framed = { box: sighting.captcha, scroll: sighting.scroll };
    if (follow) this.#serial++;
  }

  layout(): Layout | undefined {
    if (!this.#viewport || !this.#last) return undefined;
    const { x, y, width, height } = this.#viewport;
    const { scroll, captcha, grips, fields, reach } = this.#last;
    const inView = (box: Box) => moved(box, { x: scroll.x - x, y: scroll.y - y });
    const allInView = (boxes: Box[]) => boxes.slice(0, MAX_BOXES).map(inView);
    return {
      width,
      height,
      captcha: captcha && inView(captcha),
      captchaSerial: this.#serial,
      grips: allInView(grips),
      fields: allInView(fields),
      reach: reach && allInView(reach),
    };
  }

  /** A pointer that only passes over the page could still open its menus. */
  mayHover(point: Point): boolean {
    const layout = this.layout();
    const isNear = (box: Box) => gapBetween(box, { ...point, width: 0, height: 0 }) <= HOVER_PX;
    return layout !== undefined && (layout.reach?.some(isNear) ?? true);
  }
}
