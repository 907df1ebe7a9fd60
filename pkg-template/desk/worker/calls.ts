// What the Worker and the desk's objects ask of each other. No request from outside reaches an object as it came.

import type { Changes } from "../protocol.js";
import type { Caller } from "../server/door.js";
import type { Settings } from "./settings.js";

/** The name of the object that holds the open lists. Every other object is a room. */
export const LOBBY = "lobby";

/** Who is at the other end of a socket. `base` is the address that an agent's link is to have. */
export type Guest = Extract<Caller, { role: "viewer" | "list" }> | { role: "agent"; base: string };

export type Call =
  { type: "rows" } | { type: "reload-others"; token: string } | { type: "changes"; room: string; changes: Changes };

/** An object that wakes for an alarm is not told its name, so each request brings it, to be stored. */
export type Envelope = { name: string } & ({ guest: Guest } | { call: Call });

const ADDRESS = "https://desk.invalid/";
/** A request for a socket has no body. */
const HEADER = "captcha-gate-envelope";

/** Resolves to the socket's response, or to the code with which the object has refused it. */
export async function sendGuest({ objects }: Settings, name: string, guest: Guest): Promise<Response | number> {
  const headers = { upgrade: "websocket", [HEADER]: encodeURIComponent(JSON.stringify({ name, guest })) };
  const response = await objects.getByName(name).fetch(ADDRESS, { headers });
  return response.status === 101 ? response : response.json();
}

export async function sendCall<Result>({ objects }: Settings, name: string, call: Call): Promise<Result> {
  const init = { method: "POST", body: JSON.stringify({ name, call }) };
  return (await objects.getByName(name).fetch(ADDRESS, init)).json();
}

export async function readEnvelope(request: Request): Promise<Envelope> {
  const header = request.headers.get(HEADER);
  return header ? JSON.parse(decodeURIComponent(header)) : request.json();
}
