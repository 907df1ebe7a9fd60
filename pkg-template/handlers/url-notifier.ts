import { checkArgument, checkOptions } from "../common/options.js";
import { DELIVERY_RULES, type DeliveryOptions, END_REPORT_MS, Endpoint, httpUrl, type Message } from "./delivery.js";
import type { HandoffNotice } from "./notice.js";

export interface NotifierOptions extends DeliveryOptions {
  /** `text` is a plain body, as ntfy takes it; `slack` is an incoming webhook's JSON. Default: by the URL's host. */
  format?: "text" | "slack";
}

function asText({ text, liveUrl }: HandoffNotice): Message {
  const headers: Record<string, string> = { "content-type": "text/plain; charset=utf-8" };
  // ntfy opens this when the notification is tapped.
  if (liveUrl) headers.click = liveUrl;
  return { body: text, headers: () => headers };
}

function asSlack({ text }: HandoffNotice): Message {
  const body = JSON.stringify({
    // Slack reads these three as markup, and a live-view link may hold an ampersand.
    text: text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
    mrkdwn: false,
    // A preview would make Slack open the live view and the page.
    unfurl_links: false,
    unfurl_media: false,
  });
  return { body, headers: () => ({ "content-type": "application/json" }) };
}

/** A value for the `notify` option of `humanHandoff`, which posts each notice to `url` and retries. */
export function urlNotifier(
  url: string | URL,
  options: NotifierOptions = {},
): (notice: HandoffNotice) => Promise<void> {
  const address = httpUrl(url);
  checkArgument(address, "urlNotifier", "the first argument must be an http or https URL");
  checkOptions("urlNotifier", options, {
    format: ['"text" or "slack"', (value) => value === "text" || value === "slack"],
    ...DELIVERY_RULES,
  });
  const endpoint = new Endpoint("urlNotifier", address, options);
  const { format = address.hostname === "hooks.slack.com" ? "slack" : "text" } = options;

  return (notice) => {
    const message = format === "slack" ? asSlack(notice) : asText(notice);
    if (notice.type === "ended") return endpoint.deliver(message, END_REPORT_MS);
    return endpoint.deliver(message, Math.min(notice.timeLeftMs, notice.context.timeLeftMs), notice.context.signal);
  };
}
