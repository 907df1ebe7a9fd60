// How the MCP server reaches a person.

import type { Handler } from "../handlers/contract.js";
import type { HandoffNotice } from "../handlers/notice.js";
import { humanHandoff } from "../index.js";
import { askInDialog, offersForms } from "./client.js";
import { type Relay, report } from "./relay.js";
import type { Settings } from "./settings.js";

export async function openHandoff(
  settings: Settings,
  relay: Relay,
): Promise<{ handler: Handler; close(): Promise<void> }> {
  function notify(notice: HandoffNotice) {
    console.error("[captcha-gate] %s", notice.text);
    if (notice.type === "needed" && settings.elicitation && offersForms(relay)) {
      askInDialog(relay, notice).catch((error) => notice.context.signal.aborted || report(error));
    }
  }
  return { handler: humanHandoff({ notify }), async close() {} };
}
