// The little of a DevTools protocol session that the reader needs. Every driver's session has it.

export interface CdpSession {
  send(method: string, params?: object): Promise<unknown>;
  on(event: string, listener: (params: never) => void): unknown;
  detach(): Promise<void>;
}

export interface CdpMessage {
  id?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
  sessionId?: string;
}

/** A session over any way of passing messages. Its owner gives it those that arrive, and says when it has ended. */
export class MessageSession implements CdpSession {
  readonly #calls = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  readonly #listeners = new Map<string, ((params: never) => void)[]>();
  #lastId = 0;
  #hasEnded = false;

  constructor(
    private readonly post: (message: CdpMessage) => unknown,
    readonly detach: () => Promise<void>,
  ) {}

  send(method: string, params?: object): Promise<unknown> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      if (this.#hasEnded) throw new Error("The session has ended");
      this.#calls.set(id, { resolve, reject });
      Promise.resolve(this.post({ id, method, params })).catch(({ message }) =>
        this.receive({ id, error: { message } }),
      );
    });
  }

  on(event: string, listener: (params: never) => void): void {
    this.#listeners.set(event, [...(this.#listeners.get(event) ?? []), listener]);
  }

  off(event: string, listener: (params: never) => void): void {
    this.#listeners.set(event, this.#listeners.get(event)?.filter((other) => other !== listener) ?? []);
  }

  receive({ id = 0, method = "", params, result, error }: CdpMessage): void {
    for (const listener of this.#listeners.get(method) ?? []) listener(params as never);
    if (error) this.#calls.get(id)?.reject(new Error(error.message));
    else this.#calls.get(id)?.resolve(result);
    this.#calls.delete(id);
  }

  end(): void {
    this.#hasEnded = true;
    for (const id of this.#calls.keys()) this.receive({ id, error: { message: "The session has ended" } });
  }
}

/** A session that is carried inside its parent's messages, since Playwright's sessions can address no other. */
export function childSession(parent: CdpSession, sessionId: string): MessageSession {
  return new MessageSession(
    (message) => parent.send("Target.sendMessageToTarget", { sessionId, message: JSON.stringify(message) }),
    async () => void (await parent.send("Target.detachFromTarget", { sessionId })),
  );
}

/** Sends a command whose failure changes nothing, since its frame or tab has gone. */
export function tell(session: CdpSession, method: string, params?: object): void {
  session.send(method, params).catch(() => {});
}
