// A live view of a waiting tab, for a person's phone, and a list of all that wait.

import { checkArgument, checkOptions, type OptionRule } from "../common/options.js";
import { DeskClient } from "../desk/agent/client.js";
import { type ConnectOptions, connect, type DeskConnection, RECONNECT_TIMEOUT_MS } from "../desk/agent/connect.js";
import { dial } from "../desk/agent/dial.js";
import { DeskServer } from "../desk/node/server.js";
import { Tunnel } from "../desk/node/tunnel.js";
import { asBase } from "../desk/paths.js";
import { aSecret, MIN_SECRET_LENGTH, newSecret } from "../desk/secrets.js";
import { DEFAULT_MAX_SESSIONS } from "../desk/server/limits.js";
import { httpUrl } from "../handlers/delivery.js";

export type { ConnectOptions, DeskConnection };

export interface DeskOptions {
  /** Default 0, which takes any free port. */
  port?: number;
  /** The address to listen on. Default `127.0.0.1`. */
  host?: string;
  /** The address of a tunnel or a proxy in front of the desk, which links then use. It may have a path. */
  publicUrl?: string | URL;
  /** Starts that installed program in front of the desk, uses its address for links, and stops it at `close()`. */
  tunnel?: "cloudflared" | "tailscale";
  /** Lets agents in other processes use this desk, through `connectDesk`. */
  secret?: string;
  /** Keeps the list's address the same after a restart. Default: random. */
  listSecret?: string;
  /** How many sessions may wait at once. Default 2,000. */
  maxSessions?: number;
}

export interface Desk extends DeskConnection {
  /** The list of who is waiting. It leads to every waiting tab, so treat it as a password. */
  readonly url: string;
  /** The port that it listens on, for a tunnel or a proxy to point at. */
  readonly port: number;
  /** Resolves when the desk has closed: with nothing after `close()`, and with the cause if its tunnel died. */
  readonly closed: Promise<Error | undefined>;
}

const wholeNumber = (min: number, max: number): OptionRule => [
  `a whole number from ${min} to ${max}`,
  (value) => Number.isInteger(value) && Number(value) >= min && Number(value) <= max,
];

const DESK_RULES: Record<keyof DeskOptions, OptionRule> = {
  port: wholeNumber(0, 65_535),
  host: ["a host name or an IP address", (value) => typeof value === "string" && value !== ""],
  publicUrl: ["an http or https URL", (value) => httpUrl(value) !== undefined],
  tunnel: ['"cloudflared" or "tailscale"', (value) => value === "cloudflared" || value === "tailscale"],
  secret: aSecret,
  listSecret: aSecret,
  maxSessions: wholeNumber(1, 1_000_000),
};

/** Runs a desk in this process, until `close()`. Give it to `humanHandoff` as `view`. */
export async function openDesk(options: DeskOptions = {}): Promise<Desk> {
  checkOptions("openDesk", options, DESK_RULES);
  const { port = 0, host = "127.0.0.1", maxSessions = DEFAULT_MAX_SESSIONS } = options;
  const { secret = newSecret(), listSecret = newSecret() } = options;
  checkArgument(
    secret !== listSecret,
    "openDesk",
    '"listSecret" must differ from "secret", or any agent could open the list',
  );
  checkArgument(!(options.tunnel && options.publicUrl), "openDesk", 'give "tunnel" or "publicUrl", and not both');
  if (Math.min(secret.length, listSecret.length) < MIN_SECRET_LENGTH) {
    console.warn(
      `[captcha-gate] A secret of the desk is shorter than ${MIN_SECRET_LENGTH} characters, so it may be guessed. ` +
        "Make one with: openssl rand -base64 32",
    );
  }

  const publicUrl = httpUrl(options.publicUrl);
  const server = await DeskServer.listen({ port, host, publicUrl, agentSecret: secret, listSecret, maxSessions });
  // This process's agents connect as any other does, so there is one path to trust.
  const client = new DeskClient({ url: server.address.local, secret, dial, reconnectTimeoutMs: RECONNECT_TIMEOUT_MS });
  const tunnel = options.tunnel && new Tunnel(options.tunnel, server.address.local);
  let closing: Promise<void> | undefined;
  let onClosed: (cause?: Error) => void;
  const closed = new Promise<Error | undefined>((resolve) => {
    onClosed = resolve;
  });
  function close(cause?: Error): Promise<void> {
    closing ??= client
      .close(cause)
      .then(() => server.close())
      .then(() => tunnel?.stop())
      .then(() => onClosed(cause));
    return closing;
  }

  try {
    if (tunnel) server.address.public = asBase(await tunnel.ready());
  } catch (error) {
    await close();
    throw new Error(`openDesk: ${(error as Error).message}`);
  }
  void tunnel?.ended.then((cause) => {
    if (!closing) console.warn("[captcha-gate] The desk closes, because %s", cause.message);
    return close(cause);
  });
  return {
    url: server.listUrl,
    port: server.address.port,
    closed,
    open: (...request) => client.open(...request),
    close: () => close(),
  };
}

/**
 * Uses a desk in another process. The agent dials out for each handoff, and needs no open port.
 * Rejects if the desk refuses the secret, or if the answer shows that there is no desk at `url`.
 * A desk that is down draws only a warning, since it may be back when needed.
 */
export function connectDesk(url: string | URL, options: ConnectOptions): Promise<DeskConnection> {
  return connect(url, options, dial);
}
