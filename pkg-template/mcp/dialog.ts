// Asks a person through the MCP client's own dialog.

import { field } from "../common/values.js";
import type { HandoffNotice } from "../handlers/notice.js";
import type { Relay } from "./relay.js";

const MAX_ASKS = 5;
/** Some clients answer every dialog by themselves. No person reads one and answers it this soon. */
const READING_MS = 1_000;

/** A client that names no mode means forms. */
export function offersForms({ clientCapabilities }: Relay): boolean {
  const modes = field(clientCapabilities, "elicitation");
  return Boolean(modes && (field(modes, "form") || !field(modes, "url")));
}

export function withoutLink(notice: HandoffNotice): HandoffNotice {
  const { text, liveUrl } = notice;
  return liveUrl ? { ...notice, text: text.replace(liveUrl, "the link is in this server's log") } : notice;
}

/** Shows the notice in the client's dialog until the person answers, or the wait ends and takes the dialog away. */
export async function askInDialog(relay: Relay, { text, context }: HandoffNotice): Promise<void> {
  const requestedSchema = { type: "object", properties: {} };
  for (let ask = 0; ask < MAX_ASKS; ask++) {
    const lines = [text, "Accept when you are done. Decline if you can't do it."];
    if (ask > 0) lines.unshift("The page still shows the captcha.");
    const params = { message: lines.join("\n\n"), requestedSchema };
    const shownAt = performance.now();
    const { result, error } = await relay.client.request("elicitation/create", params, context.signal);
    if (error) throw new Error(`the client's dialog failed: ${error.message}`);
    if (performance.now() - shownAt < READING_MS) return;
    if (result?.action === "decline") context.decline();
    // Closing the dialog is no answer, and the wait goes on.
    if (result?.action !== "accept" || (await context.done())) return;
  }
}
