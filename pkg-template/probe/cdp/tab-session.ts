// The reader's session on one tab, and the events that only a session tells.

import { onAbort } from "../../common/abort.js";
import type { Emit } from "../events.js";
import { FrameTree } from "./frame-tree.js";
import { type CdpSession, tell } from "./session.js";

/** Nothing is read back from this session, so the browser need keep no body for it. */
const NO_BODIES = { maxTotalBufferSize: 1, maxResourceBufferSize: 1, maxPostDataSize: 1 };

export class TabSession {
  readonly tree: FrameTree;
  readonly #root: CdpSession;
  #hearsSockets = false;

  constructor(root: CdpSession, emitAlways: Emit, signal: AbortSignal) {
    const emit: Emit = (event) => signal.aborted || emitAlways(event);
    // Playwright's own `dialog` event won't do, since a listener stops it from dismissing dialogs.
    root.on("Page.javascriptDialogOpening", ({ type, message }: Record<"type" | "message", string>) =>
      emit({ type: "dialog", isOpen: true, message: type === "alert" ? message : undefined }),
    );
    root.on("Page.javascriptDialogClosed", () => emit({ type: "dialog", isOpen: false }));
    this.#root = root;
    this.tree = new FrameTree(root, emit);
    void this.tree.prepare(async (session) => {
      session.on("Page.downloadWillBegin", ({ url }: { url: string }) => emit({ type: "download", url }));
      session.on("Network.webSocketFrameSent", ({ response }: { response: { payloadData: string } }) =>
        emit({ type: "socketSent", frame: this.tree.outermostOf(session), data: response.payloadData }),
      );
      if (this.#hearsSockets) tell(session, "Network.enable", NO_BODIES);
    });
    // The probes are told to stop first, in the same turn.
    onAbort(signal, () => queueMicrotask(() => void root.detach().catch(() => {})));
  }

  /** The browser answers this itself, whatever the page is doing. */
  isAlive(): Promise<boolean> {
    return this.#root.send("Target.getTargetInfo").then(
      () => true,
      () => false,
    );
  }

  /** Sockets are told only along with every request, which would double what a driver is sent on each page. */
  hearSockets(hears: boolean): void {
    if (hears === this.#hearsSockets) return;
    this.#hearsSockets = hears;
    for (const session of this.tree.sessions()) {
      if (hears) tell(session, "Network.enable", NO_BODIES);
      else tell(session, "Network.disable");
    }
  }
}
