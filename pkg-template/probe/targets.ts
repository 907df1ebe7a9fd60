// Finds what an action is aimed at, through frames and shadow roots. It never waits for an element, and never throws.

import type { Container } from "../generated/Container.js";
import type { KeyKind } from "../generated/KeyKind.js";
import type { TargetElement } from "../generated/TargetElement.js";
import type { TargetFacts } from "../generated/TargetFacts.js";
import type { Point, ProbeTarget } from "../target.js";
import type { FrameReader } from "./frames.js";
import { containersIn, placeIn } from "./merge.js";
import type { DocumentFacts } from "./page/collect.js";

/** A position that a frame's probe can go back to. */
interface Saved<Frame> {
  frame: Frame;
  document?: string;
  saved?: number;
}

/** The element that a target meant when it was first read. A person may move the focus or scroll during a hold. */
interface Pin<Frame> {
  frame: Frame;
  document?: string;
  number: number;
  /** From the top frame inwards. */
  positions: Saved<Frame>[];
}

interface Described {
  element: TargetElement;
  containers: Container[];
}

const MOVING_KEY =
  /^(tab|esc(ape)?|(arrow)?(up|down|left|right)|page_?(up|down)|home|end|f\d+|(shift|control|alt|meta).*)$/;

/** Takes a key or a chord, as the drivers and computer-use models spell them. */
function kindOfKey(chord: string): KeyKind {
  const keys = chord.toLowerCase().split(/\+(?=.)/s);
  const key = keys.pop() ?? "";
  if (/^((numpad|kp_)?enter|return)$|[\r\n]/.test(key)) {
    return keys.some((modifier) => /^(control|ctrl|meta|cmd|command)/.test(modifier)) ? "control_enter" : "enter";
  }
  if (key === " " || key === "space") return "space";
  return MOVING_KEY.test(key) ? "move" : "edit";
}

/** What is known of a target without its element. */
export const actionOf = ({ gesture, key }: ProbeTarget): TargetFacts => ({
  gesture,
  key: key === undefined ? undefined : kindOfKey(key),
});

const documentOf = <Frame extends object>(reader: FrameReader<Frame>, frame: Frame): string | undefined =>
  reader.stateOf(frame).reading?.facts.document;

export class Targets<Frame extends object> {
  private readonly pins = new WeakMap<ProbeTarget, Pin<Frame>>();

  constructor(private readonly reader: FrameReader<Frame>) {}

  /** Adds the targets to the facts of their page. */
  async addTo(facts: DocumentFacts, targets: readonly ProbeTarget[]): Promise<void> {
    const described = await Promise.all(targets.map((target) => this.describe(target, facts).catch(() => undefined)));
    facts.targets = targets.map((target, index) => ({ ...actionOf(target), element: described[index]?.element }));
    const all = [...(facts.containers ?? []), ...described.flatMap((one) => one?.containers ?? [])];
    facts.containers = [...new Map(all.map((container) => [container.element, container])).values()];
  }

  /** Puts the focus, or the scrolling under a point, back as it was when the target was first read. */
  async restore(target: ProbeTarget): Promise<void> {
    const { reader } = this;
    for (const { frame, document, saved } of this.pins.get(target)?.positions ?? []) {
      if (saved && document === documentOf(reader, frame))
        await reader.access.call(frame, "restore", saved).catch(() => {});
    }
  }

  /** Only targets that were found in the present document count. */
  async buttonAmong(targets: readonly ProbeTarget[]): Promise<string | undefined> {
    for (const pin of targets.flatMap((target) => this.pins.get(target) ?? [])) {
      if (pin.document !== documentOf(this.reader, pin.frame)) continue;
      const name = await this.reader.access.call(pin.frame, "buttonName", pin.number);
      if (name) return name;
    }
    return undefined;
  }

  private async describe(target: ProbeTarget, facts: DocumentFacts): Promise<Described | undefined> {
    const isMovable = target.point !== undefined || target.focused === true;
    // A wall with no widget holds a call too, and then the position must be saved.
    const mayHold = facts.marks.length > 0 || Boolean(facts.overlayText);
    if (!facts.hasCaptcha && !(isMovable && mayHold)) return undefined;

    const pinned = this.pins.get(target);
    const isCurrent = pinned && pinned.document === documentOf(this.reader, pinned.frame);
    if (isCurrent) {
      const described = await this.describePin(pinned).catch(() => undefined);
      // Once its element is gone, the focus is wherever a person left it.
      if (described || target.focused) return described;
    }
    const pin = isMovable ? await this.locate(this.reader.access.top(), target.point) : await this.find(target.element);
    if (!pin) return undefined;
    this.pins.set(target, isCurrent ? { ...pin, positions: pinned.positions } : pin);
    return facts.hasCaptcha ? this.describePin(pin) : undefined;
  }

  private pin(frame: Frame, number: number, positions: Saved<Frame>[] = []): Pin<Frame> {
    return { frame, number, positions, document: documentOf(this.reader, frame) };
  }

  private isReadable(frame: Frame): boolean {
    return this.reader.frames().includes(frame) && !this.reader.stateOf(frame).isLate;
  }

  /** Has the probe of the element's frame keep it. */
  async find(element: ProbeTarget["element"]): Promise<Pin<Frame> | undefined> {
    const { reader } = this;
    const readable = reader
      .frames()
      .filter((frame) => this.isReadable(frame) && !reader.stateOf(frame).reading?.isScouted);
    const found = element === undefined ? undefined : await reader.access.find(element, readable);
    if (!found) return undefined;
    try {
      if (this.isReadable(found.frame)) {
        const { frame, number } = await found.keep();
        return this.pin(frame, number);
      }
      // Anything inside a vendor's frame is that frame.
      let frame = found.frame;
      for (let parent = reader.access.parent(frame); parent; parent = reader.access.parent(frame)) {
        const isVendors = reader.patternsOf(frame).length > 0 && this.isReadable(parent);
        if (isVendors) return this.pin(parent, await reader.elementOf(frame));
        frame = parent;
      }
      return undefined;
    } finally {
      found.release();
    }
  }

  /** Follows a point, or else the focus, into the frame that has it. */
  private async locate(frame: Frame, point?: Point): Promise<Pin<Frame> | undefined> {
    const { reader } = this;
    const located = await reader.access.call(frame, "locate", point);
    if (!located) return undefined;
    const position = { frame, document: documentOf(reader, frame), saved: located.saved };
    for (const child of located.isFrame ? reader.childrenOf(frame) : []) {
      if (!this.isReadable(child) || (await reader.elementOf(child)) !== located.number) continue;
      const inner = await this.locate(child, located.point);
      if (inner) return { ...inner, positions: [position, ...inner.positions] };
    }
    return this.pin(frame, located.number, [position]);
  }

  private async describePin(pin: Pin<Frame>): Promise<Described | undefined> {
    const { reader } = this;
    let { frame } = pin;
    if (!this.isReadable(frame)) return undefined;
    let described = await reader.access.call(frame, "describe", pin.number);
    for (let parent = reader.access.parent(frame); parent && described; parent = reader.access.parent(frame)) {
      const host = await reader.access.call(parent, "describe", await reader.elementOf(frame));
      described = host && {
        element: placeIn(host.element, described.element),
        containers: [...host.containers, ...containersIn(host.element, described.containers)],
      };
      frame = parent;
    }
    return described ?? undefined;
  }
}
