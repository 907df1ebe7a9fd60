// How the reader reaches the documents of one tab: through isolated worlds, a driver's `evaluate`, or from inside.

import type { DocumentFacts } from "./page/collect.js";
import type { DocumentProbe, Method, Reading, ReadRequest } from "./page/probe.js";

export type FullReading = Reading & { facts: DocumentFacts };

export interface FrameAccess<Frame> {
  top(): Frame;
  url(frame: Frame): string;
  parent(frame: Frame): Frame | null;
  children(frame: Frame): Frame[];
  /** Calls the frame's probe, and installs it first if the document has none. */
  call<Name extends Method>(
    frame: Frame,
    method: Name,
    ...args: Parameters<DocumentProbe[Name]>
  ): Promise<Awaited<ReturnType<DocumentProbe[Name]>>>;
  /** For an access that can spare the call. `isQuiet` says that nothing has been done to the page since the last. */
  read?(frame: Frame, request: ReadRequest, isQuiet: boolean): Promise<FullReading>;
  /** The value of an expression in a vendor's frame, which has no probe. */
  evaluateIn?(frame: Frame, expression: string): Promise<unknown>;
  /** Has the parent's probe keep the frame's element, and gives that element's number. */
  keepFrame(frame: Frame): Promise<number>;
  /**
   * Finds the one element that a selector, locator or handle stands for. It doesn't wait for one to appear.
   * `readable` are the frames that can be searched without waiting.
   */
  find(element: string | object, readable: Frame[]): Promise<Found<Frame> | undefined>;
}

/** An element that a probe knows by its number. */
export interface Kept<Frame> {
  frame: Frame;
  number: number;
}

export interface Found<Frame> {
  frame: Frame;
  keep(): Promise<Kept<Frame>>;
  release(): void;
}
