// What the pages of one site share, so that one wall in front of many of them is passed once.

import type { Verdict } from "../generated/Verdict.js";
import type { Cookie, CookieJar } from "./types.js";

/** How long nobody is asked about a site, after a wait there came to nothing. */
const REST_MS = 600_000;
const MAX_SITES = 1000;

/** The cookies that a site gave when its wall was passed. */
export class Pass {
  readonly #holders = new WeakSet<CookieJar>();
  readonly cookies: Cookie[];

  constructor(jar: CookieJar, before: Cookie[], after: Cookie[]) {
    const keyOf = ({ name, value, domain, path }: Cookie) => JSON.stringify([name, value, domain, path]);
    const old = new Set(before.map(keyOf));
    this.cookies = after.filter((cookie) => !old.has(keyOf(cookie)));
    this.#holders.add(jar);
  }

  /** Each browser context gets it once, since the site may renew it there. False if `jar` has had it. */
  async giveTo(jar: CookieJar): Promise<boolean> {
    if (this.#holders.has(jar)) return false;
    await jar.addCookies(this.cookies);
    this.#holders.add(jar);
    return true;
  }
}

export class Site {
  pass: Pass | undefined;
  #turns: Promise<unknown> = Promise.resolve();
  #rest: { verdict: Verdict; until: number } | undefined;

  /** How the last wait ended, if it came to nothing a short while ago. */
  get givenUp(): Verdict | undefined {
    return this.#rest && performance.now() < this.#rest.until ? this.#rest.verdict : undefined;
  }

  giveUp(verdict: Verdict): void {
    this.#rest = { verdict, until: performance.now() + REST_MS };
  }

  /** Runs `work` once all earlier work for this site has ended. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turns.then(work);
    this.#turns = done.catch(() => {});
    return done;
  }
}

export class Sites {
  /** The most recently used is last. */
  readonly #byOrigin = new Map<string, Site>();

  of(url: string): Site {
    const { origin } = new URL(url);
    const site = this.#byOrigin.get(origin) ?? new Site();
    this.#byOrigin.delete(origin);
    this.#byOrigin.set(origin, site);
    if (this.#byOrigin.size > MAX_SITES) this.#byOrigin.delete(this.#byOrigin.keys().next().value as string);
    return site;
  }
}
