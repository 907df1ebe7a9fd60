// Follows what a tab is doing, where reading it would hang or mislead: a navigation, a dialog, a crash.

import type { Navigated, TabEvent, TabFrame, TabRequest } from "./events.js";
import { DeniedRequests, withoutFragment } from "./network.js";

/** A link or a form has asked for a navigation, and its request is expected within this time. */
const REQUEST_DELAY_MS = 500;
const MAX_FRAME_REQUESTS = 64;

export class TabState {
  readonly denied = new DeniedRequests();
  /** The top frame's navigation that is under way. */
  #navigation: TabRequest | undefined;
  #frameNavigations: TabRequest[] = [];
  readonly #reasons = new WeakMap<TabFrame, string>();
  #requested: { frame?: TabFrame; url: string } | undefined;
  /** Runs while a navigation is asked for and has no request, or has its response and is not committed. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  #served: TabRequest | undefined;
  /** An error status with no body fails its request, and the browser shows an error page of its own. */
  #failed: TabRequest | undefined;
  /** No script runs while an alert, a confirm or a prompt is open. */
  hasDialog = false;
  hasCrashed = false;

  /** `timedOut` is called when the state changes with no event. */
  constructor(private readonly timedOut: () => void) {}

  /** Chromium answers no script until the navigation commits or fails. */
  get isNavigating(): boolean {
    return this.#navigation !== undefined || this.#timer !== undefined;
  }

  /** The next document has been answered. A driver may hear of its commit before this session does. */
  get isAboutToCommit(): boolean {
    return this.#navigation?.response !== undefined;
  }

  /** The request for the document that was loaded from `url`, if it was seen. */
  servedAt(url: string, status?: number): TabRequest | undefined {
    // A document that the browser has kept for going back comes with no response, and may be older than these.
    const isIt = (request?: TabRequest) =>
      request?.response &&
      withoutFragment(request.url) === withoutFragment(url) &&
      request.response.status === (status ?? request.response.status);
    return [this.#served, this.#failed].find(isIt);
  }

  /** Takes the event in. To a `navigated` it adds what earlier events said of that navigation. */
  apply(event: TabEvent): void {
    switch (event.type) {
      case "request":
        if (event.request.isNavigation) this.#begin(event.request);
        break;
      case "response":
        if (event.request.isTop) this.denied.note(event.request);
        break;
      case "requestEnded":
        if (event.request === this.#navigation) this.#end(event.failed);
        break;
      case "navigationRequested":
        if (event.disposition !== "currentTab") break;
        if (event.frame) this.#reasons.set(event.frame, event.reason);
        if (event.isTop) this.#requested = event;
        if (event.isTop && !this.#navigation && /^https?:/.test(event.url)) this.#setTimer(() => this.#abandon());
        break;
      case "navigated":
        this.#complete(event);
        break;
      case "dialog":
        this.hasDialog = event.isOpen;
        break;
      case "crashed":
        this.hasCrashed = true;
    }
  }

  /** Forgets what was under way, since its end may not be heard. */
  interrupt(): void {
    this.#abandon();
    this.hasDialog = false;
  }

  #begin(request: TabRequest): void {
    if (request.isTop) {
      this.#navigation = request;
      this.#setTimer();
    } else {
      this.#frameNavigations = [...this.#frameNavigations.slice(1 - MAX_FRAME_REQUESTS), request];
    }
  }

  #end(failed: boolean): void {
    if (failed) {
      // A download, a 204 or a cancelled navigation leaves the document as it was.
      this.#failed = this.#navigation;
      this.#abandon();
    } else {
      // The commit should follow at once. If it never comes, the tab must not count as loading for ever.
      this.#setTimer(() => this.#commit());
    }
  }

  #complete(event: Navigated): void {
    if (event.sameDocument) {
      // A page may call `pushState` just before it leaves, so only the address that was asked for ends the wait.
      if (event.isTop && !this.#navigation && event.url === this.#requested?.url) this.#abandon();
      return;
    }
    if (event.frame) {
      event.reason = this.#reasons.get(event.frame) ?? event.reason;
      this.#reasons.delete(event.frame);
    }
    const isIt = (request: TabRequest) => withoutFragment(request.url) === withoutFragment(event.url);
    event.request = event.isTop ? this.#navigation : this.#frameNavigations.findLast(isIt);
    if (event.isTop) this.#commit();
    else this.#frameNavigations = this.#frameNavigations.filter((request) => request !== event.request);
  }

  #commit(): void {
    this.#served = this.#navigation ?? this.#served;
    this.hasCrashed = false;
    this.denied.clear();
    this.interrupt();
  }

  #abandon(): void {
    this.#navigation = undefined;
    if (this.#requested?.frame) this.#reasons.delete(this.#requested.frame);
    this.#setTimer();
  }

  #setTimer(callback?: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!callback) return;
    this.#timer = setTimeout(() => {
      callback();
      this.timedOut();
    }, REQUEST_DELAY_MS);
  }
}
