// How `mcp` and `exec` reach a person: their own way, a notifier, and a desk for the link.

import type { DeskConnection } from "../adapters/desk.js";
import type { Handler } from "../handlers/contract.js";
import type { HandoffNotice } from "../handlers/notice.js";
import { humanHandoff, urlNotifier } from "../index.js";
import type { DeskSettings, GateSettings } from "./settings.js";

/** All that it is given may hold a desk's link, and must not reach the model. */
export interface Audience {
  notify(notice: HandoffNotice): Promise<void> | void;
  /** A desk has opened, and this is its list of who is waiting. */
  deskOpened(url: string): void;
  report(error: unknown): void;
}

export interface Handoff {
  handler: Handler;
  close(): Promise<void>;
}

const loadDesk = () => import("../adapters/desk.js");

/** Opens the desk at the first handoff, so that a run that needs nobody listens on no port. */
function deskWhenNeeded(): DeskConnection {
  let opening: Promise<DeskConnection> | undefined;
  return {
    async open(...args) {
      opening ??= loadDesk().then(({ openDesk }) => openDesk());
      return (await opening).open(...args);
    },
    close: async () => (await opening)?.close(),
  };
}

async function startDesk(settings: DeskSettings, audience: Audience): Promise<DeskConnection | undefined> {
  switch (settings.kind) {
    case "none":
      return undefined;
    case "if_headless":
      return deskWhenNeeded();
    case "connect":
      return (await loadDesk()).connectDesk(settings.url, { secret: settings.secret });
    case "open": {
      const desk = await (await loadDesk()).openDesk(settings.options);
      audience.deskOpened(desk.url);
      return desk;
    }
  }
}

export async function openHandoff(
  settings: GateSettings,
  audience: Audience,
  hasWindow: () => Promise<boolean>,
): Promise<Handoff> {
  const post = settings.notify && urlNotifier(settings.notify.url, { format: settings.notify.format });

  // Neither is awaited: the person may answer through either, and one that fails doesn't stop the other.
  function notify(notice: HandoffNotice): void {
    const isMoot = () => notice.type === "needed" && notice.context.signal.aborted;
    for (const told of [audience.notify(notice), post?.(notice)]) {
      told?.catch((error) => isMoot() || audience.report(error));
    }
  }

  const view = await startDesk(settings.desk, audience);
  const atWindow = humanHandoff({ notify });
  const atDesk = view ? humanHandoff({ view, notify, control: settings.control }) : atWindow;
  return {
    async handler(context) {
      const ask = settings.desk.kind === "if_headless" && (await hasWindow()) ? atWindow : atDesk;
      try {
        return await ask(context);
      } catch (error) {
        // The model is told only that the handler failed.
        if (!context.signal.aborted) audience.report(error);
        throw error;
      }
    },
    close: async () => view?.close(),
  };
}
