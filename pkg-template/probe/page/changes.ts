// Notices that a document may have changed. It stops listening at the first sign, so a busy page pays once a reading.

import { call, type Root } from "./dom.js";

const LAYOUT_EVENTS = "resize load toggle transitionend animationend DOMContentLoaded";
/** A script that fills in a field moves its caret, so `selectionchange` announces a token that nothing else does. */
const WIDGET_EVENTS = `${LAYOUT_EVENTS} input change selectionchange focusin focusout scroll`;

/** The browser's own `Promise`, whatever the page has put in its place. */
const NativePromise = (async () => {})().constructor as PromiseConstructor;

export type Changes = ReturnType<typeof trackChanges>;

/** `setTimeout` won't do: a page sees the gaps in its timers' ids, and can clear any of them. */
export function after(view: typeof globalThis, ms: number, callback: () => void): void {
  view.AbortSignal.timeout(ms).addEventListener("abort", callback);
}

/** `touched` is called at the first sign after each `reset`. */
export function trackChanges(view: Window & typeof globalThis, touched: () => void) {
  let isTouched = true;
  let observer: MutationObserver | undefined;
  let waiting: (() => void)[] = [];

  function listen(method: "addEventListener" | "removeEventListener", events: string) {
    for (const type of events.split(" ")) {
      // An image's or a stylesheet's `load` doesn't reach the window.
      if (type === "load") call(view.document, method, type, touch, true);
      else view[method](type, touch, true);
    }
  }

  function wake() {
    for (const resolve of waiting.splice(0)) resolve();
  }

  function stop() {
    isTouched = true;
    observer?.disconnect();
    listen("removeEventListener", WIDGET_EVENTS);
    wake();
  }

  function touch() {
    stop();
    touched();
  }

  return {
    wake,
    stop,
    touch,

    /** Starts afresh, after a reading. A page that has broken `MutationObserver` always counts as touched. */
    reset(roots: Root[], hasCaptcha: boolean) {
      try {
        observer ??= new view.MutationObserver(touch);
        observer.takeRecords();
        const everything = { subtree: true, childList: true, attributes: true, characterData: true };
        for (const root of roots) observer.observe(root, everything);
        listen("addEventListener", hasCaptcha ? WIDGET_EVENTS : LAYOUT_EVENTS);
        isTouched = false;
      } catch {
        observer = undefined;
      }
    },

    isTouched(): boolean {
      if (observer?.takeRecords().length) touch();
      return isTouched;
    },

    /** Resolves at the next change, at `wake`, or after `ms`. */
    next: (ms: number) =>
      new NativePromise<void>((resolve) => {
        waiting.push(resolve);
        after(view, ms, () => {
          waiting = waiting.filter((other) => other !== resolve);
          resolve();
        });
      }),

    sleep: (ms: number) => new NativePromise<void>((resolve) => after(view, ms, resolve)),
  };
}
