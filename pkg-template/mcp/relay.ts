// Relays MCP messages between a client and a server, and hands tool calls to the gate. All else passes as it came,
// so resources, prompts, the server's own requests and later additions to the protocol keep working.

import { randomUUID } from "node:crypto";
import { field, isRecord, numberOf } from "../common/values.js";
import { type Fields, type Id, type Line, lineOf, type Message } from "./lines.js";

export interface ToolCall {
  name: string;
  input: unknown;
  /** Aborts when the client cancels the call. */
  signal: AbortSignal;
  /** Sends the call to the server as it came, and gives the response. */
  forward(): Promise<Message>;
  /** Asks the server something else, for the gate's own use. */
  request(method: string, params: Fields): Promise<Message>;
  /** Tells the client that the call is alive until `wait` settles, if it asked for progress. */
  withProgress<T>(wait: Promise<T>): Promise<T>;
}

export interface Tools {
  /** Gives the tools to add to the server's own, which may come in several lists. */
  listed(tools: unknown[]): Fields[];
  /** Gives the response. The one from `forward` is passed on as it came. */
  call(call: ToolCall): Promise<Message>;
}

const PROGRESS_EVERY_MS = 2000;
export const INTERNAL_ERROR = -32603;
/** Since the revision of 2026-07-28, each request says under this prefix which revision and client it is from. */
export const META_PREFIX = "io.modelcontextprotocol/";

export const report = (error: unknown) =>
  console.error(`captcha-gate mcp: ${error instanceof Error ? error.message : error}`);

export const revisionOf = ({ params }: Message) => field(params?._meta, `${META_PREFIX}protocolVersion`);

/** One end of the relay. It keeps the responses that the relay awaits apart from those that it passes on. */
export class Peer {
  readonly #awaited = new Map<Id | undefined, (response: Line) => void>();
  /** No id of the other end's can start with this, even if that is another gate. */
  readonly #prefix = `captcha-gate-${randomUUID().slice(0, 8)}-`;
  #lastId = 0;

  constructor(readonly send: (line: Line) => void) {}

