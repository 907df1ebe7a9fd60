// What we ask of the MCP client: its workspace, and a person's answer through its own dialog.

import { fileURLToPath } from "node:url";
import type { ElicitResult, ListRootsResult } from "@modelcontextprotocol/sdk/types.js";
import type { HandoffNotice } from "../handlers/notice.js";
import type { Relay } from "./relay.js";

const ROOTS_TIMEOUT_MS = 5000;
/** A client that accepts every dialog by itself would otherwise be asked without end. */
const MAX_ASKS = 5;

/** The client's first root, as @playwright/mcp chooses its workspace. Our own folder if it gives none. */
async function workspace(relay: Relay): Promise<string> {
  if (!relay.clientInfo.capabilities?.roots) return process.cwd();
  try {
    const signal = AbortSignal.timeout(ROOTS_TIMEOUT_MS);
    const [first] = (await relay.client.request<ListRootsResult>("roots/list", {}, signal)).roots;
    return first ? fileURLToPath(first.uri) : process.cwd();
  } catch {
    return process.cwd();
  }
}

export async function describeClient(relay: Relay, ignoreRoots = false) {
  const cwd = ignoreRoots ? process.cwd() : await workspace(relay);
  return { cwd, clientName: relay.clientInfo.clientInfo?.name ?? "captcha-gate" };
}

/** A client that names no mode means forms. */
export function offersForms(relay: Relay): boolean {
  const modes = relay.clientInfo.capabilities?.elicitation;
  return Boolean(modes && (modes.form || !modes.url));
}

/** Shows the notice in the client's dialog until the person answers, or the wait ends and takes the dialog away. */
export async function askInDialog(relay: Relay, { text, context }: HandoffNotice): Promise<void> {
  const requestedSchema = { type: "object", properties: {} };
  for (let ask = 0; ask < MAX_ASKS; ask++) {
    const lines = [text, "Accept when you are done. Decline if you can't do it."];
    if (ask > 0) lines.unshift("The page still shows the captcha.");
    const params = { message: lines.join("\n\n"), requestedSchema };
    const { action } = await relay.client.request<ElicitResult>("elicitation/create", params, context.signal);
    if (action === "decline") context.decline();
    // Closing the dialog is no answer, and the wait goes on.
    if (action !== "accept" || (await context.done())) return;
  }
}
