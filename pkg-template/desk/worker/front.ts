// The Worker in front of the objects: serves the two pages, checks secrets, and sends each socket to its object.

import { pathUnder } from "../paths.js";
import { CLOSE, DESK_HEADER, PROBLEM_HEADER } from "../protocol.js";
import { roomIn } from "../rooms.js";
import { type Caller, Door } from "../server/door.js";
import { plainReply, type Reply, replyTo } from "../server/pages.js";
import { LOBBY, sendGuest } from "./calls.js";
import type { DeskEnv } from "./platform.js";
import { readSettings, type Settings, SetupError } from "./settings.js";
import { openSocket } from "./sockets.js";

/** For an agent that names none. */
const FIRST_ROOM = "00";

const asResponse = ({ body, ...init }: Reply) => new Response(body, init);

export async function serve(request: Request, env: DeskEnv): Promise<Response> {
  try {
    return await route(request, readSettings(env));
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const { message } = error;
    return asResponse(plainReply(500, `The desk is not set up: ${message}.`, { [PROBLEM_HEADER]: message }));
  }
}

async function route(request: Request, settings: Settings): Promise<Response> {
  const url = new URL(request.url);
  const base = settings.publicUrl ?? new URL("/", url);
  const path = pathUnder(base, url.pathname);
  const header = (name: string) => request.headers.get(name) ?? undefined;
  if (header("upgrade")?.toLowerCase() !== "websocket") return asResponse(replyTo(request.method, path));

  const isFromOwnPage = header("origin") === base.origin || header("origin") === url.origin;
  const caller = new Door(settings).admit({ path, header, isFromOwnPage });
  if (typeof caller === "number") return new Response(null, { status: caller, headers: { [DESK_HEADER]: "1" } });
  const answer = await seat(settings, caller, base, url.searchParams.get("room") ?? "");
  return typeof answer === "number" ? refusal(answer) : answer;
}

function seat(settings: Settings, caller: Caller, base: URL, chosenRoom: string): Promise<Response | number> | number {
  switch (caller.role) {
    case "agent":
      return sendGuest(settings, roomIn(chosenRoom) ?? FIRST_ROOM, { role: "agent", base: base.href });
    case "list":
      return sendGuest(settings, LOBBY, caller);
    case "viewer": {
      const room = roomIn(caller.token);
      return room ? sendGuest(settings, room, caller) : CLOSE.unknown;
    }
    case "stranger":
      return CLOSE.unknown;
  }
}

/** Made here, so that a refused socket takes no place in an object, and keeps none awake. */
function refusal(code: number): Response {
  const { socket, response } = openSocket();
  socket.accept();
  socket.close(code);
  return response;
}
