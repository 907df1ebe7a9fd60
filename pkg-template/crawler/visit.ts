// One request of a crawler, from before its navigation until its page is fit for the request handler.

import type { Gate } from "../gate.js";
import type { Verdict } from "../generated/Verdict.js";
import { Pass, type Site } from "./sites.js";
import type { CrawlingContext, Response } from "./types.js";

/** At a site that was given up on, a wall has this long to clear by itself. */
const SHORT_HOLD_MS = 5000;

export class Visit {
  /** The last response to a navigation of the page. */
  #response: Response | undefined;
  #passAtStart: Pass | undefined;

  constructor(
    private readonly gate: Gate,
    private readonly site: Site,
    private readonly context: CrawlingContext,
  ) {
    const { page } = context;
    page.on("response", (response) => {
      if (response.request().isNavigationRequest() && response.frame() === page.mainFrame()) this.#response = response;
    });
  }

  /** No new page goes to a site while a person is at its wall. */
  begin(): Promise<void> {
    return this.site.inTurn(() => this.#takePass());
  }

  /** The verdict on the page, once any wall before it has been dealt with. `gotoOptions` are the crawler's. */
  arrive(gotoOptions: object): Promise<Verdict> {
    return this.site.inTurn(async () => {
      if (this.site.pass !== this.#passAtStart) await this.#comeAgain(gotoOptions);
      return this.#check();
    });
  }

  async #takePass(): Promise<void> {
    const { page, session, request } = this.context;
    const { pass } = this.site;
    this.#passAtStart = pass;
    if (pass && (await pass.giveTo(page.context()))) session?.setCookies(pass.cookies, request.url);
  }

  /** Another page has passed a wall since this one set out, and this one may have met the same. */
  async #comeAgain(gotoOptions: object): Promise<void> {
    const { page, request } = this.context;
    await this.#takePass();
    if ((await this.gate.check({ action: "observe", tab: page })).page === "clear") return;
    await this.gate.check({ action: "navigate", tab: page });
    await (request.method === "GET" ? page.goto(request.url, gotoOptions) : page.reload(gotoOptions));
    this.context.response = this.#response;
  }

  async #check(): Promise<Verdict> {
    const { context, site } = this;
    const { page, request } = context;
    const [jar, { givenUp }] = [page.context(), site];
    const before = await jar.cookies(request.url);
    let wasHeld = false;
    const onHold = () => {
      wasHeld = true;
    };
    const verdict = await this.gate.checkAfter({ tab: page, onHold, maxHoldMs: givenUp && SHORT_HOLD_MS });
    if (verdict.decision !== "allow") {
      if (wasHeld && !givenUp) site.giveUp(verdict);
      return (wasHeld && givenUp) || verdict;
    }
    if (wasHeld || verdict.wallCleared) site.pass = new Pass(jar, before, await jar.cookies(request.url));
    // Crawlee judges the request by this, and the wall's own 403 would make it retire the session that passed.
    if (this.#response !== context.response) context.response = this.#response ?? context.response;
    else if (wasHeld || verdict.wallCleared) context.response = undefined;
    return verdict;
  }
}
