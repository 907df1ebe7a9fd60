// Follows a tab from one document to the next: its forms' presses, and what left the page after each.

import type { PageLine } from "../../generated/PageLine.js";
import type { RequestKind } from "../../generated/RequestKind.js";
import type { SubmissionFacts } from "../../generated/SubmissionFacts.js";
import type { TrailFacts } from "../../generated/TrailFacts.js";
import type { TabEvent, TabFrame, TabRequest } from "../events.js";
import { withoutFragment } from "../network.js";
import type { PressNote } from "../page/presses.js";
import { History } from "./history.js";
import { Outgoing } from "./outgoing.js";
import type { FormReader } from "./reader.js";

interface Press {
  note: PressNote & Required<Pick<PressNote, "details">>;
  /** It rises from one press to the next, whatever their frames' clocks say. */
  id: number;
  heardAt: number;
  frame: TabFrame;
  inDocument: boolean;
  requests: Outgoing[];
  /** What left before the probe saw this token. */
  earlier: Outgoing[];
}

const MAX_PRESSES = 8;
const MAX_REQUESTS = 32;
/** A press and its request are heard through different sessions, and may swap places. */
const DISORDER_MS = 100;
/** The probe notices a token within this time. */
const TOKEN_LAG_MS = 3000;
/** A press is forgotten this long after its document, and the page's words are no answer to it by then. */
const ANSWER_WITHIN_MS = 60_000;
const SENDS_DATA = /^(fetch|xhr|ping|other)$/;

export class Trail {
  readonly #history: History;
  #presses: Press[] = [];
  #recent: Outgoing[] = [];
  #reasons: { url: string; reason: string }[] = [];
  #alerts: PageLine[] = [];
  /** The lines that the page had each time that this form was pressed. */
  #known: { place: number; departures: number; lines: string[] } | undefined;
  #touches = 0;
  #touchesBeforeDocument = 0;
  /** With no captcha and no press, a request is of no interest. */
  hasCaptcha = false;

  /** `hasSession` says that notes come at once, and navigations with their reasons. */
  constructor(
    url: string,
    private readonly forms: FormReader<TabFrame>,
    private readonly top: () => TabFrame,
    private readonly hasSession: boolean,
  ) {
    this.#history = new History(url);
  }

