// One look at a document: what the person may operate in it, and what they should be shown.

import type { Plan } from "../../generated/Plan.js";
import { matches, rectOf } from "../../probe/page/dom.js";
import type { Refusal } from "../protocol.js";
import { Captcha } from "./captcha.js";
import { type Brief, RANK, type Scope } from "./contract.js";
import { BUTTONS, controlAt, everywhere, FIELDS, isInAny, isSecret, isShown, leadsAway } from "./controls.js";
import { dismissersOf, dismisses } from "./covers.js";
import { isWideFrame } from "./ink.js";
import { isForm, Marks } from "./marked.js";
import type { OpenedPuzzles } from "./opened.js";
import { type Framed, frameAll, frameCaptcha, frameCover, guessSubject, puzzlesOf } from "./subject.js";

/** A frame with this share of the viewport is what the page shows. */
const LARGE_SHARE = 0.4;

function findCaptcha({ scope, form: id }: Brief, opened: OpenedPuzzles, plan: Plan): Captcha | undefined {
  if (scope === "cover" || scope === "widget") return undefined;
  const all = new Marks(plan).of(id);
  const isWanted = (mark: (typeof all)[number]) => (id ? isForm(mark.form, id) : scope !== "form");
  const first = all.find((mark) => isWanted(mark) && mark.role !== "trace") ?? all.find(isWanted);
  if (!first) return undefined;
  // A puzzle pops up outside its form.
  const marked = all.filter(({ form }) => form === first.form || !form);
  const puzzles = opened.find(marked.map(({ element }) => element));
  return new Captcha(marked, first.form, puzzles, id, plan);
}

export class Scene {
  readonly captcha: Captcha | undefined;
  readonly puzzles: Element[];
  /** Those for what covers the captcha, or its send button. */
  readonly dismissers: Element[];
  readonly #scope: Scope;
  /** Those for what covers the captcha itself. */
  readonly #inTheWay: Element[];

  constructor(brief: Brief, opened: OpenedPuzzles, plan: Plan) {
    const captcha = findCaptcha(brief, opened, plan);
    this.#scope = brief.scope;
    this.captcha = captcha;
    this.puzzles = captcha ? puzzlesOf(captcha) : [];
    const own = captcha ? [...captcha.parts, ...captcha.answers] : [];
    const others = (controls: Element[]) => controls.filter((control) => !isInAny(control, own));
    this.#inTheWay =
      brief.scope === "cover"
        ? everywhere(BUTTONS).filter((button) => isShown(button) && dismisses(button, document.body))
        : others(dismissersOf(this.puzzles.length > 0 ? this.puzzles : own));
    this.dismissers = [...this.#inTheWay, ...others(dismissersOf(captcha?.send ? [captcha.send] : []))];
  }

  /** Why `element` may take no press and no key, if it may not. */
  refusalOf(element: Element): Refusal | undefined {
    const control = controlAt(element);
    if (this.#scope === "tab") return undefined;
    if (control && isSecret(control)) return "secret";
    if (this.#scope === "document") return undefined;
    if (this.#scope === "widget") return control && leadsAway(control) ? "outside" : undefined;
    const dismissing = isInAny(element, this.dismissers) && !(control && matches(control, FIELDS));
    return dismissing || this.captcha?.includes(element) ? undefined : "outside";
  }

  scopeOf(frame: Element): Scope {
    if (this.#scope !== "form") return this.#scope;
    if (this.captcha && isInAny(frame, this.captcha.parts)) return "widget";
    return this.dismissers.includes(frame) ? "cover" : "form";
  }

  leastRankOf(frame: Element): number | undefined {
    const isWide = isWideFrame(frame);
    if (this.#inTheWay.includes(frame)) return isWide ? RANK.insideCover : undefined;
    if (this.captcha && isInAny(frame, this.captcha.parts)) return isWide ? RANK.insidePuzzle : undefined;
    if (this.scopeOf(frame) === "cover") return undefined;
    const { width, height } = rectOf(frame);
    return width * height >= LARGE_SHARE * innerWidth * innerHeight ? RANK.largeFrame : RANK.guess;
  }

  subject(): Framed | undefined {
    const found = frameCover(this.#inTheWay) ?? (this.captcha && frameCaptcha(this.captcha, this.puzzles));
    if (found || this.#scope === "form") return found;
    return this.#scope === "widget" ? frameAll() : guessSubject();
  }
}
