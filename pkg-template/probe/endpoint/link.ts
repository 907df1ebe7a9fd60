// A tab that another process drives, reached with no driver.

import { field, textOf } from "../../common/values.js";
import type { Plan } from "../../generated/Plan.js";
import type { Found, FrameAccess } from "../access.js";
import type { CdpFrame, FrameTree } from "../cdp/frame-tree.js";
import type { CdpSession } from "../cdp/session.js";
import type { Worlds } from "../cdp/worlds.js";
import type { Emit, TabFrame } from "../events.js";
import type { Reach, TabLink } from "../tab.js";
import type { Connection } from "./connection.js";
import { Requests } from "./requests.js";

/** `Target.TargetInfo` of the protocol. */
export interface TargetInfo {
  targetId: string;
  type: string;
  url: string;
  subtype?: string;
  openerId?: string;
  browserContextId?: string;
}

/** A tab's session, on the connection of the moment. */
export interface Attachment {
  connection: Connection;
  session: CdpSession;
  info: TargetInfo;
}

/** Looks in the top frame, and if nothing matches there, in the others. */
async function findOne(worlds: Worlds, access: FrameAccess<CdpFrame>, element: string | object, frames: CdpFrame[]) {
  const expression = textOf(field(element, "expression"));
  async function matchesIn(frame: CdpFrame): Promise<Found<CdpFrame>[]> {
    let numbers: number[] = [];
    if (typeof element === "string") numbers = await access.call(frame, "find", element).catch(() => []);
    else if (expression) numbers = await worlds.keepResult(frame, expression).catch(() => []);
    return numbers.map((number) => ({ frame, keep: async () => ({ frame, number }), release() {} }));
  }
  const inTop = await matchesIn(access.top());
  const others = frames.filter((frame) => frame !== access.top());
  const found = inTop.length > 0 ? inTop : (await Promise.all(others.map(matchesIn))).flat();
  return found.length === 1 ? found[0] : undefined;
}

export class EndpointLink implements TabLink {
  readonly id: string;
  readonly page: object;
  readonly hasOwnConnection = true;
  hasClosed = false;
  #tree: FrameTree | undefined;

  /** `context` is the same object for all tabs that share cookies. */
  constructor(
    public attachment: Attachment,
    context: object,
  ) {
    this.id = attachment.info.targetId;
    // The desk knows a page by these, which are Puppeteer's names.
    this.page = { url: () => this.url(), browserContext: () => context, createCDPSession: () => this.#attach() };
  }

  url(): string {
    return this.#tree?.top.url || this.attachment.info.url;
  }

  isClosed(): boolean {
    return this.hasClosed;
  }

  async screenshot(): Promise<Uint8Array> {
    const { data } = (await this.attachment.session.send("Page.captureScreenshot")) as { data: string };
    return Buffer.from(data, "base64");
  }

  async bringToFront(): Promise<void> {
    await this.attachment.session.send("Page.bringToFront");
  }

  /** The tab's own session, so that all is in place before a new tab is let go. */
  async openSession(): Promise<CdpSession> {
    const { session } = this.attachment;
    // It must outlive the reader, since its end says that the tab has closed.
    return { send: session.send.bind(session), on: session.on.bind(session), detach: async () => {} };
  }

  follow(tree: FrameTree, emit: Emit): void {
    this.#tree = tree;
    // A new tab makes its first request before it names its frame, whose id is the tab's.
    tree.top.id = this.id;
    tree.top.session.on("Inspector.targetCrashed", () => emit({ type: "crashed" }));
    const requests = new Requests(tree, emit);
    tree.prepare((session) => requests.follow(session)).catch(() => {});
  }

  reach(_plan: Plan, reach: Reach): FrameAccess<TabFrame> {
    const worlds = reach.worlds as Worlds;
    const access: FrameAccess<CdpFrame> = worlds.access((element, frames) => findOne(worlds, access, element, frames));
    return access;
  }

  async #attach(): Promise<CdpSession> {
    const { connection } = this.attachment;
    const attached = await connection.root.send("Target.attachToTarget", { targetId: this.id, flatten: true });
    return connection.session((attached as { sessionId: string }).sessionId);
  }
}
