// @playwright/mcp speaks only the revisions that begin with `initialize`. This stands in front of it for a client of
// the revision that begins with `server/discover`.

import { field } from "../common/values.js";
import { type Id, type Line, lineOf, type Message } from "./lines.js";
import { META_PREFIX, revisionOf } from "./relay.js";

const REVISION = "2026-07-28";
const UNSUPPORTED_REVISION = -32022;
const METHOD_NOT_FOUND = -32601;
const UNCACHED = { ttlMs: 0, cacheScope: "private" };

/** Goes between the relay and the server. A server that answers `server/discover` itself is left to it. */
export class Discovery {
  /** The methods of the open requests that name a revision. */
  readonly #open = new Map<Id | undefined, string | undefined>();

  constructor(
    private readonly toServer: (line: Line) => void,
    private readonly toRelay: (line: Line) => void,
    private readonly serverInfo: { name: string; version: string },
  ) {}

  fromRelay(line: Line): void {
    const { id, method, params } = line.message;
    const requested = revisionOf(line.message);
    if (method === "notifications/cancelled") this.#open.delete(params?.requestId as Id);
    if (id !== undefined && requested !== undefined && requested !== REVISION) {
      const data = { supported: [REVISION], requested };
      this.toRelay(
        lineOf({ id, error: { code: UNSUPPORTED_REVISION, message: "Unsupported protocol version", data } }),
      );
      return;
    }
    if (id !== undefined && (requested !== undefined || method === "server/discover")) this.#open.set(id, method);
    this.toServer(line);
  }

  fromServer(line: Line): void {
    this.toRelay(line.message.method === undefined ? this.#inRevision(line) : line);
  }

  #inRevision(response: Line): Line {
    const { id } = response.message;
    const method = this.#open.get(id);
    this.#open.delete(id);
    const result = method && this.#resultOf(method, response.message);
    if (!result || field(result, "resultType")) return response;
    const _meta = { ...(field(result, "_meta") as object), [`${META_PREFIX}serverInfo`]: this.serverInfo };
    const caching = method === "tools/call" ? {} : UNCACHED;
    return lineOf({ id, result: { resultType: "complete", ...caching, ...result, _meta } });
  }

  #resultOf(method: string, { result, error }: Message): object | undefined {
    const isUnknownToIt = method === "server/discover" && error?.code === METHOD_NOT_FOUND;
    return isUnknownToIt ? { supportedVersions: [REVISION], capabilities: { tools: {} } } : result;
  }
}
