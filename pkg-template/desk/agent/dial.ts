// Opens an agent's socket from Node.

import { WebSocket } from "ws";
import { field, textOf } from "../../common/values.js";
import { PROBLEM_HEADER, PROTOCOL } from "../protocol.js";
import { type Dial, errorFor, HANDSHAKE_MS, requestTo } from "./socket.js";

const OPTIONS = { maxPayload: 16_384, perMessageDeflate: false };

export const dial: Dial = (address, room, patienceMs = HANDSHAKE_MS) =>
  new Promise((resolve, reject) => {
    const { url, headers } = requestTo(address, room);
    const socket = new WebSocket(url, PROTOCOL, { ...OPTIONS, headers, handshakeTimeout: patienceMs });
    socket.on("error", (error) => {
      reject(new Error(`the desk can't be reached: ${textOf(field(error, "code")) ?? error.message}`));
    });
    socket.once("unexpected-response", (_, response) => {
      reject(errorFor(response.statusCode, textOf(response.headers[PROBLEM_HEADER])));
      socket.terminate();
    });
    socket.once("open", () => resolve(socket));
  });
