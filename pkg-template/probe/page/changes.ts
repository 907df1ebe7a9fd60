// Notices that a document may have changed. It stops listening at the first sign, so a busy page pays once a reading.

import { call, type Root } from "./dom.js";

/** A script that fills in a field moves its caret, so `selectionchange` announces a token that nothing else does. */
const EVENTS =
  "input change selectionchange focusin focusout scroll resize load toggle transitionend animationend " +
  "readystatechange DOMContentLoaded";

/** The browser's own `Promise`, whatever the page has put in its place. */
const NativePromise = (async () => {})().constructor as PromiseConstructor;

export function trackChanges(view: Window & typeof globalThis) {
  let isTouched = true;
  let observer: MutationObserver | undefined;
  let waiting: (() => void)[] = [];

  function listen(method: "addEventListener" | "removeEventListener") {
    for (const type of EVENTS.split(" ")) {
      // An image's or a stylesheet's `load` doesn't reach the window.
      if (type === "load") call(view.document, method, type, touch, true);
      else view[method](type, touch, true);
    }
  }

  function wake() {
    const woken = waiting;
    waiting = [];
    for (const resolve of woken) resolve();
  }

  function touch() {
    isTouched = true;
    observer?.disconnect();
    listen("removeEventListener");
    wake();
  }

  return {
    wake,

    /** Starts afresh, after a reading. A page that has broken `MutationObserver` always counts as touched. */
    reset(roots: Root[]) {
      try {
        observer ??= new view.MutationObserver(touch);
        observer.takeRecords();
        const everything = { subtree: true, childList: true, attributes: true, characterData: true };
        for (const root of roots) observer.observe(root, everything);
        listen("addEventListener");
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
        const timer = view.setTimeout(done, ms);
        function done() {
          view.clearTimeout(timer);
          waiting = waiting.filter((other) => other !== done);
          resolve();
        }
        waiting.push(done);
      }),

    sleep: (ms: number) => new NativePromise<void>((resolve) => view.setTimeout(resolve, ms)),
  };
}
