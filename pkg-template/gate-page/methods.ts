// What the methods of Playwright's and Puppeteer's objects do. A method that is not listed is passed on unchecked;
// tests/js/gate-page-methods.test.mjs names each of those, and fails on a new one.

import { hasMethod } from "../common/values.js";
import type { Gesture } from "../target.js";

export interface ActionMethod {
  does: "act";
  gesture: Gesture;
  /**
   * Where the action lands: the object itself, the selector or point that comes first in the arguments,
   * the focused element, or wherever the mouse or the finger is.
   */
  at: "self" | "selector" | "point" | "focus" | "pointer" | "unknown";
  /** What the argument after the place is. `keys` is text that is typed key by key, and `text` is inserted whole. */
  takes?: "key" | "keys" | "text" | "value" | "options" | "files" | "checked" | "event";
  /** It leaves the mouse or the finger at its target. */
  movesPointer?: boolean;
  /** The position of the argument that has `timeout`, if the driver waits for the element. */
  options?: number;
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
  /** The position of the argument that has `timeout`, if the driver waits for the element. */
  options?: number;
}

/** `listen` takes a callback, whose arguments are gated. */
export type Method = ActionMethod | WaitMethod | ScriptMethod | { does: "navigate" | "read" | "listen" };
export type Methods = Readonly<Record<string, Method>>;

const each = (names: string, method: Method): Methods =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, method]));

const state = (options: number): Method => ({ does: "wait", until: "state", options });
const event = (options: number): Method => ({ does: "wait", until: "event", options });
const act = (at: ActionMethod["at"], gesture: Gesture, more?: Partial<ActionMethod>): Method => ({
  does: "act",
  at,
  gesture,
  ...more,
});
const READ: Method = { does: "read" };
const MOVES = { movesPointer: true };

/** An element has these itself. A page or a frame has them with a selector in front. */
function elementMethods(at: "self" | "selector", driverWaits: boolean): Methods {
  const first = at === "self" ? 0 : 1;
  /** `count` arguments stand between the place and the options. */
  const action = (gesture: Gesture, count: number, more?: Partial<ActionMethod>) =>
    act(at, gesture, { ...more, options: driverWaits ? first + count : undefined });
  return {
    ...each("click dblclick tap touchStart", action("click", 0, MOVES)),
    ...each("check uncheck", action("click", 0, { ...MOVES, takes: "checked" })),
    setChecked: action("click", 1, { ...MOVES, takes: "checked" }),
    ...each("drag dragTo dragAndDrop", action("click", 1)),
    press: action("click", 1, { takes: "key" }),
    dispatchEvent: action("click", 2, { takes: "event" }),
    fill: action("fill", 1, { takes: "value" }),
    clear: action("fill", 0, { takes: "value" }),
    ...each("type pressSequentially", action("fill", 1, { takes: "keys" })),
    ...each("select selectOption", action("fill", 1, { takes: "options" })),
    ...each("setInputFiles uploadFile", action("fill", 1, { takes: "files" })),
    ...each("autofill drop", action("fill", 1)),
    ...each("focus blur selectText scroll scrollIntoView scrollIntoViewIfNeeded", action("hover", 0)),
    ...each("dragEnter dragOver touchMove touchEnd", action("hover", 1)),
    hover: action("hover", 0, MOVES),
    ...each("textContent innerText innerHTML inputValue", state(first)),
    ...each("isChecked isDisabled isEditable isEnabled", state(first)),
    getAttribute: state(first + 1),
    ...each("isVisible isHidden", READ),
  };
}

const LISTENING = each("on once off addListener removeListener prependListener prependOnceListener", {
  does: "listen",
});
const ROUTING = each("route unroute exposeBinding", { does: "listen" });

const SEARCHING: Methods = {
  ...each("$ $$", READ),
  $eval: { does: "script", at: "selector" },
  $$eval: { does: "script", at: "unknown" },
  waitForSelector: state(1),
};

const EVALUATING = each("evaluate evaluateHandle", { does: "script", at: "argument" });

const DOCUMENT: Methods = {
  ...SEARCHING,
  ...EVALUATING,
  ...each("goto reload goBack goForward setContent", { does: "navigate" }),
  addScriptTag: { does: "script", at: "unknown" },
  ...each("title content pdf createPDFStream ariaSnapshot ariaSnapshotJSON", READ),
  ...each("waitForURL waitForLoadState", state(1)),
  waitForNetworkIdle: state(0),
  waitForNavigation: { does: "wait", until: "navigation", options: 0 },
};

