import type { PeerListener } from "../server/host.js";
import { LimitedPeer } from "../server/limited-peer.js";
import { MAX_AGENT_MESSAGE_BYTES, MAX_BROWSER_MESSAGE_BYTES } from "../server/limits.js";
import type { SessionState } from "../server/session-state.js";
import type { Guest } from "./calls.js";
import type { DeskState, WorkerSocket } from "./platform.js";

/** What stays with a socket while its object hibernates. It is gone when the socket closes. */
interface Attachment {
  guest: Guest;
  /** An agent's, once it has registered. */
  session?: SessionState;
  /** When it last sent anything but a heartbeat, roughly. */
  heardAt: number;
}

const TOO_LARGE = 1009;
const NOTE_HEARD_MS = 5000;
/** A hidden list's timers may run only once a minute, and it must not have to fetch its rows again for that. */
const SILENT_MS = { agent: 30_000, viewer: 30_000, list: 180_000 };

/** A socket that stays open while its object hibernates. */
export class GuestPeer extends LimitedPeer {
  /** The code with which the desk closed it. */
  closeCode: number | undefined;
  readonly #state: DeskState;
  readonly #socket: WorkerSocket;
  readonly #attachment: Attachment;
  #isAccepted: boolean;
  #unansweredBytes = 0;

  static arriving(state: DeskState, socket: WorkerSocket, guest: Guest): GuestPeer {
    return new GuestPeer(state, socket, { guest, heardAt: Date.now() }, false);
  }

  /** `undefined` for one that the desk has closed. */
  static kept(state: DeskState, socket: WorkerSocket): GuestPeer | undefined {
    const attachment = socket.deserializeAttachment() as Attachment | null;
    return attachment ? new GuestPeer(state, socket, attachment, true) : undefined;
  }

  private constructor(state: DeskState, socket: WorkerSocket, attachment: Attachment, isAccepted: boolean) {
    super();
    this.#state = state;
    this.#socket = socket;
    this.#attachment = attachment;
    this.#isAccepted = isAccepted;
  }

  get guest(): Guest {
    return this.#attachment.guest;
  }

  get session(): SessionState | undefined {
    return this.#attachment.session;
  }

  get isSilent(): boolean {
    const heartbeatAt = this.#state.getWebSocketAutoResponseTimestamp(this.#socket)?.getTime() ?? 0;
    return Date.now() - Math.max(heartbeatAt, this.#attachment.heardAt) > SILENT_MS[this.guest.role];
  }

  keep(session: SessionState): void {
    this.#attach({ session });
  }

  /** A guest that is refused is never accepted. */
  override listen(listener: PeerListener): void {
    super.listen(listener);
    if (this.#isAccepted) return;
    this.#isAccepted = true;
    this.#state.acceptWebSocket(this.#socket);
    this.#attach({});
  }

  deliver(message: string | ArrayBuffer): void {
    const data = typeof message === "string" ? message : new Uint8Array(message);
    if (data.length > (this.guest.role === "agent" ? MAX_AGENT_MESSAGE_BYTES : MAX_BROWSER_MESSAGE_BYTES)) {
      this.close(TOO_LARGE);
      return;
    }
    if (Date.now() - this.#attachment.heardAt > NOTE_HEARD_MS) this.#attach({ heardAt: Date.now() });
    this.#unansweredBytes = 0;
    this.receive(data);
  }

  /** The runtime doesn't say what a socket has buffered. A viewer confirms each picture, so those since its last word count. */
  protected get unreadBytes(): number {
    return this.#unansweredBytes;
  }

  protected write(data: string | Uint8Array): void {
    if (typeof data !== "string") this.#unansweredBytes += data.length;
    this.#ifOpen(() => this.#socket.send(data));
  }

  protected hangUp(code: number): void {
    this.#ifOpen(() => {
      this.#socket.serializeAttachment(null);
      this.#socket.close(code);
    });
    this.closeCode ??= code;
  }

  #attach(parts: Partial<Attachment>): void {
    Object.assign(this.#attachment, parts);
    if (this.closeCode === undefined) this.#socket.serializeAttachment(this.#attachment);
  }

  #ifOpen(use: () => void): void {
    try {
      if (this.#isAccepted && this.closeCode === undefined) use();
    } catch {
      // The other side has closed it, and the object is about to hear so.
    }
  }
}
