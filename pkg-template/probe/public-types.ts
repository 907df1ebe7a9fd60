// The types that users see. They import nothing of the probe, whose own types need the DOM's.

import type { PageAdapter, ProbeRequest } from "../contracts.js";
import type { ProbeFacts } from "../generated/ProbeFacts.js";
import type { ProbeTarget } from "../target.js";

export interface DriverFrame {
  url(): string;
  childFrames(): DriverFrame[];
  parentFrame(): DriverFrame | null;
  name(): string;
}

export interface DriverPage {
  mainFrame(): DriverFrame;
  isClosed(): boolean;
}

export interface LocalPage extends DriverPage {
  screenshot(): Promise<Uint8Array>;
  bringToFront(): Promise<void>;
}

export interface LivePageAdapter extends Required<PageAdapter> {
  probe(signal: AbortSignal, plan: string, request?: ProbeRequest): Promise<ProbeFacts>;
  restoreTarget(target: ProbeTarget, tab?: string): Promise<void>;
}
