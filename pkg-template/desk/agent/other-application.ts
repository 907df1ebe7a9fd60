// Tells another application's address from that of a desk that is down. A tunnel may answer 404 for the second.

import { DESK_HEADER } from "../protocol.js";
import type { Service } from "./dial-fetch.js";
import { HANDSHAKE_MS } from "./socket.js";

/** `status` is what the request for a socket got. */
export async function isOtherApplication(url: URL, status: number, service: Service): Promise<boolean> {
  if (status < 400) return true;
  if (status >= 500 || status === 408 || status === 429) return false;
  try {
    const init = { redirect: "manual", signal: AbortSignal.timeout(HANDSHAKE_MS) };
    const page = (await service.fetch(url.href, init as never)) as Response;
    page.body?.cancel().catch(() => {});
    return page.status < 400 && !page.headers.has(DESK_HEADER);
  } catch {
    return false;
  }
}
