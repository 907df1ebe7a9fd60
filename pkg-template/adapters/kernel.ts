// Kernel's hosted browsers, through the user's own `@onkernel/sdk` client.

import { anInterval, checkArgument, checkOptions, checkSessionId } from "../common/options.js";
import { field, hasMethod, textOf } from "../common/values.js";
import type { PageAdapter, PageReport, Source } from "../contracts.js";
import type { RemoteTarget } from "../probe/remote-reader.js";
import { type KernelClient, openStream } from "../sources/kernel-client.js";
import { shortTabId } from "../sources/kernel-remote.js";
import { KernelScript } from "../sources/kernel-script.js";
import { readEvents, SeenEvents } from "../sources/kernel-stream.js";
import { stayConnected } from "../sources/reconnect.js";
import type { ProbeTarget } from "../target.js";

export type { KernelClient };

export interface KernelTelemetryOptions {
  /** Reconnect after this long without a byte. Kernel sends a keepalive every 15 s. Default 20,000. */
  silenceMs?: number;
}

const NEEDS_CLIENT = "client takes an @onkernel/sdk client, as made by new Kernel()";
/** The deadline for one task in Kernel's captcha cookbook. */
const TASK_TIMEOUT_MS = 20_000;
const COMMAND_TIMEOUT_MS = 15_000;

/** A source of the session's captcha telemetry. Create the browser with `telemetry: { enabled: true }`. */
export function kernelTelemetry(client: KernelClient, sessionId: string, options: KernelTelemetryOptions = {}): Source {
  const caller = "kernelTelemetry";
  const canStream = hasMethod(client, "browsers.telemetry.stream") || (hasMethod(client, "get") && client.browsers);
  checkArgument(canStream, caller, NEEDS_CLIENT);
  checkSessionId(caller, sessionId);
  checkOptions(caller, options, { silenceMs: anInterval });
  const { silenceMs = 20_000 } = options;

  return {
    name: "kernel",
    taskTimeoutMs: TASK_TIMEOUT_MS,
    start(sink, stop) {
      const seen = new SeenEvents();
      return stayConnected(sink, stop, { silenceMs }, async (connection) => {
        const response = await openStream(client, sessionId, connection.signal, Math.ceil(silenceMs));
        await readEvents(response, seen, sink, connection);
      });
    },
  };
}

const targetIds = new WeakMap<ProbeTarget, number>();
let lastTargetId: number | undefined;

/** A locator or a handle belongs to another connection, and can't be sent. */
function sendable(target: ProbeTarget): RemoteTarget {
  // Gates in other processes may share the session.
  lastTargetId ??= Math.floor(Math.random() * 2 ** 40);
  const id = targetIds.get(target) ?? ++lastTargetId;
  targetIds.set(target, id);
  const { element, ...rest } = target;
  return typeof element === "string" ? { element, ...rest, id } : { ...rest, id };
}

/**
 * Reads the session's tabs through `playwright.execute`. A call names its tab as `tab: { targetId }`. Without that,
 * it reads the tab in the foreground, and the page isn't clear while another tab has a wall.
 */
export function kernelPage(client: KernelClient, sessionId: string): PageAdapter {
  checkArgument(hasMethod(client, "browsers.playwright.execute"), "kernelPage", NEEDS_CLIENT);
  checkSessionId("kernelPage", sessionId);
  const script = new KernelScript(client, sessionId);
  /** The tab that was read only because it was in front. A held call comes back with its id, and is no surer. */
  let guessedTab: string | undefined;
  /** The tab that was last seen to be the only one. */
  let openerTab: string | undefined;

  return {
    async probe(signal, plan, { tab, targets } = { targets: [] }) {
      const others = tab === undefined || tab === guessedTab;
      const command = { type: "probe", tab, targets: targets.map(sendable), others } as const;
      const report = await script.run(command, signal, plan);
      const readTab = textOf(field(report, "tab"));
      if (tab === undefined) guessedTab = readTab;
      if (field(report, "closed")) {
        if (readTab === openerTab) openerTab = undefined;
      } else if (others && !field(report, "others")) {
        openerTab = readTab;
      }
      return report as PageReport;
    },
    tabOf(owner) {
      const targetId = textOf(field(owner, "targetId")) ?? (field(owner, "opener") === true ? openerTab : undefined);
      if (targetId === undefined) return undefined;
      const tab = shortTabId(targetId);
      if (tab === guessedTab) guessedTab = undefined;
      return tab;
    },
    async screenshot(signal, tab) {
      const base64 = await script.run({ type: "screenshot", tab }, signal);
      return Uint8Array.from(atob(String(base64)), (byte) => byte.charCodeAt(0));
    },
    async bringToFront(tab) {
      await script.run({ type: "bringToFront", tab }, AbortSignal.timeout(COMMAND_TIMEOUT_MS));
    },
    async showCaptcha(_plan, tab, id) {
      if (id !== undefined) await script.run({ type: "showCaptcha", tab, id }, AbortSignal.timeout(COMMAND_TIMEOUT_MS));
      return {};
    },
    async restoreTarget(target, tab) {
      const id = targetIds.get(target);
      if (id !== undefined)
        await script.run({ type: "restoreTarget", tab, id }, AbortSignal.timeout(COMMAND_TIMEOUT_MS));
    },
  };
}
