import type { HandlerContext } from "./contract.js";

/** What a link lets a person operate: the captcha alone, or the whole tab. */
export type LinkControl = "captcha" | "tab";

/** A way for a person to reach the captcha's tab, for the `view` option of `humanHandoff`. A desk is one. */
export interface LiveView {
  /** Makes a link for one handoff, which dies when `context.signal` aborts. Rejects if it can't. */
  open(context: HandlerContext, timeLeftMs: number, control?: LinkControl): Promise<LiveLink>;
}

export interface LiveLink {
  readonly url: string;
  /** `url` as a QR code, in lines of block characters. */
  qrCode?(): string;
  /** Present if a person knows already, from another tab or attempt. It resolves if a notice is needed after all. */
  readonly noticeDue?: Promise<void>;
  /** Resolves when a person has taken over. */
  readonly taken?: Promise<void>;
}
