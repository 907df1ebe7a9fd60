// Sorts touches into those for the page (tap, drag, hold) and those for the view (pinch, pan, scroll).

import type { Point } from "../../target.js";
import type { Input, PointerInput } from "../input.js";
import type { Picture } from "./picture.js";

type Gesture =
  /** One finger is down, and may yet become a pinch or a swipe. */
  | { kind: "undecided"; start: Point; timer?: ReturnType<typeof setTimeout> }
  /** The page has the pointer. */
  | { kind: "press"; start: Point; touch: boolean; since: number }
  | { kind: "view" };

/** How long a finger rests before the page gets it. On a widget, only as long as a pinch's second finger takes. */
const PRESS_DELAY_MS = { onGrip: 40, elsewhere: 200 };
/** A finger that moves less than this has tapped. */
const TAP_SLOP_PX = 8;
const WHEEL_LINE_PX = 16;

const pointOf = ({ clientX, clientY }: MouseEvent): Point => ({ x: clientX, y: clientY });
const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);
const midpoint = (a: Point, b: Point): Point => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });

export class Gestures {
  readonly #picture: Picture;
  readonly #send: (input: Input) => void;
  readonly #onTap: (point: Point) => void;
  readonly #pointers = new Map<number, Point>();
  #gesture: Gesture | undefined;

  constructor(surface: HTMLElement, picture: Picture, send: (input: Input) => void, onTap: (point: Point) => void) {
    this.#picture = picture;
    this.#send = send;
    this.#onTap = onTap;
    surface.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      surface.setPointerCapture(event.pointerId);
      this.#down(event);
    });
    surface.addEventListener("pointermove", (event) => this.#move(event));
    surface.addEventListener("pointerup", (event) => this.#up(event, "up"));
    surface.addEventListener("pointercancel", (event) => this.#up(event, "cancel"));
    surface.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    // The first would take the focus from the keyboard, and the second would interrupt a long press.
    for (const name of ["mousedown", "contextmenu"]) surface.addEventListener(name, (event) => event.preventDefault());
  }

  #relay(phase: PointerInput["phase"], point: Point, touch: boolean): void {
    const heldMs = this.#gesture?.kind === "press" ? Math.floor(performance.now() - this.#gesture.since) : undefined;
    this.#send({ kind: "pointer", phase, ...this.#picture.toPage(point), touch, heldMs });
  }

  #become(gesture: Gesture | undefined): void {
    if (this.#gesture?.kind === "undecided") clearTimeout(this.#gesture.timer);
    this.#gesture = gesture;
    this.#picture.lock(gesture !== undefined);
  }

  #press(start: Point, touch: boolean): void {
    this.#become({ kind: "press", start, touch, since: performance.now() });
    this.#relay("down", start, touch);
  }

  #down(event: PointerEvent): void {
    const start = pointOf(event);
    const [first] = this.#pointers.values();
    this.#pointers.set(event.pointerId, start);
    if (first || !this.#picture.isOnPage(start)) {
      if (first && this.#gesture?.kind === "press") this.#relay("cancel", first, this.#gesture.touch);
      this.#become({ kind: "view" });
    } else if (event.pointerType === "touch") {
      const delay = this.#picture.isOnGrip(start) ? PRESS_DELAY_MS.onGrip : PRESS_DELAY_MS.elsewhere;
      const timer = this.#picture.isInReach(start) ? setTimeout(() => this.#press(start, true), delay) : undefined;
      this.#become({ kind: "undecided", start, timer });
    } else {
      this.#press(start, false);
    }
  }

  #move(event: PointerEvent): void {
    const point = pointOf(event);
    const before = this.#pointers.get(event.pointerId);
    if (!before) {
      if (!this.#gesture && this.#picture.isOnPage(point)) this.#relay("move", point, false);
      return;
    }
    this.#pointers.set(event.pointerId, point);
    if (this.#gesture?.kind === "undecided") this.#decide(this.#gesture.start, point);
    if (this.#gesture?.kind === "press") this.#relay("move", point, this.#gesture.touch);
    if (this.#gesture?.kind === "view") this.#moveView(event.pointerId, before, point);
  }

  /** A quick swipe moves the view, unless it began on a widget. With nothing to pan to, one sideways drags. */
  #decide(start: Point, point: Point): void {
    if (distance(start, point) < TAP_SLOP_PX) return;
    const isSideways = Math.abs(point.x - start.x) > Math.abs(point.y - start.y);
    const mayDrag = isSideways && !this.#picture.isZoomed && this.#picture.isInReach(start);
    if (mayDrag || this.#picture.isOnGrip(start)) this.#press(start, true);
    else this.#become({ kind: "view" });
  }

  #moveView(id: number, before: Point, point: Point): void {
    const other = [...this.#pointers].find(([each]) => each !== id)?.[1];
    const from = other ? midpoint(before, other) : before;
    const to = other ? midpoint(point, other) : point;
    if (other) this.#picture.zoom(distance(point, other) / Math.max(distance(before, other), 1), from);
    this.#scroll({ x: to.x - from.x, y: to.y - from.y }, to);
  }

  /** Pans the picture to its edge, and scrolls the page by the rest. */
  #scroll(by: Point, at: Point): void {
    const rest = this.#picture.pan(by);
    if (Math.hypot(rest.x, rest.y) < 0.5 || !this.#picture.isOnPage(at)) return;
    this.#send({ kind: "wheel", ...this.#picture.toPage(at), deltaX: -rest.x, deltaY: -rest.y });
  }

  #up(event: PointerEvent, phase: "up" | "cancel"): void {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    this.#pointers.delete(event.pointerId);
    if (this.#gesture?.kind === "undecided" && phase === "up") this.#press(this.#gesture.start, true);
    if (this.#gesture?.kind === "press") {
      this.#relay(phase, last, this.#gesture.touch);
      if (phase === "up" && distance(this.#gesture.start, last) < TAP_SLOP_PX) this.#onTap(last);
    }
    if (this.#pointers.size === 0) this.#become(undefined);
  }

  #wheel(event: WheelEvent): void {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
    // Browsers report a pinch on a trackpad as a wheel with Ctrl.
    if (event.ctrlKey) this.#picture.zoom(Math.exp((-event.deltaY * unit) / 200), pointOf(event));
    else this.#scroll({ x: -event.deltaX * unit, y: -event.deltaY * unit }, pointOf(event));
  }
}
