// The page on which a person completes one tab's captcha.

import type { Input } from "../input.js";
import { CLOSE, type MessageToViewer, type ViewerMessage, type ViewerState } from "../protocol.js";
import {
  attemptSentence,
  type Card,
  CLOSINGS,
  CONNECTING,
  cardFor,
  cardForForgotten,
  INVITATION,
  LOADING,
  NO_PICTURE,
  REFUSAL_SENTENCES,
} from "./cards.js";
import { byId, clock, plural, reloadsSentence, setText, showConnection, toast } from "./dom.js";
import { Gestures } from "./gestures.js";
import { Keyboard } from "./keyboard.js";
import { Outbox } from "./outbox.js";
import { Picture } from "./picture.js";
import { Prompts } from "./prompts.js";
import { DeskSocket, linkSecret } from "./socket.js";

/** A desk that has just restarted doesn't know a link until its agent is back. */
const RESTART_MS = 30_000;
const LITTLE_TIME_MS = 45_000;
const NO_CONNECTION = "There is no connection. Wait a moment.";

/** Tells this browser from others. Without storage it lasts until the page is reloaded. */
function browserKey(): string {
  const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
  try {
    const key = localStorage.getItem("captcha-gate") ?? fresh;
    localStorage.setItem("captcha-gate", key);
    return key;
  } catch {
    return fresh;
  }
}

class Viewer {
  readonly #socket: DeskSocket<ViewerMessage, MessageToViewer>;
  readonly #picture: Picture;
  readonly #keyboard: Keyboard;
  readonly #prompts: Prompts;
  readonly #outbox = new Outbox((message) => this.#isLive && this.#socket.send(message));
  #state: ViewerState | undefined;
  /** By this browser's clock. */
  #deadline = 0;
  #connected = false;
  #unknownSince: number | undefined;
  /** The desk answers, but doesn't know the link. */
  #isUnknown = false;
  #refusal: Card | undefined;
  #hasFrame = false;
  #actedOnOthers = false;