  /** Sends a request, and gives its response. */
  exchange(request: Line, signal: AbortSignal): Promise<Line> {
    const { id } = request.message;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const cancel = () => {
        this.#awaited.delete(id);
        this.send(lineOf({ method: "notifications/cancelled", params: { requestId: id } }));
        reject(signal.reason);
      };
      signal.addEventListener("abort", cancel, { once: true });
      this.#awaited.set(id, (response) => {
        this.#awaited.delete(id);
        signal.removeEventListener("abort", cancel);
        resolve(response);
      });
      this.send(request);
    });
  }

  /** A request of our own. */
  async request(method: string, params: Fields, signal: AbortSignal): Promise<Message> {
    return (await this.exchange(lineOf({ id: this.#prefix + ++this.#lastId, method, params }), signal)).message;
  }

  /** Whether this was a response for us, which goes no further. */
  takes(line: Line): boolean {
    const { method, id } = line.message;
    if (method !== undefined) return false;
    const awaiting = this.#awaited.get(id);
    awaiting?.(line);
    return awaiting !== undefined || String(id).startsWith(this.#prefix);
  }
}

/** Progress must rise, so the server's is put on top of what the gate has reported during a hold. */
class Progress {
  #last = 0;
  #base = 0;

  constructor(
    readonly token: unknown,
    private readonly client: Peer,
  ) {}

  during<T>(wait: Promise<T>): Promise<T> {
    if (this.token === undefined) return wait;
    const timer = setInterval(() => {
      this.#base = ++this.#last + 1;
      const message = "Waiting for the page to be clear of a captcha";
      const params = { progressToken: this.token, progress: this.#last, message };
      this.client.send(lineOf({ method: "notifications/progress", params }));
    }, PROGRESS_EVERY_MS);
    return wait.finally(() => clearInterval(timer));
  }

  fromServer(line: Line): Line {
    const { params } = line.message;
    const raised = (value: unknown) => (value === undefined ? undefined : (numberOf(value) ?? 0) + this.#base);
    this.#last = raised(params?.progress) ?? this.#last;
    if (this.#base === 0) return line;
    return lineOf({ ...line.message, params: { ...params, progress: this.#last, total: raised(params?.total) } });
  }
}

/** A malformed call is left for the server to refuse. */
const isToolCall = ({ id, method, params }: Message) =>
  id !== undefined && method === "tools/call" && typeof params?.name === "string" && isRecord(params.arguments ?? {});

export class Relay {
  /** What the client offered in `initialize`. */
  clientCapabilities: unknown;
  /** The client's requests that have no response yet, with their methods. */
  readonly #open = new Map<Id | undefined, string>();
  readonly #calls = new Map<Id | undefined, { cancel: AbortController; progress: Progress }>();

  constructor(
    readonly client: Peer,
    readonly server: Peer,
    private readonly tools: Tools,
  ) {}

  fromClient(line: Line): void {
    if (this.client.takes(line)) return;
    const { id, method, params } = line.message;
    if (id !== undefined && method !== undefined) this.#open.set(id, method);
    if (method === "initialize") this.clientCapabilities = params?.capabilities;
    const cancelled = method === "notifications/cancelled" ? (params?.requestId as Id) : undefined;
    this.#open.delete(cancelled);
    const cancelledCall = this.#calls.get(cancelled);
    // The server hears that a call is cancelled only if it has that call.
    if (cancelledCall) cancelledCall.cancel.abort();
    else if (isToolCall(line.message)) void this.#answer(line);
    else this.server.send(line);
  }

  fromServer(line: Line): void {
    if (this.server.takes(line)) return;
    const { method, params } = line.message;
    const token = method === "notifications/progress" ? params?.progressToken : undefined;
    const call = token !== undefined && [...this.#calls.values()].find(({ progress }) => progress.token === token);
    if (method === undefined) this.#respond(line);
    else this.client.send(call ? call.progress.fromServer(line) : line);
  }

  /** Cancels the calls in progress. With `why`, each open request gets that as its error. */
  stop(why?: string): void {
    for (const { cancel } of this.#calls.values()) cancel.abort();
    if (why === undefined) return;
    const error = { code: INTERNAL_ERROR, message: `captcha-gate mcp: ${why}` };
    for (const id of this.#open.keys()) this.#respond(lineOf({ id, error }));
  }

  #respond(line: Line): void {
    const { id } = line.message;
    const isListing = this.#open.get(id) === "tools/list";
    this.#open.delete(id);
    this.client.send(isListing ? this.#withAddedTools(line) : line);
  }

  #withAddedTools(line: Line): Line {
    const { result } = line.message;
    if (!Array.isArray(result?.tools)) return line;
    const tools = [...result.tools, ...this.tools.listed(result.tools)];
    return result.nextCursor ? line : lineOf({ ...line.message, result: { ...result, tools } });
  }

  async #answer(line: Line): Promise<void> {
    const { id, params = {} } = line.message;
    const cancel = new AbortController();
    const { signal } = cancel;
    const progress = new Progress(field(params._meta, "progressToken"), this.client);
    const aboutClient = Object.entries(params._meta ?? {}).filter(([key]) => key.startsWith(META_PREFIX));
    const _meta = aboutClient.length > 0 ? Object.fromEntries(aboutClient) : undefined;
    const request = (method: string, own: Fields) => this.server.request(method, { ...own, _meta }, signal);
    let forwarded: Line | undefined;
    const forward = async () => {
      // An id may be used only once.
      if (forwarded) return this.server.request("tools/call", params, signal);
      forwarded = await this.server.exchange(line, signal);
      return forwarded.message;
    };

    this.#calls.set(id, { cancel, progress });
    let response: Message;
    try {
      const [name, input] = [params.name as string, params.arguments ?? {}];
      const withProgress: ToolCall["withProgress"] = (wait) => progress.during(wait);
      response = await this.tools.call({ name, input, signal, forward, request, withProgress });
    } catch (error) {
      if (!signal.aborted) report(error);
      response = { error: { code: INTERNAL_ERROR, message: "The call failed. The server's log has the cause." } };
    }
    this.#calls.delete(id);
    // A cancelled request gets no answer.
    if (signal.aborted) return;
    if (response === forwarded?.message) return this.#respond(forwarded);
    const { result, error } = response;
    const kind = revisionOf(line.message) === undefined ? {} : { resultType: "complete" };
    this.#respond(lineOf(error ? { id, error } : { id, result: { ...kind, ...result } }));
  }
}