  hear(event: TabEvent): void {
    this.#history.hear(event);
    switch (event.type) {
      case "note":
        if (event.note.type === "press") this.#hearPress(event.note as PressNote, event.frame);
        else if (event.note.type === "input" || event.note.type === "touch") this.#touches++;
        break;
      case "request":
        if (event.request.redirectedFrom) for (const sent of this.#outgoing) sent.noteRedirect(event.request);
        else if (event.request.isNavigation || SENDS_DATA.test(event.request.resourceType))
          this.#hearSent(event.request);
        break;
      case "requestEnded":
        for (const sent of this.#outgoing) sent.noteEnd(event.request);
        break;
      case "socketSent":
        this.#hearSent(event.data);
        break;
      case "navigationRequested":
        this.#reasons = [...this.#reasons.slice(-MAX_PRESSES), { ...event, url: withoutFragment(event.url) }];
        // Another tab's request is not heard here.
        if (event.disposition !== "currentTab" && event.reason.startsWith("form")) this.#hearSent(event.reason);
        break;
      case "navigated":
        if (event.sameDocument) break;
        for (const press of this.#presses) press.inDocument &&= !event.isTop && press.frame !== event.frame;
        if (event.isTop) [this.#recent, this.#touchesBeforeDocument] = [[], this.#touches];
        break;
      case "dialog":
        if (event.message !== undefined) this.#hearAlert(event.message);
    }
  }

  /** The form whose answer the page may be showing. */
  get awaited(): { frame: TabFrame; lines: string[] | null; hadCaptcha: boolean } | undefined {
    const isAwaited = (press: Press) => this.#isFresh(press) && (press.note.trigger === "press" || press.requests[0]);
    const press = this.#presses.findLast(isAwaited);
    return (
      press && { frame: press.frame, lines: this.#known?.lines ?? null, hadCaptcha: press.note.details.hadCaptcha }
    );
  }

  /** `isWatchable` says that the probe hears of each change to the page's captcha. */
  async facts(lines: PageLine[], isWatchable = false): Promise<TrailFacts> {
    this.#presses = this.#presses.filter((press) => press.inDocument || this.#isFresh(press));
    const { departures, downloaded } = this.#history;
    const submissions = await Promise.all(this.#presses.map((press) => this.#describe(press)));
    const isWorthTelling = ({ trigger, requests }: SubmissionFacts) => trigger !== "script" || requests.length > 0;
    return {
      departures,
      downloaded,
      touches: this.#touches,
      documentTouches: this.#touches - this.#touchesBeforeDocument,
      // A request that follows a press is not announced.
      announcesChanges: isWatchable && this.hasSession && !this.awaited,
      submissions: submissions.filter(isWorthTelling),
      lines: [...this.#alerts, ...lines],
    };
  }

  get #outgoing(): Outgoing[] {
    return [...this.#recent, ...this.#presses.flatMap((press) => [...press.requests, ...press.earlier])];
  }

  #isFresh({ heardAt, requests }: Press): boolean {
    return Date.now() - Math.max(heardAt, requests[0]?.at ?? 0) < ANSWER_WITHIN_MS;
  }

  #hearPress(note: PressNote, frame: TabFrame): void {
    const { details } = note;
    const last = this.#presses.at(-1);
    if (!details) {
      if (last?.note.at === note.at) last.note = { ...last.note, ...note };
      return;
    }
    const heardAt = this.hasSession ? Date.now() : note.at;
    const since = (ms: number) => this.#recent.filter((sent) => sent.at > heardAt - ms);
    const requests = since(DISORDER_MS).filter((sent) => !last?.requests.includes(sent) || !this.hasSession);
    const isToken = note.trigger === "script" && !note.isRead;
    const earlier = since(isToken ? TOKEN_LAG_MS : DISORDER_MS).filter((sent) => !requests.includes(sent));
    const id = Math.max(note.at, (last?.id ?? 0) + 1);
    this.#presses.push({ note: { ...note, details }, id, heardAt, frame, inDocument: true, requests, earlier });
    if (this.#presses.length > MAX_PRESSES) {
      // Some pages read their form at each key.
      const idle = this.#presses.slice(0, -1).findIndex((press) => press.note.trigger !== "press");
      this.#presses.splice(Math.max(idle, 0), 1);
    }
    if (note.trigger !== "script") this.#alerts = [];
    if (details.lines !== undefined) this.#noteLines(details.form.place, details.lines.match(/\S+/g) ?? []);
  }

  /** What an earlier send brought, such as "No results", must count as news after a later one too. */
  #noteLines(place: number, lines: string[]): void {
    const known = this.#known;
    const { departures } = this.#history;
    const wasSent = this.#presses.slice(0, -1).some((press) => press.requests.length > 0 && this.#isFresh(press));
    const isSameForm = known?.place === place && known.departures === departures && wasSent;
    this.#known = { place, departures, lines: isSameForm ? lines.filter((line) => known.lines.includes(line)) : lines };
  }

  #hearSent(what: TabRequest | string): void {
    const press = this.#presses.findLast((one) => one.inDocument);
    if (!press && !this.hasCaptcha) return;
    const sent = new Outgoing(what);
    this.#recent = [...this.#recent.slice(1 - MAX_REQUESTS), sent];
    // After a long wait, a page's routine requests must not have used up the room.
    if (press && press.requests.push(sent) > MAX_REQUESTS) press.requests.splice(MAX_REQUESTS / 2, 1);
  }

  #hearAlert(message: string): void {
    const press = this.#presses.at(-1);
    if (!press) return;
    const shownAt = press.id + Date.now() - press.heardAt;
    this.#alerts = [{ text: message.slice(0, 200), isNew: true, shownAt, style: "alert", place: "form" }];
  }

  /** Nothing for what can't be this form: a link, a reload, or a vendor's frame that loads. */
  #kindOf({ request, sent }: Outgoing, press: Press): RequestKind | undefined {
    if (!request) return `${sent}`.startsWith("formSubmission") ? "form" : "socket";
    if (!request.isNavigation) return "fetch";
    const reason = this.#reasons.findLast(({ url }) => url === withoutFragment(request.url))?.reason;
    const isOwn = request.isTop || request.frame() === press.frame;
    const isNative = this.hasSession ? reason?.startsWith("formSubmission") : request.method === "POST";
    if (isNative) return isOwn || press.note.isRead ? "form" : undefined;
    return isOwn && (!this.hasSession || reason === "scriptInitiated") ? "navigation" : undefined;
  }

  async #describe(press: Press): Promise<SubmissionFacts> {
    const { note, heardAt, frame, inDocument } = press;
    const describe = async (all: Outgoing[]) => {
      const described = all.flatMap((sent) => {
        const kind = this.#kindOf(sent, press);
        return kind ? [sent.describe(kind, note, heardAt, !inDocument)] : [];
      });
      return Promise.all(described);
    };
    const [earlier, requests] = await Promise.all([describe(press.earlier), describe(press.requests)]);
    return {
      at: press.id,
      form: this.forms.report(inDocument ? frame : this.top(), note.details.form),
      hadCaptcha: note.details.hadCaptcha,
      trigger: note.trigger,
      hadToken: note.details.answers.some((answer) => answer.isToken),
      answers: note.details.answers.map((answer) => answer.mark),
      invalid: note.invalid === true,
      inDocument,
      requests: [...earlier.filter((request) => request.hasAnswer), ...requests],
    };
  }
}
