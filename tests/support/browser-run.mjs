// A stand-in for Cloudflare's Browser Run, over local Chromium: its binding's two routes, and its `Cloudflare.*`
// commands as @cloudflare/playwright's types describe them. It has no viewer, so a test plays the person in the tab.
import { randomBytes, randomUUID } from "node:crypto";
import { launchPuppeteer } from "./browser.mjs";
import { relayTo } from "./cdp-relay.mjs";

export async function browserRun() {
  const chromium = await launchPuppeteer();
  /** The open handoff of each tab. */
  const handoffs = new Map();
  const commands = [];

  function complete({ targetId, success = true, reason }) {
    if (!handoffs.has(targetId)) throw new Error("No handoff is active");
    const event = { targetId, handoffId: handoffs.get(targetId).handoffId, success, reason };
    handoffs.delete(targetId);
    relay.broadcast("Cloudflare.handoffComplete", event);
    const tabs = new Set([...relay.clients].flatMap(({ pageSessions }) => [...pageSessions.values()]));
    for (const tab of tabs) relay.sendToTab(tab, "Cloudflare.handoffComplete", event);
    return event;
  }

  const answers = {
    "Cloudflare.getLiveView"({ targetId, mode = "devtools", expiresInMs = 300_000 }) {
      if (expiresInMs < 60_000 || expiresInMs > 3_600_000) throw new Error("expiresInMs is out of range");
      const query = new URLSearchParams({ mode, targetId, jwt: randomBytes(24).toString("base64url") });
      return { id: targetId, devtoolsFrontendUrl: `https://live.browser.test/ui/view?${query}`, options: { mode } };
    },
    "Cloudflare.handoff"({ targetId, instructions, timeout }) {
      if (timeout > 1_800_000) throw new Error("timeout is out of range");
      if (handoffs.has(targetId)) throw new Error("A handoff is already active");
      handoffs.set(targetId, { handoffId: randomUUID(), instructions, timeout });
      return { targetId, handoffId: handoffs.get(targetId).handoffId };
    },
    "Cloudflare.getHandoffState": ({ targetId }) => ({ active: handoffs.has(targetId), ...handoffs.get(targetId) }),
    "Cloudflare.handoffComplete": complete,
    // Every session shares the one Chromium.
    "Browser.close"(_, client) {
      setImmediate(() => client.close());
      return {};
    },
  };

  const relay = await relayTo(chromium.wsEndpoint(), {
    answers,
    onCommand: (command) => commands.push(command),
    onRequest({ method, url }, response) {
      if (method !== "POST" || !url.startsWith("/v1/devtools/browser")) return response.writeHead(404).end();
      response.end(JSON.stringify({ sessionId: randomUUID() }));
    },
  });

  return {
    url: relay.url,
    wsUrl: relay.wsUrl,
    handoffs,
    /** All that clients have sent. */
    commands,
    /** Puppeteer's browser, which is connected directly. */
    chromium,

    /** What a person who opens the link gets: its tab, and the two buttons. */
    async visit(link) {
      const targetId = new URL(link).searchParams.get("targetId");
      const target = await chromium.waitForTarget((one) => one._targetId === targetId);
      return {
        page: await target.page(),
        handoff: () => handoffs.get(targetId),
        done: () => complete({ targetId }),
        failed: () => complete({ targetId, success: false, reason: "I can't" }),
      };
    },
    close: () => Promise.all([relay.close(), chromium.close()]),
  };
}