  constructor() {
    const surface = byId("surface");
    const send = (input: Input) => this.#sendInput(input);
    this.#picture = new Picture(surface, byId("picture"), (zoomed) => {
      setText(byId("zoom-label"), zoomed ? "Whole page" : "Zoom in");
    });
    this.#keyboard = new Keyboard(byId("keys"), send, (draft) => setText(byId("draft"), draft));
    this.#prompts = new Prompts(send);
    new Gestures(surface, this.#picture, send, (point) => this.#keyboard.focus(this.#picture.selectField(point)));
    this.#socket = new DeskSocket("viewer", [linkSecret(), browserKey()], {
      message: (message) => this.#receive(message),
      frame: (jpeg) => this.#show(jpeg),
      closed: (code) => this.#closed(code),
    });
    this.#bindButtons();
    document.addEventListener("visibilitychange", () => this.#watch());
    addEventListener("pagehide", () => this.#keyboard.finishDraft());
    setInterval(() => this.#renderTime(), 250);
    this.#render();
  }

  get #isLive(): boolean {
    return this.#connected && this.#state?.summary.status !== "agent-offline";
  }

  #bindButtons(): void {
    const ask = (message: ViewerMessage) => this.#socket.send(message) || toast(NO_CONNECTION);
    // Asking for the picture at once saves a round trip.
    byId("take").onclick = () => ask({ type: "take" }) && this.#socket.send({ type: "watch", watching: true });
    byId("decline").onclick = () => ask({ type: "decline" });
    byId("done").onclick = () => {
      this.#keyboard.finishDraft();
      if (!this.#outbox.done()) toast(NO_CONNECTION);
    };
    byId("others").onclick = () => {
      this.#actedOnOthers =
        ask({ type: this.#state?.summary.end === "cleared" ? "reload-others" : "decline-others" }) === true;
      this.#render();
    };
    byId("zoom").onclick = () => this.#picture.toggleZoom();
    byId("keyboard").onclick = () => this.#keyboard.focus(!this.#keyboard.isShown);
    // The hidden field keeps the focus, so that typing goes on.
    for (const id of ["tools", "actions", "alert"]) byId(id).onmousedown = (event) => event.preventDefault();
  }

  #sendInput(input: Input): void {
    if (input.kind === "pointer" && input.phase === "down") this.#keyboard.finishDraft();
    const isKept = this.#outbox.input(input);
    if (!isKept && (input.kind === "text" || ("phase" in input && input.phase === "down"))) toast(NO_CONNECTION);
  }

  #watch(): void {
    if (this.#state?.taken) this.#socket.send({ type: "watch", watching: !document.hidden });
  }

  #receive(message: MessageToViewer): void {
    if (message.type === "state") this.#setState(message);
    else if (message.type === "layout") this.#picture.setLayout(message.layout);
    else if (message.type === "typed") this.#outbox.confirm(message.place);
    else if (message.type === "reloads") setText(byId("note"), reloadsSentence(message));
    else if (message.type === "refused") toast(REFUSAL_SENTENCES[message.why]);
    else if (message.type === "choices") this.#prompts.showMenu(message.choices);
    else if (message.type === "dialog") this.#prompts.showDialog(message.dialog);
    else if (message.type === "still-showing")
      toast("The captcha is still showing. Complete it, and press the page's own button if it has one.");
  }

  /** The next picture, if there is one, is of another attempt or page. */
  #putAway(): void {
    this.#hasFrame = false;
    this.#outbox.clear();
    this.#picture.clear();
    this.#prompts.closeMenu();
    toast("");
  }

  #setState(state: ViewerState): void {
    const wasWatching = this.#connected && this.#state?.taken;
    const { progress, status } = state.summary;
    // The end of an attempt may have been missed while there was no connection.
    const isNewAttempt = progress.attempt !== this.#state?.summary.progress.attempt;
    this.#state = state;
    this.#deadline = performance.now() + state.summary.deadline - state.now;
    this.#connected = true;
    this.#refusal = undefined;
    this.#unknownSince = undefined;
    if (!wasWatching) this.#watch();
    if (progress.stage !== "open" || status === "ended" || !state.taken || isNewAttempt) this.#putAway();
    if (!this.#isLive) this.#outbox.hold();
    this.#render();
  }

  async #show(jpeg: Blob): Promise<void> {
    const isCurrent = await this.#picture.draw(jpeg);
    this.#socket.send({ type: "frame-shown" });
    if (!isCurrent) return;
    if (this.#outbox.isHeld) {
      this.#outbox.resume();
      this.#render();
    }
    if (this.#hasFrame) return;
    this.#hasFrame = true;
    this.#render();
    this.#picture.fitStage();
    this.#keyboard.focus(false);
  }

  /** Returns whether to connect again. */
  #closed(code: number): boolean {
    this.#connected = false;
    this.#isUnknown = code === CLOSE.unknown;
    this.#outbox.hold();
    const hasEnded = this.#state?.summary.status === "ended";
    if (code === CLOSE.unknown) this.#unknownSince ??= performance.now();
    const mayBeRestart = code === CLOSE.unknown && performance.now() - (this.#unknownSince ?? 0) < RESTART_MS;
    if (!hasEnded && !(mayBeRestart && this.#state)) {
      this.#refusal = (this.#isUnknown && this.#state && cardForForgotten(this.#state.summary)) || CLOSINGS.get(code);
    }
    if (this.#refusal) this.#putAway();
    this.#render();
    if (hasEnded) return this.#others() > 0 && !CLOSINGS.has(code);
    return mayBeRestart || code === CLOSE.full || !CLOSINGS.has(code);
  }

  /** How many tabs the person can still reload or decline together. */
  #others(): number {
    const summary = this.#state?.summary;
    const canAct = this.#state?.taken && !this.#actedOnOthers;
    return canAct && (summary?.end === "cleared" || summary?.end === "declined") ? summary.others : 0;
  }

  /** `undefined` while the picture shows. */
  #card(): Card | undefined {
    if (this.#refusal) return this.#refusal;
    if (!this.#state) return CONNECTING;
    const { summary, taken, hasPicture } = this.#state;
    if (!taken && summary.progress.stage !== "left-site" && summary.status !== "ended") return INVITATION;
    const card = cardFor(summary);
    if (card) return card;
    if (!hasPicture) return NO_PICTURE;
    return this.#hasFrame ? undefined : LOADING;
  }

  #render(): void {
    const state = this.#refusal ? undefined : this.#state;
    const isWaiting = state !== undefined && state.summary.status !== "ended";
    const isOpen = isWaiting && ["open", "away"].includes(state.summary.progress.stage);
    const isLive = this.#isLive;
    setText(byId("attempt"), state ? attemptSentence(state.summary.progress) : "");
    this.#renderCard(this.#card());

    setText(byId("site"), state?.summary.site ?? "captcha-gate");
    setText(byId("run"), state?.summary.run ? `Run ${state.summary.run}` : "");
    byId("connection").hidden = !isOpen && (isLive || !isWaiting);
    if (!this.#connected) showConnection(this.#isUnknown ? "Waiting for the agent" : "Reconnecting", "held");
    else if (!isLive) showConnection("Agent offline", "held");
    else showConnection(state?.taken ? "Live" : "Connected", "good");
    byId("surface").classList.toggle("stale", !isLive);

    byId("actions").hidden = !isOpen;
    byId("take").hidden = state?.taken === true;
    byId("done").hidden = !state?.taken;
    for (const id of ["take", "decline"]) byId<HTMLButtonElement>(id).disabled = !isLive;
    byId<HTMLButtonElement>("done").disabled = !isLive || this.#outbox.isHeld;
    this.#renderTime();
  }

  #renderCard(card: Card | undefined): void {
    byId("card").hidden = !card;
    byId("live").hidden = card !== undefined;
    if (!card) return;
    byId("card").dataset.icon = card.icon;
    setText(byId("title"), card.title);
    setText(byId("text"), card.text);
    byId("details").hidden = card !== INVITATION;
    setText(byId("page"), this.#state?.summary.page ?? "unknown");
    setText(byId("provider"), this.#state?.summary.provider ?? "unknown");

    const vendorUrl = card === NO_PICTURE ? this.#state?.vendorUrl : undefined;
    byId("vendor").hidden = !vendorUrl;
    byId<HTMLAnchorElement>("vendor").href = vendorUrl ?? "";

    const others = this.#others();
    const verb = this.#state?.summary.end === "cleared" ? "Reload" : "Decline";
    byId("others").hidden = others === 0;
    setText(byId("others"), `${verb} ${plural(others, "other tab")}`);
    if (others > 0) setText(byId("note"), "More tabs of this browser are waiting at the same site.");
    else if (this.#actedOnOthers && verb === "Decline") setText(byId("note"), "");
  }

  #renderTime(): void {
    const left = this.#deadline - performance.now();
    const element = byId("time");
    element.hidden = byId("actions").hidden;
    element.className = `pill ${left < LITTLE_TIME_MS ? "bad" : "plain"}`;
    setText(element, `${clock(left)} left`);
  }
}

export default function main(): void {
  // On iOS the keyboard covers the page without resizing it.
  const viewport = window.visualViewport;
  viewport?.addEventListener("resize", () => {
    document.body.style.height = `${viewport.height * viewport.scale}px`;
    scrollTo(0, 0);
  });
  new Viewer();
}
