// `connectDesk`, for any runtime's way of dialling.

import { aDuration, checkArgument, checkOptions } from "../../common/options.js";
import { hasMethod } from "../../common/values.js";
import { httpUrl } from "../../handlers/delivery.js";
import type { LiveView } from "../../handlers/live-view.js";
import { asBase } from "../paths.js";
import { roomFor } from "../rooms.js";
import { aSecret, newSecret } from "../secrets.js";
import { DeskClient } from "./client.js";
import { dialThrough, GLOBAL_FETCH, type Service } from "./dial-fetch.js";
import { Line } from "./line.js";
import { isOtherApplication } from "./other-application.js";
import { DeskRefusal, ForeignAnswer, noDesk } from "./refusals.js";
import type { Dial } from "./socket.js";

export interface ConnectOptions {
  /** The desk's `secret`. */
  secret: string;
  /** How long a waiting agent tries to reach a desk that it has lost, before its handler fails. Default 20,000. */
  reconnectTimeoutMs?: number;
  /** In a Worker: a service binding to the desk, which is then dialled through it. */
  service?: Service;
}

export interface DeskConnection extends LiveView {
  /** Fails the handoffs that still wait, so that their chains go on. */
  close(): Promise<void>;
}

export const RECONNECT_TIMEOUT_MS = 20_000;

export async function connect(url: string | URL, options: ConnectOptions, ownDial: Dial): Promise<DeskConnection> {
  const address = httpUrl(url);
  checkArgument(address, "connectDesk", "the first argument must be the desk's http or https URL");
  checkOptions("connectDesk", options ?? {}, {
    secret: aSecret,
    reconnectTimeoutMs: aDuration,
    service: ["a Worker's service binding", (value) => hasMethod(value, "fetch")],
  });
  checkArgument(options?.secret, "connectDesk", 'it needs the option "secret"');
  const { secret, service, reconnectTimeoutMs = RECONNECT_TIMEOUT_MS } = options;
  const dial = service ? dialThrough(service) : ownDial;
  const settings = { url: asBase(address), secret, dial, reconnectTimeoutMs };
  try {
    void new Line(await dial(settings, roomFor(newSecret())), () => {}).close();
  } catch (error) {
    const isOther =
      error instanceof ForeignAnswer && (await isOtherApplication(settings.url, error.status, service ?? GLOBAL_FETCH));
    const { message } = isOther ? noDesk(`something else answers there, with HTTP ${error.status}`) : (error as Error);
    if (isOther || error instanceof DeskRefusal) throw new Error(`connectDesk: ${message}`);
    console.warn(`[captcha-gate] connectDesk: ${message}. Each handoff will try again.`);
  }
  const client = new DeskClient(settings);
  return { open: (...request) => client.open(...request), close: () => client.close() };
}
