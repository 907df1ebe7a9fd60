// Follows a page's main frame. There is one set of listeners for a page, however many gates come and go.

import { invoke } from "./call.js";

function navigatedFrame(response: unknown): unknown {
  const request = invoke<object>(response, "request");
  try {
    return invoke<boolean>(request, "isNavigationRequest") ? invoke(request, "frame") : undefined;
  } catch {
    // Playwright throws for a request that came before its frame.
    return undefined;
  }
}

export class Navigations {
  static readonly #byPage = new WeakMap<object, Navigations>();

  static of(page: object): Navigations {
    const navigations = Navigations.#byPage.get(page) ?? new Navigations(page);
    Navigations.#byPage.set(page, navigations);
    return navigations;
  }

  #count = 0;
  #response: unknown = null;

  private constructor(page: object) {
    const isMain = (frame: unknown) => frame === invoke(page, "mainFrame");
    invoke(page, "on", "framenavigated", (frame: unknown) => {
      if (isMain(frame)) this.#count++;
    });
    invoke(page, "on", "response", (response: unknown) => {
      if (isMain(navigatedFrame(response))) this.#response = response;
    });
  }

  /** Goes up with each navigation. */
  get count(): number {
    return this.#count;
  }

  /** The driver's response for the latest document. */
  get response(): unknown {
    return this.#response;
  }
}
