// Gives a person's input to the tab, in order and as it came. Nothing here keeps or logs it.

import { sleep } from "../../common/abort.js";
import { type Input, type KeyInput, NAMED_KEYS, type PointerInput } from "../input.js";
import type { Cdp } from "./driver.js";

/** Input beyond this is dropped, for a page that has hung. */
const MAX_PENDING = 1000;
const MAX_PACING_MS = 5000;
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

export class InputRelay {
  /** The page expects a touch screen, and may not listen for a mouse. Any other gets a finger as a mouse. */
  pageTakesTouch = false;
  readonly #cdp: Cdp;
  readonly #heldKeys = new Set<string>();
  #heldPointer: PointerInput | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #lastHandled: Promise<unknown> = Promise.resolve();
  #pressedAt = 0;
  #pending = 0;
  #stopped = false;

  constructor(cdp: Cdp) {
    this.#cdp = cdp;
  }

  relay(input: Input): void {
    if (this.#pending >= MAX_PENDING) return;
    this.#pending++;
    this.#queue = this.#queue.then(async () => {
      if (input.kind === "pointer") await this.#keepPace(input);
      // The browser confirms a move only at its next frame, and waiting for each would slow a drag.
      const isMotion = input.kind === "wheel" || (input.kind === "pointer" && input.phase === "move");
      // A slider that gets its release before it has drawn a move takes it for no drag.
      if (!isMotion) await this.#lastHandled;
      this.#lastHandled = this.#dispatch(input)
        .catch(() => {})
        .then(() => this.#pending--);
      if (!isMotion) await this.#lastHandled;
    });
  }

  /** A network delivers input in bursts. A drag or a hold must take as long in the page as it did on the phone. */
  async #keepPace({ phase, heldMs = 0 }: PointerInput): Promise<void> {
    if (phase === "down") this.#pressedAt = performance.now();
    const earlyMs = this.#pressedAt + heldMs - performance.now();
    if (earlyMs >= 1 && !this.#stopped) await sleep(Math.min(earlyMs, MAX_PACING_MS));
  }

  /** Resolves once the page has had all input so far. */
  async settled(): Promise<void> {
    await this.#queue;
  }

  /** Lets go of whatever the person was holding when their connection ended. */
  release(): void {
    this.#queue = this.#queue.then(() => this.#releaseNow());
  }

  /** Drops what is queued: it would land among the agent's own actions, or on another site. */
  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#releaseNow();
  }

  #releaseNow(): Promise<unknown> {
    const keys = [...this.#heldKeys].map((key) => this.#key({ kind: "key", phase: "up", key }));
    return Promise.allSettled([...keys, this.#heldPointer && this.#pointer({ ...this.#heldPointer, phase: "cancel" })]);
  }

  async #dispatch(input: Input): Promise<unknown> {
    if (this.#stopped) return;
    if (input.kind === "pointer") return this.#pointer(input);
    if (input.kind === "key") return this.#key(input);
    if (input.kind === "wheel") {
      const { x, y, deltaX, deltaY } = input;
      return this.#cdp.send("Input.dispatchMouseEvent", { type: "mouseWheel", x, y, deltaX, deltaY });
    }
    // A phone's keyboard gives text and no keys, while many pages listen only for keys.
    for (const key of input.text) {
      await this.#dispatch({ kind: "key", phase: "down", key });
      await this.#dispatch({ kind: "key", phase: "up", key });
    }
  }

  async #pointer(input: PointerInput): Promise<unknown> {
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

  #key({ phase, key }: KeyInput): Promise<unknown> {
    const { text, ...codes } = describeKey(key);
    const autoRepeat = this.#heldKeys.has(key);
    if (phase === "up") {
      this.#heldKeys.delete(key);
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
