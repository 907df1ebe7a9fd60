// How the reader reaches the documents of one tab. A driver and a script in the page each provide this.

import type { DocumentProbe, Method } from "./page/probe.js";

export interface FrameAccess<Frame> {
  top(): Frame;
  url(frame: Frame): string;
  parent(frame: Frame): Frame | null;
  children(frame: Frame): Frame[];
  /** Calls the frame's probe, and installs it first if the document is new. */
  call<Name extends Method>(
    frame: Frame,
    method: Name,
    ...args: Parameters<DocumentProbe[Name]>
  ): Promise<Awaited<ReturnType<DocumentProbe[Name]>>>;
  /** Has the parent's probe keep the frame's element, and gives that element's number. */
  keepFrame(frame: Frame): Promise<number>;
  /** Finds the one element that a selector, locator or handle stands for. It doesn't wait for one to appear. */
  find(element: string | object): Promise<Found<Frame> | undefined>;
}

export interface Found<Frame> {
  frame: Frame;
  /** Has the frame's probe keep the element, and gives its number. */
  keep(): Promise<number>;
  release(): void;
}
