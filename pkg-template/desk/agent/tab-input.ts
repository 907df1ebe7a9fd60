// A pointer and a keyboard on a tab. It remembers what is held, so that it can let go.

import type { CdpSession } from "../../probe/cdp/session.js";
import { type KeyInput, NAMED_KEYS, type PointerInput, type WheelInput } from "../input.js";

const TOUCH_TYPES = { down: "touchStart", move: "touchMove", up: "touchEnd", cancel: "touchCancel" };
const MOUSE_TYPES = { down: "mousePressed", move: "mouseMoved", up: "mouseReleased", cancel: "mouseReleased" };
/** A mouse has no cancel. It clicks what it is let go over, so it is let go here. */
const OFF_THE_PAGE = { x: -1, y: -1 };

function describeKey(key: string): { code?: string; windowsVirtualKeyCode?: number; text?: string } {
  const named = NAMED_KEYS.get(key);
  if (named) return { code: key, windowsVirtualKeyCode: named, text: key === "Enter" ? "\r" : undefined };
  if (key === " ") return { code: "Space", windowsVirtualKeyCode: 32, text: key };
  if (!/^[a-z\d]$/i.test(key)) return { text: key };
  const upper = key.toUpperCase();
  return {
    code: /\d/.test(key) ? `Digit${key}` : `Key${upper}`,
    windowsVirtualKeyCode: upper.charCodeAt(0),
    text: key,
  };
}

export class TabInput {
  /** The page expects a touch screen, and may not listen for a mouse. Any other gets a finger as a mouse. */
  pageTakesTouch = false;
  readonly #cdp: CdpSession;
  readonly #heldKeys = new Set<string>();
  #heldPointer: PointerInput | undefined;

  constructor(cdp: CdpSession) {
    this.#cdp = cdp;
  }

  /** Lets go of all that is held, without a click. */
  release(): Promise<unknown> {
    const keys = [...this.#heldKeys].map((key) => this.key({ kind: "key", phase: "up", key }));
    return Promise.allSettled([...keys, this.#heldPointer && this.pointer({ ...this.#heldPointer, phase: "cancel" })]);
  }

  wheel({ x, y, deltaX, deltaY }: WheelInput): Promise<unknown> {
    return this.#cdp.send("Input.dispatchMouseEvent", { type: "mouseWheel", x, y, deltaX, deltaY });
  }

  async pointer(input: PointerInput): Promise<unknown> {
    const { phase, x, y } = input;
    const isRelease = phase === "up" || phase === "cancel";
    if (isRelease && !this.#heldPointer) return;
    const isHeld = phase === "down" || (phase === "move" && this.#heldPointer !== undefined);
    this.#heldPointer = isHeld ? input : undefined;

    if (input.touch && this.pageTakesTouch) {
      const touchPoints = isRelease ? [] : [{ x, y }];
      return this.#cdp.send("Input.dispatchTouchEvent", { type: TOUCH_TYPES[phase], touchPoints });
    }
    return this.#cdp.send("Input.dispatchMouseEvent", {
      type: MOUSE_TYPES[phase],
      ...(phase === "cancel" ? OFF_THE_PAGE : { x, y }),
      button: isHeld || isRelease ? "left" : "none",
      buttons: isHeld ? 1 : 0,
      clickCount: phase === "down" || phase === "up" ? 1 : 0,
    });
  }

  async key({ phase, key }: KeyInput): Promise<unknown> {
    const { text, ...codes } = describeKey(key);
    const autoRepeat = this.#heldKeys.has(key);
    if (phase === "up") {
      if (!this.#heldKeys.delete(key)) return;
      return this.#cdp.send("Input.dispatchKeyEvent", { type: "keyUp", key, ...codes });
    }
    this.#heldKeys.add(key);
    return this.#cdp.send("Input.dispatchKeyEvent", {
      type: text ? "keyDown" : "rawKeyDown",
      key,
      text,
      autoRepeat,
      ...codes,
    });
  }
}
