// Follows a page's main frame, until the gate closes.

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
  #count = 0;
  #visit = 0;
  #address: string;
  #response: unknown = null;
  #isNewDocument = false;
  readonly #listeners: [string, (value: unknown) => void][];

  constructor(private readonly page: object) {
    const isMain = (frame: unknown) => frame === invoke(page, "mainFrame");
    this.#address = this.#path;
    this.#listeners = [
      ["framenavigated", (frame) => isMain(frame) && this.#navigated()],
      ["response", (response) => isMain(navigatedFrame(response)) && this.#answered(response)],
    ];
    for (const listener of this.#listeners) invoke(page, "on", ...listener);
  }

  /** Goes up with each navigation. */
  get count(): number {
    return this.#count;
  }

  /** Goes up with each new document or route, and not when only the query or the fragment changes. */
  get visit(): number {
    return this.#visit;
  }

  /** The driver's response for the latest document. */
  get response(): unknown {
    return this.#response;
  }

  stop(): void {
    for (const listener of this.#listeners) invoke(this.page, "off", ...listener);
  }

  get #path(): string {
    return invoke<string>(this.page, "url").replace(/[?#].*/s, "");
  }

  #answered(response: unknown): void {
    this.#response = response;
    this.#isNewDocument = true;
  }

  #navigated(): void {
    this.#count++;
    if (this.#isNewDocument || this.#address !== this.#path) this.#visit++;
    this.#isNewDocument = false;
    this.#address = this.#path;
  }
}
