// Opens an agent's socket from Node.

import { WebSocket } from "ws";
import { textOf } from "../../common/values.js";
import { PROTOCOL } from "../protocol.js";
import { errorFor, unreachable } from "./refusals.js";
import { type Dial, HANDSHAKE_MS, requestTo } from "./socket.js";

const OPTIONS = { maxPayload: 16_384, perMessageDeflate: false };

export const dial: Dial = (address, room, patienceMs = HANDSHAKE_MS) =>
  new Promise((resolve, reject) => {
    const { url, headers } = requestTo(address, room);
    const socket = new WebSocket(url, PROTOCOL, { ...OPTIONS, headers, handshakeTimeout: patienceMs });
    socket.on("error", (error) => reject(unreachable(error)));
    socket.once("unexpected-response", (_, { statusCode = 0, headers }) => {
      reject(errorFor(statusCode, (name) => textOf(headers[name])));
      socket.terminate();
    });
    socket.once("open", () => resolve(socket));
  });
