// Why a desk gave an agent no socket. No error names the address, whose path may be a secret.

import { field, textOf } from "../../common/values.js";
import { DESK_HEADER, PROBLEM_HEADER } from "../protocol.js";

/** Something answered, and trying again would not help. */
export class DeskRefusal extends Error {}

/** An answer that is no desk's. It may be a proxy's, for a desk that is down. */
export class ForeignAnswer extends Error {
  readonly status: number;

  constructor(status: number) {
    const guess = status === 404 ? ", so its address is wrong, or its tunnel or proxy is down" : "";
    super(`the desk can't be reached: HTTP ${status}${guess}`);
    this.status = status;
  }
}

export const noDesk = (why: string) => new DeskRefusal(`there is no desk at this address: ${why}`);

export function errorFor(status: number, header: (name: string) => string | null | undefined): Error {
  const problem = header(PROBLEM_HEADER);
  if (problem) return new DeskRefusal(`the desk is not set up: ${problem.slice(0, 300)}`);
  if (status === 401) return new DeskRefusal("the desk refused the secret");
  if (status === 400)
    return new DeskRefusal("the desk runs another version of captcha-gate, or its proxy takes no WebSocket");
  if (status === 404 && header(DESK_HEADER)) return noDesk("a desk is on its host, but at another path");
  return new ForeignAnswer(status);
}

/** In words, because the gate takes many of these codes for secrets, and removes them from a handler's error. */
const CAUSES = new Map([
  ["ECONNREFUSED", "the connection was refused"],
  ["ECONNRESET", "the connection was cut"],
  ["ECONNABORTED", "the connection was cut"],
  ["EPIPE", "the connection was cut"],
  ["ETIMEDOUT", "no answer"],
  ["ENOTFOUND", "its host name is not known"],
  ["EAI_AGAIN", "its host name could not be looked up"],
  ["EHOSTUNREACH", "there is no route to its host"],
  ["ENETUNREACH", "there is no route to its host"],
  ["EPROTO", "the secure connection failed"],
]);

export function unreachable(error: Error): Error {
  const code = textOf(field(error, "code"));
  const cause = code ? (CAUSES.get(code) ?? code.toLowerCase().replaceAll("_", " ")) : error.message;
  return new Error(`the desk can't be reached: ${cause}`);
}
