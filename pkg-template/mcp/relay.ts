// Relays MCP messages between a client and @playwright/mcp, and hands tool calls to the gate.
// All else passes as it is, so roots, tool-list changes and later additions to the protocol keep working.

import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type {
  CallToolRequestParams,
  CallToolResult,
  InitializeRequestParams,
  JSONRPCMessage,
  JSONRPCRequest,
  RequestId,
  Result,
  Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { isRecord } from "../common/values.js";

export interface ToolCall {
  params: CallToolRequestParams;
  /** Aborts when the client cancels the call. */
  signal: AbortSignal;
  /** Tells the client that the call is alive until `wait` settles, if it asked for progress. */
  withProgress<T>(wait: Promise<T>): Promise<T>;
}

export interface Tools {
  /** Listed after the server's own. */
  added: readonly Tool[];
  call(call: ToolCall): Promise<CallToolResult>;
}

const PROGRESS_EVERY_MS = 2000;
const ID_PREFIX = "captcha-gate-";
const INTERNAL_ERROR = -32603;

export const report = (error: unknown) => console.error(`captcha-gate mcp: ${error}`);

/** One end of the relay. It keeps our own requests to that end apart from the relayed ones. */
export class Peer {
  readonly #pending = new Map<RequestId, (response: JSONRPCMessage) => void>();
  #lastId = 0;

  constructor(private readonly transport: Transport) {
    transport.onerror = report;
  }

  send(message: JSONRPCMessage): void {
    this.transport.send(message).catch(report);
  }

  /** Aborting `signal` cancels the request. */
  request<T extends Result>(method: string, params: Record<string, unknown>, signal: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const id = `${ID_PREFIX}${++this.#lastId}`;
      const cancel = () => {
        this.#pending.delete(id);
        this.send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } });
        reject(signal.reason);
      };
      signal.addEventListener("abort", cancel, { once: true });
      this.#pending.set(id, (response) => {
        this.#pending.delete(id);
        signal.removeEventListener("abort", cancel);
        if ("result" in response) resolve(response.result as T);
        else if ("error" in response) reject(new Error(response.error.message));
      });
      this.send({ jsonrpc: "2.0", id, method, params });
    });
  }

  /** `listener` gets every message but the responses to `request`. */
  listen(listener: (message: JSONRPCMessage) => void): void {
    this.transport.onmessage = (message) => {
      if (!("method" in message) && String(message.id).startsWith(ID_PREFIX)) {
        this.#pending.get(message.id as RequestId)?.(message);
      } else {
        listener(message);
      }
    };
  }
}

/** A malformed call is left for the server to refuse. */
function isToolCall({ method, params }: JSONRPCRequest): boolean {
  return method === "tools/call" && typeof params?.name === "string" && isRecord(params.arguments ?? {});
}

export class Relay {
  /** What the client said of itself. */
  clientInfo: Partial<InitializeRequestParams> = {};
  readonly #calls = new Map<RequestId, AbortController>();
  readonly #listings = new Set<RequestId | undefined>();

  constructor(
    readonly client: Peer,
    readonly server: Peer,
  ) {}

  start(tools: Tools): void {
    this.client.listen((message) => this.#fromClient(message, tools));
    this.server.listen((message) => this.client.send(this.#withAddedTools(message, tools)));
  }

  /** Cancels the calls in progress. */
  stop(): void {
    for (const call of this.#calls.values()) call.abort();
  }

  #fromClient(message: JSONRPCMessage, tools: Tools): void {
    if ("method" in message && "id" in message) {
      if (isToolCall(message)) {
        this.#answer(message, tools);
        return;
      }
      if (message.method === "initialize") this.clientInfo = message.params ?? {};
      if (message.method === "tools/list") this.#listings.add(message.id);
    } else if ("method" in message && message.method === "notifications/cancelled") {
      const id = message.params?.requestId as RequestId;
      this.#calls.get(id)?.abort();
      this.#listings.delete(id);
    }
    this.server.send(message);
  }

  #withAddedTools(message: JSONRPCMessage, { added }: Tools): JSONRPCMessage {
    if ("method" in message || !this.#listings.delete(message.id) || !("result" in message)) return message;
    const { result } = message;
    return result.nextCursor ? message : { ...message, result: { ...result, tools: [result.tools, added].flat() } };
  }

  async #answer(request: JSONRPCRequest, tools: Tools): Promise<void> {
    const { id } = request;
    const params = request.params as CallToolRequestParams;
    const controller = new AbortController();
    const { signal } = controller;
    this.#calls.set(id, controller);
    try {
      const result = await tools.call({ params, signal, withProgress: this.#progressFor(params) });
      // A cancelled request gets no answer.
      if (!signal.aborted) this.client.send({ jsonrpc: "2.0", id, result });
    } catch (error) {
      if (signal.aborted) return;
      report(error);
      const message = "The call failed. The server's log has the cause.";
      this.client.send({ jsonrpc: "2.0", id, error: { code: INTERNAL_ERROR, message } });
    } finally {
      this.#calls.delete(id);
    }
  }

  #progressFor({ _meta }: CallToolRequestParams): ToolCall["withProgress"] {
    const progressToken = _meta?.progressToken;
    if (progressToken === undefined) return (wait) => wait;
    let progress = 0;
    return (wait) => {
      const timer = setInterval(() => {
        progress += PROGRESS_EVERY_MS / 1000;
        const params = { progressToken, progress, message: "Waiting for the page to be clear of a captcha" };
        this.client.send({ jsonrpc: "2.0", method: "notifications/progress", params });
      }, PROGRESS_EVERY_MS);
      return wait.finally(() => clearInterval(timer));
    };
  }
}
