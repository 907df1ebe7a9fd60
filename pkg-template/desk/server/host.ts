// What the sessions need of the platform that runs them. The code in this folder opens no socket and stores nothing.

import type { Changes, MessageToAgent, MessageToList, MessageToViewer } from "../protocol.js";
import type { SessionState } from "./session-state.js";

export type Received = Record<string, unknown>;

export interface PeerListener {
  /** Returns false for a message that this peer may not send, which closes its socket. */
  message(message: Received): boolean;
  frame?(jpeg: Uint8Array): void;
  closed?(): void;
}

/** An agent's or a browser's socket. */
export interface Peer<Sent> {
  listen(listener: PeerListener): void;
  send(message: Sent | Uint8Array): void;
  /** Calls the listener's `closed` at once. */
  close(code: number): void;
}

export type Agent = Peer<MessageToAgent>;
export type Viewer = Peer<MessageToViewer>;
export type List = Peer<MessageToList>;

export interface Timer {
  cancel(): void;
}

/** For a host that may lose its memory while its sockets stay open. It gives all of this to `Sessions.restore`. */
export interface Keeper {
  keep(state: SessionState, agent: Agent | undefined): void;
  forget(id: string): void;
}

/** Where the lists hear of changes. */
export interface Audience {
  readonly isListening: boolean;
  /** Rejects if the changes did not arrive. */
  publish(changes: Changes): void | Promise<void>;
}

export interface DeskHost {
  /** `time` is by `Date.now()`. The timer does not keep the host running, and a restored session sets it again. */
  at(time: number, callback: () => void): Timer;
  /** The secret part of a session's link. */
  tokenOf(id: string): string;
  audience: Audience;
  keeper?: Keeper;
}
