// Rules on each press and key in one document, as the document is at that moment, and says where things are.

import type { Box } from "../../contracts.js";
import type { Plan } from "../../generated/Plan.js";
import { call, matches, rectOf } from "../../probe/page/dom.js";
import type { Point } from "../../target.js";
import { around, MAX_BOXES } from "../boxes.js";
import { MAX_CHOICES, type Refusal } from "../protocol.js";
import { type Brief, type FormId, RANK, type Ruling, type Survey } from "./contract.js";
import {
  controlAt,
  everywhere,
  FIELDS,
  FRAMES,
  isInAny,
  isShown,
  isTextField,
  labelOf,
  textOf,
  wasFilled,
} from "./controls.js";
import { innermostAt, knownFrames, mayHideRoot, noteFrame, noteRoot, placementOf } from "./frames.js";
import { boxOf, inkOf, isWideFrame } from "./ink.js";
import { fieldName, Marks } from "./marked.js";
import { OpenedPuzzles } from "./opened.js";
import { Scene } from "./scene.js";
import { defaultButtonOf } from "./send-button.js";

const ALLOW: Ruling = { kind: "allow" };
const refuse = (why: Refusal): Ruling => ({ kind: "refuse", why });
const SCROLLING_KEY = /^(Page|Arrow)(Up|Down)$/;

const isMenu = (element: Element): element is HTMLSelectElement =>
  element instanceof HTMLSelectElement && !element.multiple && element.size <= 1 && !element.disabled;

class Guard {
  readonly noteFrame = noteFrame;
  readonly noteRoot = noteRoot;
  readonly focused = () => innermostAt();
  readonly #plan: Plan;
  readonly #opened = new OpenedPuzzles();
  /** The field that the agent left the focus in, until the person chooses it. */
  #agentsField: Element | undefined;
  #menu: HTMLSelectElement | undefined;
  #framed: Element[] = [];

  constructor(plan: Plan) {
    this.#plan = plan;
    const filled = everywhere(FIELDS).filter(wasFilled);
    this.#agentsField = filled.find((field) => field === innermostAt());
  }

  #look(brief: Brief): Scene {
    // Each field is noted before the person can have typed in it.
    everywhere(FIELDS).forEach(wasFilled);
    return new Scene(brief, this.#opened, this.#plan);
  }

