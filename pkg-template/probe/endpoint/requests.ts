// A tab's requests, from the protocol's own events.

import type { FrameTree } from "../cdp/frame-tree.js";
import type { CdpSession } from "../cdp/session.js";
import type { Emit, TabRequest } from "../events.js";
import { MAX_BODY_BYTES } from "../network.js";

interface Answer {
  status: number;
  headers: Record<string, string>;
}

interface WillBeSent {
  requestId: string;
  loaderId: string;
  frameId?: string;
  type?: string;
  request: { url: string; method: string; headers: Record<string, string>; postData?: string; hasPostData?: boolean };
  redirectResponse?: Answer;
}

interface Open {
  request: TabRequest;
  /** Gives the session that has the body. */
  ended: Promise<CdpSession>;
  end(session: CdpSession): void;
}

/** A request whose frame has gone may never be heard to end. */
const MAX_OPEN = 1000;
const BUFFERS = { maxTotalBufferSize: 16 * MAX_BODY_BYTES, maxResourceBufferSize: MAX_BODY_BYTES };

const inLowerCase = (headers: Record<string, string>) =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

export class Requests {
  /** One list for all sessions, since a frame's navigation may begin in one and end in another. */
  readonly #open = new Map<string, Open>();

  constructor(
    private readonly tree: FrameTree,
    private readonly emit: Emit,
  ) {}

  follow(session: CdpSession): Promise<unknown> {
    session.on("Network.requestWillBeSent", (event: WillBeSent) => this.#begin(session, event));
    session.on("Network.responseReceived", ({ requestId, response }: { requestId: string; response: Answer }) =>
      this.#answer(requestId, response),
    );
    session.on("Network.loadingFinished", ({ requestId }: { requestId: string }) => this.#end(session, requestId));
    session.on("Network.loadingFailed", ({ requestId }: { requestId: string }) => this.#end(session, requestId, true));
    return session.send("Network.enable", BUFFERS);
  }

  #begin(session: CdpSession, { requestId, loaderId, frameId, type, request: sent, redirectResponse }: WillBeSent) {
    const redirectedFrom = redirectResponse && this.#open.get(requestId)?.request;
    if (redirectResponse) {
      this.#answer(requestId, redirectResponse);
      this.#end(session, requestId);
    }
    const fetchPostData = async () =>
      ((await session.send("Network.getRequestPostData", { requestId })) as { postData: string }).postData;
    const request: TabRequest = {
      url: sent.url,
      method: sent.method,
      resourceType: type?.toLowerCase() ?? "other",
      isNavigation: type === "Document" && requestId === loaderId,
      isTop: frameId === this.tree.top.id,
      hasReferrer: Boolean(inLowerCase(sent.headers).referer),
      redirectedFrom,
      frame: () => this.tree.withId(frameId),
      postData: async () => sent.postData ?? (sent.hasPostData ? fetchPostData().catch(() => undefined) : undefined),
    };
    let end: Open["end"] = () => {};
    const ended = new Promise<CdpSession>((resolve) => {
      end = resolve;
    });
    this.#open.set(requestId, { request, ended, end });
    const [oldest = ""] = this.#open.keys();
    if (this.#open.size > MAX_OPEN) this.#end(session, oldest, true);
    this.emit({ type: "request", request });
  }

  #answer(requestId: string, { status, headers }: Answer): void {
    const open = this.#open.get(requestId);
    if (!open) return;
    const text = async () => {
      const answer = await (await open.ended).send("Network.getResponseBody", { requestId });
      const { body, base64Encoded } = answer as { body: string; base64Encoded: boolean };
      return base64Encoded ? Buffer.from(body, "base64").toString() : body;
    };
    open.request.response = { status, headers: () => inLowerCase(headers), text };
    this.emit({ type: "response", request: open.request });
  }

  #end(session: CdpSession, requestId: string, failed = false): void {
    const open = this.#open.get(requestId);
    if (!open) return;
    this.#open.delete(requestId);
    open.end(session);
    this.emit({ type: "requestEnded", request: open.request, failed });
  }
}
