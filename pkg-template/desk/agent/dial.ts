// Opens an agent's socket to a desk. No error names the address, whose path may be a secret.

import { WebSocket } from "ws";
import { field, textOf } from "../../common/values.js";
import { HEARTBEAT_MS, PROTOCOL } from "../protocol.js";

export interface DeskAddress {
  /** Ends in a slash. */
  url: URL;
  secret: string;
}

/** The desk answered, and trying again would not help. */
export class DeskRefusal extends Error {}

const HANDSHAKE_MS = 5000;
const OPTIONS = { handshakeTimeout: HANDSHAKE_MS, closeTimeout: 1000, maxPayload: 16_384, perMessageDeflate: false };

function errorFor(status: number | undefined): Error {
  if (status === 401) return new DeskRefusal("the desk refused the secret");
  if (status === 400)
    return new DeskRefusal("the desk runs another version of captcha-gate, or its proxy takes no WebSocket");
  return new Error(`the desk can't be reached: HTTP ${status}`);
}

/** The socket is closed if the desk falls silent. */
export function dial({ url, secret }: DeskAddress): Promise<WebSocket> {
  return new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${secret}` };
    const socket = new WebSocket(new URL("socket/agent", url), PROTOCOL, { ...OPTIONS, headers });
    socket.on("error", (error) => {
      reject(new Error(`the desk can't be reached: ${textOf(field(error, "code")) ?? error.message}`));
    });
    socket.once("unexpected-response", (_, { statusCode }) => {
      reject(errorFor(statusCode));
      socket.terminate();
    });
    socket.once("open", () => {
      const silence = setTimeout(() => socket.terminate(), 3 * HEARTBEAT_MS);
      socket.on("message", () => silence.refresh());
      socket.once("close", () => clearTimeout(silence));
      resolve(socket);
    });
  });
}
