// What the sessions need of the platform that runs them. The code in this folder opens no socket and sets no timer.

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

export interface Timer {
  cancel(): void;
}

export interface DeskHost {
  /** The timer does not keep the host running. */
  after(ms: number, callback: () => void): Timer;
  linkTo(token: string): string;
}
