// What a probe's modules listen and speak through, so that all of it ends when the last gate has left.

import { call, get, toJson } from "./dom.js";

/** Hands a text to the adapter at once. Only a probe in an isolated world has one. */
export type Send = (text: string) => void;

/** What a module tells the adapter. It must be small, and plain JSON. */
export type PageNote = { type: string } & Record<string, unknown>;

export type Scope = ReturnType<typeof createScope>;

const MAX_QUEUED_NOTES = 64;

export function createScope(page: Document, send?: Send) {
  const view = get(page, "defaultView") as Window & typeof globalThis;
  const listeners: [type: string, listener: (event: Event) => void][] = [];
  let onElements: [element: Element, type: string, listener: () => void][] = [];
  let users: string[] = [];
  let queued: PageNote[] = [];
  let observer: MutationObserver | undefined;

  function addListeners() {
    for (const [type, listener] of listeners) view.addEventListener(type, listener, true);
    for (const [element, type, listener] of onElements) call(element, "addEventListener", type, listener, true);
  }

  const scope = {
    page,
    view,
    send,

    /** Says that the facts may have changed, though the document has not. The probe puts its own function here. */
    touch() {},

    /** Called when the last user has left. */
    end() {},

    /** Hears an event at the window, before the page's own listeners do if the probe was there first. */
    listen<T extends Event>(type: string, listener: (event: T) => void): void {
      // A frame's first real document takes over the window of its empty one.
      listeners.push([type, (event) => view.document === page && listener(event as T)]);
      if (users.length > 0) addListeners();
    },

    /** For an event that doesn't leave its shadow root. */
    listenOn(element: Element, type: string, listener: () => void): void {
      onElements = [...onElements.filter(([other]) => get(other, "isConnected")), [element, type, listener]];
      if (users.length > 0) addListeners();
    },

    /** With `send`, it arrives even if the document is being left. Without, it goes with the next answer. */
    note(note: PageNote): void {
      if (send) send(toJson({ note }));
      else queued = [...queued.slice(1 - MAX_QUEUED_NOTES), note];
    },

    takeNotes: (): PageNote[] => queued.splice(0),

    /** Gates in several processes may share one probe. It keeps what it has learnt for whoever comes next. */
    join(user: string): void {
      if (!users.includes(user)) users.push(user);
      addListeners();
      try {
        // `document.open` removes every listener, and then the root.
        observer ??= new view.MutationObserver(addListeners);
        observer.observe(page, { childList: true });
      } catch {
        // The page has broken `MutationObserver`.
      }
    },

    leave(user: string): void {
      users = users.filter((other) => other !== user);
      if (users.length > 0) return;
      for (const [type, listener] of listeners) view.removeEventListener(type, listener, true);
      for (const [element, type, listener] of onElements) call(element, "removeEventListener", type, listener, true);
      observer?.disconnect();
      scope.end();
    },
  };
  return scope;
}
