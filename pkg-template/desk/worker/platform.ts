// The parts of the Workers runtime that the desk uses. They are structural, so nobody needs Cloudflare's types.

export interface WorkerSocket {
  accept(): void;
  send(data: string | Uint8Array): void;
  close(code: number): void;
  serializeAttachment(value: unknown): void;
  deserializeAttachment(): unknown;
}

export interface DeskStorage {
  kv: {
    get(key: string): unknown;
    list(options: { prefix: string }): Iterable<[string, unknown]>;
    put(key: string, value: unknown): void;
    delete(key: string): unknown;
  };
  getAlarm(): Promise<number | null>;
  setAlarm(time: number): Promise<void>;
}

export interface DeskState {
  storage: DeskStorage;
  acceptWebSocket(socket: WorkerSocket): void;
  getWebSockets(): WorkerSocket[];
  setWebSocketAutoResponse(pair: unknown): void;
  getWebSocketAutoResponseTimestamp(socket: WorkerSocket): Date | null;
}

export interface DeskEnv {
  /** The Durable Object binding of the class `Desk`. */
  DESK?: { getByName(name: string): { fetch(url: string, init: RequestInit): Promise<Response> } };
  /** What `connectDesk` must give. */
  CAPTCHA_GATE_DESK_SECRET?: string;
  /** What follows the # in the list's address. */
  CAPTCHA_GATE_DESK_LIST_SECRET?: string;
  /** The address that links use. Default: the origin at which the agent reached the desk. */
  CAPTCHA_GATE_DESK_PUBLIC_URL?: string;
}
