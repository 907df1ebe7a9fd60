// What `gatePage` takes.

import type { Gate } from "../gate.js";

export type PageGate = Pick<Gate, "check" | "checkAfter" | "closed">;

export interface GatePageOptions {
  /** Called when a captcha begins to hold the script. `ended` resolves when no call is held any more. */
  onHold?(ended: Promise<void>): unknown;
}
