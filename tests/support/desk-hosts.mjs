// The desk's two hosts. A test runs on Node unless it asks for both; DESK_HOST=Worker runs those on the Worker too.
import { test } from "node:test";
import { openDesk } from "captcha-gate/desk";
import { openWorkerDesk } from "./worker-desk.mjs";

export const HOSTS = { Node: openDesk, Worker: openWorkerDesk };

const hosts = new WeakMap();

export const hostOf = (t) => hosts.get(t) ?? process.env.DESK_HOST ?? "Node";

export function testOn(host, name, body) {
  test(`${host}: ${name}`, { timeout: 120_000 }, (t) => {
    hosts.set(t, host);
    return body(t);
  });
}

export function testOnBoth(name, body) {
  // A run with DESK_HOST is for the tests that a usual run has on Node alone.
  for (const host of process.env.DESK_HOST ? [] : Object.keys(HOSTS)) testOn(host, name, body);
}

/** One desk on each host, for a file's tests to share. */
export async function openDesks() {
  const [Node, Worker] = await Promise.all([HOSTS.Node(), HOSTS.Worker()]);
  return { of: (t) => ({ Node, Worker })[hostOf(t)], close: () => Promise.all([Node.close(), Worker.close()]) };
}
