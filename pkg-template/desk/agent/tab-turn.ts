// A tab during one turn of a person's: pictures of the captcha's page go out, and input within reach comes in.

import { sleep } from "../../common/abort.js";
import type { Box } from "../../contracts.js";
import { moved } from "../boxes.js";
import { RANK } from "../page/contract.js";
import type { AgentMessage } from "../protocol.js";
import { InputRelay } from "./input-relay.js";
import type { LayoutTracker, Sighting } from "./layout.js";
import type { Reach } from "./reach.js";
import type { Screencast } from "./screencast.js";
import type { TabSurvey } from "./survey.js";
import type { TabInput } from "./tab-input.js";

export interface TurnHost {
  send(message: AgentMessage | Buffer): void;
  /** Says whether the tab shows a page that the handoff is not about. */
  setAway(isAway: boolean): void;
}

/** What lasts from one turn to the next. */
export interface TabParts {
  screencast: Screencast;
  device: TabInput;
  tracker: LayoutTracker;
}

/** The least time between two surveys. A page that has not changed is not surveyed. */
const SURVEY_GAP_MS = 250;
/** How long a new page may take to show its captcha, before the person is told that it is another page. */
const ARRIVAL_MS = 1500;

const isInside = (box: Box, view: Box) =>
  box.x >= view.x &&
  box.y >= view.y &&
  box.x + box.width <= view.x + view.width &&
  box.y + box.height <= view.y + view.height;

export class TabTurn {
  readonly reach: Reach;
  readonly input: InputRelay;
  readonly #parts: TabParts;
  readonly #host: TurnHost;
  /** Aborts when the viewer stops watching, or the tab moves. */
  #showing: AbortController | undefined;
  #hasChanged = false;
  #sentLayout: string | undefined;
  /** The gate's own box for the captcha, in the document. */
  #anchor: Box | undefined;

  constructor(parts: TabParts, reach: Reach, host: TurnHost) {
    this.#parts = parts;
    this.#host = host;
    this.reach = reach;
    this.input = new InputRelay(parts.device, reach, {
      mayHover: (point) => parts.tracker.mayHover(point),
      send: (message) => host.send(message),
    });
    parts.tracker.forgetCaptcha();
  }

  watch(watching: boolean): void {
    this.#showing?.abort();
    this.#parts.screencast.stop();
    this.#sentLayout = undefined;
    this.#showing = watching ? new AbortController() : undefined;
    // It rejects only if the page has closed, which the gate sees too.
    if (this.#showing) this.#show(this.#showing.signal).catch(() => {});
    else this.input.release();
  }

  /** The top frame has another document or address. */
  noteMove(url: string, sameDocument: boolean): void {
    if (!this.reach.noteMove(url, sameDocument)) return;
    this.#anchor = undefined;
    if (!sameDocument) this.#parts.tracker.forgetCaptcha();
    if (this.#showing) this.watch(true);
  }

  showFrame(jpeg: Buffer, viewport: Box): void {
    this.#parts.tracker.setViewport(viewport);
    this.#sendLayout();
    this.#host.send(jpeg);
    this.#hasChanged = true;
  }

  end(): Promise<void> {
    this.watch(false);
    return this.input.stop();
  }

  async #show(signal: AbortSignal): Promise<void> {
    await this.#untilAdmitted(signal);
    if (!signal.aborted) await this.#survey(signal).catch(() => {});
    if (signal.aborted) return;
    this.#host.setAway(false);
    await this.#parts.screencast.start();
    for (await sleep(SURVEY_GAP_MS, signal); !signal.aborted; await sleep(SURVEY_GAP_MS, signal)) {
      if (!this.#hasChanged) continue;
      this.#hasChanged = false;
      await this.#survey(signal).catch(() => {});
      if (!signal.aborted) this.#sendLayout();
    }
  }

  async #untilAdmitted(signal: AbortSignal): Promise<void> {
    const since = performance.now();
    for (let waitMs = 25; !signal.aborted; waitMs = Math.min(2 * waitMs, 2 * SURVEY_GAP_MS)) {
      if (await this.reach.admit().catch(() => false)) return;
      if (performance.now() - since > ARRIVAL_MS && !signal.aborted) this.#host.setAway(true);
      await sleep(waitMs, signal);
    }
  }

  async #survey(signal: AbortSignal): Promise<void> {
    const { tracker, device } = this.#parts;
    let survey = await this.reach.survey();
    const follow = tracker.isNew(this.#sightingOf(survey)) && !this.input.isScrolling;
    const subject = survey.subject();
    if (follow && subject && !isInside(subject.box, survey.top.view) && !signal.aborted) {
      this.#hasChanged = true;
      if (this.input.isBusy) return;
      await this.reach.reveal(subject.frame);
      survey = await this.reach.survey();
    }
    if (signal.aborted) return;
    device.pageTakesTouch = survey.top.takesTouch;
    tracker.set(this.#sightingOf(survey), follow);
  }

  #sightingOf(survey: TabSurvey): Sighting {
    const { scroll } = survey.top;
    const subject = survey.subject();
    const [grips, fields] = [survey.boxes("grips"), survey.boxes("fields")];
    const reach = this.reach.isNarrow ? survey.boxes("reach") : undefined;
    this.#anchor ??= this.reach.anchor && moved(this.reach.anchor, scroll);
    // A page adapter of the user's own may know a captcha that no rule marks.
    const known = (subject?.rank ?? RANK.guess) < RANK.captcha && this.#anchor;
    const captcha = known ? moved(known, { x: -scroll.x, y: -scroll.y }) : subject?.box;
    return { scroll, captcha, grips: known && captcha ? [captcha] : grips, fields, reach };
  }

  #sendLayout(): void {
    const layout = this.#parts.tracker.layout();
    const json = JSON.stringify(layout);
    if (!layout || json === this.#sentLayout) return;
    this.#sentLayout = json;
    this.#host.send({ type: "layout", layout });
  }
}
