// Finds a driver's frames and elements in the reader's own session. Neither driver tells their ids.

import type { Found, FrameAccess, Kept } from "../access.js";
import { quietly } from "../driver-session.js";
import type { TabEvent } from "../events.js";
import { findHandle, functionOf, type Handle } from "../handles.js";
import type { DriverFrame, DriverPage } from "../public-types.js";
import type { CdpFrame, FrameTree } from "./frame-tree.js";

/** The same frame in the tree, by its address and name. Frames that are alike in both are taken in order. */
export function twinOf(tree: FrameTree, frame: DriverFrame): CdpFrame | undefined {
  const parent = frame.parentFrame();
  if (!parent) return tree.top;
  const around = twinOf(tree, parent);
  const atAddress = around ? tree.children(around).filter(({ url }) => url === frame.url()) : [];
  const named = atAddress.filter(({ name }) => name === frame.name());
  if (named.length === 1) return named[0];
  const alike = parent.childFrames().filter((other) => other.url() === frame.url());
  return atAddress[alike.indexOf(frame)];
}

export class DriverElements {
  /** The type of the events that name an element. A page would have to guess it to hear one. */
  readonly #type = Math.random().toString(36).slice(2);
  readonly #named = new Map<number, Kept<CdpFrame> | undefined>();
  #serial = 0;

  constructor(
    private readonly page: DriverPage,
    private readonly tree: FrameTree,
    private readonly timeoutMs: number,
  ) {}

  hear(event: TabEvent): void {
    if (event.type !== "note" || event.note.type !== this.#type) return;
    const { serial, number } = event.note as unknown as { serial: number; number: number };
    if (this.#named.has(serial)) this.#named.set(serial, { frame: event.frame as CdpFrame, number });
  }

  async find(access: FrameAccess<CdpFrame>, element: string | object): Promise<Found<CdpFrame> | undefined> {
    const found = await findHandle(this.page, element, this.timeoutMs);
    const frame = found && twinOf(this.tree, found.frame);
    if (frame) return { frame, release: found.release, keep: () => this.#keep(access, frame, found.handle) };
    found?.release();
    return undefined;
  }

  async #keep(access: FrameAccess<CdpFrame>, frame: CdpFrame, handle: Handle): Promise<Kept<CdpFrame>> {
    const serial = ++this.#serial;
    const event = `new CustomEvent("${this.#type}",{composed:true,detail:${serial}})`;
    const fire = functionOf(`element=>element.isConnected&&element.dispatchEvent(${event})`);
    await access.call(frame, "expect", this.#type);
    this.#named.set(serial, undefined);
    await quietly(this.page, () => handle.evaluate(fire)).catch(() => {});
    const named = this.#named.get(serial);
    this.#named.delete(serial);
    if (named) return named;

    // The page has broken the driver's `evaluate`, as a `Map` of its own does, or has scripts turned off.
    const box = frame === access.top() && (await quietly(this.page, () => handle.boundingBox()));
    const number = box && (await access.call(frame, "keepAt", box));
    if (!number) throw new Error("The page did not let the probe find an element");
    return { frame, number };
  }
}
