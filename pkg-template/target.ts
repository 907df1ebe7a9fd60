// What an action is aimed at, as users give it and as page adapters get it.

/** CSS pixels from the top left of the viewport. */
export interface Point {
  x: number;
  y: number;
}

/** A locator or an element handle of Playwright or Puppeteer, or a DOM element for a gate inside the page. */
export type DriverElement = { click(...options: never[]): unknown } | { asElement(): unknown };

/** `fill` covers typing, selecting and uploading. `submit` sends the element's form or, with no element, any form. */
export type Gesture = "click" | "fill" | "hover" | "submit";

export interface TargetDetails {
  element?: string | DriverElement | Point;
  /** The action goes to the focused element. A `key` with no `element` implies this. */
  focused?: boolean;
  /** The key that is pressed, such as `Enter`. With `element`, it is pressed there. */
  key?: string;
  /** Default `click`. */
  gesture?: Gesture;
}

/** A selector, the driver's locator or handle, a point, or the details. */
export type Target = string | DriverElement | Point | TargetDetails;

/** A target in one form. At most one of `element`, `point` and `focused` is set. */
export interface ProbeTarget {
  element?: string | object;
  point?: Point;
  focused?: boolean;
  key?: string;
  gesture?: Gesture;
}

const DETAILS = ["element", "focused", "key", "gesture"];
const GESTURES: unknown[] = ["click", "fill", "hover", "submit"];

function wrong(name: string, takes: string): TypeError {
  return new TypeError(`captcha-gate: option "${name}" takes ${takes}`);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function readPlace(value: unknown): ProbeTarget | undefined {
  if (typeof value === "string") return { element: value };
  if (!isObject(value)) return undefined;
  if (typeof value.click === "function" || typeof value.asElement === "function") return { element: value };
  if (Number.isFinite(value.x) && Number.isFinite(value.y))
    return { point: { x: Number(value.x), y: Number(value.y) } };
  return undefined;
}

/** @internal Throws on a value of the wrong type. Whether the target exists is for the probe to find. */
export function readTarget(target: unknown): ProbeTarget {
  const place = readPlace(target);
  if (place) return place;
  const isPlain = isObject(target) && [Object.prototype, null].includes(Object.getPrototypeOf(target));
  if (!isPlain || Object.keys(target).some((name) => !DETAILS.includes(name))) {
    throw wrong("target", "a selector, a locator, an element handle, { x, y } or { element, focused, key, gesture }");
  }
  const { element, focused, key, gesture } = target;
  if (key !== undefined && typeof key !== "string") throw wrong("target.key", 'the name of a key, such as "Enter"');
  if (focused !== undefined && typeof focused !== "boolean") throw wrong("target.focused", "true or false");
  if (gesture !== undefined && !GESTURES.includes(gesture))
    throw wrong("target.gesture", '"click", "fill", "hover" or "submit"');
  const how = { key, gesture: gesture as Gesture | undefined };
  if (element === undefined) return { focused: focused ?? key !== undefined, ...how };
  const named = readPlace(element);
  if (!named) throw wrong("target.element", "a selector, a locator, an element handle or { x, y }");
  return { ...named, ...how };
}
