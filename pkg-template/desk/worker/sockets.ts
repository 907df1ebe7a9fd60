import { HEARTBEAT, PROTOCOL } from "../protocol.js";
import type { DeskState, WorkerSocket } from "./platform.js";

declare const WebSocketPair: new () => { 0: WorkerSocket; 1: WorkerSocket };
declare const WebSocketRequestResponsePair: new (request: string, response: string) => unknown;

/** The desk's end of a new socket, and the response that gives the caller theirs. */
export function openSocket(): { socket: WorkerSocket; response: Response } {
  const { 0: webSocket, 1: socket } = new WebSocketPair();
  const init = { status: 101, webSocket, headers: { "sec-websocket-protocol": PROTOCOL } };
  return { socket, response: new Response(null, init) };
}

/** The runtime then answers them without waking the object. */
export function answerHeartbeats(state: DeskState): void {
  state.setWebSocketAutoResponse(new WebSocketRequestResponsePair(HEARTBEAT, HEARTBEAT));
}
