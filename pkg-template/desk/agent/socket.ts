// An agent's socket to a desk, whichever runtime opens it. No error names the address, whose path may be a secret.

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

/** The desk answered, and trying again would not help. */
export class DeskRefusal extends Error {}

export function errorFor(status: number | undefined, problem?: string | null): Error {
  if (problem) return new DeskRefusal(`the desk is not set up: ${problem.slice(0, 300)}`);
  if (status === 401) return new DeskRefusal("the desk refused the secret");
  if (status === 400)
    return new DeskRefusal("the desk runs another version of captcha-gate, or its proxy takes no WebSocket");
  return new Error(`the desk can't be reached: HTTP ${status}`);
}

export const requestTo = ({ url, secret }: DeskAddress, room: string) => ({
  url: new URL(`socket/agent?room=${room}`, url),
  headers: { authorization: `Bearer ${secret}` },
});
