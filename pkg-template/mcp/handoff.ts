// How the MCP server reaches a person: standard error, the client's dialog, a notifier, and a desk for the link.

import type { DeskConnection } from "../adapters/desk.js";
import type { Handler } from "../handlers/contract.js";
import { type HandoffNotice, printNotice } from "../handlers/notice.js";
import { humanHandoff, urlNotifier } from "../index.js";
import { askInDialog, offersForms } from "./client.js";
import { type Relay, report } from "./relay.js";
import type { DeskSettings, Settings } from "./settings.js";

export interface Handoff {
  handler: Handler;
  close(): Promise<void>;
}

const loadDesk = () => import("../adapters/desk.js");

/** Opens the desk at the first handoff, so that a server that needs nobody listens on no port. */
function deskWhenNeeded(): DeskConnection {
  let opening: Promise<DeskConnection> | undefined;
  return {
    async open(context, timeLeftMs) {
      opening ??= loadDesk().then(({ openDesk }) => openDesk());
      return (await opening).open(context, timeLeftMs);
    },
    close: async () => (await opening)?.close(),
  };
}

async function startDesk(settings: DeskSettings): Promise<DeskConnection | undefined> {
  switch (settings.kind) {
    case "none":
      return undefined;
    case "if_headless":
      return deskWhenNeeded();
    case "connect":
      return (await loadDesk()).connectDesk(settings.url, { secret: settings.secret });
    case "open": {
      const desk = await (await loadDesk()).openDesk(settings.options);
      console.error("[captcha-gate] The desk's list of who is waiting: %s", desk.url);
      return desk;
    }
  }
}

export async function openHandoff(settings: Settings, relay: Relay, isHeadless: () => boolean): Promise<Handoff> {
  const post = settings.notify && urlNotifier(settings.notify.url, { format: settings.notify.format });

  // Neither of the others is awaited: the person may answer through any of them, and one that fails stops none.
  function notify(notice: HandoffNotice): void {
    const isNeeded = notice.type === "needed";
    const reportUnlessEnded = (error: unknown) => (isNeeded && notice.context.signal.aborted) || report(error);
    printNotice(notice);
    post?.(notice).catch(reportUnlessEnded);
    if (isNeeded && settings.elicitation && offersForms(relay)) askInDialog(relay, notice).catch(reportUnlessEnded);
  }

  const view = await startDesk(settings.desk);
  const [atDesk, atWindow] = [humanHandoff({ view, notify }), humanHandoff({ notify })];
  return {
    async handler(context) {
      const ask = settings.desk.kind === "if_headless" && !isHeadless() ? atWindow : atDesk;
      try {
        return await ask(context);
      } catch (error) {
        // The model is told only that the handler failed.
        if (!context.signal.aborted) report(error);
        throw error;
      }
    },
    close: async () => view?.close(),
  };
}
