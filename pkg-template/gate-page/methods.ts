// What the methods of Playwright's and Puppeteer's objects do. A method that is not listed is passed on unchecked.

import { hasMethod } from "../common/values.js";
import type { Gesture } from "../target.js";

export interface ActionMethod {
  does: "act";
  gesture: Gesture;
  /**
   * Where the action lands: the object itself, the selector or point that comes first in the arguments,
   * the focused element, or wherever the mouse is.
   */
  at: "self" | "selector" | "point" | "focus" | "mouse" | "unknown";
  /** What the argument after the place is. */
  takes?: "key" | "text";
  /** It leaves the mouse at its target. */
  movesMouse?: boolean;
}

export interface WaitMethod {
  does: "wait";
  /** A state can be waited for again. A navigation or an event happens once. */
  until: "state" | "navigation" | "event";
  /** The position of the argument that has `timeout`. */
  options: number;
}

/** Runs a function in the page. It is an action if that function clicks or submits, and otherwise a read. */
export interface ScriptMethod {
  does: "script";
  at: "self" | "selector" | "argument" | "unknown";
}

/** `listen` takes a callback, whose arguments are gated. */
export type Method = ActionMethod | WaitMethod | ScriptMethod | { does: "navigate" | "read" | "listen" };
export type Methods = Readonly<Record<string, Method>>;

const each = (names: string, method: Method): Methods =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, method]));

const state = (options: number): Method => ({ does: "wait", until: "state", options });
const event = (options: number): Method => ({ does: "wait", until: "event", options });

/** An element has these itself. A page or a frame has them with a selector in front. */
function elementMethods(at: "self" | "selector"): Methods {
  const first = at === "self" ? 0 : 1;
  return {
    ...each("click dblclick check uncheck setChecked", { does: "act", at, gesture: "click", movesMouse: true }),
    ...each("tap touchStart dispatchEvent drag dragTo dragAndDrop", { does: "act", at, gesture: "click" }),
    ...each("fill clear select selectOption setInputFiles uploadFile autofill drop", {
      does: "act",
      at,
      gesture: "fill",
    }),
    ...each("type pressSequentially", { does: "act", at, gesture: "fill", takes: "text" }),
    ...each("focus blur selectText scroll scrollIntoView scrollIntoViewIfNeeded", {
      does: "act",
      at,
      gesture: "hover",
    }),
    ...each("dragEnter dragOver touchMove touchEnd", { does: "act", at, gesture: "hover" }),
    hover: { does: "act", at, gesture: "hover", movesMouse: true },
    press: { does: "act", at, gesture: "click", takes: "key" },
    ...each("textContent innerText innerHTML inputValue", state(first)),
    ...each("isChecked isDisabled isEditable isEnabled", state(first)),
    getAttribute: state(first + 1),
    ...each("isVisible isHidden", { does: "read" }),
  };
}

const LISTENING = each("on once off addListener removeListener prependListener prependOnceListener route unroute", {
  does: "listen",
});

const SEARCHING: Methods = {
  ...each("$ $$", { does: "read" }),
  $eval: { does: "script", at: "selector" },
  $$eval: { does: "script", at: "unknown" },
  waitForSelector: state(1),
};

const FRAME: Methods = {
  ...elementMethods("selector"),
  ...SEARCHING,
  ...each("goto reload goBack goForward setContent", { does: "navigate" }),
  ...each("evaluate evaluateHandle", { does: "script", at: "argument" }),
  ...each("title content pdf ariaSnapshot", { does: "read" }),
  ...each("waitForURL waitForLoadState", state(1)),
  waitForNetworkIdle: state(0),
  waitForFunction: state(2),
  waitForNavigation: { does: "wait", until: "navigation", options: 0 },
};

const PLAYWRIGHT = {
  page: {
    ...FRAME,
    ...LISTENING,
    addLocatorHandler: { does: "listen" },
    ...each("waitForEvent waitForRequest waitForResponse waitForFrame", event(1)),
    ...each("waitForFileChooser waitForDevicePrompt", event(0)),
  },
  frame: FRAME,
  locator: {
    ...elementMethods("self"),
    ...each("evaluate evaluateHandle", { does: "script", at: "self" }),
    evaluateAll: { does: "script", at: "unknown" },
    ...each("all count allInnerTexts allTextContents elementHandles", { does: "read" }),
    ...each("waitFor elementHandle boundingBox ariaSnapshot", state(0)),
    waitForFunction: state(2),
  },
  handle: {
    ...elementMethods("self"),
    ...SEARCHING,
    ...each("evaluate evaluateHandle", { does: "script", at: "self" }),
    waitForElementState: state(1),
  },
  keyboard: {
    ...each("press down", { does: "act", at: "focus", gesture: "click", takes: "key" }),
    // The key was checked when it went down.
    ...each("up insertText sendCharacter", { does: "act", at: "focus", gesture: "fill" }),
    type: { does: "act", at: "focus", gesture: "fill", takes: "text" },
  },
  mouse: {
    ...each("click dblclick drag dragAndDrop drop", { does: "act", at: "point", gesture: "click", movesMouse: true }),
    ...each("move dragEnter dragOver", { does: "act", at: "point", gesture: "hover", movesMouse: true }),
    ...each("down up", { does: "act", at: "mouse", gesture: "click" }),
    wheel: { does: "act", at: "mouse", gesture: "hover" },
  },
  touchscreen: {
    ...each("tap touchStart", { does: "act", at: "point", gesture: "click" }),
    touchMove: { does: "act", at: "point", gesture: "hover" },
    touchEnd: { does: "act", at: "unknown", gesture: "hover" },
  },
  browser: { ...LISTENING, ...each("waitForEvent waitForTarget", event(1)) },
  other: { setFiles: { does: "act", at: "unknown", gesture: "fill" } },
} satisfies Record<string, Methods>;

export type Kind = keyof typeof PLAYWRIGHT;
export type MethodTable = Readonly<Record<Kind, Methods>>;

export const PLAYWRIGHT_METHODS: MethodTable = PLAYWRIGHT;

export const PUPPETEER_METHODS: MethodTable = {
  ...PLAYWRIGHT,
  page: { ...PLAYWRIGHT.page, waitForFunction: state(1) },
  frame: { ...FRAME, waitForFunction: state(1) },
  locator: { ...elementMethods("self"), ...each("wait waitHandle", state(0)) },
};

/** The first row whose method an object has gives its kind. `other` is whatever else leads to a page. */
const KINDS: readonly (readonly [method: string, Kind])[] = [
  ["mainFrame", "page"],
  ["childFrames", "frame"],
  ["asElement", "handle"],
  ["fill", "locator"],
  ["wheel", "mouse"],
  ["press", "keyboard"],
  ["tap", "touchscreen"],
  ["newPage", "browser"],
  ["frameLocator", "other"],
  ["page", "other"],
  ["frame", "other"],
  ["request", "other"],
];

/** `undefined` for anything that is not a driver's object, such as data from a page. */
export function kindOf(value: unknown): Kind | undefined {
  if (typeof value !== "object" || value === null || Array.isArray(value) || ArrayBuffer.isView(value))
    return undefined;
  return KINDS.find(([method]) => hasMethod(value, method))?.[1];
}
