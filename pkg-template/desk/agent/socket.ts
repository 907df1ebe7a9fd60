// An agent's socket to a desk, whichever runtime opens it.

export interface DeskAddress {
  /** Ends in a slash. */
  url: URL;
  secret: string;
}

/** What the `ws` package's sockets and a Worker's have in common. */
export interface DeskSocket {
  send(data: string | Uint8Array): void;
  close(): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { code: number }) => void): void;
  addEventListener(type: "error", listener: () => void): void;
  /** Only `ws` can let go without the other side's answer. */
  terminate?(): void;
}

export type Dial = (address: DeskAddress, room: string, patienceMs?: number) => Promise<DeskSocket>;

export const HANDSHAKE_MS = 5000;

export const requestTo = ({ url, secret }: DeskAddress, room: string) => ({
  url: new URL(`socket/agent?room=${room}`, url),
  headers: { authorization: `Bearer ${secret}` },
});
