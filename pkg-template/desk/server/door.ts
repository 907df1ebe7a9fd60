// Who may open a socket, and as what.

import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { PROTOCOL } from "../protocol.js";
import { fingerprint } from "../secrets.js";

export interface Secrets {
  agentSecret: string;
  listSecret: string;
}

export interface Knock {
  path: string;
  header(name: string): string | undefined;
  /** Its `Origin` is that of the desk's own pages. */
  isFromOwnPage: boolean;
}

export type Caller =
  | { role: "agent" }
  | { role: "list" }
  /** Its session rules on the token. `browser` is the fingerprint of a key that the browser keeps. */
  | { role: "viewer"; token: string; browser: string }
  /** A browser can't read an HTTP status here, so its socket is opened, and closed with a code. */
  | { role: "stranger" };

export class Door {
  /** What follows the # in the list's address. It is derived, because a link takes only some characters. */
  readonly listKey: string;
  readonly #authorization: string;
  readonly #listKeys: Set<string>;

  constructor({ agentSecret, listSecret }: Secrets) {
    this.listKey = fingerprint(listSecret);
    this.#authorization = fingerprint(`Bearer ${agentSecret}`);
    // The secret itself works too, since a Worker can't print an address.
    this.#listKeys = new Set([this.listKey, bytesToHex(utf8ToBytes(`#${listSecret}`))].map(fingerprint));
  }

  /** The caller, or the HTTP status with which to refuse the socket. */
  admit({ path, header, isFromOwnPage }: Knock): Caller | number {
    const [protocol, ...secrets] = header("sec-websocket-protocol")?.split(/, */, 3) ?? [];
    if (path === "/socket/agent") {
      // No web page can set this header, so an agent may use any name for the desk.
      if (header("origin") !== undefined) return 403;
      if (fingerprint(header("authorization") ?? "") !== this.#authorization) return 401;
      return protocol === PROTOCOL ? { role: "agent" } : 400;
    }
    if (path !== "/socket/viewer" && path !== "/socket/list") return 404;
    if (!isFromOwnPage) return 403;
    if (protocol !== PROTOCOL) return 400;
    if (path === "/socket/list") {
      return { role: secrets.some((secret) => this.#listKeys.has(fingerprint(secret))) ? "list" : "stranger" };
    }
    const [token, key] = secrets;
    return token && key ? { role: "viewer", token, browser: fingerprint(key) } : { role: "stranger" };
  }
}
