import type { HandlerContext } from "./contract.js";

/** A way for a person to reach the captcha's tab, for the `view` option of `humanHandoff`. A desk is one. */
export interface LiveView {
  /** Makes a link for one handoff, which dies when `context.signal` aborts. Rejects if it can't. */
  open(context: HandlerContext, timeLeftMs: number): Promise<LiveLink>;
}

export interface LiveLink {
  readonly url: string;
  /** `url` as a QR code, in lines of block characters. */
  qrCode?(): string;
  /** Present if another tab's notice covers this one. It resolves if this tab needs its own after all. */
  readonly noticeDue?: Promise<void>;
}
