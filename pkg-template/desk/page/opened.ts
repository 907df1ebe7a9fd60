// Finds the puzzle that a press on a widget opens or unhides, where no rule marks it.

import { get, matches, rectOf, select } from "../../probe/page/dom.js";
import { gapBetween } from "../boxes.js";
import {
  everywhere,
  FIELDS,
  isInAny,
  isSecret,
  isShown,
  isWithin,
  layerOf,
  leadsAway,
  nameOf,
  textOf,
  wasFilled,
} from "./controls.js";
import { CAPTCHA_NAME, CONSENT, HARMS } from "./words.js";

const CONTAINERS = "div,section,dialog,table,ul,fieldset,canvas,iframe";
const PICTURES = "canvas,iframe,img,svg";
const MAX_CONTAINERS = 5000;
const MIN_SIDE_PX = 60;
/** A puzzle that doesn't float stands within this many pixels of its widget. */
const NEAR_PX = 150;
const MIN_TILES = 4;
/** A vendor's logo and terms. */
const MAX_LINKS = 3;

function shownContainers(): Element[] {
  const isSizeable = (at: Element) => Math.min(rectOf(at).width, rectOf(at).height) >= MIN_SIDE_PX;
  return everywhere(CONTAINERS)
    .filter((at) => isSizeable(at) && isShown(at))
    .slice(0, MAX_CONTAINERS);
}

function looksLikePuzzle(element: Element): boolean {
  const isPersonal = (field: Element) => wasFilled(field) || isSecret(field) || matches(field, "[type=email i]");
  if (select(element, FIELDS).filter(isShown).some(isPersonal)) return false;
  const text = textOf(element);
  if (select(element, "a").filter(leadsAway).length > MAX_LINKS || CONSENT.test(text) || HARMS.test(text)) return false;
  const all = [element, ...select(element, "*")];
  const hasTiles = (at: Element) => [...get(at, "children")].filter(isShown).length >= MIN_TILES;
  return all.some((at) => matches(at, PICTURES) || CAPTCHA_NAME.test(nameOf(at)) || hasTiles(at));
}

export class OpenedPuzzles {
  /** What showed before the first press on the widget. */
  #before: WeakSet<Element> | undefined;
  #found: Element[] = [];

  beforePress(): void {
    this.#before ??= new WeakSet(shownContainers());
  }

  /** `own` are the marked elements. What holds one of them is their form, redrawn. */
  find(own: Element[]): Element[] {
    const before = this.#before;
    if (!before) return [];
    this.#found = this.#found.filter((puzzle) => get(puzzle, "isConnected"));
    const isNear = (at: Element) => own.some((part) => gapBetween(rectOf(part), rectOf(at)) <= NEAR_PX);
    const refused: Element[] = [];
    for (const element of shownContainers()) {
      if (before.has(element) || own.some((part) => isWithin(part, element))) continue;
      if (isInAny(element, [...this.#found, ...refused])) continue;
      const isPuzzle = (layerOf(element) || isNear(element)) && looksLikePuzzle(element);
      (isPuzzle ? this.#found : refused).push(element);
    }
    return this.#found.filter(isShown);
  }
}