  /** Names the form whose captcha the gate has shown at `anchor`. */
  bind(anchor?: Box): { id: FormId; gap: number } | undefined {
    const near = new Marks(this.#plan).formNear(anchor);
    if (!near) return undefined;
    const answers = this.#look({ scope: "form", form: near.id }).captcha?.answers ?? [];
    return { id: { ...near.id, questions: answers.map(fieldName).filter(Boolean) }, gap: near.gap };
  }

  survey(brief: Brief): Survey {
    const scene = this.#look(brief);
    const { captcha, puzzles, dismissers } = scene;
    const framed = scene.subject();
    this.#framed = framed?.elements ?? [];
    const drawn = (list: Element[]) =>
      list.flatMap((at) => (isWideFrame(at) ? boxOf(rectOf(at)) : (around(inkOf(at)) ?? []))).slice(0, MAX_BOXES);
    const { parts = [], answers = [], renewers = [], send } = captcha ?? {};
    const fields = everywhere(FIELDS).filter((at) => isTextField(at) && isShown(at) && !scene.refusalOf(at));
    const frames = [...knownFrames()].filter(([frame]) => isShown(frame));
    return {
      hasCaptcha: captcha !== undefined,
      subject: framed && { box: framed.box, rank: framed.rank },
      // A picture with an answer box is only to be read.
      grips:
        framed?.rank === RANK.guess ? [framed.box] : drawn(answers.filter(isShown).some(isTextField) ? puzzles : parts),
      reach: drawn([...parts, ...answers, ...renewers, ...dismissers, ...(send ? [send] : [])]),
      fields: fields.slice(0, MAX_BOXES).map((field) => boxOf(rectOf(field))),
      frames: frames.map(([frame, { id }]) => ({
        id,
        scope: scene.scopeOf(frame),
        placement: placementOf(frame),
        leastRank: scene.leastRankOf(frame),
      })),
      scroll: { x: scrollX, y: scrollY },
      view: { x: 0, y: 0, width: innerWidth, height: innerHeight },
      isLoaded: document.readyState !== "loading",
      takesTouch: navigator.maxTouchPoints > 0,
    };
  }

  /** Scrolls what was last framed into view. */
  reveal(): void {
    const [first] = this.#framed;
    const show = (element: Element, block: ScrollLogicalPosition) =>
      call(element, "scrollIntoView", { block, inline: "nearest", behavior: "instant" });
    if (!first) return;
    show(first, "center");
    for (const element of [...this.#framed].reverse()) show(element, "nearest");
  }

  /** `point` is in the visual viewport. `dropping` is the end of a drag, which may be anywhere but on another control. */
  press(brief: Brief, point: Point, phase: "down" | "up" | "dropping"): Ruling {
    const at = { x: point.x + (visualViewport?.offsetLeft ?? 0), y: point.y + (visualViewport?.offsetTop ?? 0) };
    const element = innermostAt(at);
    if (!element) return phase === "dropping" ? ALLOW : refuse("outside");
    const scene = this.#look(brief);
    if (matches(element, FRAMES)) return this.#intoFrame(element, scene, at);
    const control = controlAt(element);
    const refusal = scene.refusalOf(element);
    if (refusal) return phase === "dropping" && !control ? ALLOW : refuse(refusal);
    if (phase !== "down") return ALLOW;
    if (control === this.#agentsField) this.#agentsField = undefined;
    if (isInAny(element, scene.captcha?.parts ?? [])) this.#opened.beforePress();
    return control && isMenu(control) ? this.#offer(control) : ALLOW;
  }

  key(brief: Brief, key: string): Ruling {
    const element = innermostAt() ?? document.documentElement;
    const scene = this.#look(brief);
    if (matches(element, FRAMES)) return this.#intoFrame(element, scene);
    if (mayHideRoot(element)) return { kind: "closed" };
    // It only moves the focus, and the next key is ruled on where it lands.
    if (key === "Tab" || (matches(element, "html,body") && SCROLLING_KEY.test(key))) return ALLOW;
    const refusal = scene.refusalOf(element);
    if (refusal) return refuse(refusal === "secret" && element !== this.#agentsField ? refusal : "no-field");
    const isAnswer = scene.captcha?.answers.includes(element);
    if (element === this.#agentsField && !isAnswer && brief.scope !== "tab") return refuse("no-field");
    if (isMenu(element) && (key === " " || key === "Enter")) return this.#offer(element);
    const pressed = key === "Enter" && brief.scope === "form" && defaultButtonOf(element);
    return pressed && scene.refusalOf(pressed) ? refuse("enter") : ALLOW;
  }

  /** A wheel over a focused number field changes its value. */
  scroll(brief: Brief): Ruling {
    const element = innermostAt();
    if (element && matches(element, FRAMES)) {
      const ruling = this.#intoFrame(element, this.#look(brief));
      return ruling.kind === "frame" ? ruling : ALLOW;
    }
    const isDial = element && matches(element, "input[type=number i]");
    if (isDial && this.#look(brief).refusalOf(element)) (element as HTMLElement).blur();
    return ALLOW;
  }

  /** Gives the `<select>` that was last offered the option that the person chose. */
  choose(brief: Brief, index: number): Ruling {
    const menu = this.#menu;
    const option = menu?.options[index];
    this.#menu = undefined;
    if (!menu || !option || option.matches(":disabled") || this.#look(brief).refusalOf(menu)) return refuse("outside");
    menu.focus({ preventScroll: true });
    if (option.selected) return ALLOW;
    menu.selectedIndex = index;
    menu.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    menu.dispatchEvent(new Event("change", { bubbles: true }));
    return ALLOW;
  }

  #offer(menu: HTMLSelectElement): Ruling {
    this.#menu = menu;
    const options = [...menu.options].slice(0, MAX_CHOICES).map((option) => ({
      label: option.label,
      disabled: option.matches(":disabled,[hidden]"),
    }));
    // A label around the menu has its options' text too.
    const label = labelOf(menu).replace(textOf(menu), "");
    return { kind: "choose", choices: { label, options, selected: menu.selectedIndex } };
  }

  #intoFrame(frame: Element, scene: Scene, at?: Point): Ruling {
    const id = knownFrames().get(frame)?.id;
    if (!id) return refuse("busy");
    const scope = scene.scopeOf(frame);
    if (at && isInAny(frame, scene.captcha?.parts ?? [])) this.#opened.beforePress();
    const { x, y, scale } = placementOf(frame);
    return { kind: "frame", id, scope, point: at && { x: (at.x - x) / scale, y: (at.y - y) / scale } };
  }
}

export type { Guard };

export default (plan: Plan) => new Guard(plan);
