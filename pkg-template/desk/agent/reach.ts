// What one turn's link may operate. It is decided here, against the live page, whatever a viewer or a desk sends.

import { withTimeout } from "../../common/abort.js";
import type { Box } from "../../contracts.js";
import type { HandlerContext } from "../../handlers/contract.js";
import type { LinkControl } from "../../handlers/live-view.js";
import type { CdpFrame } from "../../probe/cdp/frame-tree.js";
import type { Point } from "../../target.js";
import type { Brief, FormId, Ruling, Scope } from "../page/contract.js";
import { routeOf } from "./driver.js";
import type { Guards } from "./guards.js";
import { seenFrom, TabSurvey } from "./survey.js";

export interface Turn {
  context: HandlerContext;
  control: LinkControl;
}

export type Decision = Exclude<Ruling, { kind: "frame" | "closed" }>;

type Question = (frame: CdpFrame, brief: Brief, point?: Point) => Promise<Ruling>;

const BUSY: Decision = { kind: "refuse", why: "busy" };
const SLOW_PAGE_MS = 5000;
/** Frames and closed shadow roots within each other. */
const MAX_STEPS = 12;

export class Reach {
  /** The form that the captcha belongs to. The next attempt starts from it. */
  form: FormId | undefined;
  /** Where the gate showed the captcha, in the tab's first document. */
  anchor: Box | undefined;
  readonly #guards: Guards;
  readonly #turn: Turn;
  /** Unknown until the first look. */
  #scope: Scope | undefined;
  /** The route that the handoff is about. */
  #route: string;
  /** Counts the tab's documents and routes. */
  #moves = 0;
  #admittedMoves: number | undefined;
  #menu: { frame: CdpFrame; brief: Brief } | undefined;

  constructor(guards: Guards, turn: Turn, form?: FormId) {
    this.#guards = guards;
    this.#turn = turn;
    this.form = form;
    this.#route = routeOf(turn.context.url ?? guards.tree.top.url);
  }

  /** The tab shows a page that this handoff is about. */
  get isAdmitted(): boolean {
    return this.#admittedMoves === this.#moves;
  }

  /** Only the captcha can be operated. */
  get isNarrow(): boolean {
    return this.#scope === "form";
  }

  get #brief(): Brief {
    return { scope: this.#scope ?? "form", form: this.form };
  }

  /** Takes no input until `admit` has passed the new page. False if the tab has only jumped within its page. */
  noteMove(url: string, sameDocument: boolean): boolean {
    if (sameDocument && this.isAdmitted && routeOf(url) === this.#route) return false;
    this.#moves++;
    this.anchor = undefined;
    return true;
  }

  /** Looks whether the handoff is about the page that the tab shows now. */
  async admit(): Promise<boolean> {
    if (this.isAdmitted) return true;
    const moves = this.#moves;
    const route = routeOf(this.#guards.tree.top.url);
    this.#scope ??= await this.#findScope(route === this.#route);
    if (!(await this.#isAbout(route)) || moves !== this.#moves) return false;
    this.#route = route;
    this.#admittedMoves = moves;
    return true;
  }

  async #findScope(isFirstRoute: boolean): Promise<Scope | undefined> {
    const { context, control } = this.#turn;
    const isWidget = context.captcha.kind === "widget";
    const showing = withTimeout(SLOW_PAGE_MS, context.signal, () => context.showCaptcha()).catch(() => undefined);
    const naming = withTimeout(SLOW_PAGE_MS, context.signal, () => context.heldButton()).catch(() => undefined);
    const [anchor, button, survey] = await Promise.all([showing, naming, this.survey()]);
    this.anchor = anchor;
    if (isWidget && isFirstRoute && !survey.hasCaptcha) this.form = (await this.#bind(survey)) ?? this.form;
    if (this.form && button) this.form = { ...this.form, button };
    if (control === "tab") return "tab";
    if (!isWidget) return "document";
    if (this.form) return "form";
    // Only telemetry or a host's own probe knows of this widget. A page that is loading may yet show it.
    return isFirstRoute && survey.top.isLoaded ? "document" : undefined;
  }

  async #bind({ documents }: TabSurvey): Promise<FormId | undefined> {
    const { anchor } = this;
    // The gate may have scrolled the page since the survey, which moves its frames.
    const placed = documents.length > 1 ? (await this.survey()).documents : documents;
    const offers = placed.map(({ frame, placement }) =>
      this.#guards.call(frame, "bind", anchor && seenFrom(anchor, placement)).catch(() => undefined),
    );
    const found = (await Promise.all(offers)).filter((offer) => !!offer);
    return found.sort((one, other) => one.gap - other.gap)[0]?.id;
  }

  async #isAbout(route: string): Promise<boolean> {
    const { context } = this.#turn;
    if (this.#scope === "form") return (await this.survey()).hasCaptcha;
    if (this.#scope !== "document") return this.#scope === "tab";
    const isFirstLook = this.#admittedMoves === undefined && this.#moves === 0;
    // The page behind a wall often has the wall's address.
    if (context.captcha.kind === "challenge" && !(isFirstLook && route === this.#route)) return context.stillShowing();
    return route === this.#route;
  }

  survey(): Promise<TabSurvey> {
    return TabSurvey.take(this.#guards, this.#brief);
  }

  reveal(frame: CdpFrame): Promise<void> {
    return this.#guards.call(frame, "reveal");
  }

  press(point: Point, phase: "down" | "up" | "dropping"): Promise<Decision> {
    return this.#decide((frame, brief, at = point) => this.#guards.call(frame, "press", brief, at, phase));
  }

  key(key: string): Promise<Decision> {
    return this.#decide((frame, brief) => this.#guards.call(frame, "key", brief, key));
  }

  scroll(): Promise<Decision> {
    return this.#decide((frame, brief) => this.#guards.call(frame, "scroll", brief));
  }

  /** Answers the `<select>` that was last offered. */
  async choose(index: number): Promise<Decision> {
    const menu = this.#menu;
    return menu ? this.#decide(() => this.#guards.call(menu.frame, "choose", menu.brief, index)) : BUSY;
  }

  /** A page that doesn't answer gets no input. */
  async #decide(ask: Question): Promise<Decision> {
    if (!this.isAdmitted) return BUSY;
    const moves = this.#moves;
    const decision = await withTimeout(SLOW_PAGE_MS, this.#turn.context.signal, () => this.#descend(ask)).catch(
      () => {},
    );
    return decision && moves === this.#moves ? decision : BUSY;
  }

  async #descend(ask: Question): Promise<Decision | undefined> {
    let frame: CdpFrame | undefined = this.#guards.tree.top;
    let brief = this.#brief;
    let point: Point | undefined;
    for (let step = 0; frame && step < MAX_STEPS; step++) {
      const ruling: Ruling = await ask(frame, brief, point);
      if (ruling.kind === "closed") {
        await this.#guards.openFocusedRoot(frame);
      } else if (ruling.kind === "frame") {
        frame = this.#guards.tree.withId(ruling.id);
        brief = { ...brief, scope: ruling.scope };
        point = ruling.point;
      } else {
        if (ruling.kind === "choose") this.#menu = { frame, brief };
        return ruling;
      }
    }
    return undefined;
  }
}