const PAGE: Methods = {
  ...LISTENING,
  ...ROUTING,
  addLocatorHandler: { does: "listen" },
  triggerExtensionAction: act("unknown", "click"),
  ...each("waitForEvent waitForRequest waitForResponse waitForFrame", event(1)),
  ...each("waitForFileChooser waitForDevicePrompt", event(0)),
};

const HANDLE: Methods = {
  ...SEARCHING,
  ...each("evaluate evaluateHandle", { does: "script", at: "self" }),
  waitForElementState: state(1),
};

/** `_expect` is what the assertions of Playwright's `expect` wait in. */
const PLAYWRIGHT_FRAME = {
  ...elementMethods("selector", true),
  ...DOCUMENT,
  waitForFunction: state(2),
  _expect: state(1),
};
const PUPPETEER_FRAME = { ...elementMethods("selector", false), ...DOCUMENT, waitForFunction: state(1) };

const PLAYWRIGHT = {
  page: { ...PLAYWRIGHT_FRAME, ...PAGE, _expectScreenshot: state(0) } as Methods,
  frame: PLAYWRIGHT_FRAME as Methods,
  locator: {
    ...elementMethods("self", true),
    ...each("evaluate evaluateHandle", { does: "script", at: "self", options: 2 }),
    evaluateAll: { does: "script", at: "unknown" },
    ...each("all count allInnerTexts allTextContents elementHandles", READ),
    ...each("waitFor elementHandle boundingBox ariaSnapshot ariaSnapshotJSON", state(0)),
    waitForFunction: state(2),
    _expect: state(1),
  },
  handle: { ...elementMethods("self", true), ...HANDLE },
  keyboard: {
    ...each("press down", act("focus", "click", { takes: "key" })),
    // The key was checked when it went down.
    up: act("focus", "hover"),
    ...each("insertText sendCharacter", act("focus", "fill", { takes: "text" })),
    type: act("focus", "fill", { takes: "keys" }),
  },
  mouse: {
    ...each("click dblclick drag dragAndDrop drop", act("point", "click", MOVES)),
    ...each("move dragEnter dragOver", act("point", "hover", MOVES)),
    ...each("down up", act("pointer", "click")),
    ...each("wheel reset", act("pointer", "hover")),
  },
  touchscreen: {
    ...each("tap touchStart", act("point", "click", MOVES)),
    touchMove: act("point", "hover", MOVES),
    touchEnd: act("pointer", "click"),
  },
  touch: { move: act("point", "hover", MOVES), end: act("pointer", "click") },
  chooser: each("setFiles accept", act("unknown", "fill", { takes: "files" })),
  browser: { ...LISTENING, ...ROUTING, ...each("waitForEvent waitForTarget", event(1)) },
  realm: { ...EVALUATING, waitForFunction: state(1) },
  tools: { ...LISTENING, ...each("callTool execute triggerAction", act("unknown", "click")) },
  other: {},
} satisfies Record<string, Methods>;

export type Kind = keyof typeof PLAYWRIGHT;
export type MethodTable = Readonly<Record<Kind, Methods>>;

export const PLAYWRIGHT_METHODS: MethodTable = PLAYWRIGHT;

export const PUPPETEER_METHODS: MethodTable = {
  ...PLAYWRIGHT,
  page: { ...PUPPETEER_FRAME, ...PAGE },
  frame: PUPPETEER_FRAME,
  locator: { ...elementMethods("self", true), ...each("wait waitHandle", state(0)) },
  handle: { ...elementMethods("self", false), ...HANDLE },
};

/** The first row with a method that an object has gives its kind. `other` is whatever else leads to a page. */
const KINDS: readonly (readonly [Kind, ...methods: string[]])[] = [
  ["page", "mainFrame"],
  ["frame", "childFrames"],
  ["handle", "asElement"],
  ["locator", "fill"],
  ["mouse", "wheel"],
  ["keyboard", "press"],
  ["touchscreen", "tap"],
  ["touch", "move"],
  ["chooser", "isMultiple"],
  ["browser", "newPage"],
  ["realm", "extension"],
  ["tools", "tools", "execute", "triggerAction"],
  ["other", "frameLocator", "page", "frame", "request", "args", "snapshot", "elementHandle"],
];

/** `undefined` for anything that is not a driver's object, such as data from a page. */
export function kindOf(value: unknown): Kind | undefined {
  if (typeof value !== "object" || value === null || Array.isArray(value) || ArrayBuffer.isView(value))
    return undefined;
  return KINDS.find(([, ...methods]) => methods.some((method) => hasMethod(value, method)))?.[0];
}
