// All that a viewer can do to a tab. The desk and the agent each check it, so neither has to trust the other.

import { isRecord, numberOf } from "../common/values.js";

export interface PointerInput {
  kind: "pointer";
  /** `cancel` lets go without a click. */
  phase: "down" | "move" | "up" | "cancel";
  x: number;
  y: number;
  touch: boolean;
  /** How long the pointer has been down, by the viewer's clock. */
  heldMs?: number;
}

export interface KeyInput {
  kind: "key";
  phase: "down" | "up";
  /** One character, or one of `NAMED_KEYS`. There are no modifiers, and so no shortcuts. */
  key: string;
}

export interface WheelInput {
  kind: "wheel";
  x: number;
  y: number;
  deltaX: number;
  deltaY: number;
}

export type PageInput =
  | PointerInput
  | KeyInput
  | WheelInput
  | { kind: "text"; text: string }
  /** An option of the `<select>` that the agent last offered. */
  | { kind: "choice"; index: number };

export type Input = PageInput | { kind: "dialog"; accept: boolean };

/** Where an input or "Done" stands in a viewer's typing. */
export interface Place {
  /** Random. A viewer starts another when it is loaded, and when it drops what it has not sent. */
  series: string;
  /** How many inputs of that series came before it, counting only those that are typing. */
  typed: number;
}

/** Each with its Windows virtual key code, by which Chromium picks what a key does. */
export const NAMED_KEYS = new Map([
  ["Backspace", 8],
  ["Tab", 9],
  ["Enter", 13],
  ["Escape", 27],
  ["PageUp", 33],
  ["PageDown", 34],
  ["End", 35],
  ["Home", 36],
  ["ArrowLeft", 37],
  ["ArrowUp", 38],
  ["ArrowRight", 39],
  ["ArrowDown", 40],
  ["Delete", 46],
]);

export const MAX_TEXT_LENGTH = 200;
const MAX_PIXELS = 100_000;
const MAX_SERIES_LENGTH = 32;

export const isKey = (key: unknown): key is string =>
  typeof key === "string" && (NAMED_KEYS.has(key) || /^\P{Cc}$/u.test(key));

/** Typing can wait for a connection. A late tap, or Enter, would act on a page that the person has not seen. */
export const isTyping = (input: Input) => input.kind === "text" || (input.kind === "key" && input.key !== "Enter");

export function readPlace(value: unknown): Place | undefined {
  if (!isRecord(value)) return undefined;
  const { series, typed } = value;
  const isPlace = typeof series === "string" && series.length <= MAX_SERIES_LENGTH && Number.isInteger(typed);
  return isPlace ? { series, typed: typed as number } : undefined;
}

const isPixels = (value: unknown): value is number => typeof value === "number" && Math.abs(value) <= MAX_PIXELS;

/** A copy with the known fields only, or `undefined` if `value` is no valid input. */
export function readInput(value: unknown): Input | undefined {
  if (!isRecord(value)) return undefined;
  const { kind, phase, x, y, deltaX, deltaY, key, text, index, accept } = value;
  const isPress = phase === "down" || phase === "up";
  if (kind === "pointer" && (isPress || phase === "move" || phase === "cancel") && isPixels(x) && isPixels(y)) {
    return { kind, phase, x, y, touch: value.touch === true, heldMs: numberOf(value.heldMs) };
  }
  if (kind === "wheel" && isPixels(x) && isPixels(y) && isPixels(deltaX) && isPixels(deltaY)) {
    return { kind, x, y, deltaX, deltaY };
  }
  if (kind === "key" && isPress && isKey(key)) return { kind, phase, key };
  if (kind === "text" && typeof text === "string" && [...text].length <= MAX_TEXT_LENGTH && /^\P{Cc}+$/u.test(text)) {
    return { kind, text };
  }
  if (kind === "choice" && Number.isInteger(index)) return { kind, index: index as number };
  if (kind === "dialog" && typeof accept === "boolean") return { kind, accept };
  return undefined;
}
