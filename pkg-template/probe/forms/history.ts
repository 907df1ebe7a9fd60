// Counts how often somebody has left a tab's page for another, and notes a page that has gone on to a download.

import type { Navigated, TabEvent, TabRequest } from "../events.js";

/** Whether `url` is the page at `address`, perhaps with further parameters. */
function isAt(url: string, address: string): boolean {
  if (!URL.canParse(url) || !URL.canParse(address)) return url === address;
  const [now, then] = [new URL(url), new URL(address)];
  const hasParameters = [...then.searchParams].every(([name, value]) => now.searchParams.getAll(name).includes(value));
  return now.origin + now.pathname === then.origin + then.pathname && hasParameters;
}

const firstOf = (request: TabRequest): TabRequest =>
  request.redirectedFrom ? firstOf(request.redirectedFrom) : request;

export class History {
  departures = 0;
  downloaded = false;
  /** The address that was asked for, and the one that the document has. */
  #here: string[];
  #previous: string | undefined;
  #lastLink: string | undefined;

  constructor(url: string) {
    this.#here = [url];
  }

  hear(event: TabEvent): void {
    if (event.type === "navigationRequested" && event.isTop) {
      this.#lastLink = event.reason === "anchorClick" ? event.url : undefined;
    } else if (event.type === "download") {
      this.downloaded ||= this.#lastLink === undefined || this.#isHere(this.#lastLink);
    } else if (event.type === "navigated" && event.isTop && !event.sameDocument) {
      this.#arrive(event);
    }
  }

  #isHere(url: string): boolean {
    return this.#here.some((address) => isAt(url, address));
  }

  #arrive({ url, reason, request }: Navigated): void {
    // The browser's own navigations are also those of a handler that loads the page behind the wall.
    const isBack = reason === "browser" && url === this.#previous;
    if (!this.#isHere(url)) {
      if (reason === "anchorClick" || isBack) this.departures++;
      this.#previous = this.#here.at(-1);
    }
    this.#here = request ? [firstOf(request).url, url] : [url];
    this.#lastLink = undefined;
    this.downloaded = false;
  }
}
