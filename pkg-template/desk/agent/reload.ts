import { withTimeout } from "../../common/abort.js";
import { openSession } from "../../probe/driver-session.js";
import type { Page } from "./driver.js";

interface PausedRequest {
  requestId: string;
  frameId: string;
  request: { method: string };
}

const TIMEOUT_MS = 10_000;

/**
 * Reloads a page that a GET loaded, and says whether it did. Any other would send its form again. The browser
 * doesn't say how a page was loaded, so the reload's request is held, and cancelled unless it is a GET.
 */
export async function reloadIfGet(page: Page): Promise<boolean> {
  const cdp = await openSession(page);
  try {
    // The episode's end must not cut this short: detaching would let a held request go.
    const reloaded = await withTimeout(TIMEOUT_MS, new AbortController().signal, async () => {
      const { frameTree } = (await cdp.send("Page.getFrameTree")) as { frameTree: { frame: { id: string } } };
      const answered = new Promise<boolean>((resolve) => {
        cdp.on("Fetch.requestPaused", async ({ requestId, frameId, request }: PausedRequest) => {
          const isReload = frameId === frameTree.frame.id;
          const refused = isReload && request.method !== "GET";
          const answer = refused
            ? cdp.send("Fetch.failRequest", { requestId, errorReason: "Aborted" })
            : cdp.send("Fetch.continueRequest", { requestId });
          await answer.catch(() => {});
          if (isReload) resolve(!refused);
        });
      });
      // A request that goes through a service worker can't be held.
      await cdp.send("Network.enable");
      await cdp.send("Network.setBypassServiceWorker", { bypass: true });
      await cdp.send("Fetch.enable", { patterns: [{ resourceType: "Document" }] });
      await cdp.send("Page.reload");
      return answered;
    });
    if (reloaded === undefined) cdp.send("Page.stopLoading").catch(() => {});
    return reloaded ?? false;
  } finally {
    cdp.detach().catch(() => {});
  }
}
