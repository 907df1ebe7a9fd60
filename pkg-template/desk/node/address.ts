// Where the desk is, and which requests may be meant for it.

import type { IncomingMessage } from "node:http";
import { type AddressInfo, isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { asBase, pathUnder } from "../paths.js";

const isWildcard = (address: string) => address === "0.0.0.0" || address === "::";
const httpAt = (host: string, port: number) => new URL(`http://${isIP(host) === 6 ? `[${host}]` : host}:${port}/`);

function networkAddress(): string {
  const addresses = Object.values(networkInterfaces()).flat();
  return addresses.find((each) => each?.family === "IPv4" && !each.internal)?.address ?? "127.0.0.1";
}

export class Address {
  readonly port: number;
  /** For this process. */
  readonly local: URL;
  /** For people and for other machines. */
  public: URL;

  constructor({ address, port }: AddressInfo, host: string, publicUrl: URL | undefined) {
    this.port = port;
    this.local = httpAt(isWildcard(address) ? "127.0.0.1" : address, port);
    this.public = publicUrl ? asBase(publicUrl) : httpAt(isWildcard(address) ? networkAddress() : host, port);
  }

  pathOf({ url = "/" }: IncomingMessage): string {
    return pathUnder(this.public, url.replace(/\?.*/s, ""));
  }

  /** Refuses a name that somebody else has pointed at this machine. An IP address can't be pointed elsewhere. */
  allowsHost({ headers }: IncomingMessage): boolean {
    const url = `http://${headers.host ?? ""}`;
    if (!URL.canParse(url)) return false;
    const { hostname } = new URL(url);
    return hostname === this.public.hostname || hostname === "localhost" || isIP(hostname.replace(/[[\]]/g, "")) !== 0;
  }

  /** Only the desk's own pages may open a viewer's or a list's socket. */
  allowsOrigin(request: IncomingMessage): boolean {
    const { origin, host } = request.headers;
    if (!this.allowsHost(request)) return false;
    return origin === this.public.origin || origin === `http://${host}`;
  }
}
