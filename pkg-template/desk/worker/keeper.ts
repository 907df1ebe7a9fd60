// A session stays with its agent's socket through hibernation. A deploy closes that socket, so it is also stored.

import type { Agent, Keeper } from "../server/host.js";
import type { SessionState } from "../server/session-state.js";
import type { KeptSession } from "../server/sessions.js";
import { GuestPeer } from "./guest-peer.js";
import type { DeskStorage } from "./platform.js";

const SESSION = "session ";

/** A write delays the room's messages, so what changes while a person works causes none. */
const lastingPart = (state: unknown) => JSON.stringify({ ...(state as object), watching: false, deadline: 0 });

export function keeperIn({ kv }: DeskStorage): Keeper {
  function keep(state: SessionState, agent: Agent | undefined): void {
    const [key, stored] = [SESSION + state.id, { ...state, vendorUrl: undefined }];
    if (agent instanceof GuestPeer) agent.keep(state);
    if (!agent || lastingPart(stored) !== lastingPart(kv.get(key))) kv.put(key, stored);
  }
  return { keep, forget: (id) => void kv.delete(SESSION + id) };
}

export function keptSessions({ kv }: DeskStorage, peers: GuestPeer[]): KeptSession[] {
  const kept = new Map<string, KeptSession>();
  for (const [key, state] of kv.list({ prefix: SESSION })) kept.set(key, { state: state as SessionState });
  for (const agent of peers) if (agent.session) kept.set(SESSION + agent.session.id, { state: agent.session, agent });
  return [...kept.values()];
}
