// Streams a tab's pictures. Chromium sends one only when the page has changed, and a slow viewer gets only the newest.

import type { Box } from "../../contracts.js";
import type { CdpSession } from "../../probe/cdp/session.js";

interface ScreencastFrame {
  data: string;
  sessionId: number;
  metadata: {
    deviceWidth: number;
    deviceHeight: number;
    pageScaleFactor: number;
    scrollOffsetX: number;
    scrollOffsetY: number;
  };
}

const FORMAT = { format: "jpeg", quality: 70, maxWidth: 1920, maxHeight: 1920 };
/** Two, so that the next is on its way while the viewer confirms one. */
const MAX_UNCONFIRMED_FRAMES = 2;
/** An animated page would otherwise cost a phone 60 pictures a second. */
const MIN_FRAME_GAP_MS = 33;
/** A busy Chromium drops frames, even the last of a change. So one more is asked for when the page has been still this long. */
const SETTLED_MS = 700;

export class Screencast {
  readonly #cdp: CdpSession;
  readonly #show: (jpeg: Buffer, viewport: Box) => void;
  #running = false;
  #newest: ScreencastFrame | undefined;
  /** The last picture sent, and the one before it. */
  #sent: (string | undefined)[] = [];
  #unconfirmed = 0;
  #gapTimer: NodeJS.Timeout | undefined;
  #settleTimer: NodeJS.Timeout | undefined;
  /** While one more frame is awaited: the picture that it will repeat, if none was dropped. */
  #beforeRetake: string | undefined;

  /** `viewport` is the part of the document that the picture shows, in CSS pixels. */
  constructor(cdp: CdpSession, show: (jpeg: Buffer, viewport: Box) => void) {
    this.#cdp = cdp;
    this.#show = show;
    cdp.on("Page.screencastFrame", (frame: ScreencastFrame) => {
      // At once: Chromium drops frames while it waits, and the dropped one may be the last.
      cdp.send("Page.screencastFrameAck", { sessionId: frame.sessionId }).catch(() => {});
      if (!this.#running) return;
      if (frame.data !== this.#beforeRetake) this.#retakeWhenStill(frame.data);
      this.#beforeRetake = undefined;
      this.#newest = frame;
      this.#sendNewest();
    });
  }

  async start(): Promise<void> {
    if (this.#running) return;
    this.#running = true;
    this.#unconfirmed = 0;
    this.#sent = [];
    await this.#cdp.send("Page.startScreencast", FORMAT);
  }

  stop(): void {
    if (!this.#running) return;
    this.#running = false;
    this.#newest = undefined;
    clearTimeout(this.#settleTimer);
    this.#cdp.send("Page.stopScreencast").catch(() => {});
  }

  /** The viewer has shown a frame. */
  confirm(): void {
    this.#unconfirmed = Math.max(0, this.#unconfirmed - 1);
    this.#sendNewest();
  }

  /** A screencast always begins with a frame. It goes to the viewer only if it differs from the last. */
  #retakeWhenStill(last: string): void {
    clearTimeout(this.#settleTimer);
    this.#settleTimer = setTimeout(() => {
      this.#beforeRetake = last;
      this.#cdp.send("Page.stopScreencast").catch(() => {});
      this.#cdp.send("Page.startScreencast", FORMAT).catch(() => {});
    }, SETTLED_MS);
  }

  #sendNewest(): void {
    if (!this.#newest || this.#gapTimer || this.#unconfirmed >= MAX_UNCONFIRMED_FRAMES) return;
    const { data, metadata } = this.#newest;
    this.#newest = undefined;
    const [last, beforeLast] = this.#sent;
    if (data === last) return;
    this.#sent = [data, last];
    this.#unconfirmed++;
    this.#gapTimer = setTimeout(() => {
      this.#gapTimer = undefined;
      this.#sendNewest();
    }, MIN_FRAME_GAP_MS);
    // A blinking caret alternates two pictures, which the viewer already has.
    this.#show(data === beforeLast ? Buffer.alloc(0) : Buffer.from(data, "base64"), {
      x: metadata.scrollOffsetX,
      y: metadata.scrollOffsetY,
      width: metadata.deviceWidth / metadata.pageScaleFactor,
      height: metadata.deviceHeight / metadata.pageScaleFactor,
    });
  }
}
