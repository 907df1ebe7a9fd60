// What the viewer frames: the elements that a person needs, and the words near them.

import type { Box } from "../../contracts.js";
import { ancestorsOf, matches, rectOf, styleOf } from "../../probe/page/dom.js";
import { around, gapBetween } from "../boxes.js";
import type { Captcha } from "./captcha.js";
import { RANK, type Subject } from "./contract.js";
import { BUTTONS, everywhere, FIELDS, FRAMES, isShown, isWithin, labelsOf, layerOf, leadsAway } from "./controls.js";
import { inkOf, READABLE } from "./ink.js";

export interface Framed extends Subject {
  elements: Element[];
}

/** Text within this many pixels may be the question. */
const NEAR_PX = 56;
const TEXT_LEVELS = 3;
const MIN_PUZZLE_PX = 110;
const LANDMARKS = "nav,aside,header,footer,[role=navigation],[role=banner],[role=contentinfo]";
const OPERABLE = `${FIELDS},${BUTTONS},${FRAMES},canvas,[role=slider],[role=checkbox]`;
const MAX_GUESSED = 400;

/** Frames all of `needed`, and then each of `wanted` and each line nearby for which a phone has room. */
function frame(rank: number, needed: Element[], wanted: Element[] = [], withText = true): Framed | undefined {
  const core = around(needed.flatMap(inkOf));
  if (!core) return undefined;
  let box = core;
  function add(more: Box[]): boolean {
    const grown = around([box, ...more]) ?? box;
    const hasRoom = (side: "width" | "height", most: number) => grown[side] <= Math.max(box[side] + NEAR_PX, most);
    const fits = hasRoom("width", READABLE.width) && hasRoom("height", Math.min(READABLE.height, innerHeight));
    if (fits) box = grown;
    return fits;
  }
  const added = wanted.filter((element) => add(inkOf(element)));
  const neighbours = new Set(withText ? needed.flatMap((at) => ancestorsOf(at).slice(1, TEXT_LEVELS).slice(-1)) : []);
  for (const line of [...neighbours].flatMap(inkOf)) {
    if (line.height <= NEAR_PX && gapBetween(line, core) <= NEAR_PX) add([line]);
  }
  return { box, rank, elements: [...needed, ...added] };
}

/** The parts that have popped up over the page. */
export function puzzlesOf({ parts, answers, send }: Captcha): Element[] {
  return parts.filter((part) => {
    const layer = layerOf(part);
    const outside = [send, ...answers].filter((at) => at && !isWithin(at, part));
    if (!layer || outside.some((at) => at && isWithin(at, layer))) return false;
    return (around(inkOf(part)) ?? rectOf(part)).height >= MIN_PUZZLE_PX;
  });
}

export function frameCaptcha(captcha: Captcha, puzzles: Element[]): Framed | undefined {
  if (puzzles.length > 0) return frame(RANK.puzzle, puzzles, [], false);
  const { parts, answers, renewers, send } = captcha;
  // A wrapper may also hold a long explanation.
  const innermost = parts.filter((part) => ![...parts, ...answers].some((at) => at !== part && isWithin(at, part)));
  const needed = [...innermost, ...answers, ...answers.flatMap(labelsOf)];
  return frame(RANK.captcha, needed, [...parts, ...(send ? [send] : []), ...renewers]);
}

export const frameCover = (dismissers: Element[]) => frame(RANK.cover, dismissers);

export const frameAll = () => frame(RANK.guess, everywhere("body"), [], false);

/** For a captcha that no rule marks, the document's controls are the best guess. */
export function guessSubject(): Framed | undefined {
  const isOwn = (at: Element) => isShown(at) && !leadsAway(at) && !ancestorsOf(at).some((it) => matches(it, LANDMARKS));
  const looksOperable = (at: Element) => matches(at, OPERABLE) || /pointer|grab|move/.test(styleOf(at).cursor);
  const isPicture = (at: Element) => matches(at, "img,svg") && rectOf(at).width >= NEAR_PX;
  const all = everywhere("body *:not(a *)");
  const candidates = all.length <= MAX_GUESSED ? all.filter(looksOperable) : everywhere(OPERABLE);
  const isInView = (at: Element) => rectOf(at).bottom > 0 && rectOf(at).top < innerHeight;
  const own = candidates.filter(isOwn);
  const controls = own.some(isInView) ? own.filter(isInView) : own.slice(0, 1);
  const wanted = [...all.slice(0, MAX_GUESSED).filter(isPicture), ...everywhere("body")];
  return controls.length > 0 ? frame(RANK.guess, controls, wanted) : frameAll();
}
